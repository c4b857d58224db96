#pragma once

#include <functional>
#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Reads the planned operators on all cores and appends them to `result.operators` in order, calling `onAdded` after
/// each. A thread holds the values of one tensor at a time.
void measureOperators(DumpResult& result, const std::vector<PlannedOperator>& plan, const Job& job,
                      const std::function<void()>& onAdded);

}  // namespace npuwb
