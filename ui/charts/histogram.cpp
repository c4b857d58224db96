#include <cmath>

#include "ui/charts/canvas.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

class HistogramPlot : public Plot {
public:
    HistogramPlot(const ChartData& chart, const ChartLook& chartLook, const QSizeF& chartSize)
        : Plot(chart, chartLook, chartSize) {
        for (const ChartSeries& series : histogram_.series) {
            legend_.push_back({toQt(series.name), series.style});
        }
        firstPart_ = -1;
        endOfParts_ = std::ssize(histogram_.edges);
        fitHeight();
        scaleCounts();
        fitWidth(marginFor(widestLabel()), line / 2);
        scaleBins();
    }

    QRectF areaOf(std::ptrdiff_t bin) const override {
        if (bin < 0 || bin + 1 >= endOfParts_) {
            return {bin < 0 ? area.left() : area.right() - sideWidth_, area.top(), sideWidth_, area.height()};
        }
        return {QPointF(pixelOfEdge(bin), area.top()), QPointF(pixelOfEdge(bin + 1), area.bottom())};
    }

    QString describe(std::ptrdiff_t bin) const override {
        QString html = "<b>" + toQt(describeBinRange(histogram_, bin)).toHtmlEscaped() + "</b><table>";
        for (const ChartSeries& series : histogram_.series) {
            html += readoutRow(toQt(series.name), toQt(formatNumber(countInBin(series, bin), NumberStyle::Count)),
                               chartColour(theme, series.style));
        }
        return html + "</table>";
    }

private:
    void scaleCounts() {
        const double largest = std::clamp(std::max(look.largestCount, largestCountOf(histogram_)), 1.0, 1e18);
        // Leaves a line free at the top, for labels.
        const double headroom = area.height() / std::max(area.height() - 1.1 * line, line);
        if (!look.logarithmicCounts) {
            y = linearAxis(0, largest * headroom, area.height() / (1.7 * line), NumberStyle::Count);
            return;
        }
        // The axis starts below 1, so that a count of 1 has a height.
        y = {-0.4, (std::log10(std::max(largest, 10.0)) + 0.4) * headroom - 0.4};
        const int step = static_cast<int>(std::ceil((y.high - y.low) * 1.2 * line / area.height()));
        for (int exponent = 0; exponent <= y.high; exponent += step) {
            y.ticks.push_back({1.0 * exponent, powerOfTenLabel(exponent, y.high < 5 ? 5 : 1, NumberStyle::Count)});
        }
    }

    void scaleBins() {
        const double first = std::log10(histogram_.edges.front());
        const double last = std::log10(histogram_.edges.back());
        sideWidth_ = std::min(widthOf(toQt(histogram_.labelAfter)) + 8, area.width() / 5);
        const double perPixel = (last - first) / (area.width() - 2 * sideWidth_ - 12);
        x = {first - (sideWidth_ + 6) * perPixel, last + (sideWidth_ + 6) * perPixel};
        const double labelWidth = widthOf("1e-00") * perPixel;
        const int step = static_cast<int>(std::ceil(1.35 * labelWidth));
        for (int exponent = static_cast<int>(std::ceil((first + labelWidth / 4) / step)) * step;
             exponent <= last - labelWidth / 3; exponent += step) {
            x.ticks.push_back({1.0 * exponent, powerOfTenLabel(exponent, 3)});
        }
    }

    qreal pixelOfEdge(std::ptrdiff_t edge) const {
        return pixelX(std::log10(histogram_.edges[static_cast<std::size_t>(edge)]));
    }

    qreal topOf(double count) const {
        return pixelY(!look.logarithmicCounts ? count : count >= 1 ? std::log10(count) : y.low);
    }

    /// The outline of the bars from the first that is not empty to the last.
    QPolygonF stepsOf(const ChartSeries& series) const {
        QPolygonF points;
        qreal top = topOf(0);
        for (std::ptrdiff_t edge = 0; edge < endOfParts_; ++edge) {
            if (const qreal next = topOf(edge + 1 < endOfParts_ ? countInBin(series, edge) : 0); next != top) {
                points << QPointF(pixelOfEdge(edge), std::exchange(top, next)) << QPointF(pixelOfEdge(edge), next);
            }
        }
        return points;
    }

    void draw(ChartCanvas& canvas) const override {
        std::vector<ChartSeries> backToFront = histogram_.series;
        std::ranges::stable_partition(backToFront,
                                      [&](const ChartSeries& each) { return look.emphasis != each.style; });
        for (const ChartSeries& series : backToFront) {
            if (const QPolygonF points = stepsOf(series); !points.isEmpty()) {
                const bool standsOut = backToFront.size() == 1 || look.emphasis == series.style;
                canvas.areaBelow(points, withOpacity(chartColour(theme, series.style), standsOut ? 0.24F : 0.06F));
                canvas.line(points, penOf(series.style));
            }
        }
        drawSideBars(canvas, -1);
        drawSideBars(canvas, endOfParts_ - 1);
        drawOpenEnd(canvas, 0, histogram_.openBelow ? "≤" : "");
        drawOpenEnd(canvas, endOfParts_ - 2, histogram_.openAbove ? "≥" : "");
        drawMarkers(canvas);
    }

