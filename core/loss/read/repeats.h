#pragma once

#include "core/loss/read/log.h"

namespace npuwb {

/// Takes points in the order of the log, and leaves one point per step, in rising order. Many values in one epoch are
/// spread over that epoch, and the rounds of a loop are renumbered. For any other repeated step, the last value is
/// kept. If most steps repeat, as when two losses share a name, it also returns the first values as a series.
std::optional<LossSeries> settleRepeats(LossSeries& series, bool hasExactSteps);

}  // namespace npuwb
