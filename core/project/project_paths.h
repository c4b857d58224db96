#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/project/project.h"

namespace npuwb {

struct PathUse {
    WorkStep step = WorkStep::Environment;
    PathRole role = PathRole::Data;
};

/// Visits every path of this machine that is set, except the keys of `inputs`.
void forEachPath(Project project, const std::function<void(const std::string&, PathUse)>& visit);

/// Those paths and the project's own file, which may be empty. No output may overwrite any of them.
std::vector<std::string> protectedPaths(const Project& project, const std::string& file);

/// The same paths, each replaced. Records follow their inputs, and those of no input are dropped.
Project withMappedPaths(Project project, const std::function<std::string(const std::string&)>& map);

/// With entry scripts as names within the source folder, so that they go wherever it does.
PortRequest withNamedEntryScripts(PortRequest request);

}  // namespace npuwb
