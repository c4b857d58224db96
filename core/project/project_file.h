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

/// Atomically, with paths relative to the file and without secrets, which only this user's `loadProject` gives back.
/// Hold a `ProjectLock`. Returns the `projectFileDigest` of what it wrote. Throws `Error`, and leaves the file as it
/// is, if it is of a newer version or cannot be written.
std::string saveProject(const Project& project, const std::string& path);

}  // namespace npuwb
