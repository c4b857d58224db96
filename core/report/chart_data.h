#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/message.h"

namespace npuwb {

struct ChartSeries {
    Message name;
    /// Picks the colour and the line style; the same thing keeps its style in every chart.
    int style = 0;
    /// One count for each bin.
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

struct LineSeries {
    enum class Stroke { Line, Faint, Dots };

    Message name;
    int style = 0;
    Stroke stroke = Stroke::Line;
    /// `x` rises. A `y` that is not finite is a gap, marked at the top edge.
    std::vector<double> x;
    std::vector<double> y;
};

/// A shaded stretch of the x axis.
struct ChartBand {
    double from = 0;
    double to = 0;
    Message label;
};

struct ChartSpan {
    double from = 0;
    double to = 0;
};

/// Series over a shared, linear x axis.
struct Lines {
    std::vector<LineSeries> series;
    bool isLogarithmic = false;
    std::vector<ChartBand> bands;
    /// Vertical, at an x; and horizontal, at a y.
    std::vector<ChartMarker> markers;
    std::vector<ChartMarker> levels;
    /// The x axis covers at least this, so that charts above each other line up.
    std::optional<ChartSpan> xSpan;
};

/// Magnitudes on a grid, coloured on a logarithmic scale. NaN has a colour of its own.
struct HeatMap {
    std::size_t columns = 0;
    std::size_t rows = 0;
    /// How many indices each axis has; a cell may stand for several.
    std::size_t xExtent = 0;
    std::size_t yExtent = 0;
    /// `values[row * columns + column]`.
    std::vector<double> values;
    Message valueTitle;
    /// The values are multiples of a limit, and those from 1 on stand out.
    bool isOverLimit = false;
    /// One for each row or column of cells, or none.
    std::vector<std::string> rowNames;
    std::vector<std::string> columnNames;
};

/// Named amounts as horizontal bars, from the top.
struct Bars {
    std::vector<Message> labels;
    /// Each has one count for each label.
    std::vector<ChartSeries> series;
    /// Each series has a panel of its own, on one scale, and values may be negative or NaN.
    bool areSideBySide = false;
    /// For panels: lines across each, and the bars to point out, as `series * labels.size() + label`.
    std::vector<ChartMarker> markers;
    std::vector<std::size_t> standingOut;
};

/// What a shade of a `Picture` stands for.
struct PictureLabel {
    int shade = 0;
    Message name;
};

/// An image as cells of shades, to which the theme gives colours. `picture_shades.h` tells what the shades mean.
struct Picture {
    enum class Colouring { Grey, Rgb, Classes, Errors, Changes };

    Colouring colouring = Colouring::Grey;
    std::size_t columns = 0;
    std::size_t rows = 0;
    /// Row by row from the top: one for each cell, or three for `Rgb`.
    std::vector<std::uint8_t> shades;
    /// Its width over its height; 0 to fill the room that there is.
    double aspect = 0;
    /// The values at the ends of the scale; for `Errors`, as multiples of the limit.
    double low = 0;
    double high = 1;
    /// The key of `Classes` and `Changes`.
    std::vector<PictureLabel> labels;
    /// A ring is drawn around it.
    std::optional<std::size_t> markedCell;
};

/// Holds one of the kinds of chart.
struct ChartData {
    Message title;
    Message xTitle;
    Message yTitle;
    std::optional<Histogram> histogram;
    std::optional<Density> density;
    std::optional<Lines> lines;
    std::optional<HeatMap> heatMap;
    std::optional<Bars> bars;
    std::optional<Picture> picture;
};

}  // namespace npuwb
