#include "core/dumps/read/dump_tree.h"

#include <map>
#include <set>
#include <tuple>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/dumps/read/dump_file.h"
#include "core/io/delimited_text.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

constexpr const char* mappingFileName = "mapping.csv";
constexpr std::string_view statisticsEnding = ".csv";

using LongNames = std::map<std::string, std::string, std::less<>>;

bool hasSliceSuffix(std::string_view name) {
    constexpr std::string_view suffix = "_lxslice";
    const std::size_t at = name.rfind(suffix);
    return at != std::string_view::npos && at + suffix.size() < name.size() && isDigit(name[at + suffix.size()]);
}

LongNames readLongNames(const std::string& path, const Job& job, std::vector<Message>& notes) {
    LongNames names;
    try {
        const Bytes text = decodeText(openFile(path), job.silent());
        const std::string content = text ? text->slice(0, limits::lineBytes) : "";
        for (std::string_view rest = content; !rest.empty();) {
            const std::string_view line = takeLine(rest);
            if (const std::size_t comma = line.find(','); comma != std::string_view::npos) {
                names.emplace(trimmed(line.substr(0, comma)), trimmed(line.substr(comma + 1)));
            }
        }
    } catch (const Error& error) {
        notes.push_back(error.message());
    }
    return names;
}

bool startsAsDump(const std::string& path) {
    try {
        return looksLikeDumpFile(*openFile(path));
    } catch (const Error&) {
        return false;
    }
}

/// For a file that was renamed, or whose row of mapping.csv is lost.
DumpName nameFromHeader(const std::string& path) {
    DumpName name{.flatName = fileName(path)};
    try {
        const DumpFile header = readDumpFile(openFile(path));
        name.flatName = header.operatorName.empty() ? name.flatName : flattenedName(header.operatorName);
        name.micros = header.micros;
        name.isSlice = hasSliceSuffix(name.flatName);
    } catch (const Error&) {
        return name;  // Whoever reads the file gets the error again.
    }
    return name;
}

std::optional<DumpName> nameOfDump(const std::string& path, const std::string& name, const LongNames& longNames) {
    const std::string ending(name.ends_with(statisticsEnding) ? statisticsEnding : "");
    const auto mapped = longNames.find(name.substr(0, name.size() - ending.size()));
    const std::string fullName =
        mapped == longNames.end() ? name : mapped->second + (mapped->second.ends_with(ending) ? "" : ending);
    std::optional<DumpName> parsed = parseDumpName(fullName);
    // "libz.so.1.2.13" has the form of a dump's name too.
    if (parsed && (isUnixMicros(parsed->micros) || startsAsDump(path))) {
        return parsed;
    }
    return isAllDigits(name) && startsAsDump(path) ? std::optional(nameFromHeader(path)) : std::nullopt;
}

/// Each level is recognised by the form of its name, since levels can be absent and a copied dump can be missing its
/// top folders.
void describePlace(DumpStep& step) {
    const std::string path = absolutePath(step.folder);
    std::vector<std::string_view> levels = split(path, '/');
    std::erase(levels, "");
    const auto isTime = [](std::string_view level) { return level.size() == 14 && isAllDigits(level); };
    const auto time = std::find_if(levels.rbegin(), levels.rend(), isTime);
    const bool hasTop = time != levels.rend() && time - levels.rbegin() <= 4;
    if (hasTop) {
        step.time = *time;
        step.host = path.substr(0, path.rfind("/" + step.time));
        levels.erase(levels.begin(), time.base());
        if (!levels.empty() && isAllDigits(levels.front())) {
            step.device = levels.front();
            levels.erase(levels.begin());
        }
    }
    const auto takeNumber = [&](std::string& into) {
        if (!levels.empty() && isAllDigits(levels.back())) {
            into = levels.back();
            levels.pop_back();
        }
    };
    takeNumber(step.step);
    takeNumber(step.modelId);
    if (!levels.empty() && (hasTop || !step.modelId.empty())) {
        step.graph = levels.back();
        levels.pop_back();
        takeNumber(step.device);
    }
}

