#include "core/dumps/report/vendor_csv.h"
#include "tests/core/dumps/dump_set.h"

namespace npuwb::test {
namespace {

using DumpCauses = DumpSet;
/// The cases in which msaccucmp gives a wrong answer, or none.
using VendorBlindSpots = DumpSet;

TEST_F(VendorBlindSpots, AnOutputAQuarterTooLargeFails) {
    add("Data", "a", {}, x, x);
    add("Mul", "b", {"a"}, x, scaledBy(x, 1.25));
    add("Relu", "c", {"b"}, x, scaledBy(x, 1.25));
    for (const DumpRequest& request : {byGraph(), byHeaders()}) {
        const DumpResult result = compareDumps(request);
        EXPECT_EQ(outcomeOf(result), "growth at b");
        EXPECT_EQ(result.verdict(), Verdict::Fail);
        EXPECT_THAT(rolesOf(result), ElementsAre("fine", "cause", "inherits"));
        EXPECT_NEAR(result.operators[1].error.value_or(0), 0.25, 1e-6);
        EXPECT_NEAR(result.operators[1].growth.value_or(0), 512, 1e-2);
    }
}

TEST_F(VendorBlindSpots, AScalarLossOf900Fails) {
    writeReference(scratch, "tf", "loss", {}, {2.3});
    dump("Mean", "loss", {}, {{.shape = {}, .values = {900}}});
    EXPECT_EQ(outcomeOf(byHeaders()), "growth at loss");
}

TEST_F(VendorBlindSpots, NanIsAnOverflowWithOrWithoutInf) {
    add("Log", "a", {}, x, withFirst(x, {nan}), DType::Float16);
    EXPECT_EQ(outcomeOf(byHeaders()), "overflow at a");
    task = 0;
    dump("Log", "a", {}, {plainTensor(withFirst(x, {nan, inf}), DType::Float16)});
    EXPECT_THAT(compareDumps(byHeaders()).cause.value_or(DumpCause()).summary.text(), HasSubstr("1 NaN and 1 Inf"));
}

TEST_F(VendorBlindSpots, ValuesAgainstAZeroReferenceFail) {
    add("Sub", "a", {}, scaledBy(x, 0), x);
    add("Relu", "b", {"a"}, scaledBy(x, 0), x);
    const DumpResult result = compareDumps(byGraph());
    EXPECT_THAT(rolesOf(result), ElementsAre("cause", "inherits"));
    EXPECT_THAT(result.cause.value_or(DumpCause()).summary.text(), HasSubstr("all zero in the reference"));
}

TEST_F(VendorBlindSpots, GroupedFiltersAndVolumesAreCompared) {
    const Values filter = uniformValues(std::size_t{3} * 3 * 20);
    const Values volume = uniformValues(std::size_t{2} * 3 * 2 * 4 * 19);
    writeReference(scratch, "tf", "filter", {3, 3, 1, 20}, filter);
    writeReference(scratch, "tf", "volume", {2, 3, 2, 4, 19}, volume);
    dump("Mul", "filter", {}, {{{3, 3, 1, 20}, filter, DType::Float16, Layout::FractalZ, "HWCN", 20}});
    dump("Conv3D", "volume", {}, {{{2, 3, 2, 4, 19}, volume, DType::Float16, Layout::Ndc1hwc0, "NDHWC"}});
    const DumpResult result = compareDumps(byHeaders());
    EXPECT_THAT(rolesOf(result), ElementsAre("fine", "fine"));
    EXPECT_EQ(result.compared, 2);
}

TEST_F(VendorBlindSpots, ANodeWithADotIsFound) {
    scratch.write("tf/layer.0_Mul.0.1700000000000000.npy", npyBytes({x.size()}, x));
    dump("Mul", "layer.0/Mul", {}, {plainTensor(x)});
    EXPECT_EQ(compareDumps(byHeaders()).compared, 1);
}

TEST_F(VendorBlindSpots, AHealthyGraphWithConstantsPasses) {
    node("Const", "w");
    node("Mul", "a", {"w"});
    reference("w", x);
    reference("a", x);
    dump("Mul", "a", {plainTensor(x)}, {plainTensor(x)});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_EQ(result.compared, 2);
    EXPECT_EQ(result.notCompared, 0);

    const Table table = vendorTable(result);
    ASSERT_EQ(table.rows.size(), 3);
    std::vector<std::string> lines;
    for (const std::vector<Cell>& row : table.rows) {
        EXPECT_EQ(row.size(), table.columns.size());
        std::string& line = lines.emplace_back();
        for (const Cell& cell : row) {
            line += cell.exact() + "|";
        }
    }
    EXPECT_THAT(lines[0], testing::StartsWith("0|Const|w|NaN|NaN|w|NaN|NaN|NaN|NaN|NaN|"));
    EXPECT_THAT(lines[2], testing::StartsWith("1|Mul|a|float32|NaN|a|float64|a:output:0|[64]|NaN|1.000000|0.000000|"));
    EXPECT_EQ(table.columns[15].title.text(), "StandardDeviation");
}

TEST_F(DumpCauses, InputsThatDifferComeBeforeAnyOverflow) {
    add("Exp", "early", {}, x, withFirst(x, {inf}));
    add("Data", "batch", {}, x, scaledBy(x, 2));
    EXPECT_EQ(outcomeOf(byGraph()), "input at batch");
    EXPECT_EQ(outcomeOf(byHeaders()), "input at batch");
}

TEST_F(DumpCauses, WeightsThatDifferAreSeenAtTheirConsumer) {
    node("Variable", "w");
    node("MatMul", "a", {"w"});
    reference("w", x);
    reference("a", x);
    dump("MatMul", "a", {plainTensor(scaledBy(x, 2))}, {plainTensor(scaledBy(x, 2))});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "input at a");
    EXPECT_THAT(result.cause.value_or(DumpCause()).summary.text(), HasSubstr("(w:0)"));
}

TEST_F(DumpCauses, OverflowComesBeforeGrowthWhichIsStillMarked) {
    add("Mul", "a", {}, x, scaledBy(x, 2));
    add("Exp", "b", {"a"}, x, withFirst(x, {65504}), DType::Float16);
    add("Sub", "c", {"b"}, x, withFirst(x, {nan}), DType::Float16);
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "overflow at b");
    EXPECT_THAT(rolesOf(result), ElementsAre("further_cause", "cause", "inherits"));
}

