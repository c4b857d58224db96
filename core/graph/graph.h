#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

/// A node's place in `Graph::nodes()`.
enum class NodeId : std::uint32_t {};

/// -1 is an unknown size.
using GraphShape = std::vector<std::int64_t>;

struct GraphTensor {
    /// As GE names it, such as "DT_FLOAT16".
    std::string dtype;
    /// The shape on the device.
    GraphShape shape;
    std::string layout;
    /// The shape in the framework; missing or empty if the graph does not say.
    std::optional<GraphShape> originShape;
    std::string originFormat;
    std::string originDtype;
    /// The framework's output that this one equals.
    std::string originName;
    std::optional<std::size_t> originOutput;
    /// On an input of a subgraph's NetOutput, the output of the parent node that it becomes.
    std::optional<std::size_t> parentSlot;
};

struct GraphInput {
    /// Empty for an unconnected slot.
    std::string producerName;
    std::size_t output = 0;
    /// Missing also where the graph has no node of that name.
    std::optional<NodeId> producer;
};

struct GraphNode {
    std::string name;
    std::string type;
    /// Its place in `Graph::subgraphs()`.
    std::size_t subgraph = 0;
    /// Its topological position.
    std::int64_t position = 0;
    /// By slot.
    std::vector<GraphInput> inputs;
    std::vector<GraphInput> controlInputs;
    std::vector<GraphTensor> inputTensors;
    std::vector<GraphTensor> outputTensors;
    /// The framework's nodes that this node was made from, in any order. If missing, it is the framework's node itself.
    /// If empty, the compiler created it.
    std::optional<std::vector<std::string>> originNames;
    std::vector<std::string> originTypes;
    /// One of several that a framework's node was split into.
    bool isPartOfNode = false;
    std::string kernelLibrary;
    /// The fusion passes that touched it.
    std::vector<std::string> passes;
    std::string bufferPass;
    std::optional<std::int64_t> fusionScope;
    std::string onChipGroup;
    std::vector<std::string> subgraphNames;
    /// On a subgraph's Data node, its slot on the parent node.
    std::optional<std::size_t> parentSlot;

    bool isInserted() const { return originNames && originNames->empty(); }
    bool isConstant() const { return type == "Const" || type == "Constant"; }
};

/// A model that GE dumped: its root graph, then its subgraphs.
class Graph {
public:
    /// Links the inputs to their producers.
    Graph(std::string source, std::vector<std::string> subgraphs, std::vector<GraphNode> nodes);

    /// The file.
    const std::string& source() const { return source_; }
    const std::vector<std::string>& subgraphs() const { return subgraphs_; }
    /// Of all subgraphs, in the file's order.
    const std::vector<GraphNode>& nodes() const { return nodes_; }
    const GraphNode& node(NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }
    /// Names are unique only within a subgraph; this gives the first.
    std::optional<NodeId> find(const std::string& name) const;

private:
    std::string source_;
    std::vector<std::string> subgraphs_;
    std::vector<GraphNode> nodes_;
    std::unordered_map<std::string, NodeId> byName_;
};

/// Protobuf text or JSON, gzipped or not. Weights are skipped. Throws `Error` with the place.
Graph readGraph(const Bytes& file, const Job& job = {});

/// Whether the start of a file is that of a GE graph, or of a `ge_onnx` file.
bool looksLikeGraph(const Bytes& file);

}  // namespace npuwb
