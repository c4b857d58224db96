#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <vector>

#include "core/report/document.h"
#include "ui/report/fonts.h"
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
    /// Its page gets the document's stamp.
    bool needsStamp = true;
};

TextBox reportText(const QString& text, qreal width, const TextStyle& style = {},
                   Qt::Alignment alignment = Qt::AlignLeft);

/// On one line.
QString elidedForReport(const QString& text, qreal width, const TextStyle& style);

/// A `Heading` of level 0.
struct Chapter {
    QString title;
    /// Its heading's place among the document's pieces.
    std::size_t piece = 0;
    /// From 1.
    std::size_t page = 0;
};

Piece chapterPiece(const QString& title, std::size_t number, qreal width);
/// Reads the page numbers only when it is painted.
Piece contentsPiece(const std::shared_ptr<const std::vector<Chapter>>& chapters, qreal width);

/// Charts are lower where room is scarce.
enum class Room { Ample, Scarce };

/// A `FactList` without any value becomes lines to write on.
std::vector<Piece> piecesOf(const Block& block, qreal width, Room room = Room::Ample);
std::vector<Piece> tablePieces(const Table& table, qreal width);

}  // namespace npuwb::ui
