#include "ui/charts/lines_layout.h"

#include <cmath>

#include "core/report/chart_thinning.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

/// Differences of values up to here do not overflow.
constexpr double largestDrawn = 1e300;

QString valueTickLabel(double value, bool isScientific) {
    if (!isScientific || value == 0) {
        return toQt(formatNumber(value, std::abs(value) < 1e7 ? NumberStyle::Value : NumberStyle::Setting));
    }
    return toQt(formatNumber(value, NumberStyle::Setting));
}

std::vector<ChartAxis::Tick> linearValueTicks(double low, double high, double most) {
    std::vector<ChartAxis::Tick> ticks = linearAxis(low, high, most, NumberStyle::Value).ticks;
    for (ChartAxis::Tick& tick : ticks) {
        tick.label = valueTickLabel(tick.position + 0.0, std::max(-low, high) < 5e-3);
    }
    return ticks;
}

/// `low` and `high` are exponents.
std::vector<ChartAxis::Tick> logarithmicValueTicks(double low, double high, double most) {
    std::vector<ChartAxis::Tick> ticks;
    if (high - low < 1) {
        ticks = linearValueTicks(std::pow(10, low), std::pow(10, high), most * 0.8);
        for (ChartAxis::Tick& tick : ticks) {
            tick.position = std::log10(tick.position);
        }
        return ticks;
    }
    const double perDecade = most * 1.3 / (high - low);
    const int step = static_cast<int>(std::ceil(1 / perDecade));
    const std::vector<double> multiples = perDecade >= 3.5 ? std::vector{1.0, 2.0, 5.0}
                                          : high - low < 2 ? std::vector{1.0, 3.0}
                                                           : std::vector{1.0};
    for (int exponent = static_cast<int>(std::floor(low / step)) * step; exponent <= high; exponent += step) {
        for (const double multiple : multiples) {
            const double position = exponent + std::log10(multiple);
            if (position >= low && position <= high) {
                ticks.push_back({position, exponent >= 4
                                               ? QString("%1e%2").arg(multiple).arg(exponent)
                                               : valueTickLabel(multiple * std::pow(10, exponent), low < -4)});
            }
        }
    }
    return ticks;
}

}  // namespace

std::optional<XRange> united(const std::optional<XRange>& one, const std::optional<XRange>& other) {
    if (!one || !other) {
        return one ? one : other;
    }
    return XRange(std::min(one->first, other->first), std::max(one->second, other->second));
}

std::optional<XRange> xExtentOf(const Lines& lines) {
    std::optional<XRange> extent;
    for (const LineSeries& series : lines.series) {
        if (!series.x.empty()) {
            extent = united(extent, XRange(series.x.front(), series.x.back()));
        }
    }
    return extent;
}

bool isInLegend(const LineSeries& series) {
    return series.stroke != LineSeries::Stroke::Faint && !series.name.empty();
}

LinesLayout::LinesLayout(const ChartData& data, const ChartLook& look, const QSizeF& size)
    : extent(united(xExtentOf(*data.lines), look.xExtent).value_or(XRange(0, 1))),
      isLogarithmic_(data.lines->isLogarithmic) {
    const Lines& lines = *data.lines;
    const QFontMetricsF metrics(look.font);
    const qreal line = metrics.height();
    std::vector<Message> names;
    for (const LineSeries& series : lines.series) {
        if (isInLegend(series)) {
            names.push_back(series.name);
        }
    }
    // Room for all usual labels, so that the plot stays still while zooming and lines up with its neighbours.
    const qreal labelWidth = std::max(metrics.horizontalAdvance("-0.00000"), metrics.horizontalAdvance("-0.0e-00"));
    const qreal left = std::ceil(1.3 * line + labelWidth + 10);
    const qreal top = std::ceil(placeLegend(data, names, look.font, size.width() - left) + line / 2);
    plot = {left, top, std::floor(std::max(size.width() - left - 1.5 * line, 4 * line)),
            std::floor(std::max(size.height() - top - 2.6 * line, 2 * line))};
    for (QRectF& entry : legend) {
        entry.translate(left - 4, 0);
    }

    shown = look.xRange.value_or(extent);
    shown = {std::clamp(shown.first, -largestDrawn, largestDrawn),
             std::clamp(shown.second, -largestDrawn, largestDrawn)};
    if (const double least = std::abs(shown.first) * 1e-13; shown.second - shown.first <= least) {
        shown = {shown.first - std::max(least, 1.0), shown.second + std::max(least, 1.0)};
    }
    const double margin = (shown.second - shown.first) * 6 / (plot.width() - 12);
    x = {shown.first - margin, shown.second + margin};
    for (const LineSeries& series : lines.series) {
        cutAtEdges(traces.emplace_back(thinned(series, x.low, x.high, static_cast<std::size_t>(plot.width()))));
    }
    fitY(lines, look.xRange.has_value(), line);
    plot.setLeft(left + std::ceil(std::max(widestLabel(y, metrics) - labelWidth - 0.3 * line, 0.0)));
    topStrip.setLeft(plot.left());
    bottomStrip.setLeft(plot.left());
    tickX(metrics);
}

