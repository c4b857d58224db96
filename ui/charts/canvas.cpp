#include "ui/charts/canvas.h"

#include <QAreaSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QHorizontalBarSeries>
#include <QLineSeries>
#include <QPaintEngine>
#include <QScatterSeries>

#include <cmath>
#include <map>
#include <ranges>

#include "ui/theme/elision.h"

namespace npuwb::ui {
namespace {

qreal middleOfPixel(qreal position) {
    return std::floor(position) + 0.5;
}

/// The y axis of Qt Charts points up.
QList<QPointF> flipped(const QPolygonF& points) {
    return QTransform::fromScale(1, -1).map(points);
}

/// A category axis is the only kind that takes our own wording of numbers.
QCategoryAxis* makeAxis(const Plot& plot, const QRectF& area, bool isLevel) {
    const ChartAxis& scale = isLevel ? plot.x : plot.y;
    std::map<qreal, QString> labels;
    for (const auto& [position, label] : scale.ticks) {
        const qreal at = middleOfPixel(isLevel ? plot.pixelX(position) : plot.pixelY(position));
        const bool fits = !isLevel || at + plot.metrics.horizontalAdvance(label) / 2 < plot.size.width();
        labels[isLevel ? at : -at] = fits ? label.toHtmlEscaped() + (isLevel ? "" : "&nbsp;") : "";
    }
    auto* axis = new QCategoryAxis;
    axis->setRange(isLevel ? area.left() : -area.bottom(), isLevel ? area.right() : -area.top());
    axis->setStartValue(axis->min() - 100);
    for (const auto& [at, label] : labels) {
        // An HTML comment makes equal labels unique. The axis would otherwise drop the second one.
        axis->append(label + "<!--" + QString::number(at) + "-->", at);
    }
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setLabelsFont(plot.look.font);
    axis->setLabelsColor(plot.data.bars ? plot.theme.text : plot.theme.muted);
    axis->setLinePen(QPen(plot.theme.outline, 1));
    axis->setGridLinePen(QPen(mixed(plot.theme.surface, plot.theme.border, 0.7F), 1));
    axis->setGridLineVisible(scale.hasGrid);
    // Without ticks an axis is never laid out, and its line would be a stray dot.
    axis->setLineVisible(!labels.empty());
    return axis;
}

}  // namespace

ChartCanvas::ChartCanvas(QPainter& target, const Plot& plot) : painter(target), plot_(plot), chart_(new QChart) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(plot.look.font);
    scene_.setItemIndexMethod(QGraphicsScene::NoIndex);
    scene_.addItem(chart_);
    chart_->legend()->hide();
    chart_->setBackgroundVisible(false);
    chart_->setMargins({});
    chart_->setMinimumSize(1, 1);
    chart_->layout()->setContentsMargins(0, 0, 0, 0);
    const QRectF area = plot.area.translated(0.5, 0.5);
    chart_->addAxis(makeAxis(plot, area, true), Qt::AlignBottom);
    chart_->addAxis(makeAxis(plot, area, false), Qt::AlignLeft);
    // With a fixed plot area, Qt Charts does not move its axes, so the chart is sized until its plot area matches ours.
    // This takes two tries, or more if the labels need over 40 % of the chart.
    QSizeF outer = plot.size + QSizeF(500, 500);
    for (int tries = 0; tries < 8 && chart_->plotArea().size() != area.size(); ++tries) {
        chart_->resize(outer);
        chart_->layout()->activate();
        outer += area.size() - chart_->plotArea().size();
    }
    chart_->setPos(area.topLeft() - chart_->plotArea().topLeft());
    render();
    std::ranges::for_each(chart_->childItems(), &QGraphicsItem::hide);
}

template <typename Series>
Series* ChartCanvas::attached(Series* series) {
    chart_->addSeries(series);
    for (QAbstractAxis* axis : chart_->axes()) {
        series->attachAxis(axis);
    }
    return series;
}