    ChartSeries tallestIn(std::ptrdiff_t bin) const {
        const auto found = std::ranges::max_element(histogram_.series, {},
                                                    [&](const ChartSeries& each) { return countInBin(each, bin); });
        return found == histogram_.series.end() ? ChartSeries() : *found;
    }

    void drawSideBars(ChartCanvas& canvas, std::ptrdiff_t bin) const {
        const QRectF strip = areaOf(bin);
        canvas.painter.fillRect(strip.adjusted(1, 0, 0, 0), theme.window);
        canvas.text({strip.left() - 4, strip.bottom() + 0.3 * line, strip.width() + 8, line},
                    toQt(describeBinRange(histogram_, bin)), theme.muted);
        const auto bars = static_cast<qreal>(histogram_.series.size());
        const qreal width = std::min((strip.width() - 8) / bars, 1.2 * line);
        qreal left = strip.center().x() - width * bars / 2;
        for (const ChartSeries& series : histogram_.series) {
            const qreal top = topOf(countInBin(series, bin));
            canvas.painter.fillRect(QRectF(left + 0.5, top, width - 1, strip.bottom() - top),
                                    penOf(series.style).color());
            left += width;
        }
        // There is room for only one number, so show the tallest bar's, in its colour.
        const ChartSeries tallest = tallestIn(bin);
        const double count = countInBin(tallest, bin);
        canvas.text({strip.left() - 6, topOf(count) - line, strip.width() + 12, line},
                    toQt(formatNumber(count, count < 1e7 ? NumberStyle::Count : NumberStyle::General)),
                    bars == 1 || count == 0 ? theme.text : chartColour(theme, tallest.style));
    }

    /// Marks an end bin that also holds all that lies beyond it.
    void drawOpenEnd(ChartCanvas& canvas, std::ptrdiff_t bin, const QString& sign) const {
        if (const double count = countInBin(tallestIn(bin), bin); count > 0) {
            canvas.text({areaOf(bin).center().x() - line, topOf(count) - line, 2 * line, line}, sign, theme.muted);
        }
    }

    void drawMarkers(ChartCanvas& canvas) const {
        std::vector<QRectF> labels;
        std::vector<qreal> columns;
        for (const ChartMarker& marker : histogram_.markers) {
            const qreal at = pixelX(std::log10(marker.position));
            if (!(at >= area.left() && at <= area.right())) {
                continue;
            }
            canvas.rule({at, area.top()}, {at, area.bottom()}, QPen(theme.bad, 1.2, Qt::DashLine));
            QRectF label(0, area.top() - 2, widthOf(toQt(marker.label)) + 2, line);
            const qreal left = at - label.width() - 3;
            const bool coversLine =
                std::ranges::any_of(columns, [&](qreal other) { return other > left && other < at; });
            const bool fitsRight = at + label.width() + 3 <= area.right();
            label.moveLeft(left <= areaOf(-1).right() || (coversLine && fitsRight) ? at + 3 : left);
            columns.push_back(at);
            while (std::ranges::any_of(labels, [&](const QRectF& other) { return other.intersects(label); })) {
                label.translate(0, line);
            }
            canvas.painter.fillRect(labels.emplace_back(label).adjusted(0, 2, 0, -1), theme.surface);
            canvas.text(label, toQt(marker.label), theme.bad);
        }
    }

    const Histogram& histogram_ = *data.histogram;
    qreal sideWidth_ = 0;
};

}  // namespace

std::unique_ptr<Plot> makeHistogramPlot(const ChartData& data, const ChartLook& look, const QSizeF& size) {
    return std::make_unique<HistogramPlot>(data, look, size);
}

double largestCountOf(const Histogram& histogram) {
    double largest = 1;
    for (const ChartSeries& series : histogram.series) {
        largest = std::max({largest, series.countBefore, series.countAfter, std::ranges::max(series.counts)});
    }
    return largest;
}

Message describeBinRange(const Histogram& histogram, std::ptrdiff_t bin) {
    const std::ptrdiff_t last = std::ssize(histogram.edges) - 2;
    if (bin < 0 || bin > last) {
        return bin < 0 ? histogram.labelBefore : histogram.labelAfter;
    }
    const double low = histogram.edges[static_cast<std::size_t>(bin)];
    const double high = histogram.edges[static_cast<std::size_t>(bin + 1)];
    if (bin == 0 && histogram.openBelow) {
        return msg("under {}", high);
    }
    return bin == last && histogram.openAbove ? msg("{} and over", low) : msg("{} to {}", low, high);
}

double countInBin(const ChartSeries& series, std::ptrdiff_t bin) {
    return bin < 0                            ? series.countBefore
           : bin >= std::ssize(series.counts) ? series.countAfter
                                              : series.counts[static_cast<std::size_t>(bin)];
}

}  // namespace npuwb::ui