bool LinesLayout::isOnAxis(double value) const {
    return std::isfinite(value) && (value > 0 || !isLogarithmic_);
}

double LinesLayout::positionOf(double value) const {
    return isLogarithmic_ ? std::log10(value) : std::clamp(value, -largestDrawn, largestDrawn);
}

qreal LinesLayout::pixelOfValue(double value) const {
    if (isOnAxis(value)) {
        return pixelY(positionOf(value));
    }
    return (std::isfinite(value) ? bottomStrip : topStrip).center().y();
}

/// Moves a point beyond the plot along its line to the edge, so that it does not stretch the y axis.
void LinesLayout::cutAtEdges(LineSeries& trace) const {
    const auto cut = [&](std::size_t outer, std::size_t inner, double edge) {
        if (trace.stroke == LineSeries::Stroke::Dots || trace.x.size() < 2 || !isOnAxis(trace.y[outer]) ||
            !isOnAxis(trace.y[inner])) {
            trace.x.erase(trace.x.begin() + static_cast<std::ptrdiff_t>(outer));
            trace.y.erase(trace.y.begin() + static_cast<std::ptrdiff_t>(outer));
            return;
        }
        const double position = std::lerp(positionOf(trace.y[inner]), positionOf(trace.y[outer]),
                                          (edge - trace.x[inner]) / (trace.x[outer] - trace.x[inner]));
        trace.x[outer] = edge;
        trace.y[outer] = isLogarithmic_ ? std::pow(10, position) : position;
    };
    if (!trace.x.empty() && trace.x.front() < x.low) {
        cut(0, 1, x.low);
    }
    if (!trace.x.empty() && trace.x.back() > x.high) {
        cut(trace.x.size() - 1, trace.x.size() - 2, x.high);
    }
}

void LinesLayout::fitY(const Lines& lines, bool isZoomed, qreal line) {
    std::optional<XRange> values;
    topStrip = {plot.topLeft(), plot.topRight()};
    bottomStrip = {plot.bottomLeft(), plot.bottomRight()};
    const qreal stripHeight = std::floor(std::min(line, plot.height() / 5));
    for (const LineSeries& trace : traces) {
        for (const double value : trace.y) {
            if (isOnAxis(value)) {
                values = united(values, XRange(value, value));
            } else if (std::isfinite(value)) {
                bottomStrip.setTop(plot.bottom() - stripHeight);
            } else {
                topStrip.setHeight(stripHeight);
            }
        }
    }
    for (const ChartMarker& level : lines.levels) {
        if (isOnAxis(level.position) && (!isZoomed || !values)) {
            values = united(values, XRange(level.position, level.position));
        }
    }
    double low = values ? positionOf(values->first) : 0;
    double high = values ? positionOf(values->second) : 1;
    if (const double size = isLogarithmic_ ? 1 : std::max(-low, high); high - low <= std::max(size * 1e-5, 1e-290)) {
        const double spread = size < 1e-280 ? 1 : size * (high == low ? 0.5 : 1e-5);
        low -= spread;
        high += spread;
    }
    const bool hasLabels = !lines.markers.empty() || !lines.bands.empty() || !lines.levels.empty();
    const qreal above = topStrip.height() + std::min((hasLabels ? 1.3 : 0.6) * line, plot.height() / 5);
    const qreal below = bottomStrip.height() + std::min(0.6 * line, plot.height() / 10);
    const double perPixel = (high - low) / (plot.height() - above - below);
    y = {low - below * perPixel, high + above * perPixel};

    // Ticks keep clear of the labels of the strips.
    const double from = y.low + (bottomStrip.isEmpty() ? 0 : 1.35 * stripHeight) * perPixel;
    const double to = y.high - (topStrip.isEmpty() ? 0 : 1.35 * stripHeight) * perPixel;
    const double most = std::min((to - from) / perPixel / (1.5 * line), 9.0);
    if (values) {
        y.ticks =
            isLogarithmic_ ? logarithmicValueTicks(from, std::min(to, 308.0), most) : linearValueTicks(from, to, most);
    }
}

void LinesLayout::tickX(const QFontMetricsF& metrics) {
    const bool isWhole = shown.second - shown.first >= 1 && std::ranges::all_of(traces, [&](const LineSeries& trace) {
                             return std::ranges::all_of(trace.x, [&](double at) {
                                 return at == std::trunc(at) || at == x.low || at == x.high;
                             });
                         });
    const double size = std::max(-x.low, x.high);
    const qreal width =
        metrics.horizontalAdvance(isWhole ? toQt(formatNumber(size, NumberStyle::Count))
                                          : toQt(formatNumber(std::round(size), NumberStyle::Value)) + ".000");
    x.ticks = linearAxis(x.low, x.high, plot.width() / (width + 2.5 * metrics.height()),
                         isWhole ? NumberStyle::Count : NumberStyle::Value)
                  .ticks;
}

}  // namespace npuwb::ui
