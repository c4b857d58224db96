#include <fmt/format.h>

#include <filesystem>

#include "core/graph/graph_files.h"
#include "core/graph/graph_picture.h"
#include "core/graph/graph_report.h"
#include "core/graph/node_insight.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::string originsAttribute(const std::string& names) {
    return fmt::format(R"(attr {{ key: "_datadump_original_op_names" value {{ list {{ s: [{}] }} }} }})", names);
}

// Synthetic: no compiler wrote it.
Graph fusedGraph() {
    return readGraph(bytesInMemory(
        "g", fmt::format(R"(graph {{
        op {{ name: "w" type: "Const" {0} }}
        op {{ name: "x\"]; rm" type: "Data" }}
        op {{ name: "conv" type: "Conv2D" input: "x\"]; rm:0" input: "w:0" {0} }}
        op {{ name: "renamed" type: "Relu" input: "conv:0" {1} }}
        op {{ name: "autofuse_pointwise_0_2Abs_Exp" type: "AscBackend" input: "renamed:0" }}
        op {{ name: "where" type: "Where" input: "renamed:-1" attr {{ key: "_ge_attr_op_kernel_lib_name" value {{ s: "aicpu_tf_kernel" }} }} }} }})",
                         originsAttribute(R"("conv", "bn", "bn")"), originsAttribute(R"("relu", "relu")"))));
}

TEST(GraphInsight, TellsFusedNodesFromRenamedOnesAndConstants) {
    const Graph graph = fusedGraph();
    const Json json = toJson(graph);
    EXPECT_EQ(json.at("fused_nodes"), Json::parse(R"({"autofuse_pointwise_0_2Abs_Exp": [], "conv": ["conv", "bn"]})"));
    EXPECT_EQ(json.at("ai_cpu_nodes"), Json::array({"where"}));
    EXPECT_EQ(json.at("data_edges"), 4);
    EXPECT_EQ(json.at("control_edges"), 1);
    EXPECT_THAT(memberTypesOf(graph.nodes()[4]), ElementsAre("Abs", "Abs", "Exp"));
    EXPECT_THAT(searchNodes(graph, "BN conv2"), ElementsAre(NodeId{2}));
    EXPECT_THAT(counterpartsIn(graph, {.name = "later", .originNames = {{"bn", "relu"}}}),
                ElementsAre(NodeId{2}, NodeId{3}));
}

TEST(GraphInsight, LaysOutTheNeighbourhoodFromTopToBottom) {
    const Graph graph = fusedGraph();
    EXPECT_THAT(nodesAround(graph, {{NodeId{2}}, 1, true}), ElementsAre(NodeId{2}, NodeId{1}, NodeId{0}, NodeId{3}));
    const GraphPicture picture = layOutPicture(graph, {{NodeId{2}}, 1}, {}, std::chrono::seconds(60));
    ASSERT_EQ(picture.nodes.size(), 3);
    EXPECT_THAT(picture.nodes[0].lines, ElementsAre("conv", "Conv2D", "conv", "bn"));
    EXPECT_LT(picture.nodes[1].centre.y, picture.nodes[0].centre.y);
    EXPECT_LT(picture.nodes[0].centre.y, picture.nodes[2].centre.y);
    EXPECT_EQ(picture.nodes[2].hiddenNeighbours, 2);
    EXPECT_EQ(picture.edges.size(), 2);
    EXPECT_THAT(errorOf([&] { layOutPicture(graph, {{NodeId{2}}}, {}, std::chrono::seconds(0)); }),
                HasSubstr("took too long"));
}

TEST(GraphFiles, ChoosesThePairAroundAutoFusion) {
    const Scratch scratch;
    int counter = 0;
    for (const char* name : {"1_PreRunBegin", "1_Build", "11_PreRunBegin", "11_AutoFuser_BeforeAutoFuse",
                             "11_AutoFuseAfterOptimize", "11_AutoFuser_AfterAllFuse", "11_Build"}) {
        scratch.write(fmt::format("pid_7/ge_proto_{:08}_graph_{}.txt", counter++, name), "");
    }
    const std::vector<DumpedGraph> graphs = listDumpedGraphs(scratch.path());
    ASSERT_EQ(graphs.size(), 2);
    EXPECT_EQ(graphs[0].graphId, "11");
    EXPECT_EQ(graphs[0].stages[graphs[0].before.value()].stage, "AutoFuser_BeforeAutoFuse");
    EXPECT_EQ(graphs[0].stages[graphs[0].after].stage, "AutoFuser_AfterAllFuse");
    EXPECT_EQ(graphs[1].before, 0);
    EXPECT_EQ(protoFileFor(scratch.write("pid_7/ge_onnx_00000042_graph_11_Build.pbtxt", "")),
              graphs[0].finalStage().path);
    const std::string lone = scratch.write("onnx/ge_onnx_00000001_graph_1_Build.pbtxt", "");
    EXPECT_THAT(errorOf([&] { protoFileFor(lone); }), HasSubstr("DUMP_GRAPH_FORMAT=ge_proto"));
    EXPECT_THAT(errorOf([&] { listDumpedGraphs(scratch.path("onnx")); }), HasSubstr("only ge_onnx"));
}

TEST(GraphFiles, TellsGraphsApartWhoseProtoNamesLackTheId) {
    const Scratch scratch;
    const auto writeBoth = [&](int counter, int id, const std::string& node) {
        const std::string proto =
            scratch.write(fmt::format("ge_proto_{:08}_Build.txt", counter),
                          fmt::format(R"(graph {{ name: "g{}" op {{ name: "{}" }} }})", id, node));
        return std::pair(
            scratch.write(fmt::format("ge_onnx_{:08}_graph_{}_Build.pbtxt", counter, id),
                          fmt::format(R"(ir_version: 6 graph {{ node {{ name: "{}" attribute {{ name: "id" }} }})"
                                      R"( node {{ name: "inner" op_type: "subgraph" }} name: "g{}" }})",
                                      node, id)),
            proto);
    };
    const auto [initOnnx, initProto] = writeBoth(0, 1, "Assign");
    const auto [trainOnnx, trainProto] = writeBoth(1, 11, "GatherV2");
    EXPECT_EQ(protoFileFor(initOnnx), initProto);
    EXPECT_EQ(protoFileFor(trainOnnx), trainProto);
    EXPECT_EQ(listDumpedGraphs(scratch.path()).size(), 2);
    std::filesystem::remove(initOnnx);
    EXPECT_EQ(protoFileFor(trainOnnx), trainProto);
    std::filesystem::remove(trainProto);
    EXPECT_THAT(errorOf([path = trainOnnx] { protoFileFor(path); }), HasSubstr("no ge_proto file of the same graph"));
}

}  // namespace
}  // namespace npuwb::test
