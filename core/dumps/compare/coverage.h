#pragma once

#include "core/dumps/compare/pairing.h"

namespace npuwb {

/// Sets the result's coverage, and adds a gap or a left-out name for all that was not compared. `plan` has the
/// result's operators. Without `graph`, operators that left no file are seen only through `reference`.
void judgeCoverage(DumpResult& result, const std::vector<PlannedOperator>& plan, const Graph* graph,
                   const ReferenceContent& reference);

}  // namespace npuwb
