#pragma once

#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/project/project_inputs.h"
#include "core/report/document.h"

namespace npuwb {

/// What a project holds, and how its inputs stand. No step is assessed.
struct ProjectSummary {
    Project project;
    std::string path;
    std::vector<InputProblem> problems;
};

ProjectSummary summariseProject(Project project, const std::string& path, const Job& job = {});
Blocks projectBlocks(const ProjectSummary& summary);
Json toJson(const ProjectSummary& summary);

}  // namespace npuwb
