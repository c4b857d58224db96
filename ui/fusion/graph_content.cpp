#include "ui/fusion/graph_content.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/graph/graph_report.h"
#include "core/graph/node_insight.h"
#include "core/io/files.h"
#include "ui/operators/table_columns.h"

namespace npuwb::ui {
namespace {

GraphDrawing drawingAround(const GraphPointer& graph, const Neighbourhood& wanted, const Message& ifNoCentre,
                           const Job& job) {
    GraphDrawing drawing{graph, wanted.centres};
    if (wanted.centres.empty()) {
        drawing.problem = ifNoCentre;
        return drawing;
    }
    try {
        drawing.picture = layOutPicture(*graph, wanted, job);
    } catch (const Error& error) {
        drawing.problem = error.message();
    }
    return drawing;
}

}  // namespace

std::vector<DumpedGraph> graphChoicesIn(const std::vector<std::string>& paths, const Job& job) {
    if (paths.size() == 1 && isFolder(paths.front())) {
        return listDumpedGraphs(paths.front(), job);
    }
    if (paths.size() > 2 || std::ranges::any_of(paths, isFolder)) {
        throw Error(msg("Open one graph file, two graph files (before and after), or one dump folder."));
    }
    std::vector<std::string> files(paths.size());
    std::ranges::transform(paths, files.begin(), protoFileFor);
    const std::vector<std::string> names = distinctNames(files);
    DumpedGraph pair{.after = files.size() - 1};
    for (std::size_t i = 0; i < files.size(); ++i) {
        pair.stages.push_back({.path = files[i], .stage = names[i]});
    }
    if (files.size() == 2) {
        pair.before = 0;
    }
    return {pair};
}

GraphPair readGraphPair(const DumpedGraph& choice, const GraphPair& known, const Job& job) {
    const auto graphAt = [&](std::size_t stage) {
        const std::string& path = choice.stages.at(stage).path;
        for (const GraphPointer& graph : {known.before, known.after}) {
            if (graph && graph->source() == path) {
                return graph;
            }
        }
        return std::make_shared<const Graph>(readGraph(openFile(path), job));
    };
    return {choice.before ? graphAt(*choice.before) : nullptr, graphAt(choice.after)};
}

std::optional<NodeId> nodeStandingFor(const Graph& graph, const std::string& name) {
    if (const std::optional<NodeId> named = graph.find(name)) {
        return named;
    }
    const std::vector<NodeId> holders = counterpartsIn(graph, {.name = name, .originNames = std::vector{name}});
    return holders.empty() ? std::nullopt : std::optional(holders.front());
}

std::optional<NodeId> openingNodeOf(const Graph& graph) {
    const auto best = std::ranges::max_element(graph.nodes(), {}, [](const GraphNode& node) {
        const FusionKind kind = fusionKindOf(node);
        return std::pair(kind == FusionKind::AutoFuse, kind != FusionKind::None);
    });
    return graph.nodes().empty() ? std::nullopt : std::optional(static_cast<NodeId>(best - graph.nodes().begin()));
}

bool isOnACpu(const GraphNode& node) {
    const Engine engine = engineOf(node);
    return engine == Engine::AiCpu || engine == Engine::HostCpu;
}

NodeRows findNodeRows(const Graph& graph, const std::string& query, NodeScope scope, const Job& job) {
    NodeRows rows{searchNodes(graph, query)};
    std::erase_if(rows.nodes, [&](NodeId id) {
        return (scope == NodeScope::Fused && fusionKindOf(graph.node(id)) == FusionKind::None) ||
               (scope == NodeScope::OnCpu && !isOnACpu(graph.node(id)));
    });
    job.throwIfCancelled();
    rows.table = nodeTable(graph, rows.nodes);
    if (!countGraph(graph).hasEngines) {
        // It would say "unknown" in every row.
        dropColumn(rows.table, msg("Runs on"));
    }
    return rows;
}

DrawingPair drawGraphPair(const GraphPair& graphs, const Neighbourhood& wanted, const Job& job) {
    DrawingPair drawings{.after = drawingAround(graphs.after, wanted, msg("This graph has no nodes."), job)};
    if (graphs.before && !wanted.centres.empty()) {
        Neighbourhood earlier = wanted;
        earlier.centres = counterpartsIn(*graphs.before, graphs.after->node(wanted.centres.front()));
        drawings.before =
            drawingAround(graphs.before, earlier, msg("This graph has no node that matches the selected one."), job);
    }
    return drawings;
}

}  // namespace npuwb::ui
