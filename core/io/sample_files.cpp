#include "core/io/sample_files.h"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>
#include <map>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/io/descriptor.h"
#include "core/io/files.h"
#include "core/io/user_folders.h"

namespace npuwb {
namespace {

/// By path within the sample.
using SampleFiles = std::map<std::string, std::string, std::less<>>;

/// A run refers to its model by an absolute path, which is known only when the sample is unpacked.
std::string withFolderFilledIn(std::string json, const std::string& folder) {
    constexpr std::string_view mark = "\"@SAMPLE@";
    std::string opening = toText(Json(folder), -1);
    opening.pop_back();
    for (std::size_t at = json.find(mark); at != std::string::npos; at = json.find(mark, at + opening.size())) {
        json.replace(at, mark.size(), opening);
    }
    return json;
}

/// The resources whose names start with `prefix`, as they must be in `folder`.
SampleFiles sampleFiles(const std::string& prefix, const std::string& folder) {
    SampleFiles files;
    for (const Resource& file : allResources()) {
        if (file.name.starts_with(prefix)) {
            const std::string bytes(file.bytes);
            files.emplace(file.name.substr(prefix.size()),
                          file.name.ends_with("/run.json") ? withFolderFilledIn(bytes, folder) : bytes);
        }
        // A search delivers its list of operators with this module.
        if (file.name.starts_with(prefix) && file.name.ends_with("/npu_keep_dtype.json")) {
            files.emplace(parentFolder(file.name.substr(prefix.size())) + "/npu_keep_dtype.py",
                          resource("python/npu_keep_dtype.py"));
        }
    }
    return files;
}

void writeUnlessRight(const std::string& path, const std::string& bytes) {
    if (!pathExists(path) || readFile(path) != bytes) {
        std::error_code reportedByTheWrite;
        std::filesystem::create_directories(parentFolder(path), reportedByTheWrite);
        writeFile(path, bytes);
    }
}

/// Removes files that another version unpacked, which would be read as part of this sample. The user's own files are
/// not on the list.
void removeOutdated(const std::string& list, const std::string& folder, const SampleFiles& files) {
    const std::string names = pathExists(list) ? readFile(list) : "";
    for (const std::string_view name : split(names, '\n')) {
        if (!name.empty() && !contains(name, "..") && !files.contains(name)) {
            std::error_code goneAlready;
            std::filesystem::remove(folder + "/" + std::string(name), goneAlready);
        }
    }
}

}  // namespace

std::string unpackSample(std::string_view name) {
    const std::string cache = userFolder(UserFolder::Cache);
    std::string folder = cache + "/sample-" + std::string(name);
    const SampleFiles files = sampleFiles("samples/" + std::string(name) + "/", folder);
    if (files.empty()) {
        return folder;
    }
    std::error_code reportedByTheWrite;
    std::filesystem::create_directories(cache, reportedByTheWrite);
    // A second process waits here and then finds every file in place, so it does not replace a file that the first is
    // reading. On a file system without locks, each file is still written atomically.
    const Descriptor lock(::open(cache.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (lock.isOpen()) {
        ::flock(lock.number(), LOCK_EX);
    }
    const std::string list = cache + "/.sample-" + std::string(name);
    removeOutdated(list, folder, files);
    std::string names;
    for (const auto& [path, bytes] : files) {
        writeUnlessRight(join({folder, path}, "/"), bytes);
        names.append(path).append("\n");
    }
    writeUnlessRight(list, names);
    return folder;
}

void exportSample(const std::string& folder) {
    std::error_code problem;
    if (!std::filesystem::create_directories(folder, problem)) {
        throw Error::in(folder, pathExists(folder) ? msg("it already exists. Give the name of a new folder.")
                                                   : msg("cannot create the folder: {}. Choose another place.",
                                                         systemReason(problem.value())));
    }
    constexpr std::string_view sourceFolder = "project/";
    for (const auto& [path, bytes] : sampleFiles("samples/", realPath(folder) + "/preview")) {
        // To users, a project is a project file.
        const std::string shown = path.starts_with(sourceFolder) ? "src/" + path.substr(sourceFolder.size()) : path;
        if (path != "README.md") {
            writeUnlessRight(join({folder, shown}, "/"), bytes);
        }
    }
}

}  // namespace npuwb
