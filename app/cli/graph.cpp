
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/graph/graph_files.h"
#include "core/graph/graph_report.h"
#include "core/io/files.h"

namespace npuwb::cli {
namespace {

struct GraphArguments {
    GraphCommand typed;
    OutputPaths outputs;
};

Blocks foundNodes(const Graph& graph, const std::string& query) {
    const std::vector<NodeId> nodes = searchNodes(graph, query);
    if (nodes.empty()) {
        return {Paragraph{msg("No node matches {}.", inQuotes(query))}};
    }
    Blocks blocks = {nodeTable(graph, nodes)};
    if (const std::optional<NodeId> named = nodes.size() == 1 ? nodes.front() : graph.find(query)) {
        blocks.emplace_back(Heading{Message::verbatim(graph.node(*named).name)});
        append(blocks, nodeDetails(graph, *named));
    }
    return blocks;
}

ExitStatus runGraph(const GraphArguments& arguments, Console& console) {
    const std::string& path = arguments.typed.path;
    const std::optional<std::string>& find = arguments.typed.find;
    if (path.empty()) {
        throw Error(msg("Give a ge_proto file or a dump folder, as in: npuwb graph ge_proto_00001_Build.txt"));
    }
    console.recordAtEnd(graphEntry(path));
    const auto dumped = isFolder(path) ? listDumpedGraphs(path, console.job()) : std::vector<DumpedGraph>();
    const std::string file = dumped.empty() ? protoFileFor(path) : dumped.front().finalStage().path;
    console.claimOutputs(arguments.outputs, {path, file});
    const Graph graph = readGraph(openFile(file), console.job());

    Table stages{{{msg("Graph"), Align::Left}, {msg("Stage"), Align::Left}, {msg("File"), Align::Left}}};
    Json files = Json::array();
    for (const DumpedGraph& one : dumped) {
        for (const GraphFile& stage : one.stages) {
            stages.rows.push_back(
                {Cell::verbatim(one.graphId), Cell::verbatim(stage.stage), Cell::verbatim(stage.path)});
            files.push_back({{"graph", one.graphId}, {"stage", stage.stage}, {"file", stage.path}});
        }
    }
    const auto json = [&] {
        Json all = toJson(graph);
        all["stages"] = files;
        for (const NodeId id : find ? searchNodes(graph, *find) : std::vector<NodeId>()) {
            all["found"].push_back(graph.node(id).name);
        }
        return all;
    };
    const auto text = [&] {
        Blocks blocks = dumped.empty() || find ? Blocks() : Blocks{stages};
        append(blocks, find ? foundNodes(graph, *find) : graphBlocks(graph));
        return blocks;
    };
    return console.finish({.json = json, .text = text, .report = [&] { return graphDocument(graph); }});
}

}  // namespace

Subcommand graphSubcommand() {
    const auto arguments = std::make_shared<GraphArguments>();
    return {.name = GraphCommand::command,
            .summary = msg("Show which nodes of a dumped graph are fused, and where each node runs"),
            .examples =
                "  npuwb graph ge_proto_00001_Build.txt\n"
                "  npuwb graph graph_dumps --find conv1\n",
            .options = optionsOf(arguments->typed) + Options{arguments->outputs.pdfOption()},
            .run = [arguments](Console& console) { return runGraph(*arguments, console); }};
}

}  // namespace npuwb::cli
