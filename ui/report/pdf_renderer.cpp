#include "ui/report/pdf_renderer.h"

#include <QBuffer>
#include <QFontMetricsF>
#include <QPainter>
#include <QPdfWriter>

#include <numeric>
#include <span>

#include "core/base/version.h"
#include "core/report/document_json.h"
#include "core/report/paper.h"
#include "ui/report/pieces.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

constexpr QSizeF pageSize(pt(595), pt(842));
constexpr QRectF textArea(pt(46), pt(52), pageSize.width() - pt(92), pageSize.height() - pt(104));

struct PlacedPiece {
    qreal top = 0;
    Piece piece;
};
using Sheet = std::vector<PlacedPiece>;

Piece titlePiece(const Document& document, qreal width) {
    const qreal left = pt(42);
    const TextStyle style{19, QFont::DemiBold};
    const TextBox title =
        reportText(elidedForReport(toQt(document.title), 2 * width - 4 * left, style), width - left, style);
    const TextBox subtitle = reportText(elidedForReport(toQt(document.subtitle), 3 * width, {}), width - left);
    return {title.height() + subtitle.height() + pt(6), [=](QPainter& painter) {
                paintIcon(painter, {0, pt(4), pt(33), pt(33)}, "npu-workbench", {});
                title.paint(painter, {left, 0}, Theme::light().text);
                subtitle.paint(painter, {left, title.height() - pt(1)}, Theme::light().muted);
            }};
}

/// The height of a piece together with those that it must stay with.
qreal heightOfGroup(const std::vector<Piece>& pieces, std::size_t first) {
    qreal height = pieces[first].height;
    for (std::size_t i = first; i + 1 < pieces.size() && pieces[i].keepWithNext; ++i) {
        height += pieces[i + 1].spaceBefore + pieces[i + 1].height;
    }
    return height <= textArea.height() ? height : pieces[first].height;
}

const Heading* chapterHeading(const Block& block) {
    const auto* heading = std::get_if<Heading>(&block);
    return heading != nullptr && heading->level == 0 ? heading : nullptr;
}

bool endsFirstPage(const Block& block) {
    const auto* heading = std::get_if<Heading>(&block);
    return heading != nullptr && heading->endsFirstPage;
}

qreal heightOf(std::span<const Piece> pieces) {
    return std::accumulate(pieces.begin(), pieces.end(), 0.0,
                           [](qreal sum, const Piece& piece) { return sum + piece.spaceBefore + piece.height; });
}

/// Laid out for a wider page, and drawn smaller.
std::vector<Piece> scaledPieces(const Document& document, const Blocks& blocks, qreal scale) {
    std::vector<Piece> pieces = {titlePiece(document, textArea.width() / scale)};
    for (const Block& block : blocks) {
        std::ranges::move(piecesOf(block, textArea.width() / scale, Room::Scarce), std::back_inserter(pieces));
    }
    for (Piece& piece : pieces) {
        const auto paint = [scale, inner = piece.paint](QPainter& painter) {
            painter.scale(scale, scale);
            inner(painter);
        };
        piece = {piece.height * scale, paint, piece.spaceBefore * scale};
    }
    return pieces;
}

/// The fuller the page, the smaller it is drawn, and the more is cut from the user's long texts.
std::vector<Piece> firstPagePieces(const Document& document, const Blocks& blocks) {
    constexpr int leastPercent = 52;
    std::vector<Piece> pieces;
    for (int percent = 100; percent >= leastPercent; percent -= 3) {
        const std::size_t longestText = percent > 90 ? 600 : percent > 80 ? 160 : percent > 75 ? 80 : 48;
        pieces = scaledPieces(document, withShortTexts(blocks, longestText), percent / 100.0);
        if (heightOf(pieces) < textArea.height()) {
            break;
        }
    }
    return pieces;
}

struct Galley {
    std::vector<Piece> pieces;
    /// The piece that starts the second page; 0 if the document does not say.
    std::size_t secondPage = 0;
};

/// The contents go before the first chapter.
Galley galleyOf(const Document& document, const std::shared_ptr<std::vector<Chapter>>& chapters) {
    for (const Block& block : document.blocks) {
        if (const Heading* heading = chapterHeading(block)) {
            chapters->push_back({toQt(heading->text)});
        }
    }
    auto rest = std::ranges::find_if(document.blocks, endsFirstPage);
    rest = rest == document.blocks.end() ? document.blocks.begin() : rest;
    Galley galley{firstPagePieces(document, {document.blocks.begin(), rest})};
    std::vector<Piece>& pieces = galley.pieces;
    galley.secondPage = rest == document.blocks.begin() ? 0 : pieces.size();
    bool needsStamp = true;
    const auto add = [&](std::vector<Piece> more) {
        for (Piece& piece : more) {
            piece.needsStamp = needsStamp;
            pieces.push_back(std::move(piece));
        }
    };
    std::size_t count = 0;
    for (const Block& block : std::span(rest, document.blocks.end())) {
        if (const auto* heading = std::get_if<Heading>(&block)) {
            needsStamp = !heading->needsNoStamp;
        }
        if (chapterHeading(block) == nullptr) {
            add(piecesOf(block, textArea.width()));
            continue;
        }
        pieces.back().keepWithNext = false;
        if (count == 0) {
            add(piecesOf(Heading{msg("Contents")}, textArea.width()));
            add({contentsPiece(chapters, textArea.width())});
        }
        Chapter& chapter = chapters->at(count++);
        chapter.piece = pieces.size();
        add({chapterPiece(chapter.title, count, textArea.width())});
    }
    return galley;
}

