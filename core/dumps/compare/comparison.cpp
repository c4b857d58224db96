#include "core/dumps/compare/comparison.h"

#include <chrono>

#include "core/base/error.h"
#include "core/dumps/compare/cause.h"
#include "core/dumps/compare/graph.h"
#include "core/dumps/compare/measure.h"
#include "core/dumps/compare/pairing.h"
#include "core/dumps/compare/steps.h"
#include "core/io/files.h"
#include "core/io/json_file.h"

namespace npuwb {
namespace {

/// The sample is known by its graph's name. The generator of test sets leaves a `truth.json` beside them.
bool saysItIsSynthetic(const std::string& root, const DumpStep& step) {
    if (step.graph == "synthetic_sample") {
        return true;
    }
    try {
        const Json truth = parseJson(*openFile(parentFolder(dumpPathOf(root, step)) + "/truth.json"));
        return truth.contains("synthetic") && truth.at("synthetic") == true;
    } catch (const Error&) {
        return false;
    }
}

void addNotes(DumpResult& result, const std::vector<Message>& notes) {
    result.notes.insert(result.notes.end(), notes.begin(), notes.end());
}

std::vector<PlannedOperator> planNpuSide(DumpResult& result, const DumpStep& step, const Job& job) {
    const DumpRequest& request = result.request;
    std::vector<PlannedOperator> plan = listOperators(step, job);
    std::optional<Graph> graph;
    if (!request.graph.empty()) {
        graph = openDumpGraph(request.graph, step, plan, job);
    } else if (!request.withoutGraph) {
        graph = findGraphBeside(request.npu, step, plan, job);
        result.graphWasFound = graph.has_value();
    }
    if (graph) {
        result.graphFile = graph->source();
        if (result.graphWasFound) {
            result.notes.push_back(
                msg("No graph was given, so {} was used, which lies beside the dump.", result.graphFile));
        }
        if (const GraphFit fit = fitGraph(*graph, plan); !fit.misfits.empty()) {
            result.notes.push_back(msg("The graph does not describe these operators, so their headers were used: {}.",
                                       listOf(fit.misfits, 3)));
        }
    }
    traceOrigins(plan, graph ? &*graph : nullptr);
    return plan;
}

void pairWithOtherDump(DumpResult& result, std::vector<PlannedOperator>& plan, const DumpStep& step, const Job& job) {
    const DumpRequest& request = result.request;
    const DumpTree tree = findDumpTree(request.reference, job);
    result.referenceKind = ReferenceKind::NpuDump;
    result.referenceSteps = {tree.steps, rankSteps(tree, request.referenceStep, &step).front()};
    const DumpStep& other = tree.steps[result.referenceSteps.chosen];
    if (other.tensorFiles.empty()) {
        throw Error::in(other.folder, msg("it holds no tensors, so it cannot be the reference. Dump again with "
                                          "dump_data set to tensor."));
    }
    if (!step.tensorFiles.empty() && isSameFile(other.tensorFiles.front().path, step.tensorFiles.front().path)) {
        throw Error::in(other.folder, msg("this step is on both sides. Choose another reference."));
    }
    if (tree.steps.size() > 1) {
        result.notes.push_back(msg("The reference has {} step folders; {} was read.", tree.steps.size(), other.folder));
    }
    addNotes(result, tree.notes);
    std::vector<PlannedOperator> reference = listOperators(other, job);
    for (const PlannedOperator& op : reference) {
        if (op.shown.skip) {
            result.notes.push_back(op.shown.skip->detail);
        }
    }
    const std::optional<Graph> graph =
        result.graphFile.empty() ? std::nullopt : findGraphBeside(request.reference, other, reference, job);
    traceOrigins(reference, graph ? &*graph : nullptr);
    pairWithDump(plan, reference);
}

void pairWithReference(DumpResult& result, std::vector<PlannedOperator>& plan, const DumpStep& step, const Job& job) {
    const std::string& path = result.request.reference;
    if (path.empty()) {
        // Every tensor that has values is searched, paired or not.
        for (PlannedOperator& op : plan) {
            for (std::size_t i = 0; i < op.tensors.size(); ++i) {
                if (op.tensors[i].source || op.shown.tensors[i].signs) {
                    op.shown.tensors[i].skip.reset();
                }
            }
        }
    } else if (result.isStatistics) {
        throw Error::in(step.folder,
                        msg("it holds statistics, which cannot be compared with a reference. Leave the "
                            "reference out to search them for overflow, or dump with dump_data set to tensor."));
    } else if (!looksLikeReferenceFolder(path) && looksLikeDumpTree(path)) {
        pairWithOtherDump(result, plan, step, job);
    } else {
        const ReferenceFolder folder(path, job);
        result.referenceKind =
            folder.files().front().path.ends_with(".npy") ? ReferenceKind::Npy : ReferenceKind::Debugger;
        addNotes(result, folder.notes());
        pairWithFolder(plan, folder);
        if (result.graphFile.empty()) {
            result.notes.push_back(
                msg("Without the graph, only outputs are compared, and weights that differ look like "
                    "a fault of the operator that reads them."));
        }
    }
}

void readOverflowRecords(DumpResult& result, const std::vector<PlannedOperator>& plan, const DumpStep& step) {
    std::map<std::string, std::size_t> byFile;
    for (std::size_t index = 0; index < plan.size() && !step.overflowRecords.empty(); ++index) {
        for (const std::string& file : plan[index].files) {
            byFile[file] = index;
        }
    }
    for (const DumpEntry& record : step.overflowRecords) {
        try {
            for (const OverflowEvent& event : readOverflowRecord(openFile(record.path))) {
                const DumpEntry* culprit = findCulprit(step, record, event);
                const auto op = culprit != nullptr ? byFile.find(culprit->path) : byFile.end();
                result.overflowRecords.push_back(
                    {record.path, event, op == byFile.end() ? std::nullopt : std::optional(op->second)});
            }
        } catch (const Error& error) {
            // The device writes a record only where something overflowed.
            result.doubts.push_back(error.message());
            result.notes.push_back(error.message());
            ++result.notComparedByReason[SkipReason::UnreadableFile];
        }
    }
}

[[noreturn]] void refuseEmptyComparison(const DumpResult& result, const DumpStep& step) {
    // Inputs without a graph are the rule, and explain nothing.
    const auto explaining =
        std::ranges::find_if(result.operators, [](const ComparedOperator& op) { return op.skip && !op.isInserted; });
    const std::optional<Skip> skip = explaining != result.operators.end() ? explaining->skip : std::nullopt;
    const Message example = skip ? msg("For {}: {}", explaining->name, skip->detail) : joinMessages(result.notes);
    throw Error::in(step.folder,
                    result.hasReference()
                        ? msg("no computed tensor could be compared with {}. Check that both come from the same model "
                              "and batch. {}",
                              result.request.reference, example)
                        : msg("no tensor could be searched. Check that the dump is complete. {}", example));
}

DumpResult compareStep(const DumpRequest& request, const DumpTree& tree, std::size_t chosen, const Job& job,
                       const PartialDumpResult& onPartial) {
    const DumpStep& step = tree.steps[chosen];
    DumpResult result{.request = request,
                      .npuSteps = {tree.steps, chosen},
                      .isStatistics = step.tensorFiles.empty() && !step.statisticsFiles.empty(),
                      .isSynthetic = saysItIsSynthetic(request.npu, step),
                      .notes = tree.notes};
    if (tree.steps.size() > 1) {
        result.notes.push_back(msg("The dump has {} step folders; this is {}.", tree.steps.size(), step.folder));
    }
    if (!step.strayFiles.empty()) {
        result.notes.push_back(
            msg("These files are not named as dumps are, and were left out: {}.", listOf(step.strayFiles, 3)));
    }
    std::vector<PlannedOperator> plan = planNpuSide(result, step, job);
    pairWithReference(result, plan, step, job);
    readOverflowRecords(result, plan, step);
    result.operatorCount = plan.size();

    std::chrono::steady_clock::time_point nextPartial;
    measureOperators(result, plan, job, [&] {
        const auto start = std::chrono::steady_clock::now();
        if (!onPartial || start < nextPartial || result.operators.size() == plan.size()) {
            return;
        }
        DumpResult partial = result;
        partial.isPartial = true;
        std::erase_if(partial.overflowRecords, [&](const RecordedOverflow& record) {
            return !record.op || *record.op >= partial.operators.size();
        });
        findCause(partial, plan);
        onPartial(std::move(partial));
        // Copies of a long result must not take the time from the work.
        const auto end = std::chrono::steady_clock::now();
        nextPartial = end + std::chrono::milliseconds(200) + 10 * (end - start);
    });
    findCause(result, plan);
    return result;
}

/// Best first, and all of one run. A graph that is given chooses its own steps.
std::vector<std::size_t> stepsToTry(const DumpRequest& request, const DumpTree& tree, const Job& job) {
    std::vector<std::size_t> steps = rankSteps(tree, request.npuStep);
    const auto differsFromBest = [&](std::string DumpStep::*field) {
        return [&tree, field, best = tree.steps[steps.front()].*field](std::size_t step) {
            return tree.steps[step].*field != best;
        };
    };
    if (!request.graph.empty() && !isFolder(request.graph) &&
        std::ranges::any_of(steps, differsFromBest(&DumpStep::graph))) {
        const Graph graph = readGraph(openFile(request.graph), job);
        std::ranges::stable_partition(steps, [&](std::size_t step) { return hasStepsName(graph, tree.steps[step]); });
        std::erase_if(steps, differsFromBest(&DumpStep::graph));
    }
    std::erase_if(steps, differsFromBest(&DumpStep::time));
    return steps;
}

/// Equal weights alone must not pass a run, as they would where the batch sizes differ.
bool foundAnything(const DumpResult& result) {
    const auto isLeftOut = [](const ComparedOperator& op) { return op.role == OperatorRole::NotCompared; };
    if (result.cause || !result.hasReference() || std::ranges::none_of(result.operators, isLeftOut)) {
        return result.compared > 0 || (result.cause && !result.hasReference());
    }
    return std::ranges::any_of(result.operators, [](const ComparedOperator& op) {
        return std::ranges::any_of(op.tensors,
                                   [](const ComparedTensor& tensor) { return tensor.metrics && !tensor.isGraphInput; });
    });
}

}  // namespace

DumpResult compareDumps(const DumpRequest& request, const Job& job, const PartialDumpResult& onPartial) {
    if (looksLikeReferenceFolder(request.npu) && !looksLikeDumpTree(request.npu)) {
        throw Error::in(request.npu, msg("it holds reference tensors, not an NPU dump. Give the reference first and "
                                         "the NPU's dump second."));
    }
    const DumpTree tree = findDumpTree(request.npu, job);
    const std::vector<std::size_t> steps = stepsToTry(request, tree, job);
    DumpResult result = compareStep(request, tree, steps.front(), job, onPartial);
    // An overflow can begin in any step, so a clean one is no answer while others are left.
    if (!result.hasReference() && result.verdict() == Verdict::Pass) {
        for (std::size_t i = 1; i < steps.size(); ++i) {
            DumpResult other = compareStep(request, tree, steps[i], job, onPartial);
            if (other.verdict() != Verdict::Pass) {
                return other;
            }
            if (!foundAnything(result)) {
                result = std::move(other);
            }
        }
        if (steps.size() > 1) {
            result.notes.push_back(msg("{} step folders were searched, and none shows an overflow.", steps.size()));
        }
    }
    if (!foundAnything(result)) {
        refuseEmptyComparison(result, tree.steps[result.npuSteps.chosen]);
    }
    return result;
}

}  // namespace npuwb
