#pragma once

#include <set>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Where the cause was paired by its name and its values are those of an `unpaired` node of the reference, the operator
/// is probably fused. The cause then becomes a guess, and names that node.
void checkForLookalike(DumpResult& result, const std::vector<PlannedOperator>& plan, const ReferenceFolder& reference,
                       const std::set<std::string>& unpaired, const Job& job);

}  // namespace npuwb
