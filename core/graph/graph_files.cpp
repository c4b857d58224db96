#include "core/graph/graph_files.h"

#include <re2/re2.h>

#include <map>

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"

namespace npuwb {
namespace {

/// Nothing unless the name is that of a dump in this format.
std::optional<GraphFile> parseGraphFileName(const std::string& path, std::string_view format) {
    static const RE2 pattern(
        R"(ge_(proto|onnx)_(\d{5,8})_(?:aclop_)?(?:graph_(\d+)_)?(.+)\.(?:txt|pbtxt|json)(?:\.gz)?)");
    GraphFile file{path};
    std::string found;
    if (!RE2::FullMatch(fileName(path), pattern, &found, &file.counter, &file.graphId, &file.stage) ||
        found != format) {
        return std::nullopt;
    }
    file.size = stampOf(path).size;
    return file;
}

std::vector<GraphFile> findGraphFiles(const std::string& folder, std::string_view format, WalkBounds bounds,
                                      const Job& job) {
    std::vector<GraphFile> files;
    const auto collect = [&](const FolderFiles& found) {
        for (const std::string& name : found.names) {
            if (const std::optional<GraphFile> file = parseGraphFileName(found.pathOf(name), format)) {
                files.push_back(*file);
            }
        }
        return true;
    };
    walkFolders(folder, job, collect, bounds);
    std::ranges::sort(files, {}, [](const GraphFile& file) { return std::tie(file.counter, file.path); });
    return files;
}

/// A graph that is compiled again repeats its stages, so the last one counts.
std::optional<std::size_t> lastStage(const std::vector<GraphFile>& stages,
                                     std::initializer_list<std::string_view> names, std::size_t end) {
    for (const std::string_view name : names) {
        for (std::size_t i = end; i-- > 0;) {
            if (stages[i].stage == name) {
                return i;
            }
        }
    }
    return std::nullopt;
}

void choosePair(DumpedGraph& graph) {
    const std::vector<GraphFile>& stages = graph.stages;
    graph.after =
        lastStage(stages, {"AutoFuser_AfterAllFuse", "AutoFuser_AfterAllFuse_Subgraph", "Build"}, stages.size())
            .value_or(stages.size() - 1);
    graph.before = lastStage(stages, {"AutoFuser_BeforeAutoFuse", "AutoFuser_BeforeAutoFuse_Subgraph", "PreRunBegin"},
                             graph.after);
    if (!graph.before && stages.front().stage != stages[graph.after].stage) {
        graph.before = 0;
    }
}

Message howToGetProtoFiles() {
    return msg("Run again with DUMP_GE_GRAPH=2 and DUMP_GRAPH_FORMAT=ge_proto.");
}

}  // namespace

bool DumpedGraph::hasAutoFuseStages() const {
    return std::ranges::any_of(stages, [](const GraphFile& file) { return file.stage.starts_with("AutoFuser_"); });
}

const GraphFile& DumpedGraph::finalStage() const {
    return stages[lastStage(stages, {"Build"}, stages.size()).value_or(after)];
}

std::vector<DumpedGraph> listDumpedGraphs(const std::string& folder, const Job& job) {
    constexpr int levels = 6;
    std::map<std::pair<std::string, std::string>, std::vector<GraphFile>> groups;
    for (const GraphFile& file : findGraphFiles(folder, "proto", {.levels = levels}, job)) {
        groups[{parentFolder(file.path), file.graphId}].push_back(file);
    }
    if (groups.empty()) {
        const bool hasOnnx = !findGraphFiles(folder, "onnx", {.levels = levels}, job).empty();
        throw Error::in(
            folder,
            joinMessages({hasOnnx ? msg("it holds only ge_onnx files, which cannot show what a node was fused from.")
                                  : msg("it holds no ge_proto file."),
                          howToGetProtoFiles()}));
    }
    std::vector<DumpedGraph> graphs;
    for (auto& [key, stages] : groups) {
        choosePair(graphs.emplace_back(DumpedGraph{key.first, key.second, std::move(stages)}));
    }
    std::ranges::stable_sort(graphs, std::greater(), [](const DumpedGraph& graph) {
        return std::pair(graph.hasAutoFuseStages(), graph.stages[graph.after].size);
    });
    return graphs;
}

bool holdsGraphFiles(const std::string& folder) {
    return !findGraphFiles(folder, "proto", {.names = 2000, .levels = 3}, {}).empty() ||
           !findGraphFiles(folder, "onnx", {.names = 2000, .levels = 3}, {}).empty();
}

std::string protoFileFor(const std::string& path) {
    const std::optional<GraphFile> given = parseGraphFileName(path, "onnx");
    if (!given || !pathExists(path)) {
        return path;
    }
    // Each format has a counter of its own, so the nth of a stage goes with the nth.
    const auto ofStage = [&](std::string_view format) {
        std::vector<GraphFile> files = findGraphFiles(parentFolder(absolutePath(path)), format, {.levels = 0}, {});
        std::erase_if(files, [&](const GraphFile& file) {
            return file.stage != given->stage || (!file.graphId.empty() && file.graphId != given->graphId);
        });
        return files;
    };
    const std::vector<GraphFile> twins = ofStage("proto");
    if (twins.empty()) {
        throw Error::in(path, joinMessages({msg("a ge_onnx file cannot show what a node was fused from, and there is "
                                                "no ge_proto file of its stage beside it."),
                                            howToGetProtoFiles()}));
    }
    const auto earlier =
        std::ranges::count_if(ofStage("onnx"), [&](const GraphFile& file) { return file.counter < given->counter; });
    return twins[std::min(static_cast<std::size_t>(earlier), twins.size() - 1)].path;
}

}  // namespace npuwb
