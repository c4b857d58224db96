#pragma once

#include "core/accuracy/compare_result.h"

namespace npuwb {

/// Among the outputs of one candidate, finds those that hold the values of another, and puts that cause first.
void diagnoseSwappedOutputs(std::span<Comparison> outputs, const Job& job);

}  // namespace npuwb
