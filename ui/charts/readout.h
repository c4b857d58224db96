#pragma once

#include "ui/charts/lines_layout.h"

namespace npuwb::ui {

/// The x of the point of any series that is nearest to `x`.
std::optional<double> nearestPointX(const Lines& lines, double x);
/// The x of the first point to the right of `x`, or to its left.
std::optional<double> nextPointX(const Lines& lines, double x, bool toTheRight);
/// The point that speaks for a series at `x`: a dot that is just there, or the nearest point of a line that passes.
std::optional<std::size_t> pointOfSeriesAt(const LineSeries& series, double x);
/// `remark` and the values, markers and bands at `x`, as HTML.
QString describeLinesAt(const ChartData& data, const LinesLayout& layout, double x, const QString& remark);

}  // namespace npuwb::ui
