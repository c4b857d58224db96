#include "core/project/project_paths.h"

#include <filesystem>

#include "core/io/files.h"
#include "core/runs/plan.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

void visitProjectPaths(Project& project, const std::function<void(std::string&, PathUse)>& visit) {
    for (const StepDefinition& definition : stepDefinitions()) {
        visitPaths(definition.optionsIn(project), [&](std::string& path, PathRole role) {
            if (role != PathRole::OnHost && (role != PathRole::Mention || !path.starts_with(onHostPrefix))) {
                visit(path, {definition.step, role});
            }
        });
    }
}

}  // namespace

void forEachPath(Project project, const std::function<void(const std::string&, PathUse)>& visit) {
    visitProjectPaths(project, visit);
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
    visitProjectPaths(project, [&](std::string& path, PathUse /*use*/) {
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
