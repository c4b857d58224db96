#include "core/dumps/compare/coverage.h"

#include "core/base/strings.h"
#include "core/dumps/compare/graph_links.h"
#include "core/graph/node_insight.h"

namespace npuwb {
namespace {

bool holdsNoNumbers(const ComparedTensor& tensor) {
    return elementCount(tensor.shape) == 0 ||
           isAnyOf(tensor.dtype, {"string", "string_ref", "resource", "variant", "undefined"});
}

/// Whether TensorFlow's usual naming marks it as an input, a weight, a constant or a view. These have no dump of their
/// own.
bool isNamedAsNotComputed(const std::string& flatName) {
    std::vector<std::string_view> parts = split(flatName, '_');
    while (parts.size() > 1 && isAllDigits(parts.back())) {
        parts.pop_back();
    }
    return flatName.ends_with("moving_mean") || flatName.ends_with("moving_variance") ||
           (!parts.empty() &&
            isAnyOf(lowerCase(parts.back()),
                    {"placeholder", "input",    "inputs",   "x",       "y",        "images",     "labels",
                     "variable",    "kernel",   "weights",  "bias",    "biases",   "gamma",      "beta",
                     "embeddings",  "read",     "resource", "const",   "axis",     "shape",      "perm",
                     "indices",     "paddings", "reshape",  "squeeze", "identity", "expanddims", "readvariableop"}));
}

/// A fused operator is named after one member, or after all of its members joined together.
void eraseMembersOf(const std::string& fusedName, std::set<std::string, std::less<>>& flatNames) {
    const std::string flat = flattenedName(fusedName);
    std::string_view rest = flat;
    for (std::size_t size = rest.size(); size > 0;) {
        if (const auto member = flatNames.find(rest.substr(0, size)); member != flatNames.end()) {
            flatNames.erase(member);
            rest.remove_prefix(size);
            size = rest.size();
        } else {
            --size;
        }
    }
}

class CoverageJudge {
public:
    CoverageJudge(DumpResult& result, const std::vector<PlannedOperator>& plan, const ReferenceContent& reference)
        : result_(result), plan_(plan), reference_(reference) {
        for (std::size_t index = 0; index < plan.size(); ++index) {
            addOperator(result.operators[index], plan[index]);
        }
    }

    /// Nodes without a file count if the reference has their values.
    void addGraph(const GraphLinks& links) {
        const std::vector<GraphNode>& nodes = links.graph().nodes();
        for (std::uint32_t i = 0; i < nodes.size(); ++i) {
            const GraphNode& node = nodes[i];
            const NodeId id{i};
            if (dumpedNodes_.contains(id) || isSourceType(node.type) || isViewType(node.type) ||
                !node.subgraphNames.empty() || engineOf(node) == Engine::NoKernel ||
                isAnyOf(node.type, {"NetOutput", "NoOp"})) {
                continue;
            }
            leftOut_.insert(node.name);
            for (std::size_t output = 0; output < std::max<std::size_t>(node.outputTensors.size(), 1); ++output) {
                const auto origin = links.onlyMoves(id) ? std::nullopt : links.originOf({id, output});
                if (origin && (reference_.has ? reference_.has(*origin) : !links.isConditional(id))) {
                    computed_.insert(*origin);
                }
            }
        }
        std::vector<std::string> missing;
        for (const NodeOutput& output : links.outputs()) {
            if (const std::optional<std::string> name = nameIfNotCovered(links, output)) {
                missing.push_back(*name);
            }
        }
        addGap(
            "outputs", missing,
            result_.hasReference()
                ? msg("These outputs of the graph were not compared: {}. Dump them on both sides.", listOf(missing, 3))
                : msg("These outputs of the graph were not searched: {}. Dump the whole step.", listOf(missing, 3)));
    }

    /// Without a graph, any tensor of the reference may be an output.
    void addUnpairedReferences() {
        std::set<std::string, std::less<>> unpaired;
        for (const std::string& node : reference_.unpaired) {
            if (const std::string flat = flattenedName(node); !isNamedAsNotComputed(flat)) {
                unpaired.insert(flat);
            }
        }
        for (std::size_t index = 0; index < plan_.size() && !unpaired.empty(); ++index) {
            if (const PlannedOperator& op = plan_[index];
                std::ranges::any_of(op.tensors, &PlannedTensor::isNamedByHeader)) {
                eraseMembersOf(op.shown.name, unpaired);
            }
        }
        leftOut_.insert(reference_.unpaired.begin(), reference_.unpaired.end());
        std::vector<std::string> names(unpaired.begin(), unpaired.end());
        if (last_ && !covered_.contains(*last_) && !unpaired.contains(flattenedName(last_->node))) {
            names.push_back(last_->node);
        }
        addGap("outputs", names,
               msg("These tensors were not compared: {}. Without the graph, it is not known whether they are outputs. "
                   "Give the graph with --graph.",
                   listOf(names, 3)));
    }

