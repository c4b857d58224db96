#include "core/fusion/report.h"

#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "core/base/strings.h"
#include "core/fusion/run.h"
#include "core/graph/graph_files.h"
#include "core/project/run_kinds.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

/// Synthetic files, laid out as on a server.
class FusionFolderReport : public testing::Test {
protected:
    void writeOutputs(const std::string& folder, double value) const {
        scratch.write(folder + "/y.npz", zipBytes({{"y.npy", npyBytes({2}, {value, 2})}}));
    }

    /// Each member takes 10 µs a step, and all of them fused 12.
    void writeSide(const std::string& folder, const std::vector<std::string>& members, bool isFused) const {
        std::string nodes;
        std::string rows;
        for (const std::string& member : members) {
            nodes += isFused ? fmt::format(R"(s: "{}" )", member) : fmt::format(R"(op {{ name: "{}" }})", member);
            rows += member + ",Abs,AI_CORE,10\n";
        }
        if (isFused) {
            nodes = R"(op { name: "autofuse_0" type: "AscBackend" attr { key: "_datadump_original_op_names" )"
                    "value { list { " +
                    nodes + "} } } }";
            rows = "autofuse_0,AscBackend,AI_CORE,12\n";
        }
        scratch.write(folder + "/graphs/pid_1_deviceid_0/ge_proto_00000009_graph_1_Build.txt",
                      "graph { " + nodes + " }");
        scratch.write(folder + "/PROF_1/mindstudio_profiler_output/op_summary_20260105101500.csv",
                      "Op Name,OP Type,Task Type,Task Duration(us)\n" + rows + rows + rows);
        writeOutputs(folder, 1);
    }

    void writePair(const std::string& name, const std::vector<std::string>& members) const {
        writeSide("off" + name, members, false);
        writeSide("on" + name, members, true);
        writeOutputs("cpu" + name, 1);
    }

    Json report() const { return reportFusion({scratch.path("off"), scratch.path("on"), scratch.path("cpu")}).json(); }

    Scratch scratch;
};

TEST_F(FusionFolderReport, GivesTheGainOfOneCase) {
    writePair("", {"a", "b", "c"});
    const Json json = report();
    EXPECT_EQ(json["verdict"], "pass") << json;
    ASSERT_EQ(json["groups"].size(), 1);
    EXPECT_EQ(json["groups"][0]["before_us"], 30);
    EXPECT_EQ(json["groups"][0]["after_us"], 12);
    EXPECT_EQ(reportFusion(scratch.path("off"), scratch.path("on")).json()["cases"][0]["reference"], "off");
    EXPECT_EQ(reportFusion(scratch.path("on"), scratch.path("off")).json()["cases"][0]["fused_when_off"], true);
}

TEST_F(FusionFolderReport, HoldsACaseToItsGroup) {
    const FusionCase& known = fusionCases().front();
    std::vector<std::string> members;
    std::ranges::transform(known.group, std::back_inserter(members), &FusionMember::name);
    writePair("/" + known.id, members);
    EXPECT_EQ(report()["cases"][0]["fused"], "yes");
    members.back() = "another";
    writePair("/" + known.id, members);
    EXPECT_EQ(report()["cases"][0]["fused"], "in_part");
    EXPECT_EQ(report()["verdict"], "fail");
}

TEST_F(FusionFolderReport, SaysWhatEachCaseLacksAndPassesNone) {
    for (const char* name : {"/1 no graph", "/2 no profile", "/3 wrong", "/4 cut"}) {
        writePair(name, {"a", "b"});
    }
    std::filesystem::remove_all(scratch.path("on/1 no graph/graphs"));
    std::filesystem::remove_all(scratch.path("on/2 no profile/PROF_1"));
    writeOutputs("on/3 wrong", 1.5);
    scratch.write("on/4 cut/graphs/pid_1_deviceid_0/ge_proto_00000009_graph_1_Build.txt", "graph { op { name: \"a");
    const Json cases = report()["cases"];
    ASSERT_EQ(cases.size(), 4);
    EXPECT_EQ(cases[0]["fused"], "unknown");
    EXPECT_EQ(cases[0]["verdict"], "suspect");
    EXPECT_THAT(cases[0]["missing"].dump(), HasSubstr("DUMP_GE_GRAPH=2"));
    EXPECT_EQ(cases[1]["accuracy"], "suspect");
    EXPECT_TRUE(cases[1]["gain"].is_null());
    EXPECT_THAT(cases[1]["missing"].dump(), HasSubstr("msprof --export"));
    EXPECT_EQ(cases[2]["accuracy"], "fail");
    EXPECT_EQ(cases[2]["accuracy_off"], "pass");
    EXPECT_EQ(cases[3]["fused"], "unknown");
}

TEST_F(FusionFolderReport, DoesNotPassWhatTheCpuFolderLacks) {
    writePair("", {"a", "b"});
    const std::string array = npyBytes({2}, {1, 2});
    scratch.write("on/y.npz", zipBytes({{"y.npy", array}, {"z.npy", array}}));
    EXPECT_EQ(report()["verdict"], "suspect");
    EXPECT_THAT(report()["cases"][0]["missing"].dump(), HasSubstr("not compared: z"));
    writeOutputs("on", 1);
    std::filesystem::remove(scratch.path("cpu/y.npz"));
    EXPECT_EQ(report()["verdict"], "suspect");
    EXPECT_EQ(report()["cases"][0]["accuracy"], "suspect");
    EXPECT_THAT(errorOf([&] {
                    reportFusion({scratch.path("off"), scratch.path("on"), scratch.path("off")});
                }),
                HasSubstr("given twice"));
}

