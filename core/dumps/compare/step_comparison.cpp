#include "core/dumps/compare/step_comparison.h"

#include <chrono>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/compare/cause.h"
#include "core/dumps/compare/coverage.h"
#include "core/dumps/compare/graph.h"
#include "core/dumps/compare/graph_links.h"
#include "core/dumps/compare/lookalike.h"
#include "core/dumps/compare/measure.h"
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

/// Whether `other` ran operators of the reference, and none that `step` ran. TensorFlow 1 cuts a model into several
/// graphs around the operators that stay on the host.
bool runsAnotherPartOfModel(const DumpStep& other, const DumpStep& step, const ReferenceFolder& reference) {
    std::set<std::string_view> known;
    for (const DumpEntry& file : step.tensorFiles) {
        known.insert(file.name.flatName);
    }
    bool isInReference = false;
    for (const DumpEntry& file : other.tensorFiles) {
        if (isSourceType(file.name.operatorType)) {
            continue;
        }
        if (known.contains(file.name.flatName)) {
            return false;
        }
        isInReference = isInReference || reference.find(file.name.flatName, 0).file != nullptr;
    }
    return isInReference && !initialisesVariables(other);
}

std::shared_ptr<const Graph> joinedGraphs(const Graph& first, const Graph& second) {
    std::vector<std::string> subgraphs = first.subgraphs();
    std::vector<GraphNode> nodes = first.nodes();
    for (const GraphNode& node : second.nodes()) {
        nodes.emplace_back(node).subgraph += subgraphs.size();
    }
    subgraphs.insert(subgraphs.end(), second.subgraphs().begin(), second.subgraphs().end());
    return std::make_shared<const Graph>(first.source(), std::move(subgraphs), std::move(nodes));
}

/// Every tensor that has values is searched, paired or not.
void prepareSearch(std::vector<PlannedOperator>& plan) {
    for (PlannedOperator& op : plan) {
        for (std::size_t i = 0; i < op.tensors.size(); ++i) {
            if (op.tensors[i].source || op.shown.tensors[i].signs) {
                op.shown.tensors[i].skip.reset();
            }
        }
    }
}

void expectSignsOf(const DumpResult& compared, std::vector<PlannedOperator>& plan) {
    std::map<std::tuple<std::string, bool, std::size_t>, OverflowSigns> masks;
    for (const ComparedOperator& op : compared.operators) {
        for (const ComparedTensor& tensor : op.tensors) {
            if (tensor.signs && tensor.signs->any() && !hasUnexplainedOverflow(tensor)) {
                masks[{flattenedName(op.name), tensor.isOutput, tensor.index}] = *tensor.signs;
            }
        }
    }
    for (std::size_t index = 0; index < plan.size() && !masks.empty(); ++index) {
        for (ComparedTensor& tensor : plan[index].shown.tensors) {
            const auto mask = masks.find({flattenedName(plan[index].shown.name), tensor.isOutput, tensor.index});
            tensor.expectedSigns = mask == masks.end() ? OverflowSigns() : mask->second;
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
    // The device writes a record only where something overflowed.
    const auto addUnexplained = [&](const DumpEntry& record, const Message& why) {
        const DumpEntry* culprit = findCulprit(step, record, {.task = record.name.task});
        result.gaps.push_back(
            {"overflow-record", joinMessages({why, culprit != nullptr ? msg("Its file name suggests the operator {}.",
                                                                            culprit->name.flatName)
                                                                      : Message()})});
    };
    for (const DumpEntry& record : step.overflowRecords) {
        try {
            const std::vector<OverflowEvent> events = readOverflowRecord(openFile(record.path));
            for (const OverflowEvent& event : events) {
                const DumpEntry* culprit = findCulprit(step, record, event);
                const auto op = culprit != nullptr ? byFile.find(culprit->path) : byFile.end();
                result.overflowRecords.push_back(
                    {record.path, event, op == byFile.end() ? std::nullopt : std::optional(op->second)});
            }
            if (events.empty()) {
                addUnexplained(record, msg("The overflow record {} does not say what overflowed.", record.path));
            }
        } catch (const Error& error) {
            addUnexplained(record, error.message());
            ++result.notComparedByReason[SkipReason::UnreadableFile];
        }
    }
}

void measureAndFindCause(DumpResult& result, const std::vector<PlannedOperator>& plan, const DumpStep& step,
                         const Job& job, const PartialDumpResult& onPartial) {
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
        // Copying a long partial result is slow, so limit the share of time that it takes.
        const auto end = std::chrono::steady_clock::now();
        nextPartial = end + std::chrono::milliseconds(200) + 10 * (end - start);
    });
    findCause(result, plan);
}

}  // namespace

