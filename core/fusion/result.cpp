#include "core/fusion/result.h"

#include "core/accuracy/compare.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/case_folders.h"
#include "core/fusion/profile/pair.h"
#include "core/fusion/run.h"
#include "core/graph/graph_files.h"
#include "core/graph/node_insight.h"
#include "core/io/files.h"
#include "core/logs/doctor.h"
#include "core/runs/report.h"
#include "core/runs/sweep/log.h"

namespace npuwb {
namespace {

struct CaseFiles {
    SideFiles cpu;
    SideFiles off;
    SideFiles on;
    bool isDoubtful = false;
};

void addFusionDoubt(FusionCaseResult& result, const char* problem, const Message& what) {
    result.doubts.push_back({"", what, problem});
    result.gaps.push_back(what);
}

ProfiledRun readFusionSide(const SideFiles& files, FusionCaseResult& result, const Job& job) {
    std::vector<Message>& gaps = result.gaps;
    bool hasEarlierRun = false;
    const std::string& folder = files.folder;
    ProfiledRun side;
    if (folder.empty()) {
        return side;
    }
    try {
        for (const DumpedGraph& dumped : listDumpedGraphs(folder, job)) {
            const GraphFile& file = dumped.finalStage();
            hasEarlierRun |= dumped.isOfEarlierRun;
            if (!dumped.isOfEarlierRun &&
                (file.stage.ends_with("Build") || file.stage.starts_with("AutoFuser_AfterAllFuse"))) {
                side.graphs.push_back(readGraph(openFile(file.path), job));
            }
        }
        if (side.graphs.empty()) {
            gaps.push_back(msg("{} contains no graph of the Build stage. Run again with DUMP_GRAPH_LEVEL=3.", folder));
        }
    } catch (const Error& error) {
        // The graph that could not be read may be the one that counts.
        side.graphs.clear();
        gaps.push_back(files.ifNoGraph.empty() || holdsGraphFiles(folder) ? error.message() : files.ifNoGraph);
    }
    try {
        side.profile = readProfile(folder, job);
        gaps.insert(gaps.end(), side.profile.notes.begin(), side.profile.notes.end());
    } catch (const Error& error) {
        gaps.push_back(error.message());
    }
    if (hasEarlierRun) {
        const Message what =
            msg("{} contains graphs of several runs, and only the newest were read. Remove the others.", folder);
        // A copy can change the files' times, so only a profile confirms the choice.
        if (side.profile.kernels.empty()) {
            addFusionDoubt(result, "several-runs", what);
        } else {
            gaps.push_back(what);
        }
    }
    return side;
}

std::vector<const GraphNode*> autoFusedNodesOf(const ProfiledRun& side) {
    std::vector<const GraphNode*> nodes;
    for (const Graph& graph : side.graphs) {
        for (const GraphNode& node : graph.nodes()) {
            if (fusionKindOf(node) == FusionKind::AutoFuse) {
                nodes.push_back(&node);
            }
        }
    }
    return nodes;
}

/// By name. Only a node without a list of names is judged by its types, each of which counts once.
std::size_t expectedMembersIn(const GraphNode& node, const FusionCase& expected) {
    const std::vector<std::string> names = membersOf(node);
    std::vector<std::string> types = names.empty() ? memberTypesOf(node) : std::vector<std::string>();
    std::size_t count = 0;
    for (const FusionMember& member : expected.group) {
        if (const auto type = std::ranges::find_first_of(types, member.types); type != types.end()) {
            types.erase(type);
            ++count;
        } else if (isAmong(member.name, names)) {
            ++count;
        }
    }
    return count;
}

void judgeFusion(FusionCaseResult& result, const ProfiledRun& on) {
    result.fused = on.graphs.empty() ? Fused::Unknown : Fused::No;
    for (const GraphNode* node : autoFusedNodesOf(on)) {
        result.fusedNodes.push_back(node->name);
        if (result.expected == nullptr) {
            result.fused = Fused::Yes;
        } else if (const std::size_t count = expectedMembersIn(*node, *result.expected); count > 0) {
            result.fused = std::max(result.fused, count == result.expected->group.size() ? Fused::Yes : Fused::InPart);
        }
    }
    const auto isFusedNode = [&](const ProfiledKernel& kernel) { return isAmong(kernel.name, result.fusedNodes); };
    if (!result.fusedNodes.empty() && on.profile.kind == ProfileKind::OpSummary && !on.profile.kernels.empty() &&
        !on.profile.hasAutoFusedKernels() && std::ranges::none_of(on.profile.kernels, isFusedNode)) {
        addFusionDoubt(result, "not-in-profile",
                       msg("The graph has auto-fused nodes, but none of them ran in the profile. The graph and the "
                           "profile may be from different runs: {}.",
                           result.name));
    }
}

void judgeFusedOutputs(FusionCaseResult& result, const CaseFiles& files, const FusionRunRequest& rules,
                       const Job& job) {
    result.isAgainstCpu = !files.cpu.outputs.empty();
    const std::string& reference = result.isAgainstCpu ? files.cpu.outputs : files.off.outputs;
    const auto against = [&](const std::string& path, bool isProven) -> std::optional<CompareResult> {
        if (reference.empty() || path.empty() || path == reference) {
            return std::nullopt;
        }
        try {
            return compare({.reference = reference,
                            .candidates = {{.path = path,
                                            .mode = rules.mode,
                                            .unproven = !isProven,
                                            .doubtful = files.isDoubtful,
                                            .mayBeEqual = true}},
                            .allKeys = true,
                            .tolerance = rules.tolerance},
                           job);
        } catch (const Error& error) {
            result.failures.push_back({Tone::Bad, msg("The outputs cannot be compared"), {error.message()}});
            return std::nullopt;
        }
    };
    result.compared = against(files.on.outputs, result.isProven);
    if (const std::vector<std::string> outputs = result.outputsWithoutReference(); !outputs.empty()) {
        result.gaps.push_back(
            msg("{} does not have these outputs, so they were not compared: {}.", reference, listOf(outputs)));
    }
    bool lacksUnfused = result.compared && files.off.outputs.empty();
    if (const std::optional<CompareResult> unfused = against(files.off.outputs, true)) {
        result.unfusedAccuracy = unfused->verdict();
        lacksUnfused = std::ranges::any_of(unfused->notCompared, [](const NotCompared& one) {
            return one.why == Omission::MissingFromCandidate || one.why == Omission::Unreadable;
        });
    }
    if (lacksUnfused) {
        addFusionDoubt(result, "no-off-outputs",
                       msg("Outputs of the run with fusion off are missing or cannot be read: {}.", result.name));
    }
}

/// Outputs that lie beside the log of a crash may be those of an earlier run.
void addFailuresOfLogs(FusionCaseResult& result, const std::string& folder, const Job& job) {
    std::vector<std::string> logs =
        folder.empty() ? std::vector<std::string>() : filesEndingIn(folder, {".log", "log", "nohup.out"}, job);
    std::erase_if(logs, [](const std::string& log) { return stampOf(log).size == 0; });
    if (logs.empty()) {
        return;
    }
    try {
        const LogDiagnosis diagnosis = diagnoseLogs(logs, job);
        if (const LogFinding* cause = diagnosis.primary();
            cause != nullptr && cause->level <= LogLevel::Consequence && cause->age == LogAge::Current) {
            result.failures.push_back({Tone::Bad,
                                       msg("The log shows that a run failed"),
                                       {cause->title, cause->remedy, msg("The log is {}", cause->first.file)}});
        }
        for (const Assessment::Gap& gap : diagnosis.assessment().gaps) {
            addFusionDoubt(result, "unreadable-log", gap.what);
        }
    } catch (const Error& error) {
        addFusionDoubt(result, "unreadable-log", error.message());
    }
}

/// `profileIsProof` lets a profile prove that the NPU ran. It is set for copied folders, which often have no log.
void examineFusionCase(FusionCaseResult& result, const CaseFiles& files, const FusionRunRequest& rules,
                       bool profileIsProof, const Job& job) {
    ProfiledRun off = readFusionSide(files.off, result, job);
    ProfiledRun on = readFusionSide(files.on, result, job);
    judgeFusion(result, on);
    result.hasGraphWhenOff = !off.graphs.empty();
    result.isFusedWhenOff = !autoFusedNodesOf(off).empty() || off.profile.hasAutoFusedKernels();
    result.isProven = result.isProven || (profileIsProof && !on.profile.kernels.empty());
    judgeFusedOutputs(result, files, rules, job);
    if (!off.profile.files.empty() && !on.profile.files.empty()) {
        try {
            result.gain = measureGain(off, on);
        } catch (const Error& error) {
            result.gaps.push_back(error.message());
        }
    }
    ProfilePair pair;
    pair.profiles.push_back(std::move(off.profile));
    pair.profiles.push_back(std::move(on.profile));
    result.stamp = profilePairStamp(pair);
}

FusionCaseResult readFolderCase(const FusionFolders& folders, const std::string& name, const Job& job) {
    FusionCaseResult result{.name = name, .expected = findFusionCase(name)};
    const CaseFiles files{.cpu = folders.cpu.empty() ? SideFiles() : findSideFiles(folders.cpu, name, result.gaps, job),
                          .off = findSideFiles(folders.off, name, result.gaps, job),
                          .on = findSideFiles(folders.on, name, result.gaps, job)};
    if (name.empty()) {
        const std::string on = absolutePath(folders.on);
        for (const std::string& hint : {fileStem(files.on.outputs), fileName(on), fileName(parentFolder(on))}) {
            result.expected = result.expected != nullptr ? result.expected : findFusionCase(hint);
        }
        result.name = result.expected != nullptr ? result.expected->id : fileName(on);
    }
    if (!files.on.folder.empty()) {
        result.isProven =
            std::ranges::any_of(filesEndingIn(files.on.folder, {".log", "log"}, job), [&](const std::string& log) {
                const NpuEvidence evidence = readNpuEvidence(*openFile(log), job);
                return evidence.compiledGraphs + evidence.partlyCompiledGraphs > 0;
            });
    }
    for (const SideFiles* side : {&files.cpu, &files.off, &files.on}) {
        addFailuresOfLogs(result, side->folder, job);
    }
    result.lacksCpuOutputs = !folders.cpu.empty() && files.cpu.outputs.empty();
    examineFusionCase(result, files, {.tolerance = folders.tolerance}, true, job);
    return result;
}

FusionCaseResult readRunCase(const RunRecord& run, const FusionRunRequest& request, const std::string& id,
                             const Job& job) {
    FusionCaseResult result{.name = request.script.empty() ? id : run.title, .expected = findFusionCase(id)};
    const auto filesOf = [&](FusionSide side) -> SideFiles {
        const std::string name = fusionStepName(id, side);
        const StepRecord* step = run.step(name);
        if (step == nullptr || step->outcome != StepOutcome::Succeeded) {
            const std::optional<Callout> why = step != nullptr ? explainFailure(run, *step) : std::nullopt;
            result.failures.push_back(why.value_or(Callout{Tone::Bad, msg("{} was not run", name)}));
            return {};
        }
        const std::string outputs = run.outputOf(name) + "/" + fusionResultName(request);
        if (pathExists(outputs)) {
            return {run.outputOf(name), outputs,
                    msg("{} dumped no graph, although the dump was on. See its log: {}", name, run.logOf(name))};
        }
        result.failures.push_back({Tone::Bad,
                                   msg("{} gave no result", name),
                                   {msg("Check that --result names what the script writes, or --record its calls."),
                                    msg("The log is {}", run.logOf(name))}});
        return {run.outputOf(name)};
    };
    const CaseFiles files{filesOf(FusionSide::Cpu), filesOf(FusionSide::Off), filesOf(FusionSide::On),
                          run.isDoubtful()};
    const std::string log = run.logOf(fusionStepName(id, FusionSide::On));
    result.isProven = pathExists(log) && readNpuEvidence(*openFile(log), job).isProof();
    examineFusionCase(result, files, request, false, job);
    return result;
}

}  // namespace

std::vector<std::string> FusionCaseResult::outputsWithoutReference() const {
    std::vector<std::string> outputs;
    for (const NotCompared& one : compared ? std::span(compared->notCompared) : std::span<const NotCompared>()) {
        if (one.why == Omission::MissingFromReference) {
            outputs.push_back(one.output);
        }
    }
    return outputs;
}

const Comparison* FusionCaseResult::worstOutput() const {
    if (!compared || compared->comparisons.empty()) {
        return nullptr;
    }
    return &*std::ranges::max_element(compared->comparisons, {},
                                      [](const Comparison& output) { return output.metrics().maxScaledDiff; });
}

Assessment FusionCaseResult::assessment() const {
    Assessment assessment{{{"has-result", "", failsIf(!failures.empty())}}};
    if (!compared) {
        assessment.gaps.push_back({"", msg("No outputs were compared: {}.", name)});
    } else {
        assessment.includeAsOne(compared->assessment(), "");
        // Each of these makes a case fail. They are separate problems, so that accepting one does not cover the others.
        const Comparison* worst = worstOutput();
        assessment.checks.push_back({.id = "results",
                                     .outcome = failsIf(compared->verdict() == Verdict::Fail),
                                     .figure = worst != nullptr ? worst->metrics().maxScaledDiff : std::nullopt,
                                     .limit = worst != nullptr ? std::optional(worst->tolerance) : std::nullopt,
                                     .problem = "results-differ"});
    }
    if (lacksCpuOutputs) {
        assessment.gaps.push_back({"", msg("The CPU's outputs are missing: {}.", name), "no-cpu-outputs"});
    }
    for (const std::string& output : outputsWithoutReference()) {
        assessment.gaps.push_back(
            {"", msg("The reference does not have the output {}.", output), output + ":no-reference"});
    }
    assessment.gaps.insert(assessment.gaps.end(), doubts.begin(), doubts.end());
    if (!gain) {
        assessment.leftOut.emplace_back("gain");
    }
    if (fused == Fused::Unknown) {
        assessment.gaps.push_back({"", msg("No graph shows what was fused: {}.", name)});
    } else {
        const Verdict outcome = expected != nullptr ? failsIf(fused != Fused::Yes) : suspectIf(fused != Fused::Yes);
        assessment.checks.push_back({.id = "fused", .outcome = outcome, .problem = "not-fused"});
    }
    if (hasGraphWhenOff) {
        assessment.checks.push_back({"unfused-when-off", "", suspectIf(isFusedWhenOff)});
    } else {
        assessment.gaps.push_back({"", msg("No graph shows that the run with fusion off fused nothing: {}.", name)});
    }
    assessment.stampAs(Evidence::Synthetic, stamp);
    return assessment;
}

Assessment FusionResult::assessment() const {
    const bool isProven = run && !cases.empty() && std::ranges::all_of(cases, &FusionCaseResult::isProven);
    Assessment assessment{.checks = {{"has-cases", "", failsIf(cases.empty())}},
                          .evidence = isProven ? Evidence::Device : Evidence::GivenFiles};
    for (const FusionCaseResult& one : cases) {
        assessment.include(one.assessment(), one.name);
    }
    return assessment;
}

FusionResult readFusionFolders(const FusionFolders& folders, const Job& job) {
    for (const std::string& folder : {folders.off, folders.on, folders.cpu.empty() ? folders.on : folders.cpu}) {
        if (!isFolder(folder)) {
            throw Error::in(folder, msg("there is no such folder. Give the folder that contains the run's files."));
        }
    }
    if (isSameFile(folders.off, folders.on)) {
        throw Error::in(
            folders.on,
            msg("this folder is given twice. Give one folder with fusion off, and another with fusion on."));
    }
    if (!folders.cpu.empty() && (isSameFile(folders.cpu, folders.off) || isSameFile(folders.cpu, folders.on))) {
        throw Error::in(folders.cpu, msg("it is given twice. Give --cpu the folder of a run on the CPU."));
    }
    std::vector<std::string> names;
    for (const std::string& folder : {folders.on, folders.off}) {
        const std::vector<std::string> own = caseFolderNames(folder, job);
        if (own.empty() && !holdsGraphFiles(folder) && !holdsProfile(folder) &&
            filesEndingIn(folder, {".npz", ".npy", ".csv", ".txt"}, job).empty()) {
            throw Error::in(folder,
                            msg("it contains no graph dump, profile or outputs. Copy the run's files into it."));
        }
        std::ranges::copy_if(own, std::back_inserter(names), [&](const auto& name) { return !isAmong(name, names); });
    }
    if (!names.empty() && !folders.cpu.empty()) {
        // If only the CPU folder has a case, its results from the NPU are missing.
        for (const std::string& path : listFolder(folders.cpu)) {
            const bool isCase =
                isFolder(path) ? !filesEndingIn(path, {".npz", ".npy"}, job).empty() : path.ends_with(".npz");
            if (const std::string name = isFolder(path) ? fileName(path) : fileStem(path);
                isCase && !isAmong(name, names)) {
                names.push_back(name);
            }
        }
    }
    names.resize(std::max<std::size_t>(names.size(), 1));
    FusionResult result{.folders = folders};
    for (const std::string& name : names) {
        result.cases.push_back(readFolderCase(folders, name, job));
    }
    return result;
}

FusionResult readFusionRun(const RunRecord& run, const Job& job) {
    const FusionRunRequest request = requestOf<FusionRunRequest>(run);
    FusionResult result{.run = run};
    for (const std::string& id : request.script.empty() ? request.cases.ids : std::vector{std::string(ownScriptId)}) {
        result.cases.push_back(readRunCase(run, request, id, job));
    }
    return result;
}

}  // namespace npuwb
