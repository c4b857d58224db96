#pragma once

#include <string>
#include <string_view>

namespace npuwb {

/// One file's patch in git's format, which `git apply` turns into the bytes of `after`. Empty if nothing changes.
/// `isExecutable` sets the mode of a new file; an existing one keeps its own.
std::string filePatch(const std::string& path, std::string_view before, std::string_view after, bool isNew = false,
                      bool isExecutable = false);

/// The patch that deletes a file.
std::string removalPatch(const std::string& path, std::string_view before);

}  // namespace npuwb