TEST_F(DumpCauses, AMaskThatTheReferenceHasTooIsNoOverflow) {
    add("Add", "mask", {}, withFirst(x, {-inf}), withFirst(x, {-inf}));
    add("Cast", "saturated", {"mask"}, withFirst(x, {-inf}), withFirst(x, {-65504}), DType::Float16);
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    add("Softmax", "weights", {"mask"}, x, withFirst(x, {nan}));
    EXPECT_EQ(outcomeOf(byGraph()), "overflow at weights");
}

TEST_F(DumpCauses, NanOnlyInTheReferenceIsSuspect) {
    add("Log", "a", {}, withFirst(x, {nan}), x);
    EXPECT_EQ(outcomeOf(byHeaders()), "suspect");
}

TEST_F(DumpCauses, AnOverflowWithoutAReferenceIsTheCauseOnlyIfHarmFollows) {
    dump("Cast", "trans_Cast_1", {}, {plainTensor(withFirst(x, {inf}), DType::Float16)});
    add("Select", "a", {}, x, x);
    EXPECT_EQ(outcomeOf(byHeaders()), "suspect");
    add("Mul", "b", {}, x, withFirst(x, {inf}));
    EXPECT_EQ(outcomeOf(byHeaders()), "overflow at trans_Cast_1");
}

TEST_F(DumpCauses, AnInputThatChangedSinceItWasWrittenIsOverwritten) {
    add("Mul", "a", {}, x, x);
    node("Reshape", "view", {"a"});
    node("Relu", "b", {"view"});
    reference("view", x);
    reference("b", x);
    dump("Relu", "b", {plainTensor(withFirst(x, {50}))}, {plainTensor(withFirst(x, {50}))});
    EXPECT_EQ(outcomeOf(byGraph()), "overwritten at b");
}

TEST_F(DumpCauses, OtherPaddingAndUpdatesInPlaceAreNotOverwritten) {
    MadeTensor tiled{{1, 4, 4, 4}, x, DType::Float16, Layout::Nc1hwc0};
    MadeTensor updated = plainTensor(scaledBy(x, 2));
    updated.address = 0x2000;
    node("Mul", "a");
    node("Relu", "b", {"a"});
    node("Scale", "c", {"b"});
    writeReference(scratch, "tf", "a", tiled.shape, x);
    reference("b", x);
    reference("c", updated.values);
    dump("Mul", "a", {}, {tiled});
    tiled.padding = nan;
    dump("Relu", "b", {tiled}, {plainTensor(x)});
    dump("Scale", "c", {updated}, {updated});
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
}

TEST_F(DumpCauses, GradualErrorIsSuspect) {
    std::vector<std::string> inputs;
    for (const double error : {0.001, 0.003, 0.009, 0.027, 0.081}) {
        const std::string name = "op" + std::to_string(task);
        add("Mul", name, inputs, x, scaledBy(x, 1 + error));
        inputs = {name};
    }
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "suspect");
    EXPECT_THAT(rolesOf(result), ElementsAre("fine", "fine", "fine", "drifts", "drifts"));
}

TEST_F(DumpCauses, BFloat16MayRoundMore) {
    add("Mul", "a", {}, Values(8, 1.012), Values(8, 1), DType::BFloat16);
    EXPECT_EQ(outcomeOf(byHeaders()), "pass");
    task = 0;
    dump("Mul", "a", {}, {plainTensor(Values(8, 1), DType::Float16)});
    EXPECT_EQ(outcomeOf(byHeaders()), "growth at a");
}

