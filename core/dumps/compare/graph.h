#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/dumps/compare/operators.h"

// Which graph a dump belongs to.
namespace npuwb {

/// How well a graph describes the dumped operators.
struct GraphFit {
    /// The node of each operator. None if the graph does not have the operator, or describes different outputs.
    std::vector<std::optional<NodeId>> nodes;
    /// The operators with outputs, and the names of those among them that have no node.
    std::size_t checked = 0;
    std::vector<std::string> misfits;

    /// The runtime adds a few operators of its own, so a few may be missing.
    bool isAcceptable() const { return 4 * misfits.size() <= checked; }
};

/// Whether the step's folder is named after the graph.
bool hasStepsName(const Graph& graph, const DumpStep& step);

GraphFit fitGraph(const Graph& graph, const std::vector<PlannedOperator>& operators);

/// Reads a graph's file, or picks the one that fits from a folder. Throws `Error` if it is not this dump's.
Graph openDumpGraph(const std::string& path, const DumpStep& step, const std::vector<PlannedOperator>& operators,
                    const Job& job);

/// A Build graph that has the step's graph's name and fits its operators, in or next to the dump's tree.
std::optional<Graph> findGraphBeside(const std::string& root, const DumpStep& step,
                                     const std::vector<PlannedOperator>& operators, const Job& job);

/// The folder that `dump_path` named, or else `root`.
std::string dumpPathOf(const std::string& root, const DumpStep& step);

}  // namespace npuwb
