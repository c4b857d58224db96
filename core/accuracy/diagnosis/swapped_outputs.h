#pragma once

#include "core/accuracy/compare_result.h"

namespace npuwb {

/// Finds the outputs of one candidate that contain the values of another output, and makes that their first diagnosis.
void diagnoseSwappedOutputs(std::span<Comparison> outputs, const Job& job);

}  // namespace npuwb
