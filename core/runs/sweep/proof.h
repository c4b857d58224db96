#pragma once

#include "core/runs/sweep/result.h"

namespace npuwb {

/// Why a mode that has a result is not shown to have run on the NPU, each with its remedy. Empty if it is shown.
std::vector<Callout> proofGaps(const SweepResult& sweep, const SweepEntry& mode);

/// What the check run found of a mode's graphs, if they ran in a session.
std::optional<Offload> offloadOf(const SweepResult& sweep, const SweepEntry& mode);

/// With less of a graph on the NPU, matching results say more of the CPU than of the mode.
constexpr double leastOffloadedShare = 0.5;

/// If the script was to keep operators in float32, and its log does not show that it marked them all.
std::optional<Callout> keptOperatorsGap(const SweepResult& sweep, const SweepEntry& mode);

}  // namespace npuwb
