#pragma once

#include "core/loss/read/log.h"

namespace npuwb {

/// Takes points in the order of the log, and leaves one for each step, rising. Many values in one epoch are spread over
/// it, the rounds of a loop are counted on, and of any other step that comes again the last value is kept.
void settleRepeats(LossSeries& series, bool hasExactSteps);

}  // namespace npuwb
