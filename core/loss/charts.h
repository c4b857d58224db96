#pragma once

#include "core/loss/comparison.h"
#include "core/report/chart_data.h"

namespace npuwb {

/// How the curves are drawn. It plays no part in the verdict.
struct LossLook {
    /// From 0, for none, to 100.
    int smoothing = 0;
    bool isLogarithmic = false;
};

struct LossCharts {
    ChartData curves;
    ChartData difference;
};

/// Smooths long runs, and takes a logarithmic axis where the loss spans orders of magnitude.
LossLook suitedLook(const LossComparison& comparison);
/// With every point.
LossCharts lossCharts(const LossComparison& comparison, const LossLook& look);

}  // namespace npuwb
