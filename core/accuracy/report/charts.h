#pragma once

#include "core/accuracy/compare_result.h"
#include "core/accuracy/metrics/element_search.h"
#include "core/report/chart_data.h"

namespace npuwb {

/// More histograms than this cannot be told apart in one chart.
constexpr std::size_t mostOverlaid = 8;

/// The histograms of |d| of the given comparisons. The bins come from all candidates' results for their outputs, so
/// that the charts of one output share them.
ChartData errorHistogram(const CompareResult& result, std::span<const Comparison> comparisons);

/// The histograms of each element's error divided by its limit, so that a line at 1 marks every limit. It reads each
/// pair.
ChartData overLimitHistogram(const CompareResult& result, std::span<const Comparison> comparisons, const Job& job = {});

/// A chart for each series of a histogram, with the same bins.
std::vector<ChartData> oneChartEach(const ChartData& chart);

/// The elements in a bin of `errorHistogram`. Bin -1 is the bar before the axis, and the bin count the one after it.
ElementFilter filterOfBin(const Histogram& histogram, std::ptrdiff_t bin);

/// Needs the comparison's details. It holds no density if no pair is finite.
ChartData densityChart(const Comparison& comparison);

}  // namespace npuwb
