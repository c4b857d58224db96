#pragma once

#include <memory>

#include "core/graph/graph_files.h"
#include "core/graph/graph_picture.h"
#include "core/report/table.h"

// What the Graph tab prepares off the GUI thread.
namespace npuwb::ui {

using GraphPointer = std::shared_ptr<const Graph>;

struct GraphPair {
    /// May be null.
    GraphPointer before;
    GraphPointer after;
};

/// The graphs of a dump folder; or one or two files, as the stages of one graph. Throws `Error`.
std::vector<DumpedGraph> graphChoicesIn(const std::vector<std::string>& paths, const Job& job);
/// Reads only the stages that `known` does not hold.
GraphPair readGraphPair(const DumpedGraph& choice, const GraphPair& known, const Job& job);

/// The node of that name, or else the first node that contains an operator of that name.
std::optional<NodeId> nodeStandingFor(const Graph& graph, const std::string& name);
/// The first auto-fused node, or else the first fused one, or else the first.
std::optional<NodeId> openingNodeOf(const Graph& graph);
bool isOnACpu(const GraphNode& node);

enum class NodeScope { All, Fused, OnCpu };

struct NodeRows {
    std::vector<NodeId> nodes;
    Table table;
};

NodeRows findNodeRows(const Graph& graph, const std::string& query, NodeScope scope, const Job& job);

struct GraphDrawing {
    GraphPointer graph;
    std::vector<NodeId> centres;
    GraphPicture picture;
    /// Why there is no picture.
    Message problem;
};

struct DrawingPair {
    GraphDrawing before;
    GraphDrawing after;
};

/// `wanted` has at most one centre, in the after graph. A failed layout becomes the drawing's problem.
DrawingPair drawGraphPair(const GraphPair& graphs, const Neighbourhood& wanted, const Job& job);

}  // namespace npuwb::ui
