#pragma once

#include <string>
#include <string_view>

#include "core/io/bytes.h"
#include "core/project/project.h"

namespace npuwb {

/// By its extension, or by its first bytes.
bool isProjectFile(const std::string& path);

/// Reads no input, starts nothing and asks no host. Throws `Error` for a damaged file and for one of a newer version.
Project loadProject(const std::string& path);

/// Saves atomically, with paths relative to the file and without secrets; only this user's `loadProject` restores them.
/// The caller must hold a `ProjectLock`. Returns the `projectFileDigest` of what it wrote. Throws `Error`, and leaves
/// the file unchanged, if the file is of a newer version or cannot be written.
std::string saveProject(const Project& project, const std::string& path);

}  // namespace npuwb
