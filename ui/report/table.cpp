#include <QFontMetricsF>
#include <QPainter>

#include <numeric>

#include "ui/report/pieces.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

using Row = std::vector<Cell>;

constexpr qreal cellPadding = pt(4.5);

TextStyle styleOf(const Cell& cell) {
    return {cell.isCode ? 6.25 : 8, cell.isStatus ? QFont::DemiBold : QFont::Normal, cell.isCode};
}

qreal markWidthOnPaper(const Cell& cell) {
    return cell.isStatus || cell.series ? pt(11) : 0;
}

/// Spare width is shared among the columns. If width is short, the widest columns shrink and their text wraps.
std::vector<qreal> columnWidths(const Row& header, const Table& table, qreal width) {
    std::vector<qreal> widths(header.size());
    std::vector<bool> isRigid(header.size());
    const auto widen = [&](const Row& row) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const QString text = toQt(row[column].display());
            widths[column] =
                std::max(widths[column], QFontMetricsF(reportFont(text, styleOf(row[column]))).horizontalAdvance(text) +
                                             markWidthOnPaper(row[column]) + 2 * cellPadding + 3);
            // A hash that wraps cannot be searched for.
            isRigid[column] = isRigid[column] || (row[column].isCode && widths[column] < 0.6 * width);
        }
    };
    widen(header);
    std::ranges::for_each(table.rows, widen);
    qreal spare = width - std::accumulate(widths.begin(), widths.end(), 0.0);
    while (spare < 0) {
        std::size_t widest = 0;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widest = (isRigid[widest] || widths[column] > widths[widest]) && !isRigid[column] ? column : widest;
        }
        const qreal cut = std::max(1.0, std::min(-spare, widths[widest] / 50));
        widths[widest] -= cut;
        spare += cut;
    }
    for (qreal& columnWidth : widths) {
        columnWidth += spare / static_cast<qreal>(widths.size());
    }
    return widths;
}

void paintMark(QPainter& painter, const Cell& cell, qreal left) {
    const Theme& theme = Theme::light();
    if (cell.isStatus) {
        paintIcon(painter, {left, pt(3.2), pt(9), pt(9)}, iconNameOf(cell.tone), theme.colour(cell.tone));
    } else if (cell.series) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme.seriesColour(*cell.series));
        painter.drawRoundedRect(QRectF(left, pt(4.5), pt(6.5), pt(6.5)), pt(1.5), pt(1.5));
    }
}

Piece rowPiece(const Row& row, const std::vector<Column>& columns, const std::vector<qreal>& widths, bool isHeader) {
    std::vector<TextBox> texts;
    qreal height = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
        texts.push_back(
            reportText(toQt(row[column].display()), widths[column] - 2 * cellPadding - markWidthOnPaper(row[column]),
                       styleOf(row[column]), columns[column].align == Align::Left ? Qt::AlignLeft : Qt::AlignRight));
        height = std::max(height, texts.back().height() + pt(4));
    }
    const auto paint = [=](QPainter& painter) {
        const Theme& theme = Theme::light();
        const qreal width = std::accumulate(widths.begin(), widths.end(), 0.0);
        painter.fillRect(isHeader ? QRectF(0, 0, width, height) : QRectF(0, height - pt(0.4), width, pt(0.4)),
                         isHeader ? theme.window : theme.border);
        qreal left = cellPadding;
        for (std::size_t column = 0; column < row.size(); left += widths[column++]) {
            paintMark(painter, row[column], left);
            texts[column].paint(painter, {left + markWidthOnPaper(row[column]), pt(row[column].isCode ? 3.6 : 2)},
                                theme.colour(row[column].tone));
        }
    };
    return {height, paint};
}

}  // namespace

std::vector<Piece> tablePieces(const Table& table, qreal width) {
    constexpr std::size_t mostKeptWhole = 10;
    Row titles;
    for (const Column& column : table.columns) {
        titles.push_back(Cell::of(column.title, Tone::Muted));
    }
    const std::vector<qreal> widths = columnWidths(titles, table, width);
    const auto header = std::make_shared<const Piece>(rowPiece(titles, table.columns, widths, true));
    std::vector<Piece> pieces = {{header->height, header->paint, pt(7), !table.rows.empty()}};
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        pieces.push_back(rowPiece(table.rows[row], table.columns, widths, false));
        pieces.back().header = header;
        const std::size_t rowsLeft = table.rows.size() - row - 1;
        pieces.back().keepWithNext = rowsLeft > 0 && (table.rows.size() <= mostKeptWhole || row < 3 || rowsLeft < 3);
    }
    return pieces;
}

}  // namespace npuwb::ui
