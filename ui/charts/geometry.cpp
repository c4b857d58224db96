#include "ui/charts/geometry.h"

#include <cmath>

#include "ui/theme/text.h"

namespace npuwb::ui {

ChartAxis linearAxis(double low, double high, double most, NumberStyle style) {
    const double rough = (high - low) / std::max(most, 2.0);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    step = style == NumberStyle::Count ? std::max(step, 1.0) : step;
    ChartAxis axis{low, high};
    for (int i = 0; i <= 2 * most + 2; ++i) {
        if (const double value = (std::ceil(low / step) + i) * step; value <= high) {
            axis.ticks.push_back({value, toQt(formatNumber(value + 0.0, style))});
        }
    }
    return axis;
}

qreal widestLabel(const ChartAxis& axis, const QFontMetricsF& metrics) {
    qreal width = 0;
    for (const ChartAxis::Tick& tick : axis.ticks) {
        width = std::max(width, metrics.horizontalAdvance(tick.label));
    }
    return width;
}

double largestCountOf(const Histogram& histogram) {
    double largest = 1;
    for (const ChartSeries& series : histogram.series) {
        largest = std::max({largest, series.countBefore, series.countAfter, std::ranges::max(series.counts)});
    }
    return largest;
}

ChartGeometry::ChartGeometry(const ChartData& data, const ChartLook& look, const QSizeF& size)
    : logarithmicCounts_(look.logarithmicCounts) {
    const QFontMetricsF metrics(look.font);
    const qreal line = metrics.height();
    std::vector<Message> names;
    if (data.histogram) {
        std::ranges::transform(data.histogram->series, std::back_inserter(names), &ChartSeries::name);
    }
    const qreal top = placeLegend(data, names, look.font, size.width()) + line / 2;
    const qreal height = std::max(size.height() - top - 2.6 * line, 2 * line);
    if (data.histogram) {
        scaleCounts(*data.histogram, look, height);
    } else if (data.density) {
        y = linearAxis(data.density->low, data.density->high, height / (1.7 * line), NumberStyle::Value);
    }
    const qreal left = 1.3 * line + widestLabel(y, metrics) + 10;
    plot = {left, top, std::max(size.width() - left - line / 2, 4 * line), height};
    if (data.histogram) {
        scaleBins(*data.histogram, look.font);
    } else {
        x = linearAxis(y.low, y.high, plot.width() / (widestLabel(y, metrics) + 1.5 * line), NumberStyle::Value);
    }
}

qreal ChartFrame::placeLegend(const ChartData& data, const std::vector<Message>& names, const QFont& font,
                              qreal width) {
    const QFontMetricsF metrics(font);
    const qreal line = metrics.height();
    QPointF next(4, data.title.empty() ? 0 : line);
    if (names.size() < 2) {
        return next.y();
    }
    for (const Message& name : names) {
        const qreal entryWidth = std::min(metrics.horizontalAdvance(toQt(name)) + 1.6 * line, width - 8);
        if (next.x() + entryWidth > width) {
            next = {4, next.y() + line};
        }
        legend.emplace_back(next, QSizeF(entryWidth, line));
        next.rx() += entryWidth + 0.7 * line;
    }
    return next.y() + line;
}

void ChartGeometry::scaleCounts(const Histogram& histogram, const ChartLook& look, qreal height) {
    const qreal line = QFontMetricsF(look.font).height();
    const double largest = std::clamp(std::max(look.largestCount, largestCountOf(histogram)), 1.0, 1e18);
    // Leaves a line free at the top, for labels.
    const double headroom = height / std::max(height - 1.1 * line, line);
    if (!logarithmicCounts_) {
        y = linearAxis(0, largest * headroom, height / (1.7 * line), NumberStyle::Count);
        return;
    }
    // The axis starts below 1, so that a count of 1 has a height.
    y = {-0.4, (std::log10(std::max(largest, 10.0)) + 0.4) * headroom - 0.4};
    const int step = static_cast<int>(std::ceil((y.high - y.low) * 1.2 * line / height));
    for (int exponent = 0; exponent <= y.high; exponent += step) {
        y.ticks.push_back({static_cast<double>(exponent),
                           y.high < 5 || exponent == 0 ? toQt(formatNumber(std::pow(10, exponent), NumberStyle::Count))
                                                       : "1e" + QString::number(exponent)});
    }
}

void ChartGeometry::scaleBins(const Histogram& histogram, const QFont& font) {
    const QFontMetricsF metrics(font);
    for (const double edge : histogram.edges) {
        edges_.push_back(std::log10(edge));
    }
    sideWidth_ = std::min(metrics.horizontalAdvance(toQt(histogram.labelAfter)) + 8, plot.width() / 5);
    const double perPixel = (edges_.back() - edges_.front()) / (plot.width() - 2 * sideWidth_ - 12);
    x = {edges_.front() - (sideWidth_ + 6) * perPixel, edges_.back() + (sideWidth_ + 6) * perPixel};
    const double labelWidth = metrics.horizontalAdvance("1e-00") * perPixel;
    const int step = static_cast<int>(std::ceil(1.35 * labelWidth));
    for (int exponent = static_cast<int>(std::ceil((edges_.front() + labelWidth / 4) / step)) * step;
         exponent <= edges_.back() - labelWidth / 3; exponent += step) {
        x.ticks.push_back({static_cast<double>(exponent),
                           exponent < 3 ? toQt(formatNumber(std::pow(10, exponent), NumberStyle::Setting))
                                        : "1e" + QString::number(exponent)});
    }
}

double ChartGeometry::positionOfCount(double count) const {
    if (!logarithmicCounts_) {
        return count;
    }
    return count >= 1 ? std::log10(count) : y.low;
}

QRectF ChartGeometry::binStrip(std::ptrdiff_t bin) const {
    if (bin < 0 || bin + 1 >= std::ssize(edges_)) {
        return {bin < 0 ? plot.left() : plot.right() - sideWidth_, plot.top(), sideWidth_, plot.height()};
    }
    const auto index = static_cast<std::size_t>(bin);
    return {QPointF(pixelX(edges_[index]), plot.top()), QPointF(pixelX(edges_[index + 1]), plot.bottom())};
}

std::optional<std::ptrdiff_t> ChartGeometry::binAt(const QPointF& point) const {
    for (std::ptrdiff_t bin = -1; !edges_.empty() && bin < std::ssize(edges_); ++bin) {
        if (binStrip(bin).contains(point)) {
            return bin;
        }
    }
    return std::nullopt;
}

}  // namespace npuwb::ui
