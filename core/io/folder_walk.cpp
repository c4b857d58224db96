#include "core/io/folder_walk.h"

#include <filesystem>
#include <set>

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"

namespace npuwb {
namespace {

struct FolderContent {
    FolderFiles files;
    std::vector<std::string> subfolders;
    std::error_code failure;
};

FolderContent sampleFolderContent(const std::string& folder) {
    FolderContent content{.files = {.folder = folder}};
    const std::string prefix = "samples/" + content.files.pathOf("").substr(samplePrefix.size());
    for (const Resource& sample : allResources()) {
        if (!sample.name.starts_with(prefix)) {
            continue;
        }
        const std::string_view rest = sample.name.substr(prefix.size());
        const std::string name(rest.substr(0, rest.find('/')));
        if (name == rest) {
            content.files.names.push_back(name);
        } else if (!isAmong(name, content.subfolders)) {
            content.subfolders.push_back(name);
        }
    }
    return content;
}

FolderContent diskFolderContent(const std::string& folder, std::size_t& namesLeft) {
    FolderContent content{.files = {.folder = folder}};
    for (std::filesystem::directory_iterator entry(folder, content.failure), end;
         !content.failure && entry != end && namesLeft > 0; entry.increment(content.failure), --namesLeft) {
        std::string name = entry->path().filename();
        std::error_code ignored;
        if (!name.starts_with('.') && name != "__MACOSX") {
            (entry->is_directory(ignored) ? content.subfolders : content.files.names).push_back(std::move(name));
        }
    }
    return content;
}

}  // namespace

std::vector<Message> walkFolders(const std::string& root, const Job& job,
                                 const std::function<bool(const FolderFiles&)>& visit, WalkBounds bounds) {
    const bool isSample = root.starts_with(samplePrefix);
    std::vector<Message> problems;
    std::set<std::string> visited;
    std::vector<std::pair<std::string, std::size_t>> waiting = {{root, 0}};
    while (!waiting.empty()) {
        job.throwIfCancelled();
        const auto [folder, level] = std::move(waiting.back());
        waiting.pop_back();
        std::error_code unresolved;
        const std::string real = std::filesystem::canonical(folder, unresolved);
        if (!visited.insert(unresolved ? folder : real).second) {
            continue;
        }
        FolderContent content = isSample ? sampleFolderContent(folder) : diskFolderContent(folder, bounds.names);
        if (content.failure) {
            problems.push_back(cannotList(folder, content.failure.value()).message());
        }
        if (!visit(content.files) || bounds.names == 0) {
            break;
        }
        std::ranges::sort(content.subfolders, naturalLess);
        for (auto name = content.subfolders.rbegin(); name != content.subfolders.rend() && level < bounds.levels;
             ++name) {
            waiting.emplace_back(content.files.pathOf(*name), level + 1);
        }
    }
    return problems;
}

void walkTree(const std::string& root, const Job& job, const TreeVisitor& visitor) {
    for (std::vector<std::filesystem::path> waiting = {""}; !waiting.empty();) {
        const std::filesystem::path folder = std::move(waiting.back());
        waiting.pop_back();
        std::error_code failure;
        for (std::filesystem::directory_iterator entry(root / folder, failure), end; !failure && entry != end;
             entry.increment(failure)) {
            job.throwIfCancelled();
            const std::string path = folder / entry->path().filename();
            struct stat status {};
            if (::lstat(entry->path().c_str(), &status) == 0 && visitor.onEntry(path, status) &&
                S_ISDIR(status.st_mode)) {
                waiting.emplace_back(path);
            }
        }
        if (failure) {
            visitor.onUnlistable(folder, failure.value());
        }
    }
}

Error cannotList(const std::string& folder, int code) {
    return Error::in(folder, msg("cannot list it: {}. Check the path and its permissions.", systemReason(code)));
}

}  // namespace npuwb
