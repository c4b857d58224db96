#pragma once

#include "core/project/comparisons.h"

namespace npuwb {

/// The Accuracy chapter of the full report, with the verdict of `state` first.
Blocks comparisonsChapter(const std::vector<ComparisonOutcome>& outcomes, const StepState& state);

}  // namespace npuwb
