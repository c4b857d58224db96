#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/report/finding.h"

namespace npuwb {

/// Python files that are judged together.
struct LintProject {
    std::string folder;
    /// For each file to judge, relative to the folder: its path as the user would write it.
    std::map<std::string, std::string> judged;
    /// Its other files, which are only consulted.
    std::vector<std::string> others;
};

struct LintProjects {
    std::vector<LintProject> projects;
    /// Folders that cannot be read.
    std::vector<Finding> findings;
};

/// Sorts the Python files at these paths into projects, each file once. Throws `Error` for a path that is missing or
/// has no Python.
LintProjects findLintProjects(const std::vector<std::string>& paths, const Job& job);

}  // namespace npuwb
