#pragma once

#include <QGraphicsScene>
#include <QPainter>

#include "ui/charts/plot.h"

class QAbstractSeries;
class QChart;
class QLineSeries;

namespace npuwb::ui {

/// The only wrapper of Qt Charts. Each call draws immediately, on top of earlier calls. Points are in the plot's
/// pixels, since Qt Charts treats a range of very small values as empty.
class ChartCanvas {
public:
    /// Draws the axes, their labels and the grid.
    ChartCanvas(QPainter& target, const Plot& plot);
    ~ChartCanvas() { painter.restore(); }

    void line(const QPolygonF& points, QPen pen);
    void areaBelow(const QPolygonF& points, const QColor& colour);
    void dots(const QPolygonF& points, qreal radius, const QColor& colour);
    /// Rows of bars from the top, to the scale of the x axis, which ends at the longest.
    void bars(const std::vector<ChartSeries>& series, qreal shareOfRow);

    // For text that Qt Charts cannot draw. It is never interpreted as HTML.
    void text(const QRectF& area, const QString& text, const QColor& colour, Qt::Alignment side = Qt::AlignHCenter);
    void uprightText(qreal left, const QString& title);
    /// A horizontal or vertical line on whole pixels.
    void rule(const QPointF& from, const QPointF& to, const QPen& pen);
    /// The painter, set to fill without an outline.
    QPainter& shape(const QColor& colour);

    QPainter& painter;

private:
    template <typename Series>
    Series* attached(Series* series);
    void render();
    void renderOnce(QAbstractSeries* series);

    const Plot& plot_;
    QGraphicsScene scene_;
    QChart* chart_;
    QLineSeries* line_ = nullptr;
};

}  // namespace npuwb::ui
