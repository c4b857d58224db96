#pragma once

#include "core/loss/read/log.h"

namespace npuwb {

/// Takes points in the order of the log, and leaves one for each step, rising. Many values in one epoch are spread over
/// it, the rounds of a loop are counted on, and of any other step that comes again the last value is kept.
/// Where most steps come again, as from two losses of one name, it returns the first values as a series too.
std::optional<LossSeries> settleRepeats(LossSeries& series, bool hasExactSteps);

}  // namespace npuwb
