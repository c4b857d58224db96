#include <unordered_map>
#include <unordered_set>

#include "core/base/strings.h"
#include "core/dumps/compare/graph.h"
#include "core/dumps/compare/order.h"
#include "core/dumps/compare/pairing.h"

namespace npuwb {
namespace {

bool isVariableType(std::string_view type) {
    return isAnyOf(type, {"Variable", "VariableV2", "VarHandleOp", "ReadVariableOp", "RefData"});
}

/// Its output comes from outside the graph.
bool isSourceType(std::string_view type) {
    return isVariableType(type) || contains(type, "GetNext") ||
           isAnyOf(type, {"Data", "AippData", "QueueData", "Const", "Constant", "FileConstant", "ConstPlaceHolder"});
}

/// It gives its first input's elements in their order.
bool isViewType(std::string_view type) {
    return isAnyOf(type, {"Reshape", "Identity", "Squeeze", "SqueezeV2", "Unsqueeze", "UnsqueezeV2", "ExpandDims",
                          "ReFormat", "MemcpyAsync", "StopGradient"});
}

/// The framework has no TransData, and GE starts the names of its other conversions with "trans_" and their type.
bool looksInserted(const std::string& type, const std::string& name) {
    return type == "TransData" || name.starts_with("trans_" + type);
}

/// Its output stands for the same tensor as its input. A Cast that the user wrote does not.
bool isInsertedConversion(const GraphNode& node) {
    const bool isInserted = node.isInserted() || looksInserted(node.type, node.name);
    return isInserted && (node.type == "Cast" || node.type == "TransData" || isViewType(node.type));
}

struct NodeOutput {
    NodeId node{};
    std::size_t index = 0;
};

std::optional<NodeOutput> producerOf(const GraphNode& node, std::size_t slot) {
    if (slot >= node.inputs.size()) {
        return std::nullopt;
    }
    const GraphInput& input = node.inputs[slot];
    return input.producer ? std::optional(NodeOutput{*input.producer, input.output}) : std::nullopt;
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

LayoutHints hintsFrom(const std::vector<GraphTensor>& tensors, std::size_t index) {
    if (index >= tensors.size()) {
        return {};
    }
    LayoutHints hints{.originFormat = tensors[index].originFormat};
    const std::optional<GraphShape>& shape = tensors[index].originShape;
    if (shape && std::ranges::all_of(*shape, [](std::int64_t size) { return size >= 0; })) {
        hints.originShape = Shape(shape->begin(), shape->end());
    }
    return hints;
}

void skipUnlessSkipped(ComparedTensor& tensor, SkipReason reason, const Message& detail) {
    if (!tensor.skip) {
        tensor.skip = Skip{reason, detail};
    }
}

Message madeByCompiler() {
    return msg("The compiler made this tensor, so the framework has none like it.");
}

void traceThroughHeader(PlannedOperator& op, bool hasGraph) {
    ComparedOperator& shown = op.shown;
    shown.isInserted = looksInserted(shown.type, shown.name);
    for (std::size_t i = 0; i < op.tensors.size(); ++i) {
        ComparedTensor& tensor = shown.tensors[i];
        std::optional<OriginName>& origin = op.tensors[i].origin;
        tensor.isGraphInput = tensor.isOutput && isSourceType(shown.type);
        if (!tensor.isOutput && hasGraph) {
            skipUnlessSkipped(tensor, SkipReason::NotInGraph,
                              msg("The graph does not describe this operator, so its inputs cannot be traced."));
        } else if (!tensor.isOutput) {
            skipUnlessSkipped(tensor, SkipReason::InputWithoutGraph,
                              msg("Only the graph says which tensor an input is."));
        } else if (!origin && shown.isInserted) {
            skipUnlessSkipped(tensor, SkipReason::NoCounterpart, madeByCompiler());
        } else if (!origin) {
            origin = OriginName{shown.name, tensor.index};
        }
        if (origin && !shown.isInserted && !isAmong(origin->node, shown.originNames)) {
            shown.originNames.push_back(origin->node);
        }
    }
}

class GraphTracer {
public:
    GraphTracer(const Graph& graph, std::vector<PlannedOperator>& operators) : graph_(graph), operators_(operators) {
        for (std::size_t index = 0; index < operators.size(); ++index) {
            const PlannedOperator& op = operators[index];
            if (op.node && op.inputCount() < op.tensors.size()) {
                dumped_[*op.node] = index;
            }
        }
    }

    void trace(PlannedOperator& op, NodeId id) const {
        const GraphNode& node = graph_.node(id);
        ComparedOperator& shown = op.shown;
        shown.name = node.name;
        shown.isInserted = node.isInserted() || isInsertedConversion(node);
        if (!shown.isInserted) {
            shown.originNames = node.originNames.value_or(std::vector{node.name});
            shown.originTypes = node.originTypes;
        }
        std::vector<Feed>& feeds = op.feeds.emplace();
        // The device leaves out an optional input that is not connected.
        const bool dumpsEverySlot = op.inputCount() >= node.inputs.size();
        for (std::size_t slot = 0, next = 0; slot < node.inputs.size(); ++slot) {
            const std::optional<NodeOutput> producer = producerOf(node, slot);
            const std::size_t tensor = next;
            next += dumpsEverySlot || !node.inputs[slot].producerName.empty() ? 1 : 0;
            if (producer) {
                feeds.push_back(feedFrom(*producer));
            }
            if (producer && tensor < op.inputCount()) {
                feeds.back().tensor = tensor;
                traceInput(op, tensor, *producer);
                setHints(op.tensors[tensor], hintsFrom(node.inputTensors, slot));
            }
        }
        for (std::size_t i = 0; i < op.tensors.size(); ++i) {
            ComparedTensor& tensor = shown.tensors[i];
            PlannedTensor& planned = op.tensors[i];
            if (tensor.isOutput) {
                if (std::optional<OriginName> origin = originOf({id, tensor.index}); origin && !planned.origin) {
                    planned.origin = std::move(origin);
                }
                tensor.isGraphInput = isSource(node);
                setHints(planned, hintsFrom(node.outputTensors, tensor.index));
            }
            if (!planned.origin) {
                skipUnlessSkipped(tensor, SkipReason::NoCounterpart, madeByCompiler());
            }
        }
    }

private:
    static bool isSource(const GraphNode& node) { return isSourceType(node.type) && !node.parentSlot; }

    static void setHints(PlannedTensor& tensor, LayoutHints hints) {
        if (tensor.source) {
            tensor.source->npu.hints = std::move(hints);
        }
    }

    /// Goes up through the nodes that `passes`; a damaged graph's cycle cannot hold it.
    template <typename Passes>
    NodeOutput goBack(NodeOutput at, const Passes& passes) const {
        for (std::size_t steps = 0; steps < graph_.nodes().size() && passes(at.node); ++steps) {
            const std::optional<NodeOutput> before = producerOf(graph_.node(at.node), at.index);
            if (!before) {
                break;
            }
            at = *before;
        }
        return at;
    }

    std::optional<OriginName> originOf(NodeOutput output) const {
        const NodeOutput made = goBack(output, [&](NodeId id) { return isInsertedConversion(graph_.node(id)); });
        const std::optional<OriginName> origin = ownOrigin(graph_.node(made.node), made.index);
        return origin ? origin : ownOrigin(graph_.node(output.node), output.index);
    }

    std::optional<TensorPlace> placeOf(NodeOutput output) const {
        const auto found = dumped_.find(output.node);
        if (found == dumped_.end()) {
            return std::nullopt;
        }
        const PlannedOperator& op = operators_[found->second];
        const std::size_t tensor = op.inputCount() + output.index;
        return tensor < op.tensors.size() ? std::optional(TensorPlace{found->second, tensor}) : std::nullopt;
    }

    void traceInput(PlannedOperator& op, std::size_t index, NodeOutput producer) const {
        ComparedTensor& tensor = op.shown.tensors[index];
        op.tensors[index].origin = originOf(producer);
        const NodeOutput written =
            goBack(producer, [&](NodeId id) { return !dumped_.contains(id) && isViewType(graph_.node(id).type); });
        const NodeOutput root = goBack(written, [&](NodeId id) {
            const GraphNode& node = graph_.node(id);
            return !dumped_.contains(id) && (isViewType(node.type) || isInsertedConversion(node));
        });
        tensor.producerName = graph_.node(producer.node).name;
        tensor.producer = placeOf(written);
        tensor.isGraphInput = isSource(graph_.node(root.node));
        op.tensors[index].mustEqualProducer =
            tensor.producer && !op.isRepeated && !isVariableType(graph_.node(written.node).type);
    }

    Feed feedFrom(NodeOutput producer) const {
        Feed feed;
        std::unordered_set<NodeId> seen;
        for (std::vector pending{producer}; !pending.empty();) {
            const NodeOutput output = pending.back();
            pending.pop_back();
            const GraphNode& node = graph_.node(output.node);
            if (const std::optional<TensorPlace> place = placeOf(output)) {
                feed.upstream.push_back(*place);
            } else if (seen.insert(output.node).second && !isSource(node)) {
                const bool onlyMoves = isViewType(node.type) || isInsertedConversion(node);
                feed.crossesGap |= !onlyMoves;
                for (std::size_t slot = 0; slot < (onlyMoves ? 1 : node.inputs.size()); ++slot) {
                    if (const std::optional<NodeOutput> before = producerOf(node, slot)) {
                        pending.push_back(*before);
                    }
                }
            }
        }
        return feed;
    }

    const Graph& graph_;
    std::vector<PlannedOperator>& operators_;
    /// The last operator of each node whose outputs were dumped.
    std::unordered_map<NodeId, std::size_t> dumped_;
};

}  // namespace

void traceOrigins(std::vector<PlannedOperator>& operators, const Graph* graph) {
    if (graph == nullptr) {
        for (PlannedOperator& op : operators) {
            traceThroughHeader(op, false);
        }
        return;
    }
    const GraphFit fit = fitGraph(*graph, operators);
    for (std::size_t index = 0; index < operators.size(); ++index) {
        operators[index].node = fit.nodes[index];
    }
    const GraphTracer tracer(*graph, operators);
    for (PlannedOperator& op : operators) {
        if (op.node) {
            tracer.trace(op, *op.node);
        } else {
            traceThroughHeader(op, true);
        }
    }
    putProducersFirst(operators);
}

}  // namespace npuwb
