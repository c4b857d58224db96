#pragma once

#include "core/runs/tune/result.h"

namespace npuwb {

/// How to use the kept operators: in a port, in the user's own code, as a frozen graph, and as a list of types.
Blocks deliveryBlocks(const TuneResult& result, const TuneSummary& summary);

}  // namespace npuwb
