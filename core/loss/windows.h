#pragma once

#include "core/loss/comparison.h"

namespace npuwb {

/// Splits the pairs into windows, and gives each the band that the references allow. The candidate has no part in it.
void measureLossWindows(LossComparison& comparison);

/// Between the highest and the lowest of the references' means.
double lossDescent(const std::vector<LossWindow>& windows);

}  // namespace npuwb
