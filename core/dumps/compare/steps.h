#pragma once

#include <vector>

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// The steps that `choice` allows, best first: of the latest run, with overflow records, of the training graph (it
/// reads an iterator, or else is the largest), on the first device, and earliest, since errors add up over steps.
/// With `like`, those that resemble that step of another dump come first. Throws `Error` if none is allowed.
std::vector<std::size_t> rankSteps(const DumpTree& tree, const StepChoice& choice, const DumpStep* like = nullptr);

}  // namespace npuwb
