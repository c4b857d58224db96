
#include "core/base/parallel.h"
#include "tests/core/dumps/dump_set.h"

namespace npuwb::test {
namespace {

using DumpPairing = DumpSet;
using DumpComparison = DumpSet;
using testing::Pair;

constexpr const char* insertedMark = R"(attr { key: "_datadump_original_op_names" value { list { } } })";
constexpr const char* fusedMark =
    R"(attr { key: "_datadump_original_op_names" value { list { s: "scale" s: "conv" } } }
       output_desc { attr { key: "_datadump_origin_name" value { s: "scale" } } })";

TEST_F(DumpPairing, AFusedOperatorIsNotPairedByItsName) {
    reference("conv", x);
    reference("scale", scaledBy(x, 3));
    node("Conv2D", "conv", {}, fusedMark);
    dump("Conv2D", "conv", {}, {plainTensor(scaledBy(x, 3))});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_EQ(result.operators[0].tensors[0].referenceName, "scale:0");
    EXPECT_THAT(result.operators[0].originNames, ElementsAre("scale", "conv"));

    task = 0;
    dump("Conv2D", "conv", {}, {standingFor("scale", scaledBy(x, 3))});
    EXPECT_EQ(outcomeOf(byHeaders()), "pass");
}

TEST_F(DumpPairing, OnlyInsertedCastsAreSeenThrough) {
    add("Data", "a", {}, x, x);
    node("Cast", "made", {"a"}, insertedMark);
    dump("Cast", "made", {}, {plainTensor(x, DType::Float16)});
    add("Cast", "written", {"made"}, Values(x.size(), 1), Values(x.size(), 1), DType::Int32);
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_EQ(result.operators[1].tensors[0].referenceName, "a:0");
    EXPECT_EQ(result.operators[2].tensors[0].referenceName, "written:0");
}

TEST_F(DumpPairing, AnUnconnectedInputIsNotCounted) {
    add("Data", "a", {}, x, x);
    add("Data", "b", {}, scaledBy(x, 2), scaledBy(x, 2));
    node("Conv2D", "c", {"a", "", "b"});
    reference("c", x);
    dump("Conv2D", "c", {plainTensor(x), plainTensor(scaledBy(x, 2))}, {plainTensor(x)});
    EXPECT_EQ(compareDumps(byGraph()).operators[2].tensors[1].referenceName, "b:0");
}

TEST_F(DumpPairing, InputsAndOutputsInTwoFilesAreOneOperator) {
    add("Data", "a", {}, x, x);
    node("HcomAllReduce", "sum", {"a"});
    reference("sum", x);
    dump("HcomAllReduce", "sum", {plainTensor(x)}, {});
    dump("HcomAllReduce", "sum", {}, {plainTensor(x)});
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(result.operators.size(), 2);
    EXPECT_EQ(result.compared, 3);
}

TEST_F(DumpPairing, TheGraphBesideTheDumpIsFoundByItsName) {
    add("Data", "a", {}, x, x);
    writeGraph("graphs/pid_1_deviceid_0/ge_proto_00001_Build.txt", "init");
    EXPECT_THAT(compareDumps(byHeaders()).graphFile, IsEmpty());
    const std::string path = writeGraph("graphs/pid_1_deviceid_0/ge_proto_00002_Build.txt");
    DumpRequest request{scratch.path("tf"), scratch.path(folder)};
    const DumpResult result = compareDumps(request);
    EXPECT_EQ(result.graphFile, path);
    EXPECT_THAT(notesOf(result), HasSubstr(path));
    request.withoutGraph = true;
    EXPECT_THAT(compareDumps(request).graphFile, IsEmpty());
}

TEST_F(DumpPairing, AnotherModelsGraphIsRefused) {
    reference("a", x);
    dump("Mul", "a", {}, {plainTensor(x)});
    node("Mul", "other");
    EXPECT_THAT(errorOf([&] { compareDumps(byGraph()); }), HasSubstr("not the dump's graph"));
    node("Mul", "a", {}, "output_desc { shape { dim: 5 } }");
    EXPECT_THAT(errorOf([&] { compareDumps(byGraph()); }), HasSubstr("not the dump's graph"));
}

TEST_F(DumpPairing, FusionOnIsPairedWithFusionOffByOrigin) {
    dump("TransData", "trans_TransData_1", {}, {plainTensor(scaledBy(x, 7))});
    dump("Conv2D", "conv", {}, {standingFor("scale", scaledBy(x, 3))});
    dump("Relu", "relu", {}, {plainTensor(scaledBy(x, 4))});
    folder = "off/20240101000000/0/train/1/0";
    dump("TransData", "trans_TransData_1", {}, {plainTensor(x)});
    dump("Conv2D", "conv", {}, {plainTensor(x)});
    dump("Mul", "scale", {}, {plainTensor(scaledBy(x, 3))});
    dump("Relu", "relu", {}, {plainTensor(scaledBy(x, 3))});
    const DumpResult on = compareDumps({scratch.path("off"), scratch.path("npu")});
    EXPECT_EQ(on.referenceKind, ReferenceKind::NpuDump);
    EXPECT_THAT(rolesOf(on), ElementsAre("not_compared", "fine", "cause"));
    EXPECT_THAT(rolesOf(compareDumps({scratch.path("npu"), scratch.path("off")})),
                ElementsAre("not_compared", "not_compared", "fine", "cause"));
}

TEST_F(DumpPairing, TwoDumpsOfOneGraphPairTheirWeights) {
    dump("MatMul", "a", {plainTensor(scaledBy(x, 2))}, {plainTensor(scaledBy(x, 2))});
    folder = "old/20230101000000/0/train/1/0";
    dump("MatMul", "a", {plainTensor(x)}, {plainTensor(x)});
    EXPECT_EQ(outcomeOf(DumpRequest{scratch.path("old"), scratch.path("npu")}), "input at a");
    EXPECT_THAT(errorOf([&] { compareDumps({scratch.path("npu"), scratch.path("npu")}); }), HasSubstr("the same step"));
}

TEST_F(DumpComparison, WhatIsNotComparedIsCountedAndStopsNothing) {
    const std::string cut = add("Mul", "cut", {}, x, x);
    writeFile(cut, readFile(cut).substr(0, 100));
    dump("Mul", "unknown", {plainTensor(x)}, {plainTensor(x)});
    writeFile(reference("damaged", x), "\x93NUMPY");
    dump("Mul", "damaged", {}, {plainTensor(x)});
    writeReference(scratch, "tf", "turned", {4, 16}, x);
    dump("Mul", "turned", {}, {{.shape = {16, 4}, .values = x}});
    dump("Mul", "text", {}, {{.shape = {64}, .values = x, .typeCode = 13}});
    add("Mul", "a/b", {}, x, x);
    add("Mul", "a_b", {}, x, x);
    dump("Mul", "twice", {}, {plainTensor(scaledBy(x, 5))});
    add("Mul", "twice", {}, x, x);
    const DumpResult result = compareDumps(byHeaders());
    EXPECT_EQ(outcomeOf(result), "suspect");
    EXPECT_THAT(gapSubjectsOf(result), ElementsAre("outputs", "coverage", "unreadable", "shapes"));
    EXPECT_EQ(result.compared, 1);
    EXPECT_EQ(result.notCompared, 9);
    EXPECT_THAT(result.notComparedByReason,
                ElementsAre(Pair(SkipReason::UnreadableFile, 1), Pair(SkipReason::UnreadableReference, 1),
                            Pair(SkipReason::NoReference, 1), Pair(SkipReason::AmbiguousReference, 2),
                            Pair(SkipReason::InputWithoutGraph, 1), Pair(SkipReason::UnsupportedType, 1),
                            Pair(SkipReason::ShapeMismatch, 1), Pair(SkipReason::Repeated, 1)));
    EXPECT_THAT(result.operators[0].skip.value_or(Skip()).detail.text(), HasSubstr(cut));
}

TEST_F(DumpComparison, ComparingNothingIsAnError) {
    reference("other", x);
    dump("Mul", "a", {}, {plainTensor(x)});
    EXPECT_THAT(errorOf([&] { compareDumps(byHeaders()); }), HasSubstr("no computed tensor could be compared"));
    EXPECT_THAT(errorOf([&] {
                    compareDumps({scratch.path("npu"), scratch.path("tf")});
                }),
                HasSubstr("reference first"));
}

TEST_F(DumpComparison, EqualWeightsAloneDoNotPassAnotherBatchSize) {
    node("Const", "w");
    node("MatMul", "a", {"w"});
    reference("w", x);
    reference("a", Values(32, 1));
    dump("MatMul", "a", {plainTensor(x)}, {plainTensor(x)});
    EXPECT_THAT(errorOf([&] { compareDumps(byGraph()); }), HasSubstr("(64,) on the NPU and (32,) in the reference"));
}

TEST_F(DumpPairing, TheDebuggersFilesServeAsTheReference) {
    const std::string tensor =
        protoNumber(1, 1) + protoBytes(2, protoBytes(2, protoNumber(1, x.size()))) + protoBytes(4, rawBytes<float>(x));
    scratch.write("tf/run_1/_tfdbg_device_,job_localhost/dense/Mul_0_DebugIdentity_1700000000000000",
                  protoBytes(5, protoBytes(1, protoBytes(1, "dense/Mul:0:DebugIdentity") + protoBytes(8, tensor))));
    dump("Mul", "dense/Mul", {}, {plainTensor(scaledBy(x, 2))});
    const DumpResult result = compareDumps(byHeaders());
    EXPECT_EQ(result.referenceKind, ReferenceKind::Debugger);
    EXPECT_EQ(outcomeOf(result), "growth at dense/Mul");
}

TEST_F(DumpComparison, TheDefaultIsTheFirstStepOfTheLatestTrainingGraph) {
    reference("a", x);
    node("Mul", "a");
    for (const std::string step :
         {"20230101000000/0/train/1/0", "20240101000000/0/init/2/0", "20240101000000/0/train/1/10",
          "20240101000000/0/train/1/2", "20240101000000/1/train/1/2"}) {
        folder = "npu/" + step;
        dump("Mul", "a", {}, {plainTensor(x)});
        if (step.find("train") != std::string::npos) {
            dump("GetNext", "IteratorGetNext", {}, {plainTensor(x)});
        }
    }
    DumpRequest request = byHeaders();
    const auto chosen = [&] {
        const DumpSteps steps = compareDumps(request).npuSteps;
        return steps.offered[steps.chosen].folder;
    };
    EXPECT_THAT(chosen(), testing::EndsWith("20240101000000/0/train/1/2"));
    request.npuStep = {.device = "1"};
    EXPECT_THAT(chosen(), testing::EndsWith("1/train/1/2"));
    request.npuStep = {.step = "5"};
    EXPECT_THAT(errorOf(chosen), AllOf(HasSubstr("no step"), HasSubstr("10")));
    request = {request.reference, request.npu, writeGraph("given.txt", "init")};
    EXPECT_THAT(chosen(), testing::EndsWith("init/2/0"));
}

TEST_F(DumpComparison, PartialResultsComeInOrderAndCancelStopsThem) {
    for (int i = 0; i < 80; ++i) {
        add("Mul", "op" + std::to_string(i), {}, x, scaledBy(x, 2));
    }
    std::stop_source stop;
    DumpResult first;
    const auto keepAndCancel = [&](DumpResult partial) {
        first = std::move(partial);
        stop.request_stop();
    };
    EXPECT_THROW(compareDumps(byHeaders(), {stop.get_token()}, keepAndCancel), Cancelled);
    EXPECT_TRUE(first.isPartial);
    EXPECT_EQ(first.operatorCount, 80);
    EXPECT_EQ(outcomeOf(first), "growth at op0");
}

TEST_F(DumpComparison, FiguresAreThoseOfPredictionsOnAnyNumberOfThreads) {
    const Values large = uniformValues(300'000, -4, 4);
    add("Mul", "a", {}, large, withNoise(large, 0.001));
    const DumpResult result = compareDumps(byHeaders());
    const Metrics full = measure(openTensor(result, 0, 0));
    const ThreadLimit oneThread(1);
    for (const DumpResult& each : {result, compareDumps(byHeaders())}) {
        const Metrics metrics = each.operators[0].tensors[0].metrics.value_or(Metrics());
        EXPECT_EQ(std::tie(metrics.relativeL2, metrics.cosine, metrics.maxDiff, metrics.meanDiff, metrics.exactMatches),
                  std::tie(full.relativeL2, full.cosine, full.maxDiff, full.meanDiff, full.exactMatches));
    }
}

TEST_F(DumpComparison, ATensorWhoseFileShrankGivesAnError) {
    const std::string path = add("Mul", "a", {}, x, x);
    const DumpResult result = compareDumps(byHeaders());
    writeFile(path, "");
    EXPECT_THAT(errorOf([&] { openTensor(result, 0, 0); }), HasSubstr("has changed"));
}

TEST(DumpRequests, SurviveJson) {
    const DumpRequest request{"tf", "npu", "graph.txt", true, {"0", "train", "3", "20240101000000"}, {.step = "4"}};
    EXPECT_EQ(fromJson<DumpRequest>(toJson(request)), request);
    EXPECT_THAT(errorOf([] { fromJson<DumpRequest>(Json{{"npu", 3}}); }), HasSubstr("\"npu\" takes text"));
}

}  // namespace
}  // namespace npuwb::test
