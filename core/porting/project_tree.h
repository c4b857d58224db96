#pragma once

#include <sys/stat.h>

#include <set>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/porting/port_result.h"

namespace npuwb {

struct ProjectTree {
    /// Sorted, so parents come first.
    std::vector<TreeEntry> entries;
    /// What is left out or not followed, and folders that cannot be read.
    std::vector<Finding> findings;
};

/// Follows no link, and does not enter version control data, virtual environments or caches. The paths in `notEntered`
/// are always listed, but their contents are not.
ProjectTree walkProject(const std::string& folder, const Job& job, const std::set<std::string>& notEntered = {});

/// Its entries. Throws `Error` if a part of `folder` could not be listed.
std::vector<TreeEntry> requireWhole(ProjectTree tree, const std::string& folder);

TreeEntry treeEntryOf(const std::string& path, const struct stat& status);

/// A finding at its rule's level.
Finding makeFinding(std::string_view rule, const std::string& file, std::size_t line, Message what);

}  // namespace npuwb
