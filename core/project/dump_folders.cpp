#include "core/project/dump_folders.h"

#include <filesystem>
#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/read/reference_folder.h"
#include "core/graph/graph.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

struct DumpParts {
    std::vector<std::string> dumps;
    std::vector<std::string> references;
    std::vector<std::string> graphs;
};

/// A dump folder may hold a million files, and this runs while the user waits.
std::vector<std::string> firstEntriesOf(const std::string& folder) {
    constexpr std::size_t mostEntries = 64;
    std::vector<std::string> paths;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end;
         !failure && entry != end && paths.size() < mostEntries; entry.increment(failure)) {
        paths.push_back(entry->path());
    }
    std::ranges::sort(paths, naturalLess);
    return paths;
}

bool isGraphFile(const std::string& path) {
    try {
        return std::filesystem::is_regular_file(path) && looksLikeGraph(openFile(path));
    } catch (const std::exception&) {
        return false;
    }
}

bool hasWordOf(const std::string& name, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(wordsOf(name), [&](const std::string& word) { return isAnyOf(word, words); });
}

/// Above zero for a name that suggests the run under test, below for one that suggests its reference.
int likenessToNpuRun(const std::string& name) {
    if (hasWordOf(name, {"ref", "reference", "golden", "base", "baseline", "off", "old", "good", "before"})) {
        return -2;
    }
    if (hasWordOf(name, {"overflow", "stats", "debug"})) {
        return -1;
    }
    return hasWordOf(name, {"npu", "on", "new", "bad", "after"}) ? 2 : hasWordOf(name, {"dump", "dumps"}) ? 1 : 0;
}

/// The dumps, references and graphs that lie side by side in a folder. Nothing if its subfolders are only the levels of
/// one dump.
std::optional<DumpParts> partsOfSet(const std::string& folder) {
    DumpParts parts;
    for (const std::string& path : firstEntriesOf(folder)) {
        if (!isFolder(path)) {
            if (isGraphFile(path) && contains(fileName(path), "Build")) {
                parts.graphs = {folder};
            }
        } else if (looksLikeReferenceFolder(path)) {
            parts.references.push_back(path);
        } else if (looksLikeDumpTree(path)) {
            parts.dumps.push_back(path);
        } else if (holdsGraph(path)) {
            parts.graphs.push_back(path);
        }
    }
    const auto likeness = [](const std::string& path) { return likenessToNpuRun(fileName(path)); };
    std::ranges::stable_sort(parts.dumps, std::greater(), likeness);
    const bool hasReferenceDump =
        parts.references.empty() && parts.dumps.size() > 1 && likeness(parts.dumps.back()) == -2;
    if (parts.dumps.empty() || (parts.references.empty() && !hasReferenceDump)) {
        return std::nullopt;
    }
    const std::string reference = hasReferenceDump ? parts.dumps.back() : parts.references.front();
    // Dumps whose names differ only in their time stamps are steps of one dump.
    const bool isOneTree = parts.dumps.size() > 1 && isAllDigits(fileName(parts.dumps.front()));
    parts.dumps = {isOneTree ? folder : parts.dumps.front()};
    parts.references = {reference};
    parts.graphs.resize(std::min<std::size_t>(parts.graphs.size(), 1));
    return parts;
}

DumpParts sortDumpParts(const std::vector<std::string>& paths) {
    DumpParts parts;
    for (const std::string& path : paths) {
        if (!isFolder(path)) {
            if (!isGraphFile(path)) {
                throw Error::in(path, msg("this is not a graph. For a dump or a reference, give its folder."));
            }
            parts.graphs.push_back(path);
        } else if (looksLikeDumpTree(path)) {
            parts.dumps.push_back(path);
        } else {
            (holdsGraph(path) && !looksLikeReferenceFolder(path) ? parts.graphs : parts.references).push_back(path);
        }
    }
    if (parts.dumps.size() == 1 && parts.references.empty()) {
        if (std::optional<DumpParts> set = partsOfSet(parts.dumps.front())) {
            set->graphs = parts.graphs.empty() ? set->graphs : parts.graphs;
            return *set;
        }
    }
    return parts;
}

}  // namespace

bool holdsGraph(const std::string& path) {
    if (!isFolder(path)) {
        return isGraphFile(path);
    }
    return std::ranges::any_of(firstEntriesOf(path), [](const std::string& entry) {
        const std::string name = fileName(entry);
        return name.starts_with("pid_") ? holdsGraph(entry) : name.starts_with("ge_") && isGraphFile(entry);
    });
}

DumpRequest withDroppedDumps(DumpRequest request, const std::vector<std::string>& paths) {
    DumpParts parts = sortDumpParts(paths);
    if (parts.dumps.size() + parts.references.size() > 2 || parts.references.size() > 1 || parts.graphs.size() > 1) {
        throw Error(msg("Too many inputs: {}. Give one NPU dump, and at most one reference and one graph.",
                        listOf(distinctNames(paths))));
    }
    if (parts.dumps.size() == 2) {
        const std::vector<std::string> names = distinctNames(parts.dumps);
        const std::size_t npu = likenessToNpuRun(names[0]) > likenessToNpuRun(names[1]) ? 0 : 1;
        parts.references = {parts.dumps[1 - npu]};
        parts.dumps = {std::string(parts.dumps[npu])};
    }
    if (request.isComplete() && !parts.dumps.empty() && !parts.references.empty()) {
        request = {};
    }
    if (!parts.dumps.empty()) {
        // A graph belongs to one run only, but a reference can be used for many runs.
        request.graph = request.isComplete() ? std::string() : request.graph;
        request.npu = parts.dumps.front();
        request.npuStep = {};
    }
    if (!parts.references.empty()) {
        request.reference = parts.references.front();
        request.referenceStep = {};
    }
    if (!parts.graphs.empty()) {
        request.graph = parts.graphs.front();
        request.withoutGraph = false;
    }
    return request;
}

DumpRequest withSwappedDumps(DumpRequest request) {
    std::swap(request.reference, request.npu);
    std::swap(request.referenceStep, request.npuStep);
    request.graph.clear();
    return request;
}

}  // namespace npuwb
