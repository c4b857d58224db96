#include "ui/fusion/graph_canvas.h"

#include <QApplication>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

#include "core/base/strings.h"
#include "core/graph/node_insight.h"
#include "ui/fusion/graph_painting.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace npuwb::ui {
namespace {

double scaleThatFits(const QRectF& area, const QSize& room) {
    return std::min(room.width() / area.width(), room.height() / area.height());
}

}  // namespace

GraphCanvas::GraphCanvas(std::function<void(NodeId)> onClick) : onClick_(std::move(onClick)) {
    setScene(new QGraphicsScene(this));
    setFrameShape(NoFrame);
    setDragMode(ScrollHandDrag);
    setViewportUpdateMode(FullViewportUpdate);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void GraphCanvas::setDrawing(GraphDrawing drawing) {
    drawing_ = std::move(drawing);
    setAccessibleDescription(toQt(drawing_.problem));
    setSceneRect(areaOfPicture(drawing_.picture));
    isZoomedByHand_ = false;
    fit();
    viewport()->update();
}

/// Shows the whole picture if its text stays readable, or else the part around the centre nodes.
void GraphCanvas::fit() {
    const double factor = std::clamp(scaleThatFits(sceneRect(), viewport()->size()), 0.75, 1.0);
    setTransform(QTransform::fromScale(factor, factor));
    QRectF centres;
    for (const PictureNode& box : drawing_.picture.nodes) {
        if (isAmong(box.id, drawing_.centres)) {
            centres |= areaOfNode(box);
        }
    }
    centerOn(centres.center());
}

void GraphCanvas::zoomBy(double factor) {
    isZoomedByHand_ = true;
    const double step = std::clamp(transform().m11() * factor, 0.03, 4.0) / transform().m11();
    scale(step, step);
}

void GraphCanvas::showAll() {
    zoomBy(std::min(scaleThatFits(sceneRect(), viewport()->size()), 1.0) / transform().m11());
}

std::optional<NodeId> GraphCanvas::nodeAt(const QPoint& point) const {
    for (const PictureNode& box : drawing_.picture.nodes) {
        if (areaOfNode(box).contains(mapToScene(point))) {
            return box.id;
        }
    }
    return std::nullopt;
}

void GraphCanvas::drawBackground(QPainter* painter, const QRectF& area) {
    painter->fillRect(area, currentTheme().surface);
    paintGraphDrawing(*painter, drawing_, currentTheme());
}

void GraphCanvas::paintEvent(QPaintEvent* event) {
    QGraphicsView::paintEvent(event);
    QPainter painter(viewport());
    if (x() > 0) {
        // Another picture stands to its left.
        painter.fillRect(0, 0, 1, height(), currentTheme().outline);
    }
    painter.setPen(currentTheme().muted);
    painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     toQt(drawing_.problem));
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
    QGraphicsView::resizeEvent(event);
    if (!isZoomedByHand_) {
        fit();
    }
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
    setTransformationAnchor(AnchorUnderMouse);
    zoomBy(std::pow(1.0015, event->angleDelta().y()));
    setTransformationAnchor(AnchorViewCenter);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->pos();
    QGraphicsView::mousePressEvent(event);
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
    QGraphicsView::mouseReleaseEvent(event);
    const bool isClick = event->button() == Qt::LeftButton &&
                         (event->pos() - pressedAt_).manhattanLength() < QApplication::startDragDistance();
    if (const std::optional<NodeId> id = nodeAt(event->pos()); id && isClick) {
        onClick_(*id);
    }
}

bool GraphCanvas::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QGraphicsView::viewportEvent(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    std::vector<std::string> lines;
    if (const std::optional<NodeId> id = nodeAt(help->pos())) {
        const GraphNode& node = drawing_.graph->node(*id);
        lines = {node.name, node.type};
        if (!node.outputTensors.empty()) {
            lines.push_back(describeTensor(node.outputTensors.front()));
        }
    }
    QToolTip::showText(help->globalPos(), toolTipOf(toQt(join(lines, "\n"))), this);
    return true;
}

}  // namespace npuwb::ui
