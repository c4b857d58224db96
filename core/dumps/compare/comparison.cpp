#include "core/dumps/compare/comparison.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/compare/graph.h"
#include "core/dumps/compare/run_gaps.h"
#include "core/dumps/compare/step_comparison.h"
#include "core/dumps/compare/steps.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

[[noreturn]] void refuseEmptyComparison(const DumpResult& result, const DumpStep& step) {
    // Without a graph, inputs are normally skipped, so their reason does not explain the failure.
    const auto explaining =
        std::ranges::find_if(result.operators, [](const ComparedOperator& op) { return op.skip && !op.isInserted; });
    const std::optional<Skip> skip = explaining != result.operators.end() ? explaining->skip : std::nullopt;
    const Message example = skip                  ? msg("For {}: {}", explaining->name, skip->detail)
                            : result.gaps.empty() ? joinMessages(result.notes)
                                                  : result.gaps.front().what;
    throw Error::in(step.folder,
                    result.hasReference()
                        ? msg("no computed tensor could be compared with {}. Check that both come from the same model "
                              "and batch. {}",
                              result.request.reference, example)
                        : msg("no tensor could be searched. Check that the dump is complete. {}", example));
}

/// Best first, and all of one run. The steps of a graph that is given come first.
std::vector<std::size_t> stepsToRead(const DumpRequest& request, const DumpTree& tree, const Job& job) {
    std::vector<std::size_t> steps = rankSteps(tree, request.npuStep);
    const auto isOfAnotherGraph = [&](std::size_t step) {
        return tree.steps[step].graph != tree.steps[steps.front()].graph;
    };
    if (!request.graph.empty() && !isFolder(request.graph) && std::ranges::any_of(steps, isOfAnotherGraph)) {
        const Graph graph = readGraph(openFile(request.graph), job);
        const auto others = std::ranges::stable_partition(
            steps, [&](std::size_t step) { return hasStepsName(graph, tree.steps[step]); });
        if (others.begin() != steps.begin()) {
            // The graph may be that of an earlier run.
            const std::string latest = tree.steps[steps.front()].time;
            steps.erase(std::remove_if(others.begin(), others.end(),
                                       [&](std::size_t step) { return tree.steps[step].time > latest; }),
                        steps.end());
        }
    }
    return stepsOfLatestRun(tree, steps);
}

/// Equal weights alone must not pass a run, as they would where the batch sizes differ.
bool foundAnything(const DumpResult& result) {
    const auto isLeftOut = [](const ComparedOperator& op) { return op.role == OperatorRole::NotCompared; };
    if (result.cause || !result.hasReference() || std::ranges::none_of(result.operators, isLeftOut)) {
        return result.compared > 0 ||
               (result.cause && (!result.hasReference() || result.cause->kind == CauseKind::Overflow));
    }
    return std::ranges::any_of(result.operators, [](const ComparedOperator& op) {
        return std::ranges::any_of(op.tensors,
                                   [](const ComparedTensor& tensor) { return tensor.metrics && !tensor.isGraphInput; });
    });
}

/// The other step's cause becomes the result's cause, unless the result already has one.
void addOverflowingStep(DumpResult& result, DumpResult other) {
    result.overflowingStep = std::make_shared<const DumpResult>(std::move(other));
    if (const std::optional<DumpCause>& cause = result.overflowingStep->cause; cause && !result.cause) {
        result.cause = DumpCause{.kind = cause->kind, .name = cause->name, .summary = cause->summary};
    }
}

void addGapsOfStep(DumpResult& result, const DumpResult& other, const DumpStep& step) {
    const std::string prefix = join({step.device, step.graph, step.step}, "/") + ":";
    for (const DumpGap& gap : other.gaps) {
        result.gaps.push_back({prefix + gap.subject, msg("In {}: {}", step.folder, gap.what), gap.figure, gap.limit});
    }
    for (const std::string& name : other.leftOut) {
        result.leftOut.push_back(prefix + name);
    }
}

/// An overflow can begin on any device and in any step, so one clean step is not enough for a pass.
void searchOtherSteps(DumpResult& result, StepComparer& comparer, const DumpTree& tree,
                      const std::vector<std::size_t>& steps) {
    for (const std::size_t step : steps) {
        if (result.overflowingStep ||
            (result.cause && (!result.hasReference() || result.cause->kind == CauseKind::Overflow))) {
            return;
        }
        if (comparer.hasRead(step)) {
            continue;
        }
        DumpResult other = comparer.search(step, result);
        const bool replacesResult = !result.hasReference() && (other.cause || !foundAnything(result));
        if (other.cause || replacesResult) {
            other.npuSteps = {tree.steps, step};
        }
        if (replacesResult) {
            std::swap(result, other);
            result.searchedFolders = other.searchedFolders + 1;
            addGapsOfStep(result, other, tree.steps[other.npuSteps.chosen]);
        } else if (other.cause) {
            addOverflowingStep(result, std::move(other));
        } else {
            ++result.searchedFolders;
            addGapsOfStep(result, other, tree.steps[step]);
        }
    }
}

}  // namespace

DumpResult compareDumps(const DumpRequest& request, const Job& job, const PartialDumpResult& onPartial) {
    if (looksLikeReferenceFolder(request.npu) && !looksLikeDumpTree(request.npu)) {
        throw Error::in(
            request.npu,
            msg("it contains reference tensors, not an NPU dump. Give the reference first and the NPU's dump second."));
    }
    const DumpTree tree = findDumpTree(request.npu, job);
    const std::vector<std::size_t> steps = stepsToRead(request, tree, job);
    StepComparer comparer(request, tree, job);
    DumpResult result = comparer.compare(steps.front(), onPartial);
    searchOtherSteps(result, comparer, tree, steps);
    if (!result.overflowingStep && !foundAnything(result)) {
        refuseEmptyComparison(result, tree.steps[result.npuSteps.chosen]);
    }
    for (const Message& problem : tree.unlisted) {
        result.gaps.push_back({"unreadable-folder", problem});
    }
    addGapsOfRun(result, tree, steps);
    std::vector<std::string> unread;
    for (std::size_t step = 0; step < tree.steps.size(); ++step) {
        if (!comparer.hasRead(step)) {
            unread.push_back(tree.steps[step].folder);
        }
    }
    if (!unread.empty()) {
        result.notes.push_back(msg("These step folders were not read: {}.", listOf(unread, 3)));
        result.leftOut.insert(result.leftOut.end(), unread.begin(), unread.end());
    }
    return result;
}

}  // namespace npuwb
