#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/base/job.h"
#include "core/base/json.h"
#include "core/io/bytes.h"

namespace npuwb {

/// `resources/facts/sweep.json`.
const Json& sweepFacts();

/// Where the numbers of an output came from, from the best to the worst.
enum class OutputOrigin {
    Npu,
    /// Labels, ids or a batch of inputs, which no model computed.
    Data,
    Unknown,
    CpuGraph,
    Eager,
};

/// How much of a session's graph the adapter took. It may have added smaller parts, which its log does not count.
struct Offload {
    std::size_t npuNodes = 0;
    /// Without those that only feed and fetch.
    std::size_t nodes = 0;

    bool isPartial() const { return npuNodes < nodes; }
    double share() const { return isPartial() ? static_cast<double>(npuNodes) / static_cast<double>(nodes) : 1; }
};

/// What the log of a sweep's step shows about the NPU. Only the graphs that gave the compared outputs count. If the log
/// does not name those graphs, all graphs are counted, but none is proof.
struct NpuEvidence {
    /// The process opened the device, or an NPU session, with the sweep's settings.
    bool modeWasSet = false;
    /// The part of the mode that the adapter refused, or did not pass on.
    std::string lackingSetting;
    /// The script exited normally without a result, so its step counts as failed.
    bool gaveNoResult = false;
    /// The script had a list of operators to keep in float32, and whether it found them all.
    bool keepsOperators = false;
    bool markedAllKept = false;
    /// It began to mark them before its first graph ran.
    bool installedInTime = false;
    std::set<std::string> unmarked;
    std::map<std::string, OutputOrigin> origins;
    std::size_t compiledGraphs = 0;
    /// Split between the NPU and the CPU.
    std::size_t partlyCompiledGraphs = 0;
    /// A session does not say whether it compiled all of a graph. Only the check run's `offload` does.
    bool usesSession = false;
    /// Of the graph with the smallest share. Missing unless the log has it for every graph.
    std::optional<Offload> offload;
    /// Operator types that ran on the CPU. Only the check run logs them.
    std::set<std::string> graphFallbacks;
    std::set<std::string> eagerFallbacks;

    std::vector<std::string> outputsFrom(OutputOrigin origin) const;
    bool isProof() const;
};

NpuEvidence readNpuEvidence(const ByteSource& log, const Job& job = {});

}  // namespace npuwb
