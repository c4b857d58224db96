#include <QPainter>

#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/charts/heat_map.h"
#include "ui/charts/probe.h"
#include "ui/charts/readout.h"
#include "ui/charts/view.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

void ChartProbe::paint(QPainter& painter) {
    for (std::size_t chart = 0; chart < view_.charts_.size(); ++chart) {
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.translate(cellOf(chart).topLeft());
        if (const ChartData& data = view_.charts_[chart]; data.lines) {
            paintOnLines(painter, chart);
        } else if (data.heatMap && pointer_) {
            const HeatMapLayout layout(data, view_.lookFor(currentTheme()), cellOf(chart).size());
            if (const auto cell = layout.cellAt(*pointer_ - cellOf(chart).topLeft())) {
                painter.setPen(QPen(currentTheme().surface, 1));
                painter.drawRect(layout.areaOf(*cell).adjusted(-0.5, -0.5, 0.5, 0.5));
                painter.setPen(QPen(currentTheme().text, 1));
                painter.drawRect(layout.areaOf(*cell).adjusted(-1.5, -1.5, 1.5, 1.5));
            }
        }
        painter.restore();
    }
}

void ChartProbe::paintOnLines(QPainter& painter, std::size_t chart) {
    const Theme& theme = currentTheme();
    const QRectF plot = layoutOf(chart).plot;
    if (view_.markedX_) {
        paintCrosshair(painter, chart, *view_.markedX_, QPen(theme.accent, 1));
    }
    if (hoveredX_ && hoveredX_ != view_.markedX_) {
        paintCrosshair(painter, chart, *hoveredX_, QPen(theme.disabled, 1));
    }
    if (drag_ && drag_->chart == chart && drag_->hasMoved && !drag_->isPan) {
        QColor shade = theme.accent;
        shade.setAlphaF(0.16F);
        const QRectF range(drag_->start - cellOf(chart).left(), plot.top(), drag_->end - drag_->start, plot.height());
        painter.fillRect(range.normalized() & plot, shade);
    }
    if (!pointer_ && !view_.xRange()) {
        return;
    }
    painter.setFont(view_.lookFor(theme).font);
    const QFontMetricsF metrics(painter.font());
    const QString hint = view_.xRange() ? say("Shift+drag to pan, double-click to show all") : say("Drag to zoom");
    const qreal taken = metrics.horizontalAdvance(toQt(view_.charts_[chart].xTitle) + view_.look_.stamp);
    if (metrics.horizontalAdvance(hint) + 12 < (plot.width() - taken) / 2) {
        painter.setPen(theme.muted);
        painter.drawText(QRectF(plot.left(), plot.bottom() + 1.45 * metrics.height(), plot.width(), metrics.height()),
                         Qt::AlignLeft | Qt::AlignVCenter, hint);
    }
}

void ChartProbe::paintCrosshair(QPainter& painter, std::size_t chart, double x, const QPen& pen) {
    const LinesLayout& layout = layoutOf(chart);
    if (!(x >= layout.x.low && x <= layout.x.high)) {
        return;
    }
    const qreal column = std::floor(layout.pixelX(x)) + 0.5;
    painter.setPen(pen);
    painter.drawLine(QPointF(column, layout.plot.top()), QPointF(column, layout.plot.bottom()));
    painter.setPen(QPen(currentTheme().surface, 1.5));
    for (const LineSeries& series : view_.charts_[chart].lines->series) {
        const auto index = pointOfSeriesAt(series, x);
        if (!index || series.stroke == LineSeries::Stroke::Faint) {
            continue;
        }
        if (const QPointF point(layout.pixelX(series.x[*index]), layout.pixelOfValue(series.y[*index]));
            layout.plot.contains(point)) {
            painter.setBrush(chartColour(currentTheme(), series.style));
            painter.drawEllipse(point, 4.5, 4.5);
        }
    }
}

}  // namespace npuwb::ui
