#pragma once

#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/porting/port_result.h"

namespace npuwb {

struct ProjectTree {
    /// Sorted, so parents come first.
    std::vector<TreeEntry> entries;
    /// What is left out or only linked, and folders that cannot be read.
    std::vector<Finding> findings;
};

/// Follows no link, and does not enter version control data, virtual environments or caches.
ProjectTree walkProject(const std::string& folder, const Job& job);

/// A finding at its rule's level.
Finding makeFinding(std::string_view rule, const std::string& file, std::size_t line, Message what);

}  // namespace npuwb
