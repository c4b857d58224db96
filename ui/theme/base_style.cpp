#include "ui/theme/base_style.h"

#include <QPainter>
#include <QStyleOption>

#include "ui/theme/theme.h"

namespace npuwb::ui {

void BaseStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    if (element != PE_IndicatorCheckBox) {
        return QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
    const Theme& theme = currentTheme();
    const bool isEnabled = option->state.testFlag(State_Enabled);
    const bool isPartly = option->state.testFlag(State_NoChange);
    const bool isMarked = isPartly || option->state.testFlag(State_On);
    const QColor colour = !isEnabled ? theme.disabled : isMarked ? theme.button : theme.muted;
    const QRectF box = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const auto at = [&](qreal x, qreal y) { return box.topLeft() + QPointF(x * box.width(), y * box.height()); };

    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(colour);
    painter->setBrush(isMarked ? colour : theme.surface);
    painter->drawRoundedRect(box, 25, 25, Qt::RelativeSize);
    painter->setPen(QPen(Qt::white, box.width() / 8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    if (isPartly) {
        painter->drawLine(at(0.27, 0.5), at(0.73, 0.5));
    } else if (isMarked) {
        painter->drawPolyline(QPolygonF({at(0.24, 0.52), at(0.43, 0.71), at(0.77, 0.31)}));
    }
    painter->restore();
}

}  // namespace npuwb::ui
