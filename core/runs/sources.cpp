#include "core/runs/sources.h"

#include <fnmatch.h>

#include <filesystem>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/io/sample_paths.h"
#include "core/porting/project_tree.h"
#include "core/runs/record.h"
#include "core/runs/upload_list.h"

namespace npuwb {
namespace {

constexpr std::size_t mostRecordedOfTrees = 5000;

bool isScriptFile(const std::string& path) {
    return languageOfPath(path) != SourceLanguage::Other || fileExtension(path) == ".sh";
}

/// Logs, pictures and notes change beside a script without changing what it computes.
bool decidesResult(const std::string& path) {
    const std::string extension = fileExtension(path);
    const bool isSettings =
        isAnyOf(extension, {".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".config", ".gin", ".pbtxt"});
    const bool isModel = isAnyOf(extension, {".h5", ".hdf5", ".keras", ".pb", ".ckpt", ".index", ".meta", ".weights",
                                             ".npy", ".npz", ".pkl", ".onnx", ".so"}) ||
                         extension.starts_with(".data-") || fileName(path) == "checkpoint";
    const bool isData = isAnyOf(extension, {".csv", ".tsv", ".tfrecord", ".tfrecords", ".parquet"});
    return isScriptFile(path) || isModel || isData || (isSettings && !path.ends_with(".pdf.json"));
}

/// Separates the files of a folder that a run reads from the results that this run and earlier runs wrote.
class TreeSources {
public:
    TreeSources(std::string tree, const Json& request) : tree_(std::move(tree)) {
        if (const std::string result = request.value("result", ""); !result.empty()) {
            result_ = absolutePath(std::filesystem::path(tree_) / result);
        }
    }

    bool has(const std::string& path) {
        const bool isResult = !result_.empty() && !isScriptFile(path) &&
                              ::fnmatch(result_.c_str(), path.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
        return decidesResult(path) && !isResult && !liesInRun(parentFolder(path));
    }

private:
    bool liesInRun(const std::string& folder) {
        if (folder.size() <= tree_.size()) {
            return false;
        }
        if (!inRun_.contains(folder)) {
            const bool isInRun = isRunFolder(folder) || liesInRun(parentFolder(folder));
            inRun_[folder] = isInRun;
        }
        return inRun_.at(folder);
    }

    std::string tree_;
    std::string result_;
    std::map<std::string, bool> inRun_;
};

std::vector<std::string> sourcesInTrees(const RunPlan& plan, const UploadList& list, const Json& request) {
    std::vector<std::string> paths;
    for (const Upload& upload : plan.uploads) {
        TreeSources sources(upload.path, request);
        for (const CopyEntry& entry : list.entries) {
            if (upload.isSourceTree && entry.kind != TreeEntry::Kind::Folder && liesWithin(entry.path, upload.name)) {
                if (const std::string path = upload.path + entry.path.substr(upload.name.size());
                    sources.has(path) && !isFolder(path)) {
                    paths.push_back(path);
                }
            }
        }
    }
    // If there are too many files, the deepest are left out, since those are usually data.
    std::ranges::stable_sort(paths, {}, [](const std::string& path) {
        return std::pair(!isScriptFile(path), std::ranges::count(path, '/'));
    });
    return paths;
}

/// The paths under these keys that exist on this machine.
std::vector<std::string> pathsUnder(const Json& request, std::initializer_list<const char*> keys) {
    Json part = Json::array();
    for (const char* key : keys) {
        part.push_back(request.contains(key) ? request.at(key) : Json());
    }
    return pathsInRequest(toText(part, -1));
}

/// Weights and settings outside its tree, which a script is given by their absolute paths.
std::vector<std::string> sourcesInArguments(const Json& request) {
    std::vector<std::string> paths = pathsUnder(request, {"arguments"});
    if (request.contains("model")) {
        std::ranges::copy(pathsUnder(request.at("model"), {"arguments"}), std::back_inserter(paths));
    }
    std::erase_if(paths, [&](const std::string& path) {
        return isFolder(path) || !TreeSources(parentFolder(path), request).has(path);
    });
    return paths;
}

void addChangesByDate(const RunRecord& run, SourceChanges& changes, const Job& job) {
    // A run keeps its start in whole seconds.
    const auto start = std::chrono::nanoseconds(run.startedAt.time_since_epoch() + std::chrono::seconds(1)).count();
    const auto check = [&](const std::string& file) {
        if (const std::int64_t modified = stampOf(file).modifiedNanoseconds; modified > start) {
            changes.changed.push_back(file);
            changes.mark += std::to_string(modified);
        }
    };
    const Json request = Json::parse(run.request);
    for (const std::string& path : pathsUnder(request, {"model", "original", "ported", "blocklist"})) {
        if (isUnpackedSample(path)) {
            continue;
        }
        if (!isFolder(path)) {
            check(path);
            continue;
        }
        TreeSources sources(path, request);
        for (const TreeEntry& entry : walkProject(path, job).entries) {
            if (const std::string file = path + "/" + entry.path;
                entry.kind == TreeEntry::Kind::File && sources.has(file)) {
                check(file);
            }
        }
    }
}

}  // namespace

RunSources recordSources(const RunPlan& plan, const UploadList& list, const std::string& runFolder, const Job& job) {
    const Json request = Json::parse(plan.request);
    RunSources sources{runFolder};
    std::vector<std::string> paths = request.is_object() ? sourcesInTrees(plan, list, request) : Words();
    sources.unrecorded = paths.size() - std::min(paths.size(), mostRecordedOfTrees);
    paths.resize(paths.size() - sources.unrecorded);
    for (const Upload& upload : plan.uploads) {
        if (!upload.isSourceTree) {
            paths.push_back(upload.path);
        }
    }
    std::ranges::copy(sourcesInArguments(request), std::back_inserter(paths));
    // JSON cannot hold such a name.
    sources.unrecorded += std::erase_if(paths, [](const std::string& path) { return !isUtf8(path); });
    paths.insert(paths.end(), plan.settingsFiles.begin(), plan.settingsFiles.end());
    for (const std::string& path : paths) {
        job.throwIfCancelled();
        if (const std::optional<InputRecord> record = recordWholeInput(path, job.silent())) {
            sources.records[path] = *record;
        }
    }
    return sources;
}

Json toJson(const std::optional<RunSources>& sources) {
    if (!sources) {
        return nullptr;
    }
    Json files = Json::array();
    for (const auto& [path, record] : sources->records) {
        files.push_back({{"path", path}, {"bytes", record.bytes}, {"digest", record.digest}});
        if (!record.dates.empty()) {
            files.back().update({{"dates", record.dates}, {"whole_digest", record.wholeDigest}});
        }
    }
    return {{"run_folder", sources->runFolder}, {"unrecorded", sources->unrecorded}, {"files", files}};
}

std::optional<RunSources> runSourcesFromJson(const Json& json) {
    if (json.is_null()) {
        return std::nullopt;
    }
    RunSources sources{.runFolder = json.at("run_folder"), .unrecorded = json.at("unrecorded")};
    for (const Json& file : json.at("files")) {
        sources.records[file.at("path")] = {file.at("bytes"), file.at("digest"), file.value("dates", ""),
                                            file.value("whole_digest", "")};
    }
    return sources;
}

std::string placeOfSource(const RunRecord& run, const std::string& path) {
    if (!run.sources || run.sources->runFolder == run.folder || !path.starts_with('/')) {
        return path;
    }
    const std::filesystem::path way = std::filesystem::path(path).lexically_relative(run.sources->runFolder);
    const std::string beside = (run.folder / way).lexically_normal();
    return pathExists(beside) ? absolutePath(beside) : path;
}

std::vector<std::string> codeUnlikeTheSwept(const RunRecord& run, const std::string& tree, const Job& job,
                                            const std::map<std::string, std::string>& unwritten) {
    const Json request = Json::parse(run.request);
    const auto text = [&](const char* key) {
        return request.contains(key) && request.at(key).is_string() ? request.at(key).get<std::string>() : "";
    };
    const std::string script = text("script");
    const std::string given = text("ported").empty() ? text("original") : text("ported");
    const std::string swept = given.empty() ? parentFolder(script) : given;
    std::vector<std::string> unlike;
    if (!run.sources || script.empty() || !isFolder(tree)) {
        return unlike;
    }
    const std::string place = placeOfSource(run, swept);
    const bool isInTree = liesWithin(place, tree);
    if (!isInTree && !pathExists(tree + "/" + (given.empty() ? fileName(script) : script))) {
        return unlike;
    }
    for (const auto& [path, record] : run.sources->records) {
        if (!liesWithin(path, swept) || languageOfPath(path) == SourceLanguage::Other) {
            continue;
        }
        const std::string name = ((isInTree ? place.substr(tree.size()) : "") + path.substr(swept.size())).substr(1);
        const auto content = unwritten.find(name);
        if (content != unwritten.end()
                ? recordOfBytes(*bytesInMemory(name, content->second), job.silent()).digest != record.digest
                : !isInTree && recordInputAgain(tree + "/" + name, record, job.silent()) != record) {
            unlike.push_back(name);
        }
    }
    return unlike;
}

SourceChanges findSourceChanges(const RunRecord& run, const Job& job) {
    SourceChanges changes{.unchecked = run.options.files.shared};
    for (const Json& value : Json::parse(run.request).flatten()) {
        const std::string text = value.is_string() ? value.get<std::string>() : "";
        const bool isOnHost =
            text.substr(text.find('=') + 1).starts_with(onHostPrefix) || text.starts_with(onHostPrefix);
        if (isOnHost && !isAmong(text, changes.unchecked)) {
            changes.unchecked.push_back(text);
        }
    }
    if (!run.sources) {
        addChangesByDate(run, changes, job);
    } else {
        for (const auto& [then, record] : run.sources->records) {
            job.throwIfCancelled();
            const std::string path = placeOfSource(run, then);
            if (const std::optional<InputRecord> now = recordInputAgain(path, record, job.silent()); now != record) {
                (now ? changes.changed : changes.missing).push_back(path);
                changes.mark += fileName(path) +
                                (now ? now->digest + (now->wholeDigest.empty() ? now->dates : now->wholeDigest) : "");
            }
        }
    }
    changes.mark = shortMark(changes.mark);
    return changes;
}

}  // namespace npuwb
