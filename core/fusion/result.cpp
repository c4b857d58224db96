#include "core/fusion/result.h"

#include "core/accuracy/compare.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/profile/pair.h"
#include "core/fusion/run.h"
#include "core/graph/graph_files.h"
#include "core/graph/node_insight.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"
#include "core/runs/report.h"
#include "core/runs/sweep/log.h"

namespace npuwb {
namespace {

/// Where one process left its files. Either may be empty.
struct SideFiles {
    std::string folder;
    std::string outputs;
    /// Replaces the advice to switch on the graph dump, where the run has done so.
    Message ifNoGraph;
};

struct CaseFiles {
    SideFiles cpu;
    SideFiles off;
    SideFiles on;
    bool isDoubtful = false;
};

ProfiledRun readFusionSide(const SideFiles& files, std::vector<Message>& gaps, const Job& job) {
    const std::string& folder = files.folder;
    ProfiledRun side;
    if (folder.empty()) {
        return side;
    }
    try {
        for (const DumpedGraph& dumped : listDumpedGraphs(folder, job)) {
            const GraphFile& file = dumped.finalStage();
            if (file.stage.ends_with("Build") || file.stage.starts_with("AutoFuser_AfterAllFuse")) {
                side.graphs.push_back(readGraph(openFile(file.path), job));
            }
        }
        if (side.graphs.empty()) {
            gaps.push_back(msg("{} holds no graph of the stage Build. Run again with DUMP_GRAPH_LEVEL=3.", folder));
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
    if (const std::optional<CompareResult> unfused = against(files.off.outputs, true)) {
        result.unfusedAccuracy = unfused->verdict();
    }
}

/// `profileIsProof` is for folders, which often come without a log.
void examineFusionCase(FusionCaseResult& result, const CaseFiles& files, const FusionRunRequest& rules,
                       bool profileIsProof, const Job& job) {
    ProfiledRun off = readFusionSide(files.off, result.gaps, job);
    ProfiledRun on = readFusionSide(files.on, result.gaps, job);
    judgeFusion(result, on);
    result.isFusedWhenOff = !autoFusedNodesOf(off).empty();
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

const FusionCase* findFusionCase(const std::string& name) {
    const auto found = std::ranges::find(fusionCases(), name, &FusionCase::id);
    return found == fusionCases().end() ? nullptr : &*found;
}

std::vector<std::string> filesEndingIn(const std::string& folder, std::initializer_list<std::string_view> endings,
                                       const Job& job) {
    std::vector<std::string> paths;
    walkFolders(folder, job, [&](const FolderFiles& files) {
        for (const std::string& name : files.names) {
            if (isAnyOf(fileExtension(name), endings) || isAnyOf(name, endings)) {
                paths.push_back(files.pathOf(name));
            }
        }
        return true;
    });
    std::ranges::sort(paths, naturalLess);
    return paths;
}

/// The case folders of a side; none if it holds one case itself.
std::vector<std::string> caseFolderNames(const std::string& folder, const Job& job) {
    std::vector<std::string> names;
    std::array<std::size_t, 3> holders{};
    for (const std::string& path : listFolder(folder)) {
        const std::string name = fileName(path);
        if (!isFolder(path) || isAllDigits(name) || name.starts_with("PROF_") || name.starts_with("pid_") ||
            name.starts_with("device_")) {
            continue;
        }
        const std::array holds = {holdsGraphFiles(path), holdsProfile(path),
                                  !filesEndingIn(path, {".npz"}, job).empty()};
        std::ranges::transform(holders, holds, holders.begin(), std::plus());
        if (isAmong(true, holds) || findFusionCase(name) != nullptr) {
            names.push_back(name);
        }
    }
    // One case may keep each kind of file in a folder of its own, but not one kind in two.
    const bool isSplit = std::ranges::max(holders) > 1 || std::ranges::any_of(names, findFusionCase);
    return isSplit ? names : std::vector<std::string>();
}

/// `name` is empty where the folder holds one case.
SideFiles findSideFiles(const std::string& root, const std::string& name, std::vector<Message>& gaps, const Job& job) {
    const std::string folder = name.empty() ? root : root + "/" + name;
    if (!isFolder(folder)) {
        if (pathExists(folder + ".npz")) {
            return {.outputs = folder + ".npz"};
        }
        gaps.push_back(msg("{} has no folder for this case.", root));
        return {};
    }
    const std::vector<std::string> found = filesEndingIn(folder, {".npz", ".npy"}, job);
    if (found.size() == 1) {
        return {folder, found.front()};
    }
    if (!found.empty() && std::ranges::all_of(found, [&](const std::string& path) {
            return parentFolder(path) == parentFolder(found.front());
        })) {
        return {folder, parentFolder(found.front())};
    }
    gaps.push_back(found.empty() ? msg("{} holds no outputs. Save them there as .npz or .npy.", folder)
                                 : msg("{} holds arrays in several folders. Keep only the outputs: {}.", folder,
                                       listOf(found, 4)));
    return {folder};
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

Assessment FusionCaseResult::assessment() const {
    Assessment assessment{{{"has-result", "", failsIf(!failures.empty())}}};
    if (!compared) {
        assessment.gaps.push_back({"", msg("No outputs were compared: {}.", name)});
    } else {
        assessment.includeAsOne(compared->assessment(), "");
        // These fail a case alike, and accepting one must not cover the others.
        assessment.checks.push_back(
            {.id = "results", .outcome = failsIf(compared->verdict() == Verdict::Fail), .problem = "results-differ"});
    }
    if (fused == Fused::Unknown) {
        assessment.gaps.push_back({"", msg("No graph shows what was fused: {}.", name)});
    } else {
        const Verdict outcome = expected != nullptr ? failsIf(fused != Fused::Yes) : suspectIf(fused != Fused::Yes);
        assessment.checks.push_back({.id = "fused", .outcome = outcome, .problem = "not-fused"});
    }
    assessment.checks.push_back({"unfused-when-off", "", suspectIf(isFusedWhenOff)});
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
            throw Error::in(folder, msg("there is no such folder. Give the folder that the run's files are in."));
        }
    }
    if (isSameFile(folders.off, folders.on)) {
        throw Error::in(folders.on, msg("it is given twice. Give one folder with fusion off, and one with it on."));
    }
    std::vector<std::string> names;
    for (const std::string& folder : {folders.on, folders.off}) {
        const std::vector<std::string> own = caseFolderNames(folder, job);
        if (own.empty() && !holdsGraphFiles(folder) && !holdsProfile(folder) &&
            filesEndingIn(folder, {".npz", ".npy", ".csv", ".txt"}, job).empty()) {
            throw Error::in(folder, msg("it holds no graph dump, profile or outputs. Copy those of the run into it."));
        }
        std::ranges::copy_if(own, std::back_inserter(names), [&](const auto& name) { return !isAmong(name, names); });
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