/// A chapter continues on the current page only if the whole chapter, or a good part of it, fits there.
qreal roomForChapter(const std::vector<Piece>& pieces, std::size_t first, std::size_t end) {
    const qreal height = heightOf(std::span(pieces).subspan(first, end - first)) - pieces[first].spaceBefore;
    return std::max(std::min(height, textArea.height() / 3), heightOfGroup(pieces, first));
}

std::vector<Sheet> paginate(const Document& document) {
    const auto chapters = std::make_shared<std::vector<Chapter>>();
    const Galley galley = galleyOf(document, chapters);
    const std::vector<Piece>& pieces = galley.pieces;
    auto chapter = chapters->begin();
    std::vector<Sheet> pages(1);
    qreal top = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const Piece& piece = pieces[i];
        top += piece.spaceBefore;
        const bool opensChapter = chapter != chapters->end() && chapter->piece == i;
        const qreal room =
            opensChapter ? roomForChapter(pieces, i, chapter + 1 == chapters->end() ? pieces.size() : chapter[1].piece)
                         : heightOfGroup(pieces, i);
        // The first page has only the summary.
        if ((i > 0 && top + room > textArea.height()) ||
            (pages.size() == 1 && (opensChapter || (i > 0 && i == galley.secondPage)))) {
            pages.emplace_back();
            top = piece.header ? piece.header->height : 0;
            if (piece.header) {
                pages.back().push_back({0, *piece.header});
                pages.back().back().piece.needsStamp = piece.needsStamp;
            }
        }
        if (opensChapter) {
            (chapter++)->page = pages.size();
        }
        pages.back().push_back({top, piece});
        top += piece.height;
    }
    return pages;
}

void paintMargins(QPainter& painter, const Document& document, std::size_t page, std::size_t pageCount) {
    const Theme& theme = Theme::light();
    const QPointF foot(textArea.left(), textArea.bottom() + pt(18));
    painter.fillRect(QRectF(foot - QPointF(0, pt(4)), QSizeF(textArea.width(), pt(0.4))), theme.border);
    reportText(elidedForReport(toQt(document.title), textArea.width() - pt(90), {7.5}), textArea.width(), {7.5})
        .paint(painter, foot, theme.muted);
    reportText(say("Page {} of {}", page + 1, pageCount), textArea.width(), {7.5}, Qt::AlignRight)
        .paint(painter, foot, theme.muted);
}

void paintStamp(QPainter& painter, const QString& stamp) {
    const Theme& theme = Theme::light();
    const TextStyle style{8, QFont::DemiBold};
    const qreal width = QFontMetricsF(reportFont(stamp, style)).horizontalAdvance(stamp) + pt(16);
    const QRectF box(textArea.right() - width, pt(26), width, pt(15.5));
    painter.setPen(QPen(theme.warning, pt(0.6)));
    painter.setBrush(theme.tint(Tone::Warning));
    painter.drawRoundedRect(box, pt(4), pt(4));
    reportText(stamp, width, style, Qt::AlignHCenter).paint(painter, box.topLeft() + QPointF(0, pt(2)), theme.warning);
}

}  // namespace

std::vector<Message> renderPdf(const Document& report, const OutputFile& file) {
    const Document document = withoutSecrets(forPaper(report));
    const std::vector<Sheet> pages = paginate(document);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(toQt(document.title));
    writer.setCreator("NPU Workbench " + toQt(productVersion()));
    writer.setResolution(qRound(pt(72)));
    writer.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {}});
    QPainter painter(&writer);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        if (page > 0) {
            writer.newPage();
        }
        for (const auto& [top, piece] : pages[page]) {
            painter.save();
            painter.translate(textArea.left(), textArea.top() + top);
            piece.paint(painter);
            painter.restore();
        }
        paintMargins(painter, document, page, pages.size());
        if (!document.stamp.empty() &&
            std::ranges::any_of(pages[page], [](const PlacedPiece& placed) { return placed.piece.needsStamp; })) {
            paintStamp(painter, toQt(document.stamp));
        }
    }
    painter.end();
    file.write(buffer.data().toStdString());
    if (!lacksFontFor(toQt(serialise(document)) + toQt(document.title))) {
        return {};
    }
    return {
        msg("No installed font has Chinese characters, so they are missing from the PDF. Install fonts-wqy-microhei "
            "and export again.")};
}

}  // namespace npuwb::ui
