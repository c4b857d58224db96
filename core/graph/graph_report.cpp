#include "core/graph/graph_report.h"

#include <map>

#include "core/base/strings.h"
#include "core/graph/node_insight.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

template <typename Test>
std::vector<NodeId> nodesWhere(const Graph& graph, const Test& holds) {
    std::vector<NodeId> found;
    for (std::uint32_t i = 0; i < graph.nodes().size(); ++i) {
        if (holds(graph.nodes()[i])) {
            found.push_back(NodeId{i});
        }
    }
    return found;
}

bool isFusedNode(const GraphNode& node) {
    return fusionKindOf(node) != FusionKind::None;
}

bool runsOnACpu(const GraphNode& node) {
    return engineOf(node) == Engine::AiCpu || engineOf(node) == Engine::HostCpu;
}

Cell engineCell(const GraphNode& node) {
    Cell cell = Cell::of(engineWord(engineOf(node)), runsOnACpu(node)                   ? Tone::Warning
                                                     : engineOf(node) == Engine::AiCore ? Tone::Plain
                                                                                        : Tone::Muted);
    cell.isStatus = runsOnACpu(node);
    cell.hint = node.kernelLibrary.empty() ? msg("Only a Build graph says where a node runs")
                                           : Message::verbatim(node.kernelLibrary);
    return cell;
}

Table membersTable(const GraphNode& node, const Graph* before) {
    Table table{{{msg("Original operator"), Align::Left}, {msg("Type"), Align::Left}}};
    for (const std::string& name : membersOf(node)) {
        const std::vector<std::string>& names = *node.originNames;
        const std::optional<NodeId> earlier = before == nullptr ? std::nullopt : before->find(name);
        // Names and types can be paired only if the two lists have the same length.
        const std::string type =
            names.size() == node.originTypes.size()
                ? node.originTypes[static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())]
            : earlier ? before->node(*earlier).type
                      : "";
        table.rows.push_back({Cell::verbatim(name), Cell::verbatim(type)});
    }
    return table;
}

Table portsTable(const GraphNode& node) {
    Table table{
        {{msg("Input or output"), Align::Left}, {msg("Tensor"), Align::Left}, {msg("Comes from"), Align::Left}}};
    for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
        if (const GraphInput& input = node.inputs[slot]; !input.producerName.empty()) {
            table.rows.push_back(
                {Cell::of(msg("input {}", slot)),
                 Cell::verbatim(slot < node.inputTensors.size() ? describeTensor(node.inputTensors[slot]) : ""),
                 Cell::verbatim(input.producerName + ":" + std::to_string(input.output))});
        }
    }
    for (std::size_t slot = 0; slot < node.outputTensors.size(); ++slot) {
        const GraphTensor& output = node.outputTensors[slot];
        table.rows.push_back(
            {Cell::of(msg("output {}", slot)), Cell::verbatim(describeTensor(output)),
             output.originName.empty() ? Cell() : Cell::of(msg("equals {}", output.originName), Tone::Muted)});
    }
    return table;
}

Blocks nodeSection(const Graph& graph, const Message& title, std::vector<NodeId> nodes) {
    constexpr std::size_t most = 200;
    const std::size_t count = nodes.size();
    nodes.resize(std::min(count, most));
    Blocks blocks = {Heading{title}, nodeTable(graph, nodes)};
    if (count > most) {
        blocks.emplace_back(
            Paragraph{msg("These are the first {} of {}. The JSON output has all of them.", most, formatCount(count)),
                      Tone::Muted});
    }
    return count == 0 ? Blocks() : blocks;
}

}  // namespace

Message graphStamp(const Graph& graph) {
    return isAmong("synthetic_sample", graph.subgraphs()) ? msg("Synthetic sample") : Message();
}

GraphCounts countGraph(const Graph& graph) {
    GraphCounts counts;
    for (const GraphNode& node : graph.nodes()) {
        counts.dataEdges += static_cast<std::size_t>(
            std::ranges::count_if(node.inputs, [](const GraphInput& input) { return !input.producerName.empty(); }));
        counts.controlEdges += node.controlInputs.size();
        counts.fused += isFusedNode(node) ? 1 : 0;
        counts.autoFused += fusionKindOf(node) == FusionKind::AutoFuse ? 1 : 0;
        counts.onAiCpu += engineOf(node) == Engine::AiCpu ? 1 : 0;
        counts.onHost += engineOf(node) == Engine::HostCpu ? 1 : 0;
        counts.hasEngines |= !node.kernelLibrary.empty();
    }
    return counts;
}

Callout graphHeadline(const Graph& graph) {
    const GraphCounts counts = countGraph(graph);
    return {counts.onAiCpu + counts.onHost > 0 ? Tone::Warning : Tone::Info,
            msg("Nodes: {}; fused: {}; by auto-fusion: {}", formatCount(graph.nodes().size()),
                formatCount(counts.fused), formatCount(counts.autoFused)),
            {counts.hasEngines ? msg("On the AI CPU: {}; on the host: {}.", counts.onAiCpu, counts.onHost)
                               : msg("This stage does not say where its nodes run. See the Build graph for that.")}};
}

