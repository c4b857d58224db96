#pragma once

#include "core/loss/comparison.h"

namespace npuwb {

/// Judges the values: NaN, zeros, spikes, the windows or the points, and the logs' other losses.
void checkLossValues(LossComparison& comparison);

/// Finds the gaps: what was not read, not covered, or cannot be told from these runs.
void checkLossCoverage(LossComparison& comparison, const Job& job);

}  // namespace npuwb
