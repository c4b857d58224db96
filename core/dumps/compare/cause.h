#pragma once

#include <optional>
#include <vector>

#include "core/dumps/compare/operators.h"

namespace npuwb {

/// Whether the tensor holds NaN, Inf or ±65504 that its reference, if it has one, does not.
bool hasUnexplainedOverflow(const ComparedTensor& tensor);

/// From the measured tensors, sets each operator's errors and role, and the result's cause, doubts and counts.
/// `plan` has the result's operators in the same order, and may have more.
void findCause(DumpResult& result, const std::vector<PlannedOperator>& plan);

/// Whether the operator's main tensor may differ only because its pairing or its layout was guessed wrongly.
bool restsOnGuess(const ComparedOperator& op);

}  // namespace npuwb