/// Thread 0 holds a whole tensor if it is the only thread.
void markFirstSlices(std::vector<DumpEntry>& entries) {
    std::set<std::string> sliced;
    for (const DumpEntry& entry : entries) {
        if (entry.name.isSlice && entry.name.thread) {
            sliced.insert(entry.name.flatName);
        }
    }
    for (DumpEntry& entry : entries) {
        entry.name.isSlice |= entry.name.thread && sliced.contains(entry.name.flatName);
    }
}

void addEntry(DumpStep& step, const std::string& path, const DumpName& name) {
    switch (name.kind) {
    case DumpName::Kind::Tensors: step.tensorFiles.push_back({path, name}); break;
    case DumpName::Kind::Statistics: step.statisticsFiles.push_back({path, name}); break;
    case DumpName::Kind::OverflowRecord: step.overflowRecords.push_back({path, name}); break;
    }
}

void addFolder(DumpTree& tree, const FolderFiles& files, bool areChosen, const Job& job) {
    const std::string mappingPath = files.pathOf(mappingFileName);
    const LongNames longNames = isAmong(mappingFileName, files.names) || (areChosen && pathExists(mappingPath))
                                    ? readLongNames(mappingPath, job, tree.notes)
                                    : LongNames();
    DumpStep step{.folder = files.folder};
    const auto liesIn = [&](const DumpStep& other) {
        return files.folder.starts_with(other.folder + (other.folder.ends_with('/') ? "" : "/"));
    };
    // Folders come depth first, so this leaves only those without subfolders.
    if (!tree.foldersWithoutDumps.empty() && liesIn(tree.foldersWithoutDumps.back())) {
        tree.foldersWithoutDumps.pop_back();
    }
    std::vector<std::string> unmapped;
    for (const std::string& name : files.names) {
        const std::string path = files.pathOf(name);
        if (const std::optional<DumpName> parsed = nameOfDump(path, name, longNames)) {
            addEntry(step, path, *parsed);
            if (parsed->operatorType.empty()) {
                unmapped.push_back(name);
            }
        } else if (areChosen && startsAsDump(path)) {
            addEntry(step, path, nameFromHeader(path));
        } else if (name != mappingFileName) {
            step.strayFiles.push_back(path);
        }
    }
    tree.strayFileCount += step.strayFiles.size();
    if (step.tensorFiles.empty() && step.statisticsFiles.empty() && step.overflowRecords.empty()) {
        describePlace(step);
        const bool isOfDumps = !step.step.empty() || step.graph.empty() || step.strayFiles.empty();
        if (!step.device.empty() && isOfDumps && (tree.steps.empty() || !liesIn(tree.steps.back()))) {
            tree.foldersWithoutDumps.push_back(std::move(step));
        }
        return;
    }
    // In a folder of dumps, a file whose name is a number is a dump too, even if it is too truncated to recognise.
    std::erase_if(step.strayFiles, [&](const std::string& path) {
        if (!isAllDigits(fileName(path))) {
            return false;
        }
        addEntry(step, path, nameFromHeader(path));
        return true;
    });
    if (!unmapped.empty()) {
        std::ranges::sort(unmapped);
        tree.notes.push_back(msg("{} does not list {}, so the operator's type is unknown. Copy the folder again.",
                                 mappingPath, listOf(unmapped, 3)));
    }
    for (std::vector<DumpEntry>* entries : {&step.tensorFiles, &step.statisticsFiles, &step.overflowRecords}) {
        std::ranges::sort(*entries, {}, [](const DumpEntry& entry) {
            return std::tie(entry.name.micros, entry.name.task, entry.path);
        });
        markFirstSlices(*entries);
    }
    std::ranges::sort(step.strayFiles, naturalLess);
    describePlace(step);
    tree.steps.push_back(std::move(step));
}