Table nodeTable(const Graph& graph, const std::vector<NodeId>& nodes) {
    Table table{{{msg("Node"), Align::Left},
                 {msg("Type"), Align::Left},
                 {msg("Fusion"), Align::Left},
                 {msg("Original operators"), Align::Left},
                 {msg("Runs on"), Align::Left}}};
    if (graph.subgraphs().size() > 1) {
        table.columns.push_back({msg("Subgraph"), Align::Left});
    }
    for (const NodeId id : nodes) {
        const GraphNode& node = graph.node(id);
        std::vector<Cell> row = {Cell::verbatim(node.name),
                                 Cell::verbatim(node.type),
                                 Cell::of(fusionKindWord(fusionKindOf(node)), Tone::Info),
                                 Cell::verbatim(join(membersOf(node), ", ")),
                                 engineCell(node),
                                 Cell::verbatim(graph.subgraphs()[node.subgraph])};
        row.resize(table.columns.size());
        table.rows.push_back(std::move(row));
    }
    return table;
}

std::vector<NodeId> searchNodes(const Graph& graph, std::string_view query) {
    const std::string lowered = lowerCase(query);
    const std::vector<std::string_view> words = split(lowered, ' ');
    return nodesWhere(graph, [&](const GraphNode& node) {
        const std::string text =
            lowerCase(join({node.name, node.type, node.originNames ? join(*node.originNames, " ") : ""}, " "));
        return std::ranges::all_of(words, [&](std::string_view word) { return contains(text, word); });
    });
}

Blocks nodeDetails(const Graph& graph, NodeId id, const Graph* before) {
    const GraphNode& node = graph.node(id);
    FactList facts{{{msg("Type"), Message::verbatim(node.type)}, {msg("Runs on"), engineWord(engineOf(node))}}};
    std::vector<std::string> passes = node.passes;
    if (!node.bufferPass.empty()) {
        passes.push_back(node.bufferPass);
    }
    if (!passes.empty()) {
        facts.facts.push_back({msg("Passes"), listOf(passes)});
    }
    if (!node.subgraphNames.empty()) {
        facts.facts.push_back({msg("Subgraphs"), listOf(node.subgraphNames)});
    }
    Blocks blocks;
    if (const Table members = membersTable(node, before); !members.rows.empty()) {
        blocks.emplace_back(members);
    } else if (isFusedNode(node)) {
        facts.facts.push_back({msg("Members, from its name"), listOf(memberTypesOf(node))});
    } else if (node.isInserted()) {
        blocks.emplace_back(
            Paragraph{msg("The compiler made this node; TensorFlow has no such operator."), Tone::Muted});
    }
    append(blocks, {facts, portsTable(node)});
    return blocks;
}

Blocks graphBlocks(const Graph& graph) {
    const GraphCounts counts = countGraph(graph);
    Blocks blocks = {graphHeadline(graph),
                     FactList{{{msg("File"), Message::verbatim(graph.source())},
                               {msg("Subgraphs"), listOf(graph.subgraphs(), 3)},
                               {msg("Edges"), msg("{} data, {} control", formatCount(counts.dataEdges),
                                                  formatCount(counts.controlEdges))}}}};
    append(blocks, nodeSection(graph, msg("Fused nodes"), nodesWhere(graph, isFusedNode)));
    append(blocks, nodeSection(graph, msg("On the AI CPU or the host"), nodesWhere(graph, runsOnACpu)));
    return blocks;
}

Document graphDocument(const Graph& graph) {
    return {msg("Graph"), Message::verbatim(fileName(graph.source())), graphStamp(graph), graphBlocks(graph)};
}

Json toJson(const Graph& graph) {
    const GraphCounts counts = countGraph(graph);
    // Collected in a map first, because an ordered JSON object looks up each key by linear search.
    std::map<std::string, std::vector<std::string>> fused;
    std::map<std::string, std::size_t> types;
    std::vector<std::string> autoFused;
    std::vector<std::string> onAiCpu;
    std::vector<std::string> onHost;
    for (const GraphNode& node : graph.nodes()) {
        ++types[node.type];
        if (isFusedNode(node)) {
            fused[fused.contains(node.name) ? graph.subgraphs()[node.subgraph] + "/" + node.name : node.name] =
                membersOf(node);
        }
        if (fusionKindOf(node) == FusionKind::AutoFuse) {
            autoFused.push_back(node.name);
        }
        if (runsOnACpu(node)) {
            (engineOf(node) == Engine::AiCpu ? onAiCpu : onHost).push_back(node.name);
        }
    }
    return {{"file", graph.source()},
            {"graphs", graph.subgraphs()},
            {"nodes", graph.nodes().size()},
            {"data_edges", counts.dataEdges},
            {"control_edges", counts.controlEdges},
            {"node_types", types},
            {"fused_nodes", fused},
            {"autofuse_nodes", autoFused},
            {"ai_cpu_nodes", onAiCpu},
            {"host_cpu_nodes", onHost},
            {"synthetic", !graphStamp(graph).empty()}};
}

Options optionsOf(GraphCommand& command) {
    return {{"FILE", pathValue(&command.path), "", msg("A ge_proto file, its JSON, or a dump folder")},
            {"--find", &command.find, "TEXT",
             msg("List the nodes that have this text in their name, type or original operators")}};
}

}  // namespace npuwb
