#pragma once

#include "core/runs/tune/tune.h"

namespace npuwb {

/// The search that could fix a 16-bit mode whose comparison did not pass in this preview or sweep. Nothing for another
/// run, or for a script whose calls were not recorded.
std::optional<TuneRequest> tuningFor(const RunRecord& run, const Assessment& assessment);

}  // namespace npuwb
