#include "core/dumps/read/reference_folder.h"
#include "core/dumps/report/remedy.h"
#include "tests/core/dumps/dump_set.h"

namespace npuwb::test {
namespace {

/// Graphs and dumps as the TensorFlow adapter and the device lay them out.
class AdapterDumps : public DumpSet {
protected:
    static std::string parentSlot(int slot) {
        return R"(attr { key: "_parent_node_index" value { i: )" + std::to_string(slot) + " } }";
    }

    void addVariable(const std::string& name) {
        node("Variable", name);
        reference(name, x);
    }

    static std::string adviceOf(const DumpResult& result) {
        std::vector<Message> advice;
        std::ranges::transform(dumpRemedies(result), std::back_inserter(advice), &DumpRemedy::advice);
        return joinMessages(advice).text();
    }

    const Values twice = scaledBy(x, 2);
};

TEST_F(AdapterDumps, VariablesThatAreDumpedUpdatedAreNoOtherInput) {
    add("Mul", "grad", {}, x, x);
    for (const std::string type : {"ApplyMomentum", "ApplyAdamD", "AssignAdd", "Assign", "ScatterUpdate"}) {
        addVariable(type + "/w");
        node(type, type, {type + "/w", "grad"});
        reference(type, twice);
        dump(type, type, {plainTensor(twice), plainTensor(x)}, {plainTensor(twice)});
    }
    node("Neg", "later", {"Assign/w"});
    reference("later", x);
    dump("Neg", "later", {plainTensor(twice)}, {plainTensor(x)});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_THAT(result.notComparedByReason, ElementsAre(testing::Pair(SkipReason::Updated, 6)));
}

TEST_F(AdapterDumps, BatchNormUpdatesItsMovingFiguresButNotItsScale) {
    add("Mul", "a", {}, x, x);
    for (const char* name : {"scale", "offset", "mean", "variance"}) {
        addVariable(name);
    }
    node("BNTrainingUpdate", "bn", {"a", "a", "a", "scale", "offset", "mean", "variance"});
    reference("bn", x);
    std::vector<MadeTensor> inputs(7, plainTensor(x));
    inputs[5] = inputs[6] = plainTensor(twice);
    dump("BNTrainingUpdate", "bn", inputs, {plainTensor(x)});
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    inputs[3] = plainTensor(twice);
    --task;
    dump("BNTrainingUpdate", "bn", inputs, {plainTensor(x)});
    EXPECT_EQ(outcomeOf(byGraph()), "input at bn");
}

TEST_F(AdapterDumps, AWrongUpdateIsTheOptimisersFault) {
    add("Mul", "grad", {}, x, x);
    addVariable("w");
    node("ApplyGradientDescent", "update", {"w", "grad"});
    reference("update", x);
    dump("ApplyGradientDescent", "update", {plainTensor(twice), plainTensor(x)}, {plainTensor(twice)});
    EXPECT_EQ(outcomeOf(byGraph()), "growth at update");
    --task;
    dump("ApplyGradientDescent", "update", {plainTensor(withFirst(x, {nan})), plainTensor(x)}, {});
    EXPECT_EQ(outcomeOf(byGraph()), "overflow at update");
    EXPECT_EQ(outcomeOf(DumpRequest{.npu = scratch.path("npu"), .graph = writeGraph()}), "overflow at update");
}

TEST_F(AdapterDumps, AVariableMayBeSetToInfOnPurpose) {
    const Values best = withFirst(x, {inf});
    add("Fill", "value", {}, best, best);
    addVariable("best");
    node("Assign", "reset", {"best", "value"});
    reference("reset", best);
    dump("Assign", "reset", {plainTensor(best), plainTensor(best)}, {plainTensor(best)});
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
}

TEST(FedInputs, AreKnownUnderEachOfTheirNames) {
    for (const char* name : {"_arg_in/x_1_2_7_0_arg", "_arg_in/x_1_2_7", "in/x_1_2_arg"}) {
        EXPECT_EQ(withoutFeedMarks({name, 0}).text(), "in/x_1:2") << name;
    }
    EXPECT_EQ(withoutFeedMarks({"max_arg", 0}).text(), "max_arg:0");
}

TEST_F(AdapterDumps, AnotherBatchIsNotBlamedOnAnOperator) {
    node("Data", "_arg_batch_0_3_0_arg");
    node("Relu", "a", {"_arg_batch_0_3_0_arg"});
    reference("a", x);
    dump("Relu", "a", {plainTensor(twice)}, {plainTensor(twice)});
    EXPECT_THAT(adviceOf(compareDumps(byGraph())),
                AllOf(HasSubstr("same checkpoint and batch"), Not(HasSubstr("vendor"))));
    reference("_arg_batch_0_0", x);
    EXPECT_EQ(outcomeOf(byGraph()), "input at a");
}

TEST_F(AdapterDumps, AConversionOfAnotherBatchIsAnInputThatDiffers) {
    node("Data", "batch_0_arg");
    reference("batch", x);
    node("Cast", "trans_Cast_1", {"batch_0_arg"});
    dump("Cast", "trans_Cast_1", {}, {plainTensor(twice, DType::Float16)});
    add("Relu", "a", {"trans_Cast_1"}, x, twice);
    EXPECT_EQ(outcomeOf(byGraph()), "input at trans_Cast_1");
}

TEST_F(AdapterDumps, TensorsAreFollowedIntoAndOutOfCalls) {
    node("PartitionedCall", "weights", {}, R"(subgraph_name: "first")");
    node("PartitionedCall", "work", {"", "weights"}, R"(subgraph_name: "second")");
    node("NetOutput", "Node_Output", {"work"});
    subgraph("first");
    node("Const", "other");
    addVariable("w");
    node("NetOutput", "first_out", {"other", "w"},
         "input_desc { " + parentSlot(1) + " } input_desc { " + parentSlot(0) + " }");
    subgraph("second");
    node("Data", "second_Data_1", {}, parentSlot(1));
    node("Relu", "a", {"second_Data_1"});
    node("NetOutput", "second_out", {"a"});
    reference("a", x);
    dump("Relu", "a", {plainTensor(x)}, {plainTensor(x)});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_EQ(result.operators[0].tensors[0].referenceName, "w:0");
    task = 0;
    dump("Relu", "a", {plainTensor(twice)}, {plainTensor(twice)});
    EXPECT_EQ(outcomeOf(byGraph()), "input at a");
}

TEST_F(AdapterDumps, ASubgraphsFolderIsPartOfTheStep) {
    folder = "npu/20240101000000/0/ge_default_1_1/1/0";
    dump("Assign", "w/Assign", {}, {plainTensor(x)});
    folder = "npu/20240101000000/0/ge_default_1_11/2/0";
    add("Relu", "a", {}, x, x);
    add("Relu", "b", {"a"}, x, x);
    folder = "npu/20240101000000/0/ge_default_1_sub_1_know/3/0";
    add("Relu", "c", {"b"}, x, x);
    EXPECT_EQ(outcomeOf(byHeaders()), "pass");
    add("Relu", "head", {"c"}, x, twice);
    const DumpResult result = compareDumps(byHeaders());
    EXPECT_EQ(outcomeOf(result), "growth at head");
    EXPECT_EQ(result.operators.size(), 4);
}

TEST_F(AdapterDumps, TheGraphNamesTheFoldersOfItsBranches) {
    add("Relu", "a", {}, x, x);
    add("Relu", "b", {"a"}, x, x);
    subgraph("cond/true");
    folder = "npu/20240101000000/0/cond_true/2/0";
    add("Relu", "c", {}, x, twice);
    DumpRequest request = byGraph();
    request.npuStep.graph = "train";
    EXPECT_EQ(outcomeOf(request), "growth at c");
}

TEST_F(AdapterDumps, AModelThatIsCutIntoTwoGraphsIsComparedWhole) {
    add("Relu", "a", {}, x, x);
    add("Relu", "b", {"a"}, x, x);
    writeGraph("ge_proto_00001_Build.txt");
    scratch.write("ge_proto_00002_Build.txt", R"(graph { name: "rest" op { name: "c" type: "Relu" } })");
    folder = "npu/20240101000000/0/rest/2/0";
    reference("c", twice);
    dump("Relu", "c", {}, {plainTensor(twice)});
    EXPECT_EQ(outcomeOf(byHeaders()), "pass");
    reference("c", x);
    const DumpResult result = compareDumps(byHeaders());
    EXPECT_EQ(outcomeOf(result), "growth at c");
    EXPECT_EQ(result.verdict(), Verdict::Fail);
}

TEST_F(AdapterDumps, AnOutputAtANullAddressDoesNotSpoilItsFile) {
    MadeTensor absent = plainTensor(x);
    absent.hasPayload = false;
    dump("Split", "a", {}, {absent, {.shape = {x.size()}, .values = withFirst(x, {inf})}});
    const DumpResult result = compareDumps(alone());
    EXPECT_EQ(outcomeOf(result), "overflow at a");
    EXPECT_THAT(result.notComparedByReason, ElementsAre(testing::Pair(SkipReason::NoData, 1)));
}

TEST_F(AdapterDumps, AShortStatisticsRowOfAnUnsupportedTypeDoesNotSpoilItsFile) {
    const auto search = [&](const std::string& rows) {
        scratch.write(folder + "/Mul.a.1.2.1700000000000000.csv",
                      "Input/Output,Index,Data Size,Data Type,Format,Shape,Count,Max Value,Nan Count\n" + rows);
        scratch.write(folder + "/Mul.b.2.2.1700000000000001.csv", "Input/Output,Index,Nan Count\nOutput,0,0\n");
        return outcomeOf(alone());
    };
    EXPECT_EQ(search("Input,0,8,DT_STRING,ND,1,NA,NA\nOutput,0,8,DT_FLOAT,ND,2,2,1,0\n"), "pass");
    EXPECT_EQ(search("Input,0,8,DT_STRING,ND,1,NA,NA\nOutput,0,8,DT_FLOAT,ND,2,2,nan,1\n"), "overflow at a");
    EXPECT_EQ(search("Output,0,8,DT_FLOAT,ND,2,2,1"), "suspect");
    EXPECT_EQ(search(""), "suspect");
}

TEST_F(AdapterDumps, ARecordFindsItsOperatorWithoutAStreamOrByItsOwnName) {
    writeDump(scratch, folder, {.name = "a", .outputs = {plainTensor(x)}, .task = 7, .stream = 65535});
    writeDump(scratch, folder, overflowRecord(7));
    EXPECT_EQ(outcomeOf(alone()), "overflow at a");
    folder = "npu/20240202000000/0/train/1/0";
    MadeDump record = overflowRecord(900);
    record.task = task = 4;
    dump("Mul", "b", {}, {plainTensor(x)});
    const std::string path = writeDump(scratch, folder, record);
    EXPECT_EQ(outcomeOf(alone()), "overflow at b");
    writeFile(path, "");
    EXPECT_THAT(gapsOf(compareDumps(alone())), HasSubstr("Its file name suggests the operator b"));
}

}  // namespace
}  // namespace npuwb::test
