#pragma once

#include <set>

#include "core/base/job.h"
#include "core/porting/port_result.h"

// The files of a project that a run leaves out unless the user names them.
namespace npuwb {

/// By its name, or for a small file by holding a private key. `file` is where the entry lies.
bool isKnownSecret(const TreeEntry& entry, const std::string& file);

/// The same for what a link leads to, and for the folders above that.
bool leadsToSecret(const std::string& target);

/// Hidden entries, and those in hidden folders, that git ignores. A folder that is no repository has its .gitignore
/// files read all the same. Where git is not installed, it gives all hidden entries.
std::set<std::string> hiddenAndIgnored(const std::string& project, const std::vector<TreeEntry>& entries,
                                       const Job& job);

/// Weights or arrays, by its name or its size.
bool looksLikeData(const TreeEntry& entry);

}  // namespace npuwb
