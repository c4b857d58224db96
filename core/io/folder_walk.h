#pragma once

#include <sys/stat.h>

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"

namespace npuwb {

struct FolderFiles {
    std::string folder;
    /// Without hidden ones, in no order.
    std::vector<std::string> names;

    std::string pathOf(const std::string& name) const { return folder + (folder.ends_with('/') ? "" : "/") + name; }
};

/// How many names a guess at a folder's content may look at.
constexpr std::size_t namesInAGlance = 4000;

struct WalkBounds {
    std::size_t names = std::numeric_limits<std::size_t>::max();
    /// How many levels of folders below the root to visit.
    std::size_t levels = std::numeric_limits<std::size_t>::max();
};

/// For finding data. Visits `root` and then the folders under it, depth first in natural order, until `visit` returns
/// false. Each is visited once, however links lead to it. Built-in samples are folders too. Returns why folders could
/// not be listed.
std::vector<Message> walkFolders(const std::string& root, const Job& job,
                                 const std::function<bool(const FolderFiles&)>& visit, WalkBounds bounds = {});

struct TreeVisitor {
    /// Gets a path within the root, and says whether to enter it if it is a folder.
    std::function<bool(const std::string& path, const struct stat& status)> onEntry;
    /// Gets a folder within the root, and an `errno`.
    std::function<void(const std::string& folder, int code)> onUnlistable;
};

/// For copying and comparing. Visits everything as it is, hidden or not, and follows no link.
void walkTree(const std::string& root, const Job& job, const TreeVisitor& visitor);

Error cannotList(const std::string& folder, int code);

}  // namespace npuwb
