#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/base/message.h"

namespace npuwb {

struct ChartSeries {
    Message name;
    /// Picks the colour and the line style; the same thing keeps its style in every chart.
    int style = 0;
    /// One count a bin.
    std::vector<double> counts;
    /// What has no place on the axis and is drawn beside it, such as exact zeros and NaN.
    double countBefore = 0;
    double countAfter = 0;
};

/// A labelled vertical line.
struct ChartMarker {
    Message label;
    double position = 0;
};

/// Histograms over shared bins on a logarithmic axis.
struct Histogram {
    /// One more than there are bins, rising, all above zero.
    std::vector<double> edges;
    /// The first bin also holds everything below its lower edge, the last everything above its upper one.
    bool openBelow = false;
    bool openAbove = false;
    Message labelBefore;
    Message labelAfter;
    std::vector<ChartSeries> series;
    std::vector<ChartMarker> markers;
};

/// Counts on a square grid with the same range on both axes; the diagonal is drawn.
struct Density {
    double low = 0;
    double high = 1;
    std::size_t side = 0;
    /// `counts[y * side + x]`.
    std::vector<double> counts;
    int style = 0;
};

/// Holds one of the kinds of chart.
struct ChartData {
    Message title;
    Message xTitle;
    Message yTitle;
    std::optional<Histogram> histogram;
    std::optional<Density> density;
};

}  // namespace npuwb
