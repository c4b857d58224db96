#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <vector>

#include "core/base/document.h"
#include "ui/report/report_fonts.h"
#include "ui/widgets/text_box.h"

namespace npuwb::ui {

constexpr qreal pt(qreal points) {
    return points * unitsPerPoint;
}

/// A strip of a page that is never split.
struct Piece {
    qreal height = 0;
    /// Paints from (0, 0).
    std::function<void(QPainter&)> paint;
    /// Dropped at the top of a page.
    qreal spaceBefore = 0;
    bool keepWithNext = false;
    /// Repeated above it at the top of a page: a table's header.
    std::shared_ptr<const Piece> header;
};

TextBox reportText(const QString& text, qreal width, const TextStyle& style = {},
                   Qt::Alignment alignment = Qt::AlignLeft);

std::vector<Piece> piecesOf(const Block& block, qreal width);
std::vector<Piece> tablePieces(const Table& table, qreal width);

}  // namespace npuwb::ui
