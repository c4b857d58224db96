#include "ui/charts/chart.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QPainter>

#include <cmath>

#include "ui/charts/bars.h"
#include "ui/charts/canvas.h"
#include "ui/charts/heat_map.h"
#include "ui/charts/lines.h"
#include "ui/charts/overlay.h"

namespace npuwb::ui {
namespace {

QCategoryAxis* makeAxis(const ChartAxis& scale, const ChartLook& look) {
    auto* axis = new QCategoryAxis;
    axis->setRange(scale.low, scale.high);
    axis->setStartValue(scale.low - (scale.high - scale.low));
    for (const ChartAxis::Tick& tick : scale.ticks) {
        axis->append(tick.label, tick.position);
    }
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setLabelsFont(look.font);
    axis->setLabelsColor(look.theme->muted);
    axis->setLinePen(QPen(look.theme->outline, 1));
    axis->setGridLinePen(QPen(mixed(look.theme->surface, look.theme->border, 0.7F), 1));
    return axis;
}

/// The outline of the bars from the first that is not empty to the last.
QList<QPointF> stepsOf(const Histogram& histogram, const ChartSeries& series, const ChartGeometry& geometry) {
    QList<QPointF> points;
    double height = geometry.y.low;
    for (std::size_t edge = 0; edge < histogram.edges.size(); ++edge) {
        const double next = geometry.positionOfCount(edge < series.counts.size() ? series.counts[edge] : 0);
        if (next != height) {
            points << QPointF(std::log10(histogram.edges[edge]), height)
                   << QPointF(std::log10(histogram.edges[edge]), next);
        }
        height = next;
    }
    return points;
}

void addHistogram(QChart& chart, const Histogram& histogram, const ChartLook& look, const ChartGeometry& geometry) {
    const auto add = [&chart](QAbstractSeries* series) {
        chart.addSeries(series);
        for (QAbstractAxis* axis : chart.axes()) {
            series->attachAxis(axis);
        }
    };
    std::vector<ChartSeries> backToFront = histogram.series;
    std::ranges::stable_partition(backToFront,
                                  [&](const ChartSeries& series) { return look.emphasis != series.style; });
    for (const ChartSeries& series : backToFront) {
        const QList<QPointF> points = stepsOf(histogram, series, geometry);
        if (points.isEmpty()) {
            continue;
        }
        auto* area = new QAreaSeries;
        area->setUpperSeries(new QLineSeries(area));
        area->upperSeries()->replace(points);
        add(area);
        QColor fill = look.theme->seriesColour(series.style);
        fill.setAlphaF(backToFront.size() == 1 || look.emphasis == series.style ? 0.24F : 0.06F);
        area->setBrush(fill);
        area->setPen(QPen(Qt::NoPen));

        auto* outline = new QLineSeries;
        outline->replace(points);
        add(outline);

        outline->setPen(seriesPen(look, series.style));
    }
}

}  // namespace

void paintChart(QPainter& painter, const QSizeF& size, const ChartData& data, const ChartLook& look) {
    if (data.lines) {
        paintLines(painter, data, look, LinesLayout(data, look, size));
        return;
    }
    if (data.bars) {
        paintBars(painter, data, look, BarsLayout(data, look, size));
        return;
    }
    if (data.heatMap) {
        paintHeatMap(painter, data, look, HeatMapLayout(data, look, size));
        return;
    }
    const ChartGeometry geometry(data, look, size);
    const QRectF whole(QPointF(), size);
    QGraphicsScene scene(whole);
    auto* chart = new QChart;
    scene.addItem(chart);
    chart->legend()->hide();
    chart->setBackgroundVisible(false);
    chart->setMargins({});
    chart->setMinimumSize(1, 1);
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    chart->addAxis(makeAxis(geometry.x, look), Qt::AlignBottom);
    chart->addAxis(makeAxis(geometry.y, look), Qt::AlignLeft);
    if (data.histogram) {
        addHistogram(*chart, *data.histogram, look, geometry);
    }
    // Qt Charts leaves its axes behind when given a fixed plot area, so the chart is fitted around ours instead.
    chart->setGeometry(whole.adjusted(0, 0, 500, 500));
    chart->layout()->activate();
    const QRectF outer = chart->rect();
    const QRectF inner = chart->plotArea();
    chart->setGeometry(geometry.plot.adjusted(-inner.left(), -inner.top(), outer.right() - inner.right(),
                                              outer.bottom() - inner.bottom()));
    chart->layout()->activate();

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    scene.render(&painter, whole, whole);
    paintChartOverlay(painter, data, look, geometry);
    painter.restore();
}

}  // namespace npuwb::ui
