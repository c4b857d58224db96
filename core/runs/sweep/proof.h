#pragma once

#include "core/runs/sweep/result.h"

namespace npuwb {

/// Why there is no proof that a mode's result came from the NPU, each reason with its remedy. Empty if there is proof.
std::vector<Callout> proofGaps(const SweepResult& sweep, const SweepEntry& mode);

/// What the check run found of a mode's graphs, if they ran in a session.
std::optional<Offload> offloadOf(const SweepResult& sweep, const SweepEntry& mode);

/// If less of a graph runs on the NPU, matching results mostly come from the CPU and do not test the mode.
constexpr double leastOffloadedShare = 0.5;

/// If the script was to keep operators in float32, and its log does not show that it marked them all.
std::optional<Callout> keptOperatorsGap(const SweepResult& sweep, const SweepEntry& mode);

}  // namespace npuwb
