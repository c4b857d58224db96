#pragma once

#include <optional>
#include <string>

#include "core/request/command_line.h"

namespace npuwb {

/// Which step of a dump tree to read. What is left open is chosen by default.
struct StepChoice {
    std::optional<std::string> device;
    /// The graph's name, as in the tree.
    std::optional<std::string> graph;
    std::optional<std::string> step;
    /// When the run started, where the tree holds several runs.
    std::optional<std::string> time;

    bool operator==(const StepChoice&) const = default;
};

/// All that a comparison of dumps depends on, apart from the content of its files.
struct DumpRequest {
    static constexpr std::string_view command = "dumps";

    /// .npy files, TF1 debugger files or another NPU dump. Empty: only search for overflow.
    std::string reference;
    std::string npu;
    /// The Build graph, or a folder that holds it. Empty: look for it beside the dump.
    std::string graph;
    /// Pair through the headers even if a graph lies beside the dump.
    bool withoutGraph = false;
    StepChoice npuStep;
    /// Where the reference is an NPU dump.
    StepChoice referenceStep;

    bool operator==(const DumpRequest&) const = default;

    bool isComplete() const { return !npu.empty(); }
};

Options optionsOf(DumpRequest& request);

/// A built-in synthetic set, unpacked into the user's cache folder.
DumpRequest sampleDumpRequest();

}  // namespace npuwb
