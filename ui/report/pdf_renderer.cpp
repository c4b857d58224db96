#include "ui/report/pdf_renderer.h"

#include <QBuffer>
#include <QFontMetricsF>
#include <QPainter>
#include <QPdfWriter>

#include "core/base/document_json.h"
#include "core/base/files.h"
#include "core/base/version.h"
#include "ui/report/report_pieces.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace npuwb::ui {
namespace {

constexpr QSizeF pageSize(pt(595), pt(842));
constexpr QRectF body(pt(46), pt(52), pageSize.width() - pt(92), pageSize.height() - pt(104));

struct PlacedPiece {
    qreal top = 0;
    Piece piece;
};
using Page = std::vector<PlacedPiece>;

Piece titlePiece(const Document& document) {
    const qreal left = pt(42);
    const TextBox title = reportText(toQt(document.title), body.width() - left, {19, QFont::DemiBold});
    const TextBox subtitle = reportText(toQt(document.subtitle), body.width() - left);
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
    return height <= body.height() ? height : pieces[first].height;
}

std::vector<Page> paginate(const Document& document) {
    std::vector<Piece> pieces = {titlePiece(document)};
    for (const Block& block : document.blocks) {
        std::ranges::move(piecesOf(block, body.width()), std::back_inserter(pieces));
    }
    std::vector<Page> pages(1);
    qreal top = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const Piece& piece = pieces[i];
        top += piece.spaceBefore;
        if (i > 0 && top + heightOfGroup(pieces, i) > body.height()) {
            pages.emplace_back();
            top = piece.header ? piece.header->height : 0;
            if (piece.header) {
                pages.back().push_back({0, *piece.header});
            }
        }
        pages.back().push_back({top, piece});
        top += piece.height;
    }
    return pages;
}

void paintMargins(QPainter& painter, const Document& document, std::size_t page, std::size_t pageCount) {
    const Theme& theme = Theme::light();
    const QPointF foot(body.left(), body.bottom() + pt(18));
    painter.fillRect(QRectF(foot - QPointF(0, pt(4)), QSizeF(body.width(), pt(0.4))), theme.border);
    reportText(toQt(document.title), body.width(), {7.5}).paint(painter, foot, theme.muted);
    reportText(say("Page {} of {}", page + 1, pageCount), body.width(), {7.5}, Qt::AlignRight)
        .paint(painter, foot, theme.muted);
    if (document.stamp.empty()) {
        return;
    }
    const QString stamp = toQt(document.stamp);
    const TextStyle style{8, QFont::DemiBold};
    const qreal width = QFontMetricsF(reportFont(stamp, style)).horizontalAdvance(stamp) + pt(16);
    const QRectF box(body.right() - width, pt(26), width, pt(15.5));
    painter.setPen(QPen(theme.warning, pt(0.6)));
    painter.setBrush(theme.tint(Tone::Warning));
    painter.drawRoundedRect(box, pt(4), pt(4));
    reportText(stamp, width, style, Qt::AlignHCenter).paint(painter, box.topLeft() + QPointF(0, pt(2)), theme.warning);
}

}  // namespace

std::vector<Message> renderPdf(const Document& document, const std::string& path) {
    const std::vector<Page> pages = paginate(document);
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
            painter.translate(body.left(), body.top() + top);
            piece.paint(painter);
            painter.restore();
        }
        paintMargins(painter, document, page, pages.size());
    }
    painter.end();
    writeFile(path, buffer.data().toStdString());
    if (!lacksFontFor(toQt(serialise(document)) + toQt(document.title))) {
        return {};
    }
    return {
        msg("No installed font has Chinese characters, so they are missing from the PDF. Install fonts-wqy-microhei "
            "and export again.")};
}

}  // namespace npuwb::ui
