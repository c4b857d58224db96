#include <set>
#include <unordered_map>

#include "core/base/strings.h"
#include "core/dumps/compare/graph.h"
#include "core/dumps/compare/graph_links.h"
#include "core/dumps/compare/order.h"
#include "core/dumps/compare/pairing.h"
#include "core/dumps/compare/updates.h"

namespace npuwb {
namespace {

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
    return msg("The compiler created this tensor, so the framework has no matching tensor.");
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
                              msg("Without the graph, it is not known which tensor this input is."));
        } else if (!origin && shown.isInserted) {
            skipUnlessSkipped(tensor, SkipReason::NoCounterpart, madeByCompiler());
        } else if (!origin) {
            origin = OriginName{shown.name, tensor.index};
            origin = tensor.isGraphInput ? withoutFeedMarks(*origin) : *origin;
            op.tensors[i].isNamedAfterOperator = !tensor.isGraphInput;
        }
        if (origin && !shown.isInserted && !isAmong(origin->node, shown.originNames)) {
            shown.originNames.push_back(origin->node);
        }
    }
}

class GraphTracer {
public:
    GraphTracer(const Graph& graph, std::vector<PlannedOperator>& operators)
        : graph_(graph), links_(graph), operators_(operators) {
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
                if (std::optional<OriginName> origin = links_.originOf({id, tensor.index}); origin && !planned.origin) {
                    planned.origin = std::move(origin);
                }
                tensor.isGraphInput =
                    links_.isSource(links_.goBack({id, tensor.index}, [](NodeId) { return false; }).node);
                setHints(planned, hintsFrom(node.outputTensors, tensor.index));
            }
            if (!planned.origin) {
                skipUnlessSkipped(tensor, SkipReason::NoCounterpart, madeByCompiler());
            }
        }
    }

private:
    static void setHints(PlannedTensor& tensor, LayoutHints hints) {
        if (tensor.source) {
            tensor.source->npu.hints = std::move(hints);
        }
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
        PlannedTensor& planned = op.tensors[index];
        planned.origin = links_.originOf(producer);
        const NodeOutput written = links_.goBack(
            producer, [&](NodeId id) { return !dumped_.contains(id) && isViewType(graph_.node(id).type); });
        const NodeOutput root =
            links_.goBack(written, [&](NodeId id) { return !dumped_.contains(id) && links_.onlyMoves(id); });
        tensor.producerName = graph_.node(links_.goBack(producer, [](NodeId) { return false; }).node).name;
        tensor.producer = placeOf(written);
        tensor.isGraphInput = links_.isSource(root.node);
        planned.mustEqualProducer =
            tensor.producer && !op.isRepeated && !isVariableType(graph_.node(written.node).type);
        const GraphNode& first = graph_.node(links_.goBack(root, [&](NodeId id) { return links_.onlyMoves(id); }).node);
        planned.variable = isVariableType(first.type) ? first.name : "";
    }

    Feed feedFrom(NodeOutput producer) const {
        Feed feed;
        std::set<NodeOutput> seen;
        for (std::vector pending{producer}; !pending.empty();) {
            const NodeOutput output = pending.back();
            pending.pop_back();
            if (const std::optional<TensorPlace> place = placeOf(output)) {
                feed.upstream.push_back(*place);
            } else if (links_.isSource(output.node)) {
                feed.readsSource = true;
            } else if (seen.insert(output).second) {
                const std::optional<NodeOutput> handed =
                    links_.onlyMoves(output.node) ? links_.handedTo(output) : std::nullopt;
                feed.crossesGap |= !handed;
                const std::vector<NodeOutput> before = handed ? std::vector{*handed} : madeFrom(output);
                pending.insert(pending.end(), before.begin(), before.end());
            }
        }
        return feed;
    }

    std::vector<NodeOutput> madeFrom(NodeOutput output) const {
        const GraphNode& node = graph_.node(output.node);
        std::vector<NodeOutput> before = links_.returnedFor(output);
        for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
            if (const std::optional<NodeOutput> producer = producerOf(node, slot)) {
                before.push_back(*producer);
            }
        }
        return before;
    }

    const Graph& graph_;
    GraphLinks links_;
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
        markUpdatedVariables(operators);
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
    markUpdatedVariables(operators);
    putProducersFirst(operators);
}

}  // namespace npuwb
