#include "core/project/project_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/descriptor.h"
#include "core/io/files.h"
#include "core/io/owners_copy.h"
#include "core/io/sample_files.h"
#include "core/io/sha256.h"
#include "core/project/given_results.h"
#include "core/project/lossless_json.h"
#include "core/project/project_inputs.h"
#include "core/project/project_json.h"
#include "core/project/project_paths.h"
#include "core/report/output_file.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t largestProject = 64 * mebibyte;
/// Stands for the place in the cache where a sample is unpacked, which differs from user to user.
constexpr std::string_view unpackedSamplePrefix = "sample-folder:";

/// From a relative path that leaves the project's folder to where it led when it was saved.
using OutsidePlaces = std::map<std::string, std::string>;

fs::path withoutLinks(const fs::path& path) {
    std::error_code failure;
    const fs::path real = fs::weakly_canonical(path, failure);
    return failure ? path : real;
}

/// Where the file really is: it may be opened through any link, and ".." does not undo one.
fs::path folderOfProject(const std::string& path) {
    return withoutLinks(fs::absolute(path)).parent_path();
}

/// A sample without a name unpacks nothing.
std::string sampleFolderStem() {
    return unpackSample("");
}

/// Of the ways to spell `path`, with more and more of its links resolved, the first that climbs least. So a link in
/// the project's folder is kept, and one that leads into it is not.
fs::path relativeTo(const fs::path& folder, const fs::path& path) {
    const std::vector<fs::path> parts(path.begin(), path.end());
    const auto climbs = [](const fs::path& way) { return std::count(way.begin(), way.end(), fs::path("..")); };
    // A file keeps its own name, which may tell its precision mode.
    const std::size_t most = parts.size() - (isFolder(path) ? 0 : 1);
    fs::path head;
    fs::path best;
    for (std::size_t resolved = 1; resolved <= most; ++resolved) {
        head /= parts[resolved - 1];
        fs::path spelling = withoutLinks(head);
        for (std::size_t i = resolved; i < parts.size(); ++i) {
            spelling /= parts[i];
        }
        const fs::path way = spelling.lexically_relative(folder);
        if (climbs(spelling) == 0 && (best.empty() || climbs(way) < climbs(best))) {
            best = way;
        }
    }
    return best.empty() ? path : best;
}

std::string pathForFile(const std::string& given, const fs::path& folder, OutsidePlaces& outside) {
    const std::string path = absolutePath(given);
    if (path.starts_with(samplePrefix)) {
        return given;
    }
    if (const std::string stem = sampleFolderStem(); path.starts_with(stem)) {
        return std::string(unpackedSamplePrefix) + path.substr(stem.size());
    }
    const std::string relative = relativeTo(folder, path);
    if (liesWithin(relative, "..")) {
        outside.emplace(relative, path);
    }
    // A name with a colon must not read as one of the prefixes.
    return contains(relative.substr(0, relative.find('/')), ":") ? "./" + relative : relative;
}

std::string pathOfSample(const std::string& name) {
    std::string path = sampleFolderStem() + name;
    if (!pathExists(path)) {
        unpackSample(name.substr(0, name.find('/')));
    }
    return path;
}

std::string pathFromFile(const std::string& written, const fs::path& folder, const OutsidePlaces& outside) {
    if (written.starts_with(unpackedSamplePrefix)) {
        return pathOfSample(written.substr(unpackedSamplePrefix.size()));
    }
    if (written.starts_with(samplePrefix) || written.starts_with('/')) {
        return absolutePath(written);
    }
    fs::path joined = folder;
    bool isClimbing = true;
    for (const fs::path& part : fs::path(written)) {
        isClimbing = isClimbing && (part == ".." || part == ".");
        if (!isClimbing) {
            joined /= part;
        } else if (part == "..") {
            joined = joined.parent_path();
        }
    }
    std::string beside = absolutePath(joined);
    const auto former = outside.find(written);
    if (former == outside.end() || pathExists(beside)) {
        return beside;
    }
    // If it is in neither place, name the one where it was last seen, unless only the other's folder is left.
    const bool hasMovedAlong = !pathExists(parentFolder(former->second)) && pathExists(parentFolder(beside)) &&
                               fileName(parentFolder(beside)) == fileName(parentFolder(former->second));
    return hasMovedAlong ? beside : former->second;
}

Json readProjectJson(const std::string& path) {
    const Bytes file = openFile(path);
    const auto notAProject = [&] {
        return Error::in(path,
                         msg("this is not a project file. Give a {} file that NPU Workbench saved.", projectExtension));
    };
    if (file->size() > largestProject) {
        throw Error::in(path, msg("it is larger than the limit of {} for a project file. Check that this is the "
                                  "right file.",
                                  formatBytes(largestProject)));
    }
    const bool isNamedSo = fileExtension(path) == projectExtension;
    if (!isNamedSo && !isProjectFile(path)) {
        throw notAProject();
    }
    Json json = parseLosslessText(file);
    if (!json.is_object() || (json.contains("format") ? json.at("format") != projectFormat : !isNamedSo)) {
        throw notAProject();
    }
    return json;
}

