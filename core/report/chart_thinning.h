#pragma once

#include "core/report/chart_data.h"

namespace npuwb {

/// The points that draw the same picture from `from` to `to` in that many columns: the first, lowest, highest and last
/// of each, and the neighbour beyond each end. A column also keeps its first gap and, for logarithmic axes, its lowest
/// value above zero. A stretch with no more than four points a column is kept whole.
LineSeries thinned(const LineSeries& series, double from, double to, std::size_t columns);

}  // namespace npuwb
