#include "ui/charts/canvas.h"

#include <QPainter>

#include <cmath>

#include "ui/theme/text.h"

namespace npuwb::ui {

QColor chartColour(const Theme& theme, int style) {
    return style == -1 ? theme.bad : style < 0 ? theme.muted : theme.seriesColour(style);
}

QPen seriesPen(const ChartLook& look, int style) {
    const bool recedes = look.emphasis && look.emphasis != style;
    return {mixed(chartColour(*look.theme, style), look.theme->surface, recedes ? 0.25F : 0),
            recedes         ? 1.3
            : look.emphasis ? 2.2
                            : 1.6,
            style < 0 ? Qt::SolidLine : Theme::seriesLine(style), Qt::FlatCap, Qt::MiterJoin};
}

ChartCanvas::ChartCanvas(QPainter& painter, const ChartLook& look, const ChartFrame& frame)
    : painter_(painter),
      look_(look),
      theme_(*look.theme),
      frame_(frame),
      plot_(frame.plot),
      metrics_(look.font),
      line_(metrics_.height()) {}

void ChartCanvas::paintTitles(const ChartData& data) {
    const qreal stampWidth = metrics_.horizontalAdvance(look_.stamp);
    text({plot_.left(), plot_.bottom() + 1.45 * line_, plot_.width() - stampWidth, line_}, toQt(data.xTitle),
         theme_.muted);
    text({plot_.right() - stampWidth - 1, plot_.bottom() + 1.45 * line_, stampWidth + 1, line_}, look_.stamp,
         theme_.warning);
    text({plot_.left(), 0, plot_.width(), line_}, toQt(data.title), theme_.text, Qt::AlignLeft);
    painter_.save();
    painter_.translate(2, plot_.bottom() + line_);
    painter_.rotate(-90);
    text({0, 0, plot_.height() + 2 * line_, line_}, toQt(data.yTitle), theme_.muted);
    painter_.restore();
}

void ChartCanvas::text(const QRectF& area, const QString& text, const QColor& colour, Qt::Alignment alignment) {
    painter_.setFont(look_.font);
    painter_.setPen(colour);
    painter_.drawText(area, static_cast<int>(alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                      metrics_.elidedText(text, Qt::ElideMiddle, area.width() + 1));
}

void ChartCanvas::paintTicks() {
    const QPen pen(theme_.outline, 1);
    for (const ChartAxis::Tick& tick : frame_.x.ticks) {
        const qreal x = frame_.pixelX(tick.position);
        const qreal width = metrics_.horizontalAdvance(tick.label) + 2;
        rule({x, plot_.bottom()}, {x, plot_.bottom() + 4}, pen);
        if (x + width / 2 <= plot_.right() + 1.5 * line_) {
            text({x - width / 2, plot_.bottom() + 0.3 * line_, width, line_}, tick.label, theme_.muted);
        }
    }
    for (const ChartAxis::Tick& tick : frame_.y.ticks) {
        const qreal y = frame_.pixelY(tick.position);
        rule({plot_.left() - 4, y}, {plot_.left(), y}, pen);
        text({0, y - line_ / 2, plot_.left() - 8, line_}, tick.label, theme_.muted, Qt::AlignRight);
    }
}

void ChartCanvas::rule(const QPointF& from, const QPointF& to, const QPen& pen) {
    const auto snapped = [](const QPointF& point) {
        return QPointF(std::floor(point.x()) + 0.5, std::floor(point.y()) + 0.5);
    };
    painter_.setPen(pen);
    painter_.drawLine(snapped(from), snapped(to));
}

}  // namespace npuwb::ui
