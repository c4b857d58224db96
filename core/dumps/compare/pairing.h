#pragma once

#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Gives each tensor the framework's tensor that it stands for, or the reason why there is none: through the graph,
/// and through the header where `graph` is null or lacks the operator. With a graph it also links inputs to their
/// producers, and moves an operator behind its producers where the clocks of two streams disagree.
void traceOrigins(std::vector<PlannedOperator>& operators, const Graph* graph);

/// Both take operators whose origins are traced, and set each tensor's reference or its `skip`.
void pairWithFolder(std::vector<PlannedOperator>& operators, const ReferenceFolder& folder);
void pairWithDump(std::vector<PlannedOperator>& operators, const std::vector<PlannedOperator>& reference);

}  // namespace npuwb