/// The keys that may hold a command or code with a secret, and so have an owner's copy.
const std::array commandKeys = {Json::json_pointer("/host"), Json::json_pointer("/fusion/form"),
                                Json::json_pointer("/edits"), Json::json_pointer("/options"),
                                Json::json_pointer("/port/options")};

/// The same host is the same in a project that has moved. A script's secret is not offered to another project's script.
std::vector<std::string> ownersNames(const Json::json_pointer& key, const std::string& path) {
    return key == commandKeys.front() ? std::vector<std::string>{realPath(path), "host"} : std::vector{realPath(path)};
}

/// A project file goes into version control and to colleagues.
Json withSecretsSetAside(Json json, const std::string& path) {
    for (const Json::json_pointer& key : commandKeys) {
        if (json.contains(key) && withoutSecrets(json[key]) != json[key]) {
            for (const std::string& name : ownersNames(key, path)) {
                keepOwnersCopy(name, json[key]);
            }
            json[key] = withoutSecrets(json[key]);
        }
    }
    if (json.contains("environment")) {
        json["environment"] = withoutSecrets(json["environment"]);
    }
    return json;
}

Json withOwnersSecrets(Json json, const std::string& path) {
    for (const Json::json_pointer& key : commandKeys) {
        for (const std::string& name : ownersNames(key, path)) {
            if (json.contains(key) && isAmong(secretMask, secretsIn(json[key]))) {
                json[key] = findOwnersCopy(name, json[key]).value_or(json[key]);
            }
        }
    }
    return json;
}

void requireReplaceable(const std::string& path) {
    if (stampOf(path).size == 0 || isFolder(path)) {
        return;
    }
    std::optional<std::uint64_t> version;
    try {
        version = newerProjectVersion(readProjectJson(path));
    } catch (const Error&) {
        // The user has chosen to replace something that is not a sound project.
        return;
    }
    if (version) {
        throw Error::in(path, msg("a newer NPU Workbench saved this project, in version {} of the format, so it is "
                                  "not replaced. Upgrade, or save under another name.",
                                  *version));
    }
}

}  // namespace

bool isProjectFile(const std::string& path) {
    std::error_code ignored;
    if (fileExtension(path) == projectExtension) {
        return !isFolder(path);
    }
    if (!fs::is_regular_file(path, ignored)) {
        return false;
    }
    try {
        std::string start = openFile(path)->slice(0, 512);
        // The zeros are those of UTF-16.
        std::erase_if(start, [](char c) { return c == '\0' || isBlank(c); });
        return contains(start, R"({"format":")" + std::string(projectFormat) + '"');
    } catch (const Error&) {
        return false;
    }
}

Project loadProject(const std::string& path) {
    const Json json = withOwnersSecrets(readProjectJson(path), path);
    try {
        Project project = projectFromJson(json);
        const fs::path folder = folderOfProject(path);
        const OutsidePlaces outside = json.value("outside", OutsidePlaces());
        return withBoundAcceptances(withResultsBoundToSavedCode(withMappedPaths(
            std::move(project), [&](const std::string& written) { return pathFromFile(written, folder, outside); })));
    } catch (const Error& error) {
        throw Error::in(path, error.message());
    }
}

std::string saveProject(const Project& project, const std::string& path) {
    std::vector<std::string> inputs = inputPaths(project);
    if (isProjectFile(path)) {
        // A project may well lie in a folder that it reads.
        std::erase_if(inputs, isFolder);
    }
    const OutputFile file(path, inputs);
    requireReplaceable(path);
    const fs::path folder = folderOfProject(path);
    OutsidePlaces outside;
    const Project placed =
        withMappedPaths(project, [&](const std::string& given) { return pathForFile(given, folder, outside); });
    const std::string text = toLosslessText(withSecretsSetAside(projectToJson(placed, outside), path));
    try {
        std::ignore = projectFromJson(parseLosslessText(bytesInMemory(path, text)));
    } catch (const Error& error) {
        throw Error::in(path, msg("it was not saved, as it could not be opened again: {}", error.message()));
    }
    file.write(text);
    // The new name survives a power cut only once its folder is on disk. Not every file system can say so.
    if (const Descriptor entries(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); entries.isOpen()) {
        ::fsync(entries.number());
    }
    return sha256(*bytesInMemory(path, text));
}

}  // namespace npuwb
