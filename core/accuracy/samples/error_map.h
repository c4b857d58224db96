#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/chart_data.h"

namespace npuwb {

struct ErrorMap {
    /// Error divided by limit, by sample and class. A cell that covers several elements shows the worst.
    ChartData chart;
    /// The worst element of each cell.
    std::vector<std::size_t> worstElements;
};

/// One pass over the pair.
ErrorMap mapErrors(const Comparison& comparison, const Job& job = {});

}  // namespace npuwb
