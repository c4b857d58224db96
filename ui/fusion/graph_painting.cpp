#include "ui/fusion/graph_painting.h"

#include <QBuffer>
#include <QPainter>
#include <QPainterPath>
#include <QSvgGenerator>
#include <QtMath>

#include "core/base/strings.h"
#include "core/graph/graph_report.h"
#include "core/graph/node_insight.h"
#include "core/io/files.h"
#include "ui/theme/elision.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

QFont graphFont(int pixels, QFont::Weight weight = QFont::Normal) {
    QFont font = scaledFont(1, weight);
    font.setPixelSize(pixels);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

void paintGraphText(QPainter& painter, const QRectF& area, QString text, const QFont& font, const QColor& colour) {
    // XML has no way to write a control character.
    std::ranges::replace_if(
        text, [](QChar letter) { return letter.unicode() < ' '; }, QChar(' '));
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(area, Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip,
                     elided(QFontMetricsF(font), text, Qt::ElideMiddle, area.width()));
}

void paintGraphEdge(QPainter& painter, const PictureEdge& edge, const Theme& theme) {
    if (edge.points.size() < 4) {
        return;
    }
    const auto at = [&](std::size_t i) { return QPointF(edge.points[i].x, edge.points[i].y); };
    QPainterPath path(at(0));
    for (std::size_t i = 1; i + 2 < edge.points.size(); i += 3) {
        path.cubicTo(at(i), at(i + 1), at(i + 2));
    }
    painter.strokePath(path, QPen(theme.muted, 1.1, edge.isControl ? Qt::DashLine : Qt::SolidLine));
    const QPointF end = path.currentPosition();
    const QLineF unit = QLineF::fromPolar(1, path.angleAtPercent(1));
    const QPointF across = unit.normalVector().p2() * 3.5;
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.muted);
    painter.drawPolygon(QPolygonF({end + across, end + unit.p2() * 9, end - across}));
}

void paintGraphBadge(QPainter& painter, const QPointF& right, const QString& text, const QColor& colour,
                     const Theme& theme) {
    const QFont font = graphFont(10, QFont::DemiBold);
    const qreal width = QFontMetricsF(font).horizontalAdvance(text) + 10;
    const QRectF area(right.x() - width, right.y() - 7, width, 14);
    painter.setPen(QPen(colour, 0.8));
    painter.setBrush(theme.surface);
    painter.drawRoundedRect(area, 7, 7);
    paintGraphText(painter, area, text, font, colour);
}

void paintGraphNode(QPainter& painter, const PictureNode& box, const GraphDrawing& drawing, const Theme& theme) {
    const GraphNode& node = drawing.graph->node(box.id);
    const bool isFused = fusionKindOf(node) != FusionKind::None;
    const bool isCentre = isAmong(box.id, drawing.centres);
    const QColor tone = isOnACpu(node) ? theme.warning : isFused ? theme.accent : theme.outline;
    const QRectF area = areaOfNode(box);
    painter.setPen(
        QPen(isCentre ? theme.accent : tone, isCentre ? 2.5 : 1, node.isInserted() ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(isFused || isOnACpu(node) ? mixed(theme.surface, tone, 0.16F) : theme.window);
    painter.drawRoundedRect(area, 6, 6);

    QRectF line(area.left() + 5, area.top() + pictureLineHeight / 2, area.width() - 10, pictureLineHeight);
    for (std::size_t i = 0; i < box.lines.size(); ++i, line.translate(0, pictureLineHeight)) {
        if (i == 2) {
            painter.setPen(QPen(mixed(theme.surface, tone, 0.5F), 1));
            painter.drawLine(line.topLeft() + QPointF(0, 2), line.topRight() + QPointF(0, 2));
            line.translate(0, 4);
        }
        paintGraphText(painter, line, toQt(box.lines[i]), graphFont(12, i == 0 ? QFont::DemiBold : QFont::Normal),
                       i == 1 ? theme.muted : theme.text);
    }
    if (isFused || isOnACpu(node)) {
        paintGraphBadge(painter, area.topRight() + QPointF(10, 0),
                        toQt(isOnACpu(node) ? engineWord(engineOf(node)) : fusionKindWord(fusionKindOf(node))), tone,
                        theme);
    }
    if (box.hiddenNeighbours > 0) {
        paintGraphBadge(painter, area.bottomRight() + QPointF(10, 0), "+" + QString::number(box.hiddenNeighbours),
                        theme.muted, theme);
    }
}

}  // namespace

QRectF areaOfNode(const PictureNode& node) {
    return {node.centre.x - node.size.x / 2, node.centre.y - node.size.y / 2, node.size.x, node.size.y};
}

QRectF areaOfPicture(const GraphPicture& picture) {
    return QRectF(0, 0, picture.size.x, picture.size.y).adjusted(-14, -14, 14, 14);
}

void paintGraphDrawing(QPainter& painter, const GraphDrawing& drawing, const Theme& theme) {
    painter.setRenderHint(QPainter::Antialiasing);
    for (const PictureEdge& edge : drawing.picture.edges) {
        paintGraphEdge(painter, edge, theme);
    }
    for (const PictureNode& box : drawing.picture.nodes) {
        paintGraphNode(painter, box, drawing, theme);
    }
}

std::string svgOfDrawings(const DrawingPair& drawings) {
    constexpr int captionHeight = 28;
    const auto widthOf = [](const GraphDrawing* drawing) {
        return std::max(qCeil(areaOfPicture(drawing->picture).width()), 400);
    };
    std::vector<const GraphDrawing*> parts;
    QSize page(0, 0);
    for (const GraphDrawing* drawing : {&drawings.before, &drawings.after}) {
        if (!drawing->picture.nodes.empty()) {
            parts.push_back(drawing);
            page = {page.width() + widthOf(drawing),
                    std::max(page.height(), qCeil(areaOfPicture(drawing->picture).height()) + captionHeight)};
        }
    }
    QBuffer buffer;
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setSize(page);
    svg.setViewBox(QRect(QPoint(), page));
    svg.setResolution(96);
    QPainter painter(&svg);
    painter.fillRect(QRect(QPoint(), page), Qt::white);
    for (const GraphDrawing* drawing : parts) {
        paintGraphText(
            painter, QRectF(4, 0, widthOf(drawing) - 8, captionHeight),
            toQt(joinMessages({graphStamp(*drawing->graph), Message::verbatim(fileName(drawing->graph->source()))},
                              " · ")),
            graphFont(11), Theme::light().muted);
        painter.save();
        painter.translate((widthOf(drawing) - drawing->picture.size.x) / 2,
                          captionHeight - areaOfPicture(drawing->picture).top());
        paintGraphDrawing(painter, *drawing, Theme::light());
        painter.restore();
        painter.translate(widthOf(drawing), 0);
    }
    painter.end();
    return buffer.data().toStdString();
}

}  // namespace npuwb::ui
