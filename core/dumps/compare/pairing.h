#pragma once

#include <functional>
#include <set>
#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Gives each tensor the framework's tensor that it stands for, or the reason why there is none: through the graph,
/// and through the header where `graph` is null or lacks the operator. With a graph it also links inputs to their
/// producers, and moves an operator behind its producers where the clocks of two streams disagree.
void traceOrigins(std::vector<PlannedOperator>& operators, const Graph* graph);

/// What the reference holds, for telling how much of it was compared.
struct ReferenceContent {
    std::function<bool(const OriginName&)> has;
    /// The nodes of which nothing was paired.
    std::set<std::string> unpaired;
    /// The nodes that lie inside a fused operator of the reference.
    std::set<std::string> fusedAway;
};

/// Both take operators whose origins are traced, and set each tensor's reference or its `skip`.
/// The first one's result must not outlive `folder`.
ReferenceContent pairWithFolder(std::vector<PlannedOperator>& operators, const ReferenceFolder& folder);
ReferenceContent pairWithDump(std::vector<PlannedOperator>& operators, const std::vector<PlannedOperator>& reference);

}  // namespace npuwb
