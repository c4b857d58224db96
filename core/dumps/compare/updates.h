#pragma once

#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// The device copies an operator's inputs after it has run, while the reference holds a variable as it was before the
/// step. This keeps variables from being compared from their update on. `operators` are traced, and in order of time.
void markUpdatedVariables(std::vector<PlannedOperator>& operators);

}  // namespace npuwb