    void finish() {
        DumpCoverage& coverage = result_.coverage;
        coverage.computed = computed_.size();
        for (const OriginName& origin : computed_) {
            if (!covered_.contains(origin)) {
                coverage.missing.push_back(origin.text());
            }
        }
        if (coverage.missingShare() > dumpUncomparedLimit) {
            const std::size_t done = coverage.computed - coverage.missing.size();
            result_.gaps.push_back(
                {"coverage",
                 result_.hasReference()
                     ? msg("Only {} of {} computed tensors were compared, and a pass needs 90 %. Missing: {}.", done,
                           coverage.computed, listOf(coverage.missing, 3))
                     : msg("Only {} of {} computed tensors were searched, and a pass needs 90 %. Missing: {}.", done,
                           coverage.computed, listOf(coverage.missing, 3)),
                 coverage.missingShare(), dumpUncomparedLimit});
        }
        addGap("unreadable", unreadable_,
               joinMessages({msg("Files that cannot be read: {}.", unreadable_.size()), firstUnreadable_}));
        addGap("shapes", otherShapes_,
               msg("These tensors have a different shape in the reference: {}. Check that both sides ran the same "
                   "model and batch.",
                   listOf(otherShapes_, 3)));
        addGap("pairing", guessed_,
               msg("These operators were paired only by their names, which gives a wrong pair for a fused operator: "
                   "{}. Give the graph with --graph.",
                   listOf(guessed_, 3)));
        leftOut_.insert(coverage.missing.begin(), coverage.missing.end());
        result_.leftOut.insert(result_.leftOut.end(), leftOut_.begin(), leftOut_.end());
    }

private:
    void addGap(const char* subject, const std::vector<std::string>& names, const Message& what) {
        if (!names.empty()) {
            result_.gaps.push_back({subject, what, static_cast<double>(names.size())});
        }
    }

    void noteIfUnreadable(const std::optional<Skip>& skip, const std::string& file) {
        if (skip && (skip->reason == SkipReason::UnreadableFile || skip->reason == SkipReason::UnreadableReference) &&
            seenUnreadable_.insert(file).second) {
            firstUnreadable_ = unreadable_.empty() ? skip->detail : firstUnreadable_;
            unreadable_.push_back(file);
        }
    }

    void addOperator(const ComparedOperator& op, const PlannedOperator& planned) {
        if (op.tensors.empty()) {
            noteIfUnreadable(op.skip, op.file);
        }
        if (planned.node && planned.inputCount() < op.tensors.size()) {
            dumpedNodes_.insert(*planned.node);
        }
        if (std::ranges::any_of(op.tensors, &ComparedTensor::isGuess)) {
            guessed_.push_back(op.name);
        }
        for (std::size_t i = 0; i < op.tensors.size(); ++i) {
            const ComparedTensor& tensor = op.tensors[i];
            if (tensor.skip) {
                addSkipped(op, tensor, *tensor.skip);
            }
            const bool isDone = !tensor.skip || holdsNoNumbers(tensor);
            if (isDone && tensor.isOutput && planned.node) {
                coveredOutputs_.insert({*planned.node, tensor.index});
            }
            const std::optional<OriginName>& origin = planned.tensors[i].origin;
            if (origin && isDone) {
                covered_.insert(*origin);
            }
            if (origin && tensor.isOutput && !op.isInserted && !isSourceType(op.type) && !holdsNoNumbers(tensor) &&
                !reference_.fusedAway.contains(origin->node)) {
                computed_.insert(*origin);
                last_ = tensor.index == 0 ? origin : last_;
            }
        }
    }

    void addSkipped(const ComparedOperator& op, const ComparedTensor& tensor, const Skip& skip) {
        const std::string name = op.name + (tensor.isOutput ? ":output:" : ":input:") + std::to_string(tensor.index);
        noteIfUnreadable(skip, skip.reason == SkipReason::UnreadableReference ? tensor.referenceFile : op.file);
        // Later outputs can be workspaces, whose size each side chooses for itself.
        if (skip.reason == SkipReason::ShapeMismatch && tensor.isOutput && tensor.index == 0) {
            otherShapes_.push_back(op.name);
        }
        leftOut_.insert(skip.reason == SkipReason::InputWithoutGraph ? "inputs" : name);
    }

    /// An output is covered if its values were compared anywhere on their way out of the graph.
    std::optional<std::string> nameIfNotCovered(const GraphLinks& links, NodeOutput output) const {
        std::set<NodeOutput> seen;
        std::string name;
        for (std::vector pending{output}; !pending.empty();) {
            const NodeOutput at = pending.back();
            pending.pop_back();
            const std::optional<OriginName> origin = links.originOf(at);
            if (links.isSource(at.node) || coveredOutputs_.contains(at) || (origin && covered_.contains(*origin))) {
                return std::nullopt;
            }
            name = origin ? origin->text() : links.graph().node(at.node).name;
            if (!seen.insert(at).second) {
                continue;
            }
            const std::optional<NodeOutput> handed = links.onlyMoves(at.node) ? links.handedTo(at) : std::nullopt;
            const std::vector<NodeOutput> before = handed ? std::vector{*handed} : links.returnedFor(at);
            pending.insert(pending.end(), before.begin(), before.end());
        }
        return name;
    }

    DumpResult& result_;
    const std::vector<PlannedOperator>& plan_;
    const ReferenceContent& reference_;
    std::set<OriginName> computed_;
    std::set<OriginName> covered_;
    /// The tensor that the last operator computed.
    std::optional<OriginName> last_;
    std::set<NodeOutput> coveredOutputs_;
    std::set<NodeId> dumpedNodes_;
    std::set<std::string> leftOut_;
    std::set<std::string> seenUnreadable_;
    std::vector<std::string> unreadable_;
    Message firstUnreadable_;
    std::vector<std::string> otherShapes_;
    std::vector<std::string> guessed_;
};

}  // namespace

void judgeCoverage(DumpResult& result, const std::vector<PlannedOperator>& plan, const Graph* graph,
                   const ReferenceContent& reference) {
    CoverageJudge judge(result, plan, reference);
    if (graph != nullptr) {
        judge.addGraph(GraphLinks(*graph));
    } else if (result.hasReference()) {
        judge.addUnpairedReferences();
    }
    judge.finish();
}

}  // namespace npuwb
