#include "core/project/project_entries.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/environment/devices/reading.h"
#include "core/environment/report.h"
#include "core/environment/snapshot.h"
#include "core/io/files.h"
#include "core/porting/lint/lint.h"
#include "core/porting/port.h"
#include "core/project/comparisons.h"
#include "core/project/given_results.h"
#include "core/project/project_paths.h"
#include "core/project/run_kinds.h"

namespace npuwb {
namespace {

Message namesOfInputs(Words paths) {
    std::erase(paths, "");
    return listOf(distinctNames(paths), 4);
}

Message replacing(bool wasThere, const Message& earlier) {
    return wasThere ? msg("It replaces {}.", earlier) : Message();
}

/// For a member that one request fills. `pathsIn` gives its inputs, and `describe` takes their names.
template <typename Member, typename Paths, typename Describe>
ProjectEntry memberEntry(WorkStep step, Member& (*memberOf)(Project&), const Member& value, Paths pathsIn,
                         Describe describe) {
    return {step, describe(namesOfInputs(pathsIn(value))), pathsIn(value), [=](Project& project, const Job& /*job*/) {
                const Words earlier = pathsIn(std::exchange(memberOf(project), value));
                return replacing(!earlier.empty(), describe(namesOfInputs(earlier)));
            }};
}

constexpr auto pathsOfOptional = [](const auto& request) { return request ? pathsOf(*request) : Words(); };

Message describeOptionSettings(const OptionSettings& settings) {
    // Without their values, which may be long.
    Words names(settings.mode ? 1 : 0, settings.mode.value_or(""));
    for (const auto& entry : settings.values) {
        names.push_back(entry.first);
    }
    return names.empty() ? msg("the adapter's default options") : msg("the options {}", listOf(names, 4));
}

Message describePortIn(const PortRequest& request, const std::string& tree) {
    const std::string name = fileName(absolutePath(request.input));
    return request.lintOnly ? msg("the lint of {}", name)
           : tree.empty()   ? msg("the port of {}, which is not written", name)
                            : msg("the port of {}, written as {}", name, fileName(tree));
}

/// An entry script may have been named from the working folder.
PortRequest lastingPortRequest(const PortResult& result) {
    PortRequest request = result.request;
    request.input = absolutePath(request.input);
    if (!std::exchange(request.entryScripts, {}).empty()) {
        for (const PortedFile& file : result.files) {
            if (file.isEntry) {
                request.entryScripts.push_back(file.path);
            }
        }
    }
    return request;
}

bool hasTreeOf(const Project& project, const PortRequest& request) {
    return project.port && !project.portedTree.empty() && isSameFile(project.port->input, request.input);
}

/// A project's options and decisions determine how its ported folder is judged, so they must be the ones that the
/// folder was written with.
bool isPortOfItsTree(const Project& project, const FinishedPort& port, const PortRequest& request) {
    PortRequest given = *withMappedPaths({.port = request}, absolutePath).port;
    given.input = project.port->input;
    return given == *project.port &&
           hashOfPort(*port.result, project.decisions) == hashOfPort(*port.result, port.decide(project.decisions));
}

Message takeCodeAsItIs(Project& project, const Job& job) {
    project.inputs.erase(project.port->input);
    project.inputs.erase(project.portedTree);
    // Another mode may be chosen later.
    Project inEveryMode = project;
    inEveryMode.chosenMode.clear();
    return findStaleResults(inEveryMode, job).empty()
               ? Message()
               : msg("The results that were made with the earlier code are stale.");
}

Message replacingPortOf(const Project& before) {
    return before.port ? replacing(true, describePortIn(*before.port, before.portedTree)) : Message();
}

void requireNoFullPort(const Project& project) {
    if (project.port && project.port->isComplete() && !project.port->lintOnly) {
        throw Error(msg("The project has a port, and its report already lints the ported code. Leave out --project."));
    }
}

Message replacingFusionResult(FusionInputs& fusion) {
    const std::string run = std::exchange(fusion.run, {});
    const Words folders = pathsOfOptional(std::exchange(fusion.folders, {}));
    return run.empty() ? replacing(!folders.empty(), msg("the fusion results in {}", namesOfInputs(folders)))
                       : replacing(true, msg("the fusion run {}", fileName(run)));
}

template <typename Member>
ProjectEntry fusionFormEntry(const Message& what, Member FusionRunRequest::*member, const Member& value) {
    return {WorkStep::Fusion, what, {}, [=](Project& project, const Job& /*job*/) {
                FusionRunRequest form = project.fusion.form.value_or(FusionRunRequest());
                const bool wasSet = std::exchange(form.*member, value) != FusionRunRequest().*member;
                project.fusion.form = form == FusionRunRequest() ? std::nullopt : std::optional(form);
                return replacing(wasSet, msg("the earlier ones"));
            }};
}

}  // namespace

ProjectEntry checksEntry(const EnvResult& result, const std::optional<HostSpec>& host) {
    return {WorkStep::Environment,
            host ? msg("the environment checks and their host, “{}”", hostLabel(*host))
                 : msg("the built-in sample's checks"),
            host && host->isSnapshot() ? Words{host->snapshot} : Words(),
            [host, text = toText(toJson(result))](Project& project, const Job& /*job*/) {
                const bool hadChecks = !std::exchange(project.environment, text).empty();
                const bool hadOtherHost = host && project.host != HostSpec() && project.host != *host;
                Message replaced = hadOtherHost ? replacing(true, msg("the host “{}”", hostLabel(project.host)))
                                                : replacing(hadChecks, msg("the earlier ones"));
                if (host) {
                    setOwnHost(project, *host);
                }
                return replaced;
            }};
}

std::optional<ProjectEntry> devicesEntry(const DeviceReading& reading) {
    const std::optional<KeptStatus> status = keptStatusOf(reading);
    if (!status) {
        return std::nullopt;
    }
    const auto describe = [](const KeptStatus& kept) { return msg("the status of {}", describeChips(kept)); };
    return ProjectEntry{WorkStep::Environment, describe(*status), {}, [=](Project& project, const Job& /*job*/) {
                            const KeptStatus earlier = std::exchange(project.devices, *status);
                            return earlier.text.empty() ? Message() : replacing(true, describe(earlier));
                        }};
}

ProjectEntry logsEntry(const Words& logs) {
    return memberEntry<Words>(
        WorkStep::Environment, [](Project& project) -> auto& { return project.logs; }, logs, std::identity(),
        [](const Message& names) { return msg("the logs {}", names); });
}

ProjectEntry portEntry(const FinishedPort& port) {
    const PortRequest request = lastingPortRequest(*port.result);
    const auto putInto = [port, request](Project& project, const Job& job) {
        const Project before = project;
        project.decisions = port.decide(before.decisions);
        if (port.tree.empty() && hasTreeOf(before, request)) {
            // The ported folder was made from the earlier source code, so the source folder keeps its earlier record.
            return msg("The project's ported folder is still {}.", fileName(before.portedTree));
        }
        project.port = request;
        const bool isOvertaken = project.decisions != port.decisions && hashOfPort(*port.result, project.decisions) !=
                                                                            hashOfPort(*port.result, port.decisions);
        project.portedTree = isOvertaken ? "" : absolutePath(port.tree);
        return joinMessages(
            {replacingPortOf(before), takeCodeAsItIs(project, job),
             isOvertaken && !port.tree.empty()
                 ? msg("Another program changed the project's decisions during the port. This folder was written "
                       "without those changes, so the project has no ported folder. Port again.")
                 : Message()});
    };
    const auto whyLeftOut = [port, request](const Project& project) {
        return port.tree.empty() && hasTreeOf(project, request) && !isPortOfItsTree(project, port, request)
                   ? msg("The project keeps the ported folder {}, which was written with other options or decisions "
                         "than this dry run. To replace it, port without --dry-run.",
                         fileName(project.portedTree))
                   : Message();
    };
    return {WorkStep::Port,
            port.tree.empty() ? msg("the options and decisions for the port of {}", fileName(request.input))
                              : describePortIn(request, port.tree),
            request.workbook ? Words{*request.workbook} : Words(), putInto, whyLeftOut};
}

ProjectEntry lintEntry(const LintRequest& request, const Project& project) {
    if (request.paths.size() != 1 || !isFolder(request.paths.front())) {
        throw Error(
            msg("A project can store the lint of only one folder. Give only that folder, or leave out --project."));
    }
    requireNoFullPort(project);
    const PortRequest port{
        .input = absolutePath(request.paths.front()), .lintOnly = true, .disabledRules = request.disabledRules};
    return {WorkStep::Port, describePortIn(port, ""), {}, [port](Project& target, const Job& job) {
                requireNoFullPort(target);
                const Project before = target;
                target.port = port;
                // This makes the report judge the code as it is, not as it would be after the fixes.
                target.portedTree = port.input;
                return joinMessages({replacingPortOf(before), takeCodeAsItIs(target, job)});
            }};
}

ProjectEntry optionsEntry(const OptionSettings& settings) {
    return {
        WorkStep::Configure, describeOptionSettings(settings), {}, [settings](Project& project, const Job& /*job*/) {
            const OptionSettings earlier = std::exchange(project.options, settings);
            return replacing(earlier != OptionSettings(), describeOptionSettings(earlier));
        }};
}

ProjectEntry comparisonEntry(const std::optional<std::string>& name, const CompareRequest& request) {
    const NamedComparison given{name ? parseComparisonName(*name) : mainComparison, request};
    const auto describe = [](const NamedComparison& one) {
        return msg("the comparison “{}” of {}", one.name, namesOfInputs(one.request.paths()));
    };
    return {WorkStep::Predictions, describe(given), request.paths(), [=](Project& project, const Job& /*job*/) {
                const auto earlier = std::ranges::find(project.comparisons, given.name, &NamedComparison::name);
                Message replaced =
                    earlier == project.comparisons.end() ? Message() : replacing(true, describe(*earlier));
                putComparison(project, given.name, given.request);
                return replaced;
            }};
}

ProjectEntry lossEntry(const LossRequest& request) {
    return memberEntry<std::optional<LossRequest>>(
        WorkStep::Loss, [](Project& project) -> auto& { return project.loss; }, request, pathsOfOptional,
        [](const Message& names) { return msg("the loss curves of {}", names); });
}

ProjectEntry dumpsEntry(const DumpRequest& request) {
    return memberEntry<std::optional<DumpRequest>>(
        WorkStep::Operators, [](Project& project) -> auto& { return project.operators; }, request, pathsOfOptional,
        [](const Message& names) { return msg("the dumps {}", names); });
}

ProjectEntry graphEntry(const std::string& path) {
    return memberEntry<Words>(
        WorkStep::Fusion, [](Project& project) -> auto& { return project.fusion.graphs; }, {path}, std::identity(),
        [](const Message& names) { return msg("the graph {}", names); });
}

ProjectEntry profileEntry(const std::string& path) {
    return memberEntry<Words>(
        WorkStep::Fusion, [](Project& project) -> auto& { return project.fusion.profiles; }, {path}, std::identity(),
        [](const Message& names) { return msg("the profile {}", names); });
}

ProjectEntry fusionFoldersEntry(const FusionFolders& folders) {
    return {WorkStep::Fusion, msg("the fusion results in {}", namesOfInputs(pathsOf(folders))), pathsOf(folders),
            [folders](Project& project, const Job& /*job*/) {
                Message replaced = replacingFusionResult(project.fusion);
                project.fusion.folders = folders;
                return replaced;
            }};
}

ProjectEntry fusionCasesEntry(const FusionCaseOptions& cases) {
    return fusionFormEntry(msg("the choices for the fusion cases"), &FusionRunRequest::cases, cases);
}

ProjectEntry fusionFlagsEntry(const std::string& flags) {
    return fusionFormEntry(msg("the fusion flags"), &FusionRunRequest::flags, flags);
}

ProjectEntry runEntry(const RunRecord& run) {
    const std::string folder = absolutePath(run.folder);
    const Message what = msg("the run “{}” in {}", describeRun(run), fileName(folder));
    if (run.kind == runKindOf<FusionRunRequest>()) {
        return {WorkStep::Fusion,
                what,
                {},
                [folder, form = requestOf<FusionRunRequest>(run)](Project& project, const Job& /*job*/) {
                    Message replaced = replacingFusionResult(project.fusion);
                    project.fusion.run = folder;
                    project.fusion.form = form;
                    return replaced;
                }};
    }
    return {WorkStep::Runs, what, {}, [folder](Project& project, const Job& /*job*/) {
                std::erase_if(project.runs, [&](const std::string& other) { return isSameFile(other, folder); });
                project.runs.push_back(folder);
                return Message();
            }};
}

}  // namespace npuwb
