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
/// A placeholder for the cache folder where a sample is unpacked, which differs from user to user.
constexpr std::string_view unpackedSamplePrefix = "sample-folder:";

/// Maps a relative path that leads outside the project's folder to its absolute path at the time of saving.
using OutsidePlaces = std::map<std::string, std::string>;

fs::path withoutLinks(const fs::path& path) {
    std::error_code failure;
    const fs::path real = fs::weakly_canonical(path, failure);
    return failure ? path : real;
}

/// The folder where the file really is. The file may be opened through a link, and ".." does not go back through a
/// link.
fs::path folderOfProject(const std::string& path) {
    return withoutLinks(fs::absolute(path)).parent_path();
}

/// With an empty name, no sample is unpacked.
std::string sampleFolderStem() {
    return unpackSample("");
}

/// Tries `path` with more and more of its links resolved, and takes the first form with the fewest "..". So a link
/// inside the project's folder is kept, and a link that leads into that folder is resolved.
fs::path relativeTo(const fs::path& folder, const fs::path& path) {
    const std::vector<fs::path> parts(path.begin(), path.end());
    const auto climbs = [](const fs::path& way) { return std::count(way.begin(), way.end(), fs::path("..")); };
    // A file keeps its own name, which may show its precision mode.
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
    // If the input is in neither place, report its former path, unless only the other path's folder still exists.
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

/// The keys that may contain a command or code with a secret. The owner keeps an unmasked copy of these.
const std::array commandKeys = {Json::json_pointer("/host"), Json::json_pointer("/fusion/form"),
                                Json::json_pointer("/edits"), Json::json_pointer("/options"),
                                Json::json_pointer("/port/options")};

/// A host's secret is found again after the project has moved. A script's secret is never offered to another project's
/// script.
std::vector<std::string> ownersNames(const Json::json_pointer& key, const std::string& path) {
    return key == commandKeys.front() ? std::vector<std::string>{realPath(path), "host"} : std::vector{realPath(path)};
}

/// Secrets are kept out of a project file, because it goes into version control and to colleagues.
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
        // The user has chosen to replace a file that is not a valid project.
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
        // UTF-16 text has zero bytes.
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
        // A project file may be saved inside a folder that it reads.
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
        throw Error::in(path,
                        msg("the project was not saved, because the saved file could not have been opened again: {}",
                            error.message()));
    }
    file.write(text);
    // The rename survives a power cut only after its folder is synced. Some file systems cannot sync a folder.
    if (const Descriptor entries(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); entries.isOpen()) {
        ::fsync(entries.number());
    }
    return sha256(*bytesInMemory(path, text));
}

}  // namespace npuwb
