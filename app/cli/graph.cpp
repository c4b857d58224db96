#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/graph/graph_files.h"
#include "core/graph/graph_report.h"

namespace npuwb::cli {
namespace {

struct GraphArguments {
    std::optional<std::string> path;
    std::optional<std::string> find;
    std::optional<std::string> pdf;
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
    if (!arguments.path) {
        throw Error(msg("Give a ge_proto file or a dump folder, as in: npuwb graph ge_proto_00001_Build.txt"));
    }
    const auto dumped =
        isFolder(*arguments.path) ? listDumpedGraphs(*arguments.path, console.job()) : std::vector<DumpedGraph>();
    const std::string file = dumped.empty() ? protoFileFor(*arguments.path) : dumped.front().finalStage().path;
    const auto pdf = console.claimPdf(arguments.pdf, {*arguments.path, file});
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
    if (console.wantsJson()) {
        Json json = toJson(graph);
        json["stages"] = files;
        for (const NodeId id : arguments.find ? searchNodes(graph, *arguments.find) : std::vector<NodeId>()) {
            json["found"].push_back(graph.node(id).name);
        }
        console.printJson(json);
    } else {
        Blocks blocks = dumped.empty() || arguments.find ? Blocks() : Blocks{stages};
        append(blocks, arguments.find ? foundNodes(graph, *arguments.find) : graphBlocks(graph));
        console.print(blocks);
    }
    if (pdf) {
        console.savePdf(graphDocument(graph), *pdf);
    }
    return ExitStatus::Fine;
}

}  // namespace

Subcommand graphSubcommand() {
    const auto arguments = std::make_shared<GraphArguments>();
    return {.name = "graph",
            .summary = msg("Show what a dumped graph fused, and where its nodes run"),
            .examples =
                "  npuwb graph ge_proto_00001_Build.txt\n"
                "  npuwb graph graph_dumps --find conv1\n",
            .options = {{"FILE", &arguments->path, "", msg("A ge_proto file, its JSON, or a dump folder")},
                        {"--find", &arguments->find, "TEXT",
                         msg("List the nodes with this in their name, type or original operators")},
                        {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")}},
            .run = [arguments](Console& console) { return runGraph(*arguments, console); }};
}

}  // namespace npuwb::cli
