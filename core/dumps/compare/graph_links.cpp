#include "core/dumps/compare/graph_links.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

bool isPlainCall(const GraphNode& node) {
    return node.type.ends_with("PartitionedCall") && node.subgraphNames.size() == 1;
}

bool isSubgraphParameter(const GraphNode& node) {
    return node.parentSlot && node.type.ends_with("Data");
}

std::optional<OriginName> ownOrigin(const GraphNode& node, std::size_t output) {
    if (output < node.outputTensors.size() && !node.outputTensors[output].originName.empty()) {
        const GraphTensor& tensor = node.outputTensors[output];
        return OriginName{tensor.originName, tensor.originOutput.value_or(output)};
    }
    if (node.isPartOfNode || isInsertedConversion(node) || (node.originNames && node.originNames->size() != 1)) {
        return std::nullopt;
    }
    return OriginName{node.originNames ? node.originNames->front() : node.name, output};
}

}  // namespace

bool isVariableType(std::string_view type) {
    return isAnyOf(type, {"Variable", "VariableV2", "VarHandleOp", "ReadVariableOp", "RefData"});
}

bool isSourceType(std::string_view type) {
    return isVariableType(type) || contains(type, "GetNext") ||
           isAnyOf(type, {"Data", "AippData", "QueueData", "Const", "Constant", "FileConstant", "ConstPlaceHolder"});
}

bool isViewType(std::string_view type) {
    return isAnyOf(type, {"Reshape", "Identity", "Squeeze", "SqueezeV2", "Unsqueeze", "UnsqueezeV2", "ExpandDims",
                          "ReFormat", "MemcpyAsync", "StopGradient"});
}

bool looksInserted(const std::string& type, const std::string& name) {
    return type == "TransData" || name.starts_with("trans_" + type);
}

bool isInsertedConversion(const GraphNode& node) {
    const bool isInserted = node.isInserted() || looksInserted(node.type, node.name);
    return isInserted && (node.type == "Cast" || node.type == "TransData" || isViewType(node.type));
}

std::optional<NodeOutput> producerOf(const GraphNode& node, std::size_t slot) {
    if (slot >= node.inputs.size()) {
        return std::nullopt;
    }
    const GraphInput& input = node.inputs[slot];
    return input.producer ? std::optional(NodeOutput{*input.producer, input.output}) : std::nullopt;
}

GraphLinks::GraphLinks(const Graph& graph)
    : graph_(graph), callers_(graph.subgraphs().size()), netOutputs_(graph.subgraphs().size()) {
    for (std::size_t index = 0; index < graph.subgraphs().size(); ++index) {
        subgraphByName_.emplace(graph.subgraphs()[index], index);
    }
    for (std::uint32_t id = 0; id < graph.nodes().size(); ++id) {
        const GraphNode& node = graph.nodes()[id];
        if (node.type == "NetOutput") {
            netOutputs_[node.subgraph] = NodeId{id};
        }
        for (const std::string& name : node.subgraphNames) {
            if (const auto found = subgraphByName_.find(name); found != subgraphByName_.end()) {
                callers_[found->second] = NodeId{id};
            }
        }
    }
}

bool GraphLinks::isSource(NodeId id) const {
    return isSourceType(graph_.node(id).type) && !isSubgraphParameter(graph_.node(id));
}

bool GraphLinks::isLink(NodeId id) const {
    const GraphNode& node = graph_.node(id);
    const std::optional<NodeId> caller = callers_[node.subgraph];
    // A loop's Data node equals the caller's input only in the first iteration.
    const bool isLoop = caller && (contains(graph_.node(*caller).type, "While") || graph_.node(*caller).type == "For");
    return isPlainCall(node) || (isSubgraphParameter(node) && caller && !isLoop);
}

bool GraphLinks::onlyMoves(NodeId id) const {
    return isLink(id) || isViewType(graph_.node(id).type) || isInsertedConversion(graph_.node(id));
}

bool GraphLinks::isConditional(NodeId id) const {
    for (std::size_t depth = 0; depth < callers_.size(); ++depth) {
        const std::optional<NodeId> caller = callers_[graph_.node(id).subgraph];
        if (!caller || !isPlainCall(graph_.node(*caller))) {
            return caller.has_value();
        }
        id = *caller;
    }
    return true;
}

std::optional<NodeOutput> GraphLinks::handedTo(NodeOutput output) const {
    const GraphNode& node = graph_.node(output.node);
    if (isPlainCall(node)) {
        const std::vector<NodeOutput> returned = returnedFor(output);
        return returned.empty() ? std::nullopt : std::optional(returned.front());
    }
    if (const std::optional<NodeId> caller = callers_[node.subgraph]; caller && isSubgraphParameter(node)) {
        return producerOf(graph_.node(*caller), node.parentSlot.value_or(0));
    }
    return producerOf(node, output.index);
}

std::vector<NodeOutput> GraphLinks::returnedFor(NodeOutput output) const {
    std::vector<NodeOutput> returned;
    for (const std::string& name : graph_.node(output.node).subgraphNames) {
        const auto subgraph = subgraphByName_.find(name);
        const std::optional<NodeId> id =
            subgraph == subgraphByName_.end() ? std::nullopt : netOutputs_[subgraph->second];
        if (!id) {
            continue;
        }
        const std::vector<GraphTensor>& tensors = graph_.node(*id).inputTensors;
        const auto marked = std::ranges::find(tensors, std::optional(output.index), &GraphTensor::parentSlot);
        const auto slot = marked == tensors.end() ? output.index : static_cast<std::size_t>(marked - tensors.begin());
        if (const std::optional<NodeOutput> producer = producerOf(graph_.node(*id), slot)) {
            returned.push_back(*producer);
        }
    }
    return returned;
}

std::vector<NodeOutput> GraphLinks::outputs() const {
    std::vector<NodeOutput> outputs;
    std::vector<bool> isRead(graph_.nodes().size());
    for (const GraphNode& node : graph_.nodes()) {
        for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
            if (const std::optional<NodeOutput> producer = producerOf(node, slot)) {
                isRead[static_cast<std::size_t>(producer->node)] = true;
                if (node.type == "NetOutput" && !callers_[node.subgraph]) {
                    outputs.push_back(*producer);
                }
            }
        }
    }
    for (std::uint32_t id = 0; id < isRead.size(); ++id) {
        const GraphNode& node = graph_.nodes()[id];
        const bool hasOutput = !node.outputTensors.empty() || node.inputTensors.empty();
        if (!isRead[id] && hasOutput && node.type != "NoOp" && !callers_[node.subgraph] &&
            !netOutputs_[node.subgraph]) {
            outputs.push_back({NodeId{id}, 0});
        }
    }
    return outputs;
}

std::optional<OriginName> GraphLinks::originOf(NodeOutput output) const {
    const NodeOutput made = goBack(output, [&](NodeId id) { return isInsertedConversion(graph_.node(id)); });
    const std::optional<OriginName> origin = ownOrigin(graph_.node(made.node), made.index);
    if (!origin) {
        return ownOrigin(graph_.node(output.node), output.index);
    }
    return isSource(made.node) ? withoutFeedMarks(*origin) : *origin;
}

}  // namespace npuwb
