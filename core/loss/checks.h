#pragma once

#include "core/loss/comparison.h"

namespace npuwb {

/// The losses beside the main one, such as `val_loss`, differ more between healthy runs.
enum class LossStrictness { Main, Other };

void checkLossIsFinite(LossComparison& comparison);

/// Judges the compared series: zeros, spikes, the windows or the points, and its end.
void checkLossValues(LossComparison& comparison, LossStrictness strictness);

/// A gap for each run that lacks a part of the other's steps.
void checkLossLengths(LossComparison& comparison);

/// Compares the other losses that the logs share, and adds what it finds.
void checkOtherLosses(LossComparison& comparison);

/// Finds the gaps: what was not read, not covered, or cannot be told from these runs.
void checkLossCoverage(LossComparison& comparison, const Job& job);

}  // namespace npuwb
