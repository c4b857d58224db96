#pragma once

#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Moves an operator behind its producers where the clocks of two streams disagree, and drops the links that still
/// point forward, as a loop's do.
void putProducersFirst(std::vector<PlannedOperator>& operators);

}  // namespace npuwb
