#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/report/finding.h"

namespace npuwb {

/// Python files that are checked together.
struct LintProject {
    std::string folder;
    /// Maps each file to check, relative to the folder, to its path as the user would write it.
    std::map<std::string, std::string> judged;
    /// The other files of the folder. They are read for context, but not checked.
    std::vector<std::string> others;
};

struct LintProjects {
    std::vector<LintProject> projects;
    /// Folders that cannot be read.
    std::vector<Finding> findings;
};

/// Groups the Python files at these paths by source folder, each file once. Throws `Error` for a path that is missing
/// or has no Python.
LintProjects findLintProjects(const std::vector<std::string>& paths, const Job& job);

}  // namespace npuwb
