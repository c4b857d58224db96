#pragma once

#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Marks variables so that they are not compared from their update on. The device copies an operator's inputs after the
/// operator has run, while the reference has each variable from before the step. `operators` must be traced, and in
/// order of time.
void markUpdatedVariables(std::vector<PlannedOperator>& operators);

}  // namespace npuwb
