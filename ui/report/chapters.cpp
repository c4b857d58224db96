#include <QPainter>

#include "ui/report/pieces.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {

Piece chapterPiece(const QString& title, std::size_t number, qreal width) {
    const TextStyle style{15, QFont::DemiBold};
    const qreal left = pt(number < 10 ? 19 : 28);
    const TextBox figure = reportText(QString::number(number), left, style);
    const TextBox text = reportText(title, width - left, style);
    const auto paint = [=](QPainter& painter) {
        const Theme& theme = Theme::light();
        figure.paint(painter, {}, theme.accent);
        text.paint(painter, {left, 0}, theme.text);
        painter.fillRect(QRectF(0, text.height() + pt(2), width, pt(1.2)), theme.accent);
    };
    return {text.height() + pt(6), paint, pt(28), true};
}

Piece contentsPiece(const std::shared_ptr<const std::vector<Chapter>>& chapters, qreal width) {
    constexpr std::size_t columns = 3;
    const std::size_t rows = (chapters->size() + columns - 1) / columns;
    const qreal gap = pt(26);
    const qreal columnWidth = (width + gap) / columns - gap;
    const qreal rowHeight = pt(14);
    const auto paint = [=](QPainter& painter) {
        const Theme& theme = Theme::light();
        for (std::size_t i = 0; i < chapters->size(); ++i) {
            const Chapter& chapter = chapters->at(i);
            const std::size_t column = i / rows;
            const QPointF corner(static_cast<qreal>(column) * (columnWidth + gap),
                                 static_cast<qreal>(i % rows) * rowHeight);
            reportText(QString::number(i + 1), pt(16)).paint(painter, corner, theme.muted);
            reportText(elidedForReport(chapter.title, columnWidth - pt(36), {}), columnWidth)
                .paint(painter, corner + QPointF(pt(16), 0), theme.text);
            reportText(QString::number(chapter.page), columnWidth, {}, Qt::AlignRight)
                .paint(painter, corner, theme.text);
            painter.fillRect(QRectF(corner + QPointF(0, rowHeight - pt(1)), QSizeF(columnWidth, pt(0.4))),
                             theme.border);
        }
    };
    return {static_cast<qreal>(rows) * rowHeight, paint, pt(7)};
}

}  // namespace npuwb::ui
