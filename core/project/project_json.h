#pragma once

#include <string_view>

#include "core/base/json.h"
#include "core/project/project.h"

namespace npuwb {

constexpr std::string_view projectFormat = "npu-workbench-project";
constexpr int projectVersion = 2;

/// Only what is set, with the paths as they are. `outside` is the key of that name.
Json projectToJson(const Project& project, const std::map<std::string, std::string>& outside = {});

/// Whether the two would be saved with the same content, apart from `inputs`.
bool holdSameWork(const Project& first, const Project& second);

/// The later version that this project has, or nothing.
std::optional<std::uint64_t> newerProjectVersion(const Json& json);

/// Throws `Error`, which names the key but no file.
Project projectFromJson(const Json& json);

// For `StepDefinition::optionsIn`.
Options environmentKeys(Project& project);
Options portKeys(Project& project);
Options configureKeys(Project& project);
Options predictionsKeys(Project& project);
Options fusionKeys(Project& project);
Options runsKeys(Project& project);

}  // namespace npuwb
