#include "core/dumps/compare/graph.h"

#include <unordered_map>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// Whether the graph's description and the header's can refer to the same output.
bool describesOutput(const GraphTensor& described, const PlannedTensor& dumped) {
    if (dumped.origin && !described.originName.empty() && dumped.origin->node != described.originName) {
        return false;
    }
    const bool isDynamic = std::ranges::any_of(described.shape, [](std::int64_t size) { return size < 0; });
    if (!dumped.source || described.shape.empty() || isDynamic) {
        return true;
    }
    return elementCount(Shape(described.shape.begin(), described.shape.end())) ==
           elementCount(dumped.source->npu.header.shape);
}

bool describesOperator(const GraphNode& node, const PlannedOperator& op) {
    for (std::size_t i = 0; i < op.tensors.size(); ++i) {
        const ComparedTensor& tensor = op.shown.tensors[i];
        if (tensor.isOutput && tensor.index < node.outputTensors.size() &&
            !describesOutput(node.outputTensors[tensor.index], op.tensors[i])) {
            return false;
        }
    }
    return true;
}

std::vector<std::string> listFolderIfPossible(const std::string& folder) {
    try {
        return listFolder(folder);
    } catch (const Error&) {
        return {};
    }
}

/// Looks `depth` folders down, and further into GE's own `pid_*` folders.
void collectBuildGraphs(const std::string& folder, int depth, std::vector<std::string>& found, const Job& job) {
    for (const std::string& path : listFolderIfPossible(folder)) {
        job.throwIfCancelled();
        const std::string name = fileName(path);
        if (name.starts_with("ge_proto") && contains(name, "_Build.")) {
            if (!isAmong(path, found)) {
                found.push_back(path);
            }
        } else if ((depth > 0 || (depth == 0 && name.starts_with("pid_"))) && isFolder(path)) {
            collectBuildGraphs(path, depth - 1, found, job);
        }
    }
}

/// The first graph that has the step's name and fits. Otherwise, unless `needsName`, the first that fits perfectly.
std::optional<Graph> pickGraph(const std::vector<std::string>& paths, const DumpStep& step,
                               const std::vector<PlannedOperator>& operators, bool needsName, const Job& job) {
    std::optional<Graph> otherName;
    for (const std::string& path : paths) {
        try {
            Graph graph = readGraph(openFile(path), job);
            const GraphFit fit = fitGraph(graph, operators);
            if (hasStepsName(graph, step) && fit.isAcceptable()) {
                return graph;
            }
            if (!needsName && !otherName && fit.checked > 0 && fit.misfits.empty()) {
                otherName = std::move(graph);
            }
        } catch (const Error&) {
            // The user did not choose this file, so a damaged one is skipped without an error.
            continue;
        }
    }
    return otherName;
}

}  // namespace

bool hasStepsName(const Graph& graph, const DumpStep& step) {
    return std::ranges::any_of(
        graph.subgraphs(), [&](const std::string& name) { return flattenedName(name) == flattenedName(step.graph); });
}

GraphFit fitGraph(const Graph& graph, const std::vector<PlannedOperator>& operators) {
    std::unordered_map<std::string, std::optional<NodeId>> byFlatName;
    if (std::ranges::any_of(operators, &PlannedOperator::hasFlatName)) {
        for (std::uint32_t id = 0; id < graph.nodes().size(); ++id) {
            const auto [entry, isNew] = byFlatName.emplace(flattenedName(graph.nodes()[id].name), NodeId{id});
            if (!isNew) {
                entry->second.reset();
            }
        }
    }
    GraphFit fit;
    for (const PlannedOperator& op : operators) {
        std::optional<NodeId> node = op.hasFlatName ? byFlatName[op.shown.name] : graph.find(op.shown.name);
        if (node && !describesOperator(graph.node(*node), op)) {
            node.reset();
        }
        fit.nodes.push_back(node);
        const auto isSlice = [](const ComparedTensor& tensor) {
            return tensor.skip && tensor.skip->reason == SkipReason::Sliced;
        };
        if (op.inputCount() < op.tensors.size() && std::ranges::none_of(op.shown.tensors, isSlice)) {
            ++fit.checked;
            if (!node) {
                fit.misfits.push_back(op.shown.name);
            }
        }
    }
    return fit;
}

Graph openDumpGraph(const std::string& path, const DumpStep& step, const std::vector<PlannedOperator>& operators,
                    const Job& job) {
    if (isFolder(path)) {
        std::vector<std::string> paths;
        collectBuildGraphs(path, 2, paths, job);
        if (std::optional<Graph> graph = pickGraph(paths, step, operators, false, job)) {
            return std::move(*graph);
        }
        throw Error::in(path, msg("no ge_proto_*_Build.txt in this folder describes the operators in {}. Give the "
                                  "graph that the same run wrote with DUMP_GE_GRAPH=2, or compare without a graph.",
                                  step.folder));
    }
    Graph graph = readGraph(openFile(path), job);
    if (const GraphFit fit = fitGraph(graph, operators); !fit.isAcceptable()) {
        throw Error::in(
            path,
            msg("this is not the dump's graph: {} of the {} dumped operators are missing from it or have different "
                "outputs ({}). Give the ge_proto_*_Build.txt that the same run wrote, or compare without a graph.",
                fit.misfits.size(), fit.checked, listOf(fit.misfits, 2)));
    }
    return graph;
}

std::string dumpPathOf(const std::string& root, const DumpStep& step) {
    const std::string folder = absolutePath(step.folder) + "/";
    const std::size_t run = step.time.empty() ? std::string::npos : folder.rfind("/" + step.time + "/");
    return run == std::string::npos || run == 0 ? absolutePath(root) : folder.substr(0, run);
}

std::optional<Graph> findGraphBeside(const std::string& root, const DumpStep& step,
                                     const std::vector<PlannedOperator>& operators, const Job& job) {
    const std::string top = dumpPathOf(root, step);
    std::vector<std::string> paths;
    collectBuildGraphs(top, 1, paths, job);
    collectBuildGraphs(parentFolder(top), 1, paths, job);
    return pickGraph(paths, step, operators, !step.graph.empty(), job);
}

}  // namespace npuwb