std::shared_ptr<const Graph> StepComparer::graphOf(const DumpStep& step, const std::vector<PlannedOperator>& plan,
                                                   bool mustFit) {
    const auto [entry, isNew] = graphs_.try_emplace(step.graph);
    if (isNew && !request_.graph.empty()) {
        try {
            entry->second = std::make_shared<const Graph>(openDumpGraph(request_.graph, step, plan, job_));
        } catch (const Error&) {
            if (mustFit) {
                throw;
            }
        }
    }
    if (isNew && !entry->second && !request_.withoutGraph) {
        if (std::optional<Graph> graph = findGraphBeside(request_.npu, step, plan, job_)) {
            entry->second = std::make_shared<const Graph>(std::move(*graph));
        }
    }
    return entry->second;
}

StepComparer::Side StepComparer::readSide(std::size_t step, bool mustFit, const ReferenceFolder* reference) {
    Side side{tree_.steps[step], listOperators(tree_.steps[step], job_)};
    side.graph = graphOf(side.step, side.plan, mustFit);
    std::vector<std::size_t> folders = foldersOfGraph(tree_, step, side.graph.get());
    for (const std::size_t index : reference != nullptr ? foldersBeside(tree_, step) : std::vector<std::size_t>()) {
        const DumpStep& other = tree_.steps[index];
        if (isAmong(index, folders) || !runsAnotherPartOfModel(other, joinedFolders(tree_, folders), *reference)) {
            continue;
        }
        const std::shared_ptr<const Graph> graph = graphOf(other, listOperators(other, job_), false);
        if (side.graph && graph && graph->source() != side.graph->source()) {
            side.graph = joinedGraphs(*side.graph, *graph);
        }
        for (const std::size_t part : foldersOfGraph(tree_, index, graph.get())) {
            if (!isAmong(part, folders)) {
                folders.push_back(part);
            }
        }
    }
    if (folders.size() > 1) {
        side.step = joinedFolders(tree_, folders);
        side.plan = listOperators(side.step, job_);
    }
    for (const std::size_t index : folders) {
        isRead_[index] = true;
    }
    return side;
}

DumpResult StepComparer::startResult(const Side& side) const {
    DumpResult result{.request = request_,
                      .isStatistics = side.step.tensorFiles.empty() && !side.step.statisticsFiles.empty(),
                      .isSynthetic = saysItIsSynthetic(request_.npu, side.step),
                      .notes = tree_.notes,
                      .leftOut = side.step.strayFiles};
    if (!side.step.strayFiles.empty()) {
        result.notes.push_back(msg("These files were left out, because their names are not dump file names: {}.",
                                   listOf(side.step.strayFiles, 3)));
    }
    if (!side.graph) {
        return result;
    }
    result.graphFile = side.graph->source();
    result.graphWasFound = request_.graph.empty();
    if (result.graphWasFound) {
        result.notes.push_back(
            msg("No graph was given, so {} was used. It was found next to the dump.", result.graphFile));
    }
    if (const GraphFit fit = fitGraph(*side.graph, side.plan); !fit.misfits.empty()) {
        result.notes.push_back(msg("The graph does not describe these operators, so their headers were used: {}.",
                                   listOf(fit.misfits, 3)));
    }
    return result;
}

