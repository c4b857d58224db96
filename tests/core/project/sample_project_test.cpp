#include "core/project/sample_project.h"

#include <filesystem>

#include "core/accuracy/compare.h"
#include "core/base/resources.h"
#include "core/dumps/report/report.h"
#include "core/fusion/profile/report.h"
#include "core/graph/graph_report.h"
#include "core/io/sample_files.h"
#include "core/logs/doctor.h"
#include "core/loss/report.h"
#include "core/project/acceptance.h"
#include "core/project/migration.h"
#include "core/project/run_kinds.h"
#include "core/runs/preview/result.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

constexpr const char* overflowingOperator = "classifier/power/Square";

TEST(SampleProject, ThePreviewTheDumpsAndTheFusedGraphNameOneOperator) {
    const Project project = sampleProject();
    const RunRecord run = loadRun(project.runs.at(0));
    EXPECT_EQ(run.state, RunState::Finished);
    EXPECT_EQ(readPreview(run, {}).modes.back().overflowed.at(0), overflowingOperator);
    EXPECT_EQ(toJson(compareDumps(sampleDumpRequest())).at("cause").at("operator"), overflowingOperator);
    const Json fusion = reportFusion(project.fusion.folders.value_or(FusionFolders())).json();
    EXPECT_EQ(fusion.at("verdict"), "pass");
    EXPECT_EQ(fusion.at("cases").at(0).at("synthetic"), true);
    EXPECT_THAT(fusion.at("groups").dump(), HasSubstr(overflowingOperator));
}

TEST(SampleProject, ItsPredictionsAreThoseOfItsRunWhichCanBeRepeated) {
    const RunRecord run = loadRun(sampleProject().runs.at(0));
    EXPECT_EQ(compare({.reference = run.outputOf("preview") + "/allow_hf32.npz",
                       .candidates = {{.path = "sample:emulated_hf32.json"}},
                       .tolerance = 1e-12})
                  .verdict(),
              Verdict::Pass);
    EXPECT_THAT(planAgain(run).command, HasSubstr(unpackSample("preview") + "/classifier.pb"));
}

TEST(SampleProject, HasStepsThatPassAreAcceptedAndAreOpen) {
    const Project project = sampleProject();
    std::map<WorkStep, Standing> standings;
    for (const AssessedStep& step : assessMigration(project, "").steps) {
        const auto accepted = project.accepted.find(step.step);
        standings[step.step] = standingOf(step.state, accepted == project.accepted.end() ? nullptr : &accepted->second);
    }
    EXPECT_EQ(standings.at(WorkStep::Environment), Standing::Open);
    EXPECT_EQ(standings.at(WorkStep::Predictions), Standing::Accepted);
    EXPECT_EQ(standings.at(WorkStep::Loss), Standing::Passed);
    EXPECT_EQ(project.decisions.size(), 3);
}

TEST(SampleProject, CopiesOfItsFilesKeepTheirLabels) {
    const Scratch scratch;
    const auto copyOf = [&](const std::string& name) { return scratch.write(name, resource("samples/" + name)); };
    EXPECT_TRUE(diagnoseLogs({copyOf("environment/train.log")}).isSample);
    const std::string loss = copyOf("loss/cpu_stand_in.log");
    EXPECT_EQ(toJson(compareLoss({.reference = copyOf("loss/cpu_reference.log"), .candidate = loss})).at("sample"),
              true);
    const Profile profile = readProfile(copyOf("fusion/on/classifier/profile/op_summary.csv"));
    EXPECT_EQ(toJson(profile).at("synthetic"), true);
    EXPECT_THAT(profileDocument(profile).stamp.text(), HasSubstr("Synthetic"));
    EXPECT_EQ(toJson(readGraph(openFile(copyOf("dumps/graph/ge_proto_00001_Build.txt")))).at("synthetic"), true);
    std::filesystem::copy(sampleDumpRequest().npu, scratch.path("npu"), std::filesystem::copy_options::recursive);
    EXPECT_TRUE(compareDumps({.npu = scratch.path("npu")}).isSynthetic);
}

TEST(SampleProject, NamesNoPathOfTheMachineThatMadeIt) {
    for (const Resource& file : allResources()) {
        if (file.name.starts_with("samples/preview/")) {
            EXPECT_THAT(std::string(file.bytes),
                        Not(testing::AnyOf(HasSubstr("/home/"), HasSubstr("/root/"), HasSubstr("/tmp/"))))
                << file.name;
        }
    }
}

}  // namespace
}  // namespace npuwb::test
