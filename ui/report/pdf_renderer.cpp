#include "ui/report/pdf_renderer.h"

#include <QBuffer>
#include <QFontMetricsF>
#include <QPainter>
#include <QPdfWriter>

#include "core/base/version.h"
#include "core/report/document_json.h"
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

Piece titlePiece(const Document& document) {
    const qreal left = pt(42);
    const TextBox title = reportText(toQt(document.title), textArea.width() - left, {19, QFont::DemiBold});
    const TextBox subtitle = reportText(toQt(document.subtitle), textArea.width() - left);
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

/// The contents go before the first chapter.
std::vector<Piece> documentPieces(const Document& document, const std::shared_ptr<std::vector<Chapter>>& chapters) {
    for (const Block& block : document.blocks) {
        if (const Heading* heading = chapterHeading(block)) {
            chapters->push_back({toQt(heading->text)});
        }
    }
    std::vector<Piece> pieces = {titlePiece(document)};
    const auto add = [&](const Block& block) {
        std::ranges::move(piecesOf(block, textArea.width()), std::back_inserter(pieces));
    };
    std::size_t count = 0;
    for (const Block& block : document.blocks) {
        if (chapterHeading(block) == nullptr) {
            add(block);
            continue;
        }
        pieces.back().keepWithNext = false;
        if (count == 0) {
            add(Heading{msg("Contents")});
            pieces.push_back(contentsPiece(chapters, textArea.width()));
        }
        Chapter& chapter = chapters->at(count++);
        chapter.piece = pieces.size();
        pieces.push_back(chapterPiece(chapter.title, count, textArea.width()));
    }
    return pieces;
}

/// A chapter starts on the page before it only if it fits there, or has room for a good start.
qreal roomForChapter(const std::vector<Piece>& pieces, std::size_t first, std::size_t end) {
    qreal height = -pieces[first].spaceBefore;
    for (std::size_t i = first; i < end; ++i) {
        height += pieces[i].spaceBefore + pieces[i].height;
    }
    return std::max(std::min(height, textArea.height() / 3), heightOfGroup(pieces, first));
}

std::vector<Sheet> paginate(const Document& document) {
    const auto chapters = std::make_shared<std::vector<Chapter>>();
    const std::vector<Piece> pieces = documentPieces(document, chapters);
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
        // The first page is the summary's alone.
        if ((i > 0 && top + room > textArea.height()) || (opensChapter && pages.size() == 1)) {
            pages.emplace_back();
            top = piece.header ? piece.header->height : 0;
            if (piece.header) {
                pages.back().push_back({0, *piece.header});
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
    if (document.stamp.empty()) {
        return;
    }
    const QString stamp = toQt(document.stamp);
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
    const Document document = withoutSecrets(report);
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
