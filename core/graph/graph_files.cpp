#include "core/graph/graph_files.h"

#include <re2/re2.h>

#include <map>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/unicode.h"
#include "core/graph/graph.h"
#include "core/graph/message_walk.h"
#include "core/io/files.h"
#include "core/io/folder_walk.h"
#include "core/io/gzip.h"
#include "core/io/text_decoding.h"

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

/// The names of a `ge_onnx` file's root graph and of its nodes.
class OnnxOutline : public MessageVisitor {
public:
    explicit OnnxOutline(const std::string& path) {
        if (const Bytes text = decodeText(gunzipIfPacked(openFile(path), {}), {})) {
            walkProtobufText(*text, *this, {});
        }
    }

    bool enter(std::string_view field) override {
        const bool isWanted = field == (depth_ == 0 ? "graph" : "node") && depth_ < 2;
        depth_ += isWanted ? 1 : 0;
        return isWanted;
    }

    void leave() override {
        if (depth_-- == 2 && !isSubgraph_) {
            nodes_.insert(node_);
        }
        isSubgraph_ = false;
    }

    void scalar(std::string_view field, std::string_view value) override {
        if (field == "name" && depth_ > 0) {
            (depth_ == 1 ? name_ : node_) = displayable(value);
        }
        isSubgraph_ |= field == "op_type" && value == "subgraph";
    }

    bool isEmpty() const { return name_.empty() && nodes_.empty(); }

    bool describes(const Graph& graph) const {
        const std::string& root = graph.subgraphs().front();
        return (name_.empty() || root.empty() || name_ == root) &&
               std::ranges::all_of(nodes_, [&](const std::string& node) { return graph.find(node).has_value(); });
    }

private:
    int depth_ = 0;
    bool isSubgraph_ = false;
    std::string name_;
    std::string node_;
    std::unordered_set<std::string> nodes_;
};

/// Each format has its own counter, so the nth `ge_onnx` file of a stage matches the nth `ge_proto` file, if none is
/// missing. Old `ge_proto` names have no graph id, so their content must match too.
std::optional<GraphFile> findTwin(const GraphFile& given) {
    const auto ofStage = [&](std::string_view format, bool needsSameId) {
        std::vector<GraphFile> files =
            findGraphFiles(parentFolder(absolutePath(given.path)), format, {.levels = 0}, {});
        std::erase_if(files, [&](const GraphFile& file) {
            return file.stage != given.stage ||
                   (needsSameId && !file.graphId.empty() && !given.graphId.empty() && file.graphId != given.graphId);
        });
        return files;
    };
    std::vector<GraphFile> twins = ofStage("proto", true);
    if (twins.empty()) {
        return std::nullopt;
    }
    const bool hasIds = !given.graphId.empty() && std::ranges::all_of(twins, [&](const GraphFile& file) {
        return file.graphId == given.graphId;
    });
    const std::vector<GraphFile> peers = ofStage("onnx", hasIds);
    const bool isComplete = peers.size() == twins.size();
    const auto likeliest =
        isComplete ? twins.begin() + std::ranges::count_if(
                                         peers, [&](const GraphFile& file) { return file.counter < given.counter; })
                   : std::ranges::find(twins, given.counter, &GraphFile::counter);
    if (likeliest != twins.end()) {
        std::iter_swap(twins.begin(), likeliest);
    }
    if (hasIds && (isComplete || twins.size() == 1)) {
        return twins.front();
    }
    const OnnxOutline outline(given.path);
    if (outline.isEmpty()) {
        return isComplete ? std::optional(twins.front()) : std::nullopt;
    }
    const auto twin = std::ranges::find_if(
        twins, [&](const GraphFile& file) { return outline.describes(readGraph(openFile(file.path))); });
    return twin == twins.end() ? std::nullopt : std::optional(*twin);
}

/// GE creates one folder for each process. Among the folders of one device, the latest is the one with the newest file,
/// or else the highest id.
void markEarlierRuns(std::vector<DumpedGraph>& graphs) {
    static const RE2 pattern(R"((.*)pid_(\d{1,18})(_deviceid_\d+)?/?)");
    using Age = std::pair<std::int64_t, std::uint64_t>;
    std::map<std::string, std::pair<Age, std::string>> latestByDevice;
    std::vector<std::string> devices;
    for (const DumpedGraph& graph : graphs) {
        std::string parent;
        std::string device;
        Age age(stampOf(graph.stages.back().path).modifiedNanoseconds, 0);
        const bool isOfProcess = RE2::FullMatch(graph.folder, pattern, &parent, &age.second, &device);
        auto& latest = latestByDevice[devices.emplace_back(isOfProcess ? parent + device : graph.folder)];
        latest = latest.second.empty() ? std::pair(age, graph.folder) : std::max(latest, {age, graph.folder});
    }
    for (std::size_t i = 0; i < graphs.size(); ++i) {
        graphs[i].isOfEarlierRun = graphs[i].folder != latestByDevice[devices[i]].second;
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
            joinMessages({hasOnnx ? msg("it contains only ge_onnx files, which cannot show what a node was fused from.")
                                  : msg("it contains no ge_proto file."),
                          howToGetProtoFiles()}));
    }
    std::vector<DumpedGraph> graphs;
    for (auto& [key, stages] : groups) {
        // Where the names lack the graph's id, each Build ends a graph.
        const bool hasId = !key.second.empty();
        for (auto first = stages.begin(); first != stages.end();) {
            const auto isBuild = [](const GraphFile& file) { return file.stage == "Build"; };
            auto last = std::find_if(first, stages.end(), isBuild);
            const bool isLastGraph = hasId || last == stages.end() || std::none_of(last + 1, stages.end(), isBuild);
            last = isLastGraph ? stages.end() : last + 1;
            choosePair(graphs.emplace_back(DumpedGraph{key.first, key.second, {first, last}}));
            first = last;
        }
    }
    markEarlierRuns(graphs);
    std::ranges::stable_sort(graphs, std::greater(), [](const DumpedGraph& graph) {
        return std::tuple(!graph.isOfEarlierRun, graph.hasAutoFuseStages(), graph.stages[graph.after].size);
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
    const std::optional<GraphFile> twin = findTwin(*given);
    if (!twin) {
        throw Error::in(path, joinMessages({msg("a ge_onnx file cannot show what a node was fused from, and its folder "
                                                "has no ge_proto file of the same graph and stage."),
                                            howToGetProtoFiles()}));
    }
    return twin->path;
}

}  // namespace npuwb