bool isSingleFile(const std::string& path) {
    return path.starts_with(samplePrefix) ? findResource("samples/" + path.substr(samplePrefix.size())).has_value()
                                          : pathExists(path) && !isFolder(path);
}

}  // namespace

std::optional<DumpName> parseDumpName(std::string_view name) {
    DumpName parsed;
    if (name.ends_with(statisticsEnding)) {
        name.remove_suffix(statisticsEnding.size());
        parsed.kind = DumpName::Kind::Statistics;
    } else if (lowerCase(name).starts_with("opdebug.node_opdebug.")) {
        parsed.kind = DumpName::Kind::OverflowRecord;
    }
    const std::vector<std::string_view> parts = split(name, '.');
    if (parts.size() < 4 || parts.front().empty()) {
        return std::nullopt;
    }
    const std::size_t numberCount = parts.size() == 4 ? 2 : parts.size() < 9 ? 3 : 7;
    const auto firstNumber = parts.end() - static_cast<std::ptrdiff_t>(numberCount);
    std::vector<std::uint64_t> numbers;
    for (auto part = firstNumber; part != parts.end(); ++part) {
        const std::optional<std::uint64_t> number = parseInteger(*part);
        if (!number) {
            return std::nullopt;
        }
        numbers.push_back(*number);
    }
    parsed.operatorType = parts.front();
    parsed.flatName = join({parts.begin() + 1, firstNumber}, "_");
    parsed.isSlice = hasSliceSuffix(parsed.flatName);
    parsed.task = numbers[0];
    parsed.micros = numbers[numberCount == 2 ? 1 : 2];
    if (numberCount > 2) {
        parsed.stream = knownDumpId(numbers[1]);
    }
    if (numberCount == 7) {
        constexpr std::uint64_t fftsPlusTask = 4;
        parsed.context = knownDumpId(numbers[4]);
        parsed.thread = knownDumpId(numbers[5]);
        parsed.isSlice |= numbers[3] == fftsPlusTask && parsed.thread.value_or(0) != 0;
    }
    return parsed;
}

std::string flattenedName(std::string_view name) {
    std::string flat(name);
    std::ranges::replace_if(
        flat, [](char c) { return c == '.' || c == '/' || c == '\\' || c == ' '; }, '_');
    return flat;
}

DumpTree findDumpTree(const std::string& root, const Job& job) {
    DumpTree tree{.root = root};
    if (isSingleFile(root)) {
        const std::string folder = parentFolder(root);
        addFolder(tree, {folder.empty() ? "." : folder, {fileName(root)}}, true, job);
        if (tree.steps.empty()) {
            readDumpFile(openFile(root));  // Its error says what the file is.
        }
    } else {
        const std::vector<Message> problems = walkFolders(root, job, [&](const FolderFiles& files) {
            addFolder(tree, files, false, job);
            return true;
        });
        if (tree.steps.empty() && !problems.empty()) {
            throw Error(problems.front());
        }
        tree.unlisted = problems;
    }
    if (tree.steps.empty()) {
        throw Error::in(root, msg("this folder and its subfolders contain no operator dump (other files: {}). Dumps "
                                  "are named TYPE.NAME.TASK.STREAM.TIME. Choose the folder that was given as "
                                  "dump_path, and check that enable_dump was on and that the run reached dump_step.",
                                  tree.strayFileCount));
    }
    return tree;
}

bool looksLikeDumpTree(const std::string& folder) {
    bool found = false;
    const auto look = [&](const FolderFiles& files) {
        const bool hasMapping = isAmong(mappingFileName, files.names);
        found = std::ranges::any_of(files.names, [&](const std::string& name) {
            return (hasMapping || !isAllDigits(name)) && nameOfDump(files.pathOf(name), name, {});
        });
        return !found;
    };
    walkFolders(folder, {}, look, {.names = namesInAGlance});
    return found;
}

}  // namespace npuwb
