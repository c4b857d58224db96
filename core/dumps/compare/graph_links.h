#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/dumps/read/reference_folder.h"
#include "core/graph/graph.h"

namespace npuwb {

bool isVariableType(std::string_view type);
/// Its output comes from outside the graph.
bool isSourceType(std::string_view type);
/// Its output has the elements of its first input, in the same order.
bool isViewType(std::string_view type);
/// The framework has no TransData, and GE starts the names of its other conversions with "trans_" and their type.
bool looksInserted(const std::string& type, const std::string& name);
/// Its output corresponds to the same framework tensor as its input. This is not true of a Cast that the user wrote.
bool isInsertedConversion(const GraphNode& node);

struct NodeOutput {
    NodeId node{};
    std::size_t index = 0;

    auto operator<=>(const NodeOutput&) const = default;
};

std::optional<NodeOutput> producerOf(const GraphNode& node, std::size_t slot);

/// Follows a tensor back through a graph, into its subgraphs and out of them.
class GraphLinks {
public:
    explicit GraphLinks(const Graph& graph);

    const Graph& graph() const { return graph_; }

    /// An input of the whole graph, a weight or a constant.
    bool isSource(NodeId id) const;
    /// A call, or a subgraph's Data outside a loop. It only passes a tensor into or out of a subgraph.
    bool isLink(NodeId id) const;
    /// A link, a view or an inserted conversion.
    bool onlyMoves(NodeId id) const;
    /// It lies in a branch or a loop, so it need not have run.
    bool isConditional(NodeId id) const;

    /// The input of a node that only moves values.
    std::optional<NodeOutput> handedTo(NodeOutput output) const;
    /// What each subgraph of the node returns for that output.
    std::vector<NodeOutput> returnedFor(NodeOutput output) const;
    /// What the whole graph returns. Without a NetOutput, the nodes that nothing reads.
    std::vector<NodeOutput> outputs() const;

    /// Goes upstream through links and through the nodes for which `passes` is true. It ends even if a damaged graph
    /// has a cycle.
    template <typename Passes>
    NodeOutput goBack(NodeOutput at, const Passes& passes) const {
        for (std::size_t steps = 0; steps < graph_.nodes().size() && (isLink(at.node) || passes(at.node)); ++steps) {
            const std::optional<NodeOutput> before = handedTo(at);
            if (!before) {
                break;
            }
            at = *before;
        }
        return at;
    }

    /// The framework's tensor that corresponds to an output.
    std::optional<OriginName> originOf(NodeOutput output) const;

private:
    const Graph& graph_;
    /// By subgraph.
    std::vector<std::optional<NodeId>> callers_;
    std::vector<std::optional<NodeId>> netOutputs_;
    std::unordered_map<std::string, std::size_t> subgraphByName_;
};

}  // namespace npuwb
