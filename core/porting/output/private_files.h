#pragma once

#include <set>

#include "core/base/job.h"
#include "core/porting/port_result.h"

// The files of a source folder that a run leaves out unless the user names them.
namespace npuwb {

/// A secret is recognised by its name, or by a private key in a small file. `file` is the entry's path on disk.
bool isKnownSecret(const TreeEntry& entry, const std::string& file);

/// The same for what a link leads to, and for the folders above that.
bool leadsToSecret(const std::string& target);

/// Hidden entries, and entries in hidden folders, that git ignores. The .gitignore files are read even if the folder is
/// not a repository. If git is not installed, the result is all hidden entries.
std::set<std::string> hiddenAndIgnored(const std::string& project, const std::vector<TreeEntry>& entries,
                                       const Job& job);

/// Weights or arrays, by its name or its size.
bool looksLikeData(const TreeEntry& entry);

}  // namespace npuwb
