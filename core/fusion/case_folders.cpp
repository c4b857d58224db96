#include "core/fusion/case_folders.h"

#include <array>

#include "core/base/strings.h"
#include "core/fusion/profile/profile.h"
#include "core/graph/graph_files.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"

namespace npuwb {

const FusionCase* findFusionCase(const std::string& name) {
    const auto found = std::ranges::find(fusionCases(), name, &FusionCase::id);
    return found == fusionCases().end() ? nullptr : &*found;
}

std::vector<std::string> filesEndingIn(const std::string& folder, std::initializer_list<std::string_view> endings,
                                       const Job& job) {
    std::vector<std::string> paths;
    const std::vector<Message> unlisted = walkFolders(folder, job, [&](const FolderFiles& files) {
        for (const std::string& name : files.names) {
            if (isAnyOf(fileExtension(name), endings) || isAnyOf(name, endings)) {
                paths.push_back(files.pathOf(name));
            }
        }
        return true;
    });
    if (!unlisted.empty()) {
        throw Error(unlisted.front());
    }
    std::ranges::sort(paths, naturalLess);
    return paths;
}

std::vector<std::string> caseFolderNames(const std::string& folder, const Job& job) {
    std::vector<std::string> names;
    std::array<std::size_t, 3> holders{};
    for (const std::string& path : listFolder(folder)) {
        const std::string name = fileName(path);
        if (!isFolder(path) || isAllDigits(name) || name.starts_with("PROF_") || name.starts_with("pid_") ||
            name.starts_with("device_")) {
            continue;
        }
        const std::array holds = {holdsGraphFiles(path), holdsProfile(path),
                                  !filesEndingIn(path, {".npz"}, job).empty()};
        std::ranges::transform(holders, holds, holders.begin(), std::plus());
        if (isAmong(true, holds) || findFusionCase(name) != nullptr) {
            names.push_back(name);
        }
    }
    // A single case may have one folder for each kind of file. One kind of file in two folders means several cases.
    const bool isSplit = std::ranges::max(holders) > 1 || std::ranges::any_of(names, findFusionCase);
    return isSplit ? names : std::vector<std::string>();
}

SideFiles findSideFiles(const std::string& root, const std::string& name, std::vector<Message>& gaps, const Job& job) {
    const std::string folder = name.empty() ? root : root + "/" + name;
    if (!isFolder(folder)) {
        if (pathExists(folder + ".npz")) {
            return {.outputs = folder + ".npz"};
        }
        gaps.push_back(msg("{} has no folder for this case.", root));
        return {};
    }
    const std::vector<std::string> found = filesEndingIn(folder, {".npz", ".npy"}, job);
    if (found.size() == 1) {
        return {folder, found.front()};
    }
    if (!found.empty() && std::ranges::all_of(found, [&](const std::string& path) {
            return parentFolder(path) == parentFolder(found.front());
        })) {
        // A pattern keeps a graph or a profile beside the arrays from being taken for outputs.
        const std::string ending = fileExtension(found.front());
        const bool areAlike =
            std::ranges::all_of(found, [&](const std::string& path) { return path.ends_with(ending); });
        return {folder, parentFolder(found.front()) + (areAlike ? "/*" + ending : "")};
    }
    gaps.push_back(found.empty() ? msg("{} contains no outputs. Save them there as .npz or .npy.", folder)
                                 : msg("{} has arrays in several folders. Keep only the folder with the outputs: {}.",
                                       folder, listOf(found, 4)));
    return {folder};
}

}  // namespace npuwb
