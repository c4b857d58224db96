#pragma once

#include <functional>
#include <set>
#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Gives each tensor its matching framework tensor, or the reason why it has none. It uses the graph, or the header if
/// `graph` is null or does not have the operator. With a graph it also links inputs to their producers, and moves an
/// operator after its producers where the clocks of two streams disagree.
void traceOrigins(std::vector<PlannedOperator>& operators, const Graph* graph);

/// The content of the reference, used to work out how much of it was compared.
struct ReferenceContent {
    std::function<bool(const OriginName&)> has;
    /// The nodes of which nothing was paired.
    std::set<std::string> unpaired;
    /// The nodes that lie inside a fused operator of the reference.
    std::set<std::string> fusedAway;
};

/// Both functions take operators whose origins are traced, and set each tensor's reference or its `skip`. The result of
/// `pairWithFolder` must not outlive `folder`.
ReferenceContent pairWithFolder(std::vector<PlannedOperator>& operators, const ReferenceFolder& folder);
ReferenceContent pairWithDump(std::vector<PlannedOperator>& operators, const std::vector<PlannedOperator>& reference);

}  // namespace npuwb
