#pragma once

#include "core/loss/comparison.h"

namespace npuwb {

/// The losses beside the main one, such as `val_loss`, differ more between healthy runs.
enum class LossStrictness { Main, Other };

void checkLossIsFinite(LossComparison& comparison);

/// Judges the compared series: zeros, spikes, the windows or the points, and its end.
void checkLossValues(LossComparison& comparison, LossStrictness strictness);

/// Adds a gap for each run that is missing a part of the other run's steps.
void checkLossLengths(LossComparison& comparison);

/// Compares the other losses that the logs share, and adds what it finds.
void checkOtherLosses(LossComparison& comparison);

/// Finds the gaps: what was not read, what is not covered, and what these runs cannot show.
void checkLossCoverage(LossComparison& comparison, const Job& job);

}  // namespace npuwb
