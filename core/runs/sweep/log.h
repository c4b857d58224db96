#pragma once

#include <set>

#include "core/base/job.h"
#include "core/base/json.h"
#include "core/io/bytes.h"

namespace npuwb {

/// `resources/facts/sweep.json`.
const Json& sweepFacts();

/// What the log of a sweep's step shows of the NPU. Where it marks the start of the compared work, graphs and eager
/// operators from before then, such as those that load the weights, are not counted.
struct NpuEvidence {
    /// The process opened the device, or an NPU session, with the sweep's settings.
    bool modeWasSet = false;
    std::size_t compiledGraphs = 0;
    /// Split between the NPU and the CPU.
    std::size_t partlyCompiledGraphs = 0;
    /// Operator types that ran on the CPU. Only the check run logs them.
    std::set<std::string> graphFallbacks;
    std::set<std::string> eagerFallbacks;

    bool isProof() const { return modeWasSet && compiledGraphs + partlyCompiledGraphs > 0; }
};

NpuEvidence readNpuEvidence(const ByteSource& log, const Job& job = {});

}  // namespace npuwb
