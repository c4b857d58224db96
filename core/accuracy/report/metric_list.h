#pragma once

#include <vector>

#include "core/accuracy/compare_result.h"
#include "core/report/table.h"

namespace npuwb {

struct NamedMetric {
    Message name;
    Cell value;
};

/// Every metric with its name for people. The names are the same for every comparison.
std::vector<NamedMetric> listMetrics(const Comparison& comparison, bool withDetails);

/// Cells that say why, where their value is missing.
Cell finiteMetric(std::optional<double> value, NumberStyle style = NumberStyle::General);
Cell cosineCell(std::optional<double> cosine);
Cell overLimitCell(const Comparison& comparison);
Cell overLimitCell(const Comparison& comparison, std::size_t count);
Cell figureCell(const OutputCheck& one);
Cell topOneCell(const Comparison& comparison);
Cell changedCell(const std::optional<DecisionCounts>& decisions);

/// "1 of 160 changed, and 2 ties".
Message describeDecisions(const DecisionCounts& decisions);

/// As they are typed.
Message describeCriteria(const Comparison& comparison);

}  // namespace npuwb
