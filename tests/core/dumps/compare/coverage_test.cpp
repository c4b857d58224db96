#include <filesystem>
#include <random>

#include "core/dumps/report/report.h"
#include "tests/core/dumps/dump_set.h"

namespace npuwb::test {
namespace {

class DumpCoverageRules : public DumpSet {
protected:
    struct Part {
        std::string node;
        std::string path;
    };

    /// A healthy chain op0, op1 and so on, whose last operator is the graph's output. Returns its files.
    std::vector<Part> addChain(int length) {
        std::vector<Part> parts;
        std::vector<std::string> inputs;
        for (int i = 0; i < length; ++i) {
            const std::string name = "op" + std::to_string(i);
            parts.push_back({name, add("Mul", name, inputs, x, x)});
            parts.push_back({name, reference(name, x)});
            inputs = {name};
        }
        node("NetOutput", "Node_Output", inputs);
        return parts;
    }

    void addStep(const std::string& place, const std::string& name, const Values& values) {
        folder = "npu/" + place;
        dump("Mul", name, {}, {standingFor(name, values)});
    }
};

TEST_F(DumpCoverageRules, ATenthMayBeMissingAndIsListed) {
    const std::vector<Part> parts = addChain(10);
    std::filesystem::remove(parts[2].path);
    const DumpResult result = compareDumps(byGraph());
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_THAT(result.assessment().leftOut, testing::Contains("op1:0"));
    EXPECT_THAT(joinMessages(dumpHeadline(result).lines).text(), HasSubstr("op1:0"));
    std::filesystem::remove(parts[7].path);
    const DumpResult less = compareDumps(byGraph());
    EXPECT_THAT(gapsOf(less), HasSubstr("Only 8 of 10"));
    EXPECT_EQ(less.assessment().checks.back().figure, 0.2);
    EXPECT_EQ(less.assessment().checks.back().limit, 0.1);
}

TEST_F(DumpCoverageRules, AnOutputOfTheGraphMayNotBeMissing) {
    const std::vector<Part> parts = addChain(20);
    for (const Part& part : {parts[38], parts[39]}) {
        const std::string content = readFile(part.path);
        std::filesystem::remove(part.path);
        EXPECT_THAT(gapSubjectsOf(compareDumps(byGraph())), ElementsAre("outputs"));
        EXPECT_THAT(gapSubjectsOf(compareDumps(byHeaders())), ElementsAre("outputs"));
        writeFile(part.path, content);
    }
}

TEST_F(DumpCoverageRules, OneUnreadableFileIsOneTooMany) {
    const std::vector<Part> parts = addChain(20);
    std::filesystem::resize_file(parts[4].path, 100);
    for (const DumpRequest& request : {byGraph(), alone()}) {
        EXPECT_THAT(gapSubjectsOf(compareDumps(request)), ElementsAre("unreadable"));
    }
    std::filesystem::remove(parts[4].path);
    scratch.write(folder + "/8734512", "");
    EXPECT_THAT(gapSubjectsOf(compareDumps(byGraph())), ElementsAre("unreadable"));
}

TEST_F(DumpCoverageRules, NanNeverStandsBesideAPass) {
    const std::vector<Part> parts = addChain(20);
    task = 3;
    dump("Mul", "op3", {}, {standingFor("op3", withFirst(x, {nan}))});
    reference("op3", withFirst(x, {nan}));
    EXPECT_THAT(gapsOf(compareDumps(byGraph())), HasSubstr("NaN on both sides"));
    std::filesystem::remove(parts[7].path);
    EXPECT_EQ(outcomeOf(byGraph()), "overflow at op3");
    task = 3;
    dump("Mul", "op3", {}, {standingFor("op3", withFirst(x, {inf}))});
    EXPECT_THAT(gapsOf(compareDumps(byGraph())), HasSubstr("op3 contains 1 Inf"));
}

TEST_F(DumpCoverageRules, AGuessedPairingNeitherPassesNorFails) {
    reference("conv/Conv2D", x);
    dump("Conv2D", "conv/Conv2D", {}, {plainTensor(x)});
    EXPECT_THAT(gapSubjectsOf(compareDumps(byHeaders())), ElementsAre("pairing"));
    reference("conv/Conv2D", scaledBy(x, 2));
    EXPECT_EQ(compareDumps(byHeaders()).verdict(), Verdict::Suspect);
    add("Relu", "named", {}, x, x);
    EXPECT_EQ(compareDumps(byHeaders()).verdict(), Verdict::Fail);
    reference("conv/BiasAdd", x);
    const DumpResult result = compareDumps(byHeaders());
    EXPECT_EQ(result.verdict(), Verdict::Suspect);
    EXPECT_THAT(result.cause.value_or(DumpCause()).summary.text(), HasSubstr("those of conv_BiasAdd"));
}

TEST_F(DumpCoverageRules, AnOverflowOnAnyDeviceOrStepFails) {
    add("Mul", "a", {}, x, x);
    addStep("20240101000000/0/train/1/1", "a", scaledBy(x, 3));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    for (const char* place : {"20240101000000/1/train/1/0", "20240101000000/0/train/1/5", "20240101000000/0/eval/2/3",
                              "20240101000002/1/train/1/0", "20231231235958/1/train/1/0"}) {
        addStep(place, "a", withFirst(x, {inf}));
        const DumpResult result = compareDumps(byGraph());
        EXPECT_EQ(outcomeOf(result), "overflow at a") << place;
        EXPECT_EQ(result.verdict(), Verdict::Fail);
        EXPECT_THAT(toJson(result)["cause"]["folder"].dump(), HasSubstr(place));
        EXPECT_EQ(outcomeOf(alone()), "overflow at a") << place;
        std::filesystem::remove_all(scratch.path(folder));
    }
}

TEST_F(DumpCoverageRules, AChosenDeviceAndAnEarlierRunAreLeftOutByName) {
    add("Mul", "a", {}, x, x);
    addStep("20230101000000/1/train/1/0", "a", withFirst(x, {inf}));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    addStep("20240101000000/1/train/1/0", "a", withFirst(x, {inf}));
    DumpRequest request = byGraph();
    request.npuStep.device = "0";
    const DumpResult result = compareDumps(request);
    EXPECT_EQ(outcomeOf(result), "pass");
    EXPECT_THAT(result.leftOut, testing::Contains(scratch.path(folder)));
}

TEST_F(DumpCoverageRules, ADeviceWithoutReadableDumpsIsAGap) {
    add("Mul", "a", {}, x, x);
    std::filesystem::create_directories(scratch.path("npu/20231231000000/0/train/1/0"));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    for (const char* place : {"1", "1/train", "1/train/1/0"}) {
        std::filesystem::create_directories(scratch.path(std::string("npu/20240101000000/") + place));
        EXPECT_THAT(gapSubjectsOf(compareDumps(byGraph())), ElementsAre("empty-folder")) << place;
    }
    scratch.write("npu/20240101000000/1/train/1/0/Mul.a.0.2.1700000000000000.gz", "packed");
    DumpRequest request = alone();
    EXPECT_EQ(outcomeOf(request), "suspect");
    request.npuStep.device = "0";
    EXPECT_EQ(outcomeOf(request), "pass");
}

TEST_F(DumpCoverageRules, ADeviceThatIsCutShortIsAGap) {
    addChain(4);
    addStep("20240101000000/1/train/1/0", "op0", x);
    EXPECT_THAT(gapSubjectsOf(compareDumps(alone())), ElementsAre("short-folder"));
}

TEST_F(DumpCoverageRules, HostsAndLateDevicesAreOneRun) {
    addStep("node1/20240101001200/0/train/1/0", "a", x);
    for (const char* place :
         {"node0/20240101001158/0/train/1/0", "node0/20240101001200/0/train/1/0", "node1/20240101000000/1/train/1/0"}) {
        addStep(place, "a", withFirst(x, {inf}));
        EXPECT_EQ(outcomeOf(alone()), "overflow at a") << place;
        std::filesystem::remove_all(scratch.path(folder));
    }
}

TEST_F(DumpCoverageRules, ADeviceThatMayBeOfTheRunIsAGap) {
    addStep("20240101000000/0/train/1/0", "a", x);
    addStep("20240101000000/1/train/1/0", "a", x);
    addStep("20240101000005/0/train/1/0", "a", x);
    DumpRequest request = alone();
    EXPECT_THAT(gapSubjectsOf(compareDumps(request)), ElementsAre("other-devices"));
    request.npuStep.time = "20240101000005";
    EXPECT_EQ(outcomeOf(request), "pass");
}

TEST_F(DumpCoverageRules, AMaskThatTheReferenceConfirmsIsNoOverflowInOtherSteps) {
    add("Mul", "mask", {}, withFirst(x, {-inf}), withFirst(x, {-inf}));
    addStep("20240101000000/0/train/1/1", "mask", withFirst(x, {-inf, -inf}));
    EXPECT_EQ(outcomeOf(byGraph()), "pass");
    addStep("20240101000000/0/train/1/2", "mask", withFirst(x, {-inf, inf}));
    EXPECT_EQ(outcomeOf(byGraph()), "overflow at mask");
}

TEST_F(DumpCoverageRules, ACauseDoesNotHideAnOverflowElsewhere) {
    add("Mul", "a", {}, x, scaledBy(x, 2));
    addStep("20240101000000/1/train/1/0", "a", withFirst(x, {nan}));
    const Assessment assessment = compareDumps(byGraph()).assessment();
    EXPECT_THAT(assessment.problems(), ElementsAre("a:growth", "a:overflow"));
    EXPECT_NEAR(assessment.checks[0].figure.value_or(0), 1, 1e-6);
}

TEST_F(DumpCoverageRules, NoDamageLeavesAPassThatDoesNotListIt) {
    std::vector<Part> parts = addChain(12);
    for (const char* place : {"1/train/1/0", "0/train/1/1"}) {
        folder = std::string("npu/20240101000000/") + place;
        for (int i = 0; i < 12; ++i) {
            const std::string name = "op" + std::to_string(i);
            parts.push_back({name, dump("Mul", name, {}, {standingFor(name, x)})});
        }
    }
    writeGraph("ge_proto_00001_Build.txt");
    ASSERT_EQ(outcomeOf(byHeaders()), "pass");
    std::mt19937 random(17);
    for (int round = 0; round < 150; ++round) {
        const Part& part = parts[random() % parts.size()];
        const std::string content = readFile(part.path);
        const int harm = round % 3;
        if (harm == 0) {
            std::filesystem::remove(part.path);
        } else if (harm == 1) {
            writeFile(part.path, content.substr(0, random() % content.size()));
        } else {
            // These bytes are NaN in float32 and in float64.
            writeFile(part.path, std::string(content).replace(content.size() - 8 * (1 + random() % 16), 8, 8, '\xFF'));
        }
        const Assessment assessment = compareDumps(byHeaders()).assessment();
        if (assessment.verdict() == Verdict::Pass) {
            EXPECT_EQ(harm, 0) << part.path;
            EXPECT_THAT(assessment.leftOut, testing::Contains(testing::EndsWith(part.node + ":0"))) << part.path;
        }
        writeFile(part.path, content);
    }
}

}  // namespace
}  // namespace npuwb::test
