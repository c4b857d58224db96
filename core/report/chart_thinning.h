#pragma once

#include "core/report/chart_data.h"

namespace npuwb {

/// Reduces a series to the points that draw the same picture from `from` to `to` in that many columns. Each column
/// keeps its first, lowest, highest and last point, its first gap and, for logarithmic axes, its lowest value above
/// zero. The neighbour beyond each end is kept too. A range with at most four points per column is not reduced.
LineSeries thinned(const LineSeries& series, double from, double to, std::size_t columns);

}  // namespace npuwb