ReferenceContent StepComparer::pairWithOtherDump(DumpResult& result, Side& side) const {
    const DumpTree tree = findDumpTree(request_.reference, job_);
    result.referenceKind = ReferenceKind::NpuDump;
    result.referenceSteps = {tree.steps, rankSteps(tree, request_.referenceStep, &side.step).front()};
    const std::size_t chosen = result.referenceSteps.chosen;
    const DumpStep& own = tree.steps[chosen];
    if (own.tensorFiles.empty()) {
        throw Error::in(
            own.folder,
            msg("it contains no tensors, so it cannot be the reference. Dump again with dump_data set to tensor."));
    }
    std::vector<PlannedOperator> reference = listOperators(own, job_);
    const std::optional<Graph> graph =
        side.graph ? findGraphBeside(request_.reference, own, reference, job_) : std::nullopt;
    const std::vector<std::size_t> folders = foldersOfGraph(tree, chosen, graph ? &*graph : nullptr);
    for (const std::size_t index : folders) {
        if (!tree.steps[index].tensorFiles.empty() && !side.step.tensorFiles.empty() &&
            isSameFile(tree.steps[index].tensorFiles.front().path, side.step.tensorFiles.front().path)) {
            throw Error::in(
                own.folder,
                msg("the same step is given as the reference and as the NPU dump. Choose another reference."));
        }
    }
    if (folders.size() > 1) {
        reference = listOperators(joinedFolders(tree, folders), job_);
    }
    if (tree.steps.size() > folders.size()) {
        result.notes.push_back(msg("The reference has {} step folders; {} was read.", tree.steps.size(), own.folder));
    }
    addNotes(result, tree.notes);
    addNotes(result, tree.unlisted);
    for (const PlannedOperator& op : reference) {
        if (op.shown.skip) {
            result.gaps.push_back({"unreadable-reference", op.shown.skip->detail});
        }
    }
    traceOrigins(reference, graph ? &*graph : nullptr);
    return pairWithDump(side.plan, reference);
}

DumpResult StepComparer::compare(std::size_t step, const PartialDumpResult& onPartial) {
    const std::string& path = request_.reference;
    const DumpStep& own = tree_.steps[step];
    if (!path.empty() && own.tensorFiles.empty() && !own.statisticsFiles.empty()) {
        throw Error::in(
            own.folder,
            msg("it contains statistics, which cannot be compared with a reference. To search the statistics for "
                "overflow, leave the reference out. To compare, dump again with dump_data set to tensor."));
    }
    std::optional<ReferenceFolder> folder;
    if (!path.empty() && (looksLikeReferenceFolder(path) || !looksLikeDumpTree(path))) {
        folder.emplace(path, job_);
    }
    Side side = readSide(step, true, folder && !request_.npuStep.graph ? &*folder : nullptr);
    DumpResult result = startResult(side);
    result.npuSteps = {tree_.steps, step};
    traceOrigins(side.plan, side.graph.get());
    ReferenceContent content;
    if (folder) {
        result.referenceKind =
            folder->files().front().path.ends_with(".npy") ? ReferenceKind::Npy : ReferenceKind::Debugger;
        addNotes(result, folder->notes());
        content = pairWithFolder(side.plan, *folder);
    } else if (!path.empty()) {
        content = pairWithOtherDump(result, side);
    } else {
        prepareSearch(side.plan);
    }
    measureAndFindCause(result, side.plan, side.step, job_, onPartial);
    if (folder) {
        checkForLookalike(result, side.plan, *folder, content.unpaired, job_);
    }
    judgeCoverage(result, side.plan, side.graph.get(), content);
    return result;
}

DumpResult StepComparer::search(std::size_t step, const DumpResult& compared) {
    Side side = readSide(step, false, nullptr);
    DumpResult result = startResult(side);
    traceOrigins(side.plan, side.graph.get());
    prepareSearch(side.plan);
    if (compared.hasReference()) {
        expectSignsOf(compared, side.plan);
    }
    measureAndFindCause(result, side.plan, side.step, job_, {});
    // A node without a file counts as missing only if it has a file in the compared step.
    std::set<std::string_view> dumped;
    for (const ComparedOperator& op : compared.operators) {
        dumped.insert(op.originNames.begin(), op.originNames.end());
    }
    judgeCoverage(result, side.plan, side.graph.get(),
                  {[&](const OriginName& name) { return dumped.contains(name.node); }});
    return result;
}

}  // namespace npuwb