void ChartCanvas::render() {
    // Qt Charts fills a dashed line with whatever brush the painter has.
    painter.setBrush(Qt::NoBrush);
    const QRectF whole(QPointF(), plot_.size);
    scene_.render(&painter, whole, whole);
}

void ChartCanvas::renderOnce(QAbstractSeries* series) {
    render();
    series->hide();
}

/// One series draws all lines in turn: a series cannot have a gap, and adding one for each stretch is slow.
void ChartCanvas::line(const QPolygonF& points, QPen pen) {
    line_ = line_ != nullptr ? line_ : attached(new QLineSeries);
    // A solid line is drawn piece by piece, so its caps are its joins. Round ones are slow on pixels.
    if (pen.style() == Qt::SolidLine && pen.widthF() > 1) {
        const bool isRaster = painter.paintEngine()->type() == QPaintEngine::Raster;
        pen.setCapStyle(isRaster || pen.joinStyle() == Qt::MiterJoin ? Qt::SquareCap : Qt::RoundCap);
    }
    line_->setPen(pen);
    line_->replace(flipped(points));
    render();
    line_->replace(QList<QPointF>());
}

void ChartCanvas::areaBelow(const QPolygonF& points, const QColor& colour) {
    auto* area = new QAreaSeries;
    area->setUpperSeries(new QLineSeries(area));
    attached(area)->setBrush(colour);
    area->setPen(QPen(Qt::NoPen));
    area->upperSeries()->replace(flipped(points));
    renderOnce(area);
}

void ChartCanvas::dots(const QPolygonF& points, qreal radius, const QColor& colour) {
    if (!points.isEmpty()) {
        QScatterSeries* dots = attached(new QScatterSeries);
        dots->setMarkerSize(2 * radius);
        dots->setBrush(colour);
        dots->setPen(QPen(Qt::NoPen));
        dots->replace(flipped(points));
        renderOnce(dots);
    }
}

void ChartCanvas::bars(const std::vector<ChartSeries>& series, qreal shareOfRow) {
    auto* bars = new QHorizontalBarSeries;
    bars->setBarWidth(shareOfRow);
    for (const ChartSeries& each : series | std::views::reverse) {
        auto* set = new QBarSet({});
        for (const double value : each.counts | std::views::reverse) {
            set->append(value > 0 ? std::clamp(value / plot_.x.high, 2 / plot_.area.width(), 1.0) : 0);
        }
        set->setBrush(chartColour(plot_.theme, each.style));
        set->setPen(QPen(plot_.theme.surface, 1));
        bars->append(set);
    }
    // With no axes attached, the bars fill the plot.
    chart_->addSeries(bars);
    painter.setRenderHint(QPainter::Antialiasing, false);
    renderOnce(bars);
    painter.setRenderHint(QPainter::Antialiasing);
    // Draw the axis again, since the outline between the bars covered it.
    rule(plot_.area.topLeft(), plot_.area.bottomLeft(), QPen(plot_.theme.outline, 1));
}

void ChartCanvas::text(const QRectF& area, const QString& text, const QColor& colour, Qt::Alignment side) {
    painter.setPen(colour);
    painter.drawText(area, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextSingleLine,
                     elided(plot_.metrics, text, Qt::ElideMiddle, area.width() + 1));
}

void ChartCanvas::uprightText(qreal left, const QString& title) {
    painter.save();
    painter.translate(left, plot_.area.bottom() + plot_.line);
    painter.rotate(-90);
    text({0, 0, plot_.area.height() + 2 * plot_.line, plot_.line}, title, plot_.theme.muted);
    painter.restore();
}

void ChartCanvas::rule(const QPointF& from, const QPointF& to, const QPen& pen) {
    painter.setPen(pen);
    painter.drawLine(
        QLineF(middleOfPixel(from.x()), middleOfPixel(from.y()), middleOfPixel(to.x()), middleOfPixel(to.y())));
}

QPainter& ChartCanvas::shape(const QColor& colour) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    return painter;
}

}  // namespace npuwb::ui
