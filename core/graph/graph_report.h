#pragma once

#include "core/base/json.h"
#include "core/graph/graph.h"
#include "core/report/document.h"
#include "core/request/command_line.h"

namespace npuwb {

struct GraphCounts {
    std::size_t dataEdges = 0;
    std::size_t controlEdges = 0;
    std::size_t fused = 0;
    std::size_t autoFused = 0;
    std::size_t onAiCpu = 0;
    std::size_t onHost = 0;
    bool hasEngines = false;
};

/// Empty unless the graph is the built-in sample. The sample is recognised by the graph's name, so a copy is labelled
/// too.
Message graphStamp(const Graph& graph);
GraphCounts countGraph(const Graph& graph);
/// What was fused, and what runs off the AI Core.
Callout graphHeadline(const Graph& graph);

/// A row for each of these nodes: name, type, fusion, original operators, engine, and the subgraph if there are
/// several.
Table nodeTable(const Graph& graph, const std::vector<NodeId>& nodes);
/// The nodes whose name, type or original operators hold each word of `query`, in any letter case.
std::vector<NodeId> searchNodes(const Graph& graph, std::string_view query);
/// One node in full: its original operators, inputs and outputs. `before` may be null; it supplies the members' types.
Blocks nodeDetails(const Graph& graph, NodeId id, const Graph* before = nullptr);

Blocks graphBlocks(const Graph& graph);
Document graphDocument(const Graph& graph);
Json toJson(const Graph& graph);

struct GraphCommand {
    static constexpr std::string_view command = "graph";

    std::string path;
    std::optional<std::string> find;
};

Options optionsOf(GraphCommand& command);

}  // namespace npuwb
