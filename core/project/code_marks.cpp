#include "core/project/code_marks.h"

#include <fnmatch.h>

#include <chrono>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/porting/project_tree.h"
#include "core/project/project_paths.h"
#include "core/runs/record.h"

namespace npuwb {
namespace {

constexpr const char* sourcesMarkKey = "sources";
constexpr const char* portedMarkKey = "ported";
constexpr const char* optionsMarkKey = "options";
/// Each is read whenever results are checked, so only the newest of a folder count.
constexpr std::size_t mostWeightsFiles = 100;
/// A script may save its model just after its results.
constexpr std::chrono::nanoseconds timeToSaveWeights = std::chrono::minutes(10);

struct CodeFolder {
    std::string key;
    std::string path;
    /// The other folder of the port: the source folder or the ported folder. Empty if there is none.
    std::string counterpart;
};

std::vector<CodeFolder> codeFoldersOf(const Project& project) {
    if (!project.port || !project.port->isComplete()) {
        return {};
    }
    const std::string& sources = project.port->input;
    const std::string& tree = project.portedTree;
    return {{sourcesMarkKey, sources, tree == sources ? "" : tree},
            {portedMarkKey, tree, tree == sources ? "" : sources}};
}

bool hasWordAmong(const std::string& name, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(wordsOf(lowerCase(name)), [&](std::string_view word) {
        return isAnyOf(word, wanted) || (word.ends_with('s') && isAnyOf(word.substr(0, word.size() - 1), wanted));
    });
}

/// Scripts also write their results in these formats, so the file's name decides.
bool isSettingsFileOf(const CodeFolder& folder, const std::string& name) {
    const std::string extension = fileExtension(name);
    const bool isOftenWritten = isAnyOf(extension, {".json", ".pbtxt"});
    if (!isOftenWritten &&
        !isAnyOf(extension, {".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".config", ".gin", ".sh"})) {
        return false;
    }
    if (extension == ".sh") {
        return true;
    }
    const std::string above = name.substr(0, name.size() - fileName(name).size());
    if (hasWordAmong(above, {"out", "output", "result", "log", "wandb", "mlrun"}) || name.ends_with(".pdf.json")) {
        return false;
    }
    const auto saysSettings = [](const std::string& part) {
        return std::ranges::any_of(
            Words{"conf", "cfg", "param", "setting", "option", "keep_dtype", "mixlist", "ops_info", "switch"},
            [&](const std::string& word) { return contains(lowerCase(part), word); });
    };
    const std::string stem = fileStem(name);
    if (hasWordAmong(stem, {"out", "output", "result", "log", "metric", "score", "pred", "prediction", "history",
                            "summary", "report", "timing", "stat", "loss", "confusion", "confidence"})) {
        return hasWordAmong(stem, {"config", "cfg", "param", "hparam", "setting", "option"});
    }
    return !isOftenWritten || saysSettings(above + stem) ||
           (!folder.counterpart.empty() && pathExists(folder.counterpart + "/" + name));
}

bool isWeightsFile(const std::string& name) {
    const std::string extension = fileExtension(name);
    if (isAnyOf(extension, {".keras", ".pb", ".ckpt", ".index", ".weights", ".onnx"}) ||
        extension.starts_with(".data-") || fileName(name) == "checkpoint") {
        return true;
    }
    // Scripts write their results in the other formats too, so the name has to tell.
    const std::string stem = fileStem(name);
    if (hasWordAmong(stem, {"out", "output", "result", "log", "metric", "score", "pred", "prediction", "history",
                            "feature", "embedding", "logit", "prob", "cache"})) {
        return isAnyOf(extension, {".h5", ".hdf5"}) && hasWordAmong(stem, {"weight", "model"});
    }
    return isAnyOf(extension, {".h5", ".hdf5"}) ||
           (isAnyOf(extension, {".npy", ".npz", ".pkl", ".safetensors"}) &&
            hasWordAmong(stem, {"weight", "model", "param", "checkpoint", "ckpt"}));
}

void addFileMarks(const CodeFolder& folder, const Words& data, CodeMarks& marks, const Job& job) {
    // These are not code: the project's data inputs, the files that runs wrote, and a ported folder inside the source
    // folder.
    Words apart = data;
    if (!folder.counterpart.empty()) {
        apart.push_back(realPath(folder.counterpart));
    }
    const std::string root = realPath(folder.path);
    std::erase_if(apart, [&](const std::string& path) { return path == root || !liesWithin(path, root); });
    const auto addMark = [&](const std::string& name) {
        if (const std::optional<InputRecord> record = recordInput(root + "/" + name, PathRole::Data, job)) {
            marks[folder.key + "/" + name] = shortMark(record->digest);
        }
    };
    std::vector<std::pair<std::int64_t, std::string>> weightsByDate;
    for (const TreeEntry& entry : walkProject(folder.path, job).entries) {
        const std::string path = root + "/" + entry.path;
        const auto holdsIt = [&](const std::string& other) {
            return liesWithin(path, other) ||
                   ::fnmatch(other.c_str(), path.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
        };
        if (entry.kind == TreeEntry::Kind::Folder) {
            if (isRunFolder(path)) {
                apart.push_back(path);
            }
        } else if (isSettingsFileOf(folder, entry.path) && std::ranges::none_of(apart, holdsIt)) {
            addMark(entry.path);
        } else if (isWeightsFile(entry.path) && std::ranges::none_of(apart, holdsIt)) {
            weightsByDate.emplace_back(stampOf(path).modifiedNanoseconds, entry.path);
        }
    }
    std::ranges::sort(weightsByDate, std::greater());
    for (std::size_t i = 0; i < std::min(weightsByDate.size(), mostWeightsFiles); ++i) {
        addMark(weightsByDate[i].second);
    }
}

std::string markOfNumerics(const PortRequest& port) {
    return shortMark(
        toText(toJsonWithoutDefaults(PortRequest{.mode = port.mode, .options = port.options, .kept = port.kept}), -1));
}

std::optional<CodeChange> changeOfFolder(const CodeFolder& folder, const CodeMarks& then, const CodeMarks& now,
                                         const Job& job) {
    CodeChange change{.mark = now.at(folder.key)};
    std::vector<Message> names;
    Words files;
    if (then.at(folder.key) != now.at(folder.key)) {
        names.push_back(msg("the code in {}", fileName(folder.path)));
        files = filesOfInput(folder.path, PathRole::Sources, job);
    }
    Words settings;
    for (const auto& [key, mark] : then) {
        if (!key.starts_with(folder.key + "/")) {
            continue;
        }
        const std::string name = key.substr(folder.key.size());
        const auto present = now.find(key);
        // Old checkpoints are often deleted, and large ones are left behind when a project is copied.
        if (present == now.end() && isWeightsFile(name)) {
            continue;
        }
        // A file that exists but has no mark any more is treated as data, so it is not a change.
        if (present == now.end() ? !pathExists(folder.path + name) : present->second != mark) {
            settings.push_back(fileName(folder.path) + name);
            files.push_back(folder.path + name);
            change.mark += key + (present == now.end() ? "" : present->second);
        }
    }
    if (!settings.empty()) {
        names.push_back(listOf(settings, 4));
    }
    for (const std::string& file : files) {
        change.date = std::max(
            change.date, stampOf(file).modifiedNanoseconds - (isWeightsFile(file) ? timeToSaveWeights.count() : 0));
    }
    change.what = joinMessages(names, ", ");
    return names.empty() ? std::nullopt : std::optional(change);
}

}  // namespace

CodeMarks presentCodeMarks(const Project& project, const Job& job) {
    Words data;
    forEachPath(project, [&](const std::string& path, PathUse use) {
        if (use.role == PathRole::Data) {
            data.push_back(realPath(path));
        }
    });
    CodeMarks marks;
    for (const CodeFolder& folder : codeFoldersOf(project)) {
        if (const std::optional<InputRecord> record = recordInput(folder.path, PathRole::Sources, job.silent());
            record && isOfFolder(*record)) {
            marks[folder.key] = record->digest;
            addFileMarks(folder, data, marks, job.silent());
        }
    }
    if (!marks.empty()) {
        marks[optionsMarkKey] = markOfNumerics(*project.port);
    }
    return marks;
}

CodeMarks withoutWeights(CodeMarks marks) {
    std::erase_if(marks, [](const auto& entry) { return isWeightsFile(entry.first); });
    return marks;
}

bool coverAllCode(const CodeMarks& marks, const Project& project) {
    return !marks.empty() && std::ranges::all_of(codeFoldersOf(project), [&](const CodeFolder& folder) {
        return folder.path.empty() || marks.contains(folder.key);
    });
}

CodeMarks codeMarksOfRecords(const Project& project) {
    CodeMarks marks;
    for (const CodeFolder& folder : codeFoldersOf(project)) {
        if (const auto record = project.inputs.find(folder.path); record != project.inputs.end()) {
            marks[folder.key] = record->second.digest;
        }
    }
    return marks;
}

std::vector<CodeChange> findCodeChanges(const Project& project, const CodeMarks& then, const CodeMarks& now,
                                        const Job& job) {
    std::vector<CodeChange> changes;
    for (const CodeFolder& folder : codeFoldersOf(project)) {
        if (then.contains(folder.key) && now.contains(folder.key)) {
            if (const std::optional<CodeChange> change = changeOfFolder(folder, then, now, job.silent())) {
                changes.push_back(*change);
            }
        }
    }
    if (!now.contains(optionsMarkKey)) {
        return changes;
    }
    const std::string& options = now.at(optionsMarkKey);
    if (then.contains(portedMarkKey) && project.portedTree.empty()) {
        changes.push_back({msg("the port, which is not written yet"), options});
    } else if (!then.contains(portedMarkKey) && then.contains(optionsMarkKey) && then.at(optionsMarkKey) != options) {
        changes.push_back({msg("the port's options"), options});
    }
    return changes;
}

}  // namespace npuwb
