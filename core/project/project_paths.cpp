#include "core/project/project_paths.h"

#include <nlohmann/json.hpp>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text_encoding.h"
#include "core/runs/run_plan.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

/// Works on the JSON, as writing the request again would make a relative path absolute.
template <typename Visit>
void visitFusionForm(const std::string& form, Visit visit, std::string* changedForm) {
    if (form.empty()) {
        return;
    }
    Json json = parseJson(*bytesInMemory("fusion.form", form));
    if (!json.contains("run")) {
        return;
    }
    Json& run = json["run"];
    const bool hasTrees = !run.value("original", "").empty() || !run.value("ported", "").empty();
    bool isChanged = false;
    for (const char* key : hasTrees ? std::vector{"original", "ported"} : std::vector{"script"}) {
        const std::string before = run.value(key, "");
        std::string path = before;
        if (!path.starts_with(onHostPrefix)) {
            visit(path);
        }
        if (!isUtf8(path)) {
            throw Error::in(path, msg("the fusion form cannot hold a name that is not UTF-8. Rename its folder."));
        }
        if (path != before) {
            run[key] = path;
            isChanged = true;
        }
    }
    if (isChanged && changedForm != nullptr) {
        *changedForm = toText(json, -1);
    }
}

template <typename AnyProject, typename Visit>
void visitPaths(AnyProject& project, Visit visit) {
    const auto one = [&](auto& path, WorkStep step, PathRole role = PathRole::Data) {
        if (!path.empty()) {
            visit(path, PathUse{step, role});
        }
    };
    const auto each = [&](auto& paths, WorkStep step, PathRole role = PathRole::Data) {
        for (auto& path : paths) {
            one(path, step, role);
        }
    };
    one(project.host.snapshot, WorkStep::Environment);
    one(project.host.sshConfig, WorkStep::Environment, PathRole::Setting);
    each(project.logs, WorkStep::Environment);
    if (auto& port = project.port) {
        one(port->input, WorkStep::Port, PathRole::Sources);
        if (port->workbook) {
            one(*port->workbook, WorkStep::Port);
        }
    }
    one(project.portedTree, WorkStep::Port, PathRole::Mention);
    if (auto& predictions = project.predictions) {
        one(predictions->reference, WorkStep::Predictions);
        for (auto& candidate : predictions->candidates) {
            one(candidate.path, WorkStep::Predictions);
        }
        if (predictions->labels) {
            one(*predictions->labels, WorkStep::Predictions);
        }
    }
    if (auto& loss = project.loss) {
        one(loss->reference, WorkStep::Loss);
        one(loss->candidate, WorkStep::Loss);
    }
    if (auto& operators = project.operators) {
        one(operators->reference, WorkStep::Operators);
        one(operators->npu, WorkStep::Operators);
        one(operators->graph, WorkStep::Operators);
    }
    one(project.fusion.run, WorkStep::Fusion, PathRole::Run);
    if (auto& folders = project.fusion.folders) {
        one(folders->off, WorkStep::Fusion);
        one(folders->on, WorkStep::Fusion);
        one(folders->cpu, WorkStep::Fusion);
    }
    each(project.fusion.graphs, WorkStep::Fusion);
    each(project.fusion.profiles, WorkStep::Fusion);
    std::string* changedForm = nullptr;
    if constexpr (!std::is_const_v<AnyProject>) {
        changedForm = &project.fusion.form;
    }
    visitFusionForm(
        project.fusion.form, [&](std::string& path) { one(path, WorkStep::Fusion, PathRole::Mention); }, changedForm);
    each(project.runs, WorkStep::Runs, PathRole::Run);
}

}  // namespace

void forEachPath(const Project& project, const std::function<void(const std::string&, PathUse)>& visit) {
    visitPaths(project, std::cref(visit));
}

std::vector<std::string> protectedPaths(const Project& project, const std::string& file) {
    std::vector<std::string> paths = {file};
    forEachPath(project, [&](const std::string& path, PathUse /*use*/) { paths.push_back(path); });
    return paths;
}

Project withMappedPaths(Project project, const std::function<std::string(const std::string&)>& map) {
    if (project.port) {
        project.port = withNamedEntryScripts(*project.port);
    }
    std::map<std::string, InputRecord> records;
    visitPaths(project, [&](std::string& path, PathUse /*use*/) {
        const auto record = project.inputs.find(path);
        path = map(path);
        if (record != project.inputs.end()) {
            records.emplace(path, record->second);
        }
    });
    project.inputs = std::move(records);
    return project;
}

PortRequest withNamedEntryScripts(PortRequest request) {
    for (std::string& script : request.entryScripts) {
        if (!script.starts_with('/') || !request.input.starts_with('/')) {
            continue;
        }
        std::error_code failure;
        const fs::path name = liesWithin(script, request.input) ? fs::path(script).lexically_relative(request.input)
                                                                : fs::relative(script, request.input, failure);
        if (!name.empty()) {
            script = name;
        }
    }
    return request;
}

}  // namespace npuwb
