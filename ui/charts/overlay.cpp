#include "ui/charts/overlay.h"

#include <QPainter>

#include <cmath>

#include "core/base/number_format.h"
#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

class OverlayPainter : public ChartCanvas {
public:
    OverlayPainter(QPainter& painter, const ChartLook& look, const ChartGeometry& geometry)
        : ChartCanvas(painter, look, geometry), geometry_(geometry) {}

    void paintHistogram(const Histogram& histogram) {
        for (std::size_t i = 0; i < geometry_.legend.size(); ++i) {
            const QRectF entry = geometry_.legend[i];
            painter_.setPen(seriesPen(look_, histogram.series[i].style));
            painter_.drawLine(QPointF(entry.left(), entry.center().y()),
                              QPointF(entry.left() + 1.2 * line_, entry.center().y()));
            text(entry.adjusted(1.5 * line_, 0, 0, 0), toQt(histogram.series[i].name), theme_.text, Qt::AlignLeft);
        }
        paintSideBars(histogram, geometry_.binStrip(-1), histogram.labelBefore, &ChartSeries::countBefore);
        paintSideBars(histogram, geometry_.binStrip(std::ssize(histogram.edges) - 1), histogram.labelAfter,
                      &ChartSeries::countAfter);
        if (histogram.openBelow) {
            paintOpenEnd(histogram, 0, "≤");
        }
        if (histogram.openAbove) {
            paintOpenEnd(histogram, histogram.edges.size() - 2, "≥");
        }
        for (const ChartMarker& marker : histogram.markers) {
            paintMarker(marker);
        }
    }

    void paintDensity(const Density& density) {
        const double largest = std::max(std::ranges::max(density.counts), 2.0);
        const QSizeF cell = plot_.size() / static_cast<qreal>(density.side);
        painter_.setPen(QPen(theme_.outline, 1, Qt::DashLine));
        painter_.drawLine(plot_.bottomLeft(), plot_.topRight());
        for (std::size_t i = 0; i < density.counts.size(); ++i) {
            if (density.counts[i] < 1) {
                continue;
            }
            const auto strength = static_cast<float>(std::log(density.counts[i]) / std::log(largest));
            const std::size_t rowsUp = i / density.side + 1;
            const QRectF area(QPointF(plot_.left() + static_cast<qreal>(i % density.side) * cell.width(),
                                      plot_.bottom() - static_cast<qreal>(rowsUp) * cell.height()),
                              cell);
            painter_.fillRect(area.adjusted(-0.4, -0.4, 0.4, 0.4),
                              mixed(theme_.seriesColour(density.style), theme_.text, 0.85F * strength));
        }
        const QRectF key(plot_.left() + 8, plot_.top() + 4, line_ * 3, line_);
        for (int step = 0; step < 6; ++step) {
            painter_.fillRect(QRectF(key.left() + step * line_ / 2, key.top() + line_ / 4, line_ / 2 + 0.3, line_ / 2),
                              mixed(theme_.seriesColour(density.style), theme_.text, 0.17F * static_cast<float>(step)));
        }
        text({key.left(), key.bottom(), plot_.width() - 8, line_},
             say("1 to {} elements", formatNumber(largest, NumberStyle::Count)), theme_.muted, Qt::AlignLeft);
    }

private:
    void paintSideBars(const Histogram& histogram, const QRectF& strip, const Message& label,
                       double ChartSeries::*member) {
        painter_.fillRect(strip.adjusted(0.5, 0, 0, -0.5), theme_.window);
        text({strip.left() - 4, strip.bottom() + 0.3 * line_, strip.width() + 8, line_}, toQt(label), theme_.muted);
        const qreal barWidth = std::min((strip.width() - 8) / static_cast<qreal>(histogram.series.size()), 1.2 * line_);
        qreal left = strip.center().x() - barWidth * static_cast<qreal>(histogram.series.size()) / 2;
        const ChartSeries* largest = nullptr;
        for (const ChartSeries& series : histogram.series) {
            painter_.fillRect(
                QRectF(QPointF(left + 0.5, topOf(series.*member)), QPointF(left + barWidth - 0.5, strip.bottom())),
                seriesPen(look_, series.style).color());
            left += barWidth;
            largest = largest == nullptr || series.*member > largest->*member ? &series : largest;
        }
        // One number fits: the tallest bar's, in its colour.
        if (largest != nullptr) {
            const double count = largest->*member;
            const QColor colour =
                histogram.series.size() == 1 || count == 0 ? theme_.text : theme_.seriesColour(largest->style);
            text({strip.left() - 6, topOf(count) - line_, strip.width() + 12, line_},
                 toQt(formatNumber(count, count < 1e7 ? NumberStyle::Count : NumberStyle::General)), colour);
        }
    }

    /// Marks an end bin that also holds all that lies beyond it.
    void paintOpenEnd(const Histogram& histogram, std::size_t bin, const QString& sign) {
        double count = 0;
        for (const ChartSeries& series : histogram.series) {
            count = std::max(count, series.counts[bin]);
        }
        const qreal middle = geometry_.binStrip(static_cast<std::ptrdiff_t>(bin)).center().x();
        if (count > 0) {
            text({middle - line_, topOf(count) - line_, 2 * line_, line_}, sign, theme_.muted);
        }
    }

    qreal topOf(double count) const { return geometry_.pixelY(geometry_.positionOfCount(count)); }

    void paintMarker(const ChartMarker& marker) {
        const qreal x = geometry_.pixelX(std::log10(marker.position));
        if (!(x >= plot_.left() && x <= plot_.right())) {
            return;
        }
        painter_.setPen(QPen(theme_.bad, 1.2, Qt::DashLine));
        painter_.drawLine(QPointF(x, plot_.top()), QPointF(x, plot_.bottom()));
        const QString label = toQt(marker.label);
        QRectF area(0, plot_.top() - 2, metrics_.horizontalAdvance(label) + 2, line_);
        const qreal left = x - area.width() - 3;
        const bool coversLine = std::ranges::any_of(markerXs_, [&](qreal other) { return other > left && other < x; });
        const bool fitsRight = x + area.width() + 3 <= plot_.right();
        area.moveLeft(left <= geometry_.binStrip(-1).right() || (coversLine && fitsRight) ? x + 3 : left);
        markerXs_.push_back(x);
        while (std::ranges::any_of(labels_, [&](const QRectF& other) { return other.intersects(area); })) {
            area.translate(0, line_);
        }
        labels_.push_back(area);
        painter_.fillRect(area.adjusted(0, 2, 0, -1), theme_.surface);
        text(area, label, theme_.bad);
    }

    const ChartGeometry& geometry_;
    std::vector<QRectF> labels_;
    std::vector<qreal> markerXs_;
};

}  // namespace

void paintChartOverlay(QPainter& painter, const ChartData& data, const ChartLook& look, const ChartGeometry& geometry) {
    OverlayPainter overlay(painter, look, geometry);
    overlay.paintTitles(data);
    if (data.histogram) {
        overlay.paintHistogram(*data.histogram);
    }
    if (data.density) {
        overlay.paintDensity(*data.density);
    }
}

}  // namespace npuwb::ui