TEST_F(DumpCauses, OnlyAncestorsPassAnErrorOn) {
    add("Data", "in", {}, x, scaledBy(x, 1.008));
    add("Mul", "left", {"in"}, x, scaledBy(x, 1.02));
    add("Mul", "right", {}, x, scaledBy(x, 1.03));
    EXPECT_EQ(outcomeOf(byGraph()), "growth at right");
}

TEST_F(DumpCauses, ErrorsAreTracedThroughOperatorsThatWereNotCompared) {
    add("Data", "in", {}, x, scaledBy(x, 1.008));
    node("Mul", "hidden", {"in"});
    add("Mul", "a", {"hidden"}, x, scaledBy(x, 1.02));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    add("Mul", "b", {"hidden"}, x, scaledBy(x, 1.5));
    EXPECT_THAT(compareDumps(byGraph()).cause.value_or(DumpCause()).summary.text(),
                HasSubstr("may have started in one of them"));
}

TEST_F(DumpCauses, AFaultInAnOperatorWithoutADumpPointsAtIt) {
    node("Mul", "hidden");
    node("Relu", "a", {"hidden"});
    reference("hidden", x);
    reference("a", x);
    dump("Relu", "a", {plainTensor(scaledBy(x, 2))}, {plainTensor(scaledBy(x, 2))});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "suspect");
    EXPECT_THAT(rolesOf(result), ElementsAre("inherits"));
    EXPECT_THAT(gapsOf(result), HasSubstr("It comes from hidden"));
}

TEST_F(DumpCauses, AHarmlessInfDoesNotTakeTheBlameForAnotherFault) {
    node("Fill", "mask");
    dump("Fill", "mask", {}, {plainTensor(withFirst(x, {-inf}))});
    add("Softmax", "a", {"mask"}, x, x);
    add("Mul", "b", {"a"}, x, scaledBy(x, 2));
    EXPECT_EQ(outcomeOf(byGraph()), "growth at b");
    EXPECT_EQ(outcomeOf(byHeaders()), "growth at b");
}

TEST_F(DumpCauses, AProducerWithALaterClockStillComesFirst) {
    add("Relu", "b", {"a"}, x, scaledBy(x, 2));
    add("Mul", "a", {}, x, scaledBy(x, 2));
    EXPECT_EQ(outcomeOf(byGraph()), "growth at a");
}

TEST_F(DumpCauses, ALoopInTheGraphEnds) {
    add("Merge", "a", {"b"}, x, x);
    add("Mul", "b", {"a"}, x, scaledBy(x, 2));
    EXPECT_EQ(outcomeOf(byGraph()), "growth at b");
}

TEST_F(DumpCauses, OverflowIsFoundWithoutAReference) {
    dump("Mul", "a", {plainTensor(x)}, {plainTensor(x)});
    EXPECT_EQ(outcomeOf(alone()), "pass");
    const MadeTensor saturated = plainTensor(withFirst(x, {-65504}), DType::Float16);
    dump("Exp", "b", {plainTensor(x)}, {saturated});
    dump("Neg", "c", {saturated}, {saturated});
    const DumpResult result = compareDumps(alone());
    EXPECT_THAT(rolesOf(result), ElementsAre("fine", "cause", "inherits"));
    EXPECT_EQ(result.compared, 6);
}

TEST_F(DumpCauses, NanFromBeforeTheDumpedOperatorsBlamesNoneOfThem) {
    dump("Relu", "a", {plainTensor(withFirst(x, {nan}))}, {plainTensor(withFirst(x, {nan}))});
    const DumpResult result = compareDumps(alone());
    EXPECT_EQ(outcomeOf(result), "suspect");
    EXPECT_THAT(gapsOf(result), HasSubstr("from an operator that was not dumped"));
}

TEST_F(DumpCauses, TheSearchGoesOnToTheStepThatOverflows) {
    for (const char* step : {"0", "2", "10"}) {
        folder = std::string("npu/20240101000000/0/train/1/") + step;
        dump("Exp", "a", {}, {plainTensor(task == 0 ? x : withFirst(x, {inf}))});
    }
    const DumpResult result = compareDumps(alone());
    EXPECT_EQ(outcomeOf(result), "overflow at a");
    EXPECT_EQ(result.npuSteps.offered[result.npuSteps.chosen].step, "2");
}

TEST_F(DumpCauses, ARecordNamesAnOperatorWhoseOutputIsClean) {
    writeDump(scratch, folder, overflowRecord(7));
    EXPECT_EQ(outcomeOf(alone()), "overflow at stream 2, task 7");
    task = 7;
    dump("MatMul", "a", {plainTensor(x)}, {plainTensor(x)});
    const DumpResult result = compareDumps(alone());
    EXPECT_EQ(outcomeOf(result), "overflow at a");
    EXPECT_THAT(result.cause.value_or(DumpCause()).summary.text(), HasSubstr("inside it"));
}

}  // namespace
}  // namespace npuwb::test
