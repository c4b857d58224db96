#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"

namespace npuwb {

/// A `ge_proto` file of a dump folder.
struct GraphFile {
    std::string path;
    std::uint64_t counter = 0;
    /// Empty in old dumps.
    std::string graphId;
    std::string stage;
    std::uint64_t size = 0;
};

/// The stages of one graph of one process, in the order in which they were written.
struct DumpedGraph {
    std::string folder;
    std::string graphId;
    std::vector<GraphFile> stages;
    /// Indices into `stages`: the stages before and after auto-fusion if it ran, or else the first stage and the one
    /// that is executed.
    std::optional<std::size_t> before;
    std::size_t after = 0;
    /// A later process dumped graphs for the same device beside it.
    bool isOfEarlierRun = false;

    bool hasAutoFuseStages() const;
    /// Its last Build stage, or else `after`.
    const GraphFile& finalStage() const;
};

/// The latest run comes first. Within a run the largest graph comes first, because a script's first graph often only
/// initialises variables. Throws `Error`, saying how to get graphs, if there is none.
std::vector<DumpedGraph> listDumpedGraphs(const std::string& folder, const Job& job = {});
/// Looks at a bounded number of names, and never throws.
bool holdsGraphFiles(const std::string& folder);

/// For a `ge_onnx` file, the `ge_proto` file of the same graph and stage beside it; any other path as it is.
/// Throws `Error`, saying how to get one, if there is none.
std::string protoFileFor(const std::string& path);

}  // namespace npuwb