TEST_F(FusionFolderReport, AnEarlierRunsGraphProvesNothing) {
    writePair("", {"a", "b"});
    scratch.write("on/graphs/pid_2_deviceid_0/ge_proto_00000009_graph_1_Build.txt", R"(graph { op { name: "a" } })");
    EXPECT_EQ(report()["cases"][0]["fused"], "no");
    EXPECT_THAT(listDumpedGraphs(scratch.path("on")).front().folder, HasSubstr("pid_2"));
}

TEST_F(FusionFolderReport, TheProfilesMustAgreeWithTheGraphs) {
    const std::string table = "/PROF_1/mindstudio_profiler_output/op_summary_20260105101500.csv";
    for (const auto& [from, to] : {std::pair("on", "off"), {"off", "on"}}) {
        writePair("", {"a", "b"});
        scratch.write(to + table, readFile(scratch.path(from + table)));
        EXPECT_EQ(report()["verdict"], "suspect") << to;
    }
}

TEST_F(FusionFolderReport, ACrashInALogFails) {
    writePair("", {"a", "b"});
    for (const std::string side : {"on", "off", "cpu"}) {
        scratch.write(side + "/run.log", "Traceback (most recent call last):\n  File \"a.py\", line 3\nKeyError: 1\n");
        EXPECT_EQ(report()["verdict"], "fail") << side;
        scratch.write(side + "/run.log", "step 1 done\n");
        EXPECT_EQ(report()["verdict"], "pass") << side;
    }
}

TEST_F(FusionFolderReport, DoesNotPassACaseThatOnlyTheCpuHas) {
    writePair("/one", {"a", "b"});
    writePair("/two", {"a", "b"});
    writeOutputs("cpu/three", 1);
    EXPECT_EQ(report()["cases"][2]["case"], "three");
    EXPECT_EQ(report()["verdict"], "suspect");
}

TEST_F(FusionFolderReport, NoDamageLeavesAPassThatDoesNotListIt) {
    for (const std::string name : {"/one", "/two"}) {
        writePair(name, {"a", "b"});
    }
    for (const std::string side : {"off", "on", "cpu"}) {
        std::filesystem::remove(scratch.path(side + "/two/y.npz"));
        for (const char* output : {"y", "z", "loss"}) {
            scratch.write(side + "/two/" + output + ".npy", npyBytes({2}, {1, 2}));
        }
    }
    ASSERT_EQ(report()["verdict"], "pass");
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
        if (entry.is_regular_file()) {
            paths.push_back(entry.path());
        }
    }
    std::ranges::sort(paths);
    std::mt19937 random(17);
    for (std::size_t round = 0; round < 3 * paths.size(); ++round) {
        const std::string& path = paths[round / 3];
        const std::string content = readFile(path);
        if (round % 3 == 0) {
            std::filesystem::remove(path);
        } else if (round % 3 == 1) {
            writeFile(path, content.substr(0, random() % 30));
        } else {
            writeFile(path, std::string(content).replace(content.size() / 2, std::string::npos, 40, '}'));
        }
        const Assessment assessment =
            reportFusion({scratch.path("off"), scratch.path("on"), scratch.path("cpu")}).assessment;
        if (assessment.verdict() == Verdict::Pass) {
            EXPECT_THAT(path, HasSubstr("op_summary")) << round % 3;
            EXPECT_THAT(assessment.leftOut, testing::Contains(testing::EndsWith(":gain"))) << path << round % 3;
        }
        writeFile(path, content);
    }
}

TEST_F(FusionFolderReport, RefusesFoldersWithNothingToReport) {
    writeSide("off", {"a"}, false);
    const auto against = [&](const char* on) {
        return errorOf([&] { reportFusion(scratch.path("off"), scratch.path(on)); });
    };
    EXPECT_THAT(against("on"), HasSubstr("no such folder"));
    scratch.write("on/notes.md", "");
    EXPECT_THAT(against("on"), HasSubstr("contains no graph dump"));
    EXPECT_THAT(against("off"), HasSubstr("given twice"));
}

TEST(FusionRun, PlansThreeProcessesACaseAndRefusesFlagsThatWouldBeDropped) {
    FusionRunRequest request;
    const RunPlan plan = planFusionRun(request);
    ASSERT_EQ(plan.steps.size(), 3 * fusionCases().size());
    EXPECT_TRUE(std::ranges::all_of(plan.steps, isStepName, &RunStep::name));
    EXPECT_EQ(plan.steps[1].environment.at("AUTOFUSE_FLAGS"), "--enable_autofuse=false");
    EXPECT_EQ(plan.steps.back().environment.at("AUTOFUSE_FLAGS"), fusionCases().back().flags().text());
    EXPECT_EQ(planAgain({.kind = plan.kind, .request = plan.request}).command, plan.command);
    request.flags = "--enable_autofuse=True";
    EXPECT_THAT(errorOf([&] { planFusionRun(request); }), HasSubstr("would not apply these flags"));
}

}  // namespace
}  // namespace npuwb::test
