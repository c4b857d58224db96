
#include <filesystem>

#include "core/project/project_file.h"
#include "core/project/project_inputs.h"
#include "core/report/document_json.h"
#include "core/report/document_text.h"
#include "core/runs/record.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class ReportCommand : public testing::Test {
protected:
    void predict(const std::string& values) {
        project.comparisons = {{.request = {.reference = scratch.write("cpu.json", "[1, 2, 3]"),
                                            .candidates = {{scratch.write("npu.json", values), "mixed_float16"}}}}};
    }

    /// From a folder without the window's program, so that the report is saved as JSON.
    CommandResult report(std::vector<std::string> arguments = {}) const {
        saveProject(project, file);
        if (!pathExists(program)) {
            std::filesystem::copy_file(findProgram("npuwb").value_or(""), program);
        }
        arguments.insert(arguments.begin(), {"report", file});
        return run(program, arguments, {{"PATH", scratch.path("nowhere")}});
    }

    Scratch scratch;
    std::string file = scratch.path("model.npuwb");
    std::string program = scratch.path("npuwb");
    Project project;
};

TEST_F(ReportCommand, NothingDoneIsNoPass) {
    const CommandResult done = report();
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.errors, HasSubstr("nothing passes"));
}

TEST_F(ReportCommand, PassesUnlessARequiredStepIsNotDone) {
    predict("[1, 2, 3]");
    EXPECT_EQ(report({"--require", "accuracy"}).status, 0);
    const CommandResult done = report({"--require", "accuracy", "--require", "loss", "--json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(Json::parse(done.output).at("passed"), false);
    EXPECT_THAT(done.errors, HasSubstr("loss is required"));
    const CommandResult mistyped = report({"--require", "los"});
    EXPECT_EQ(mistyped.status, 2);
    EXPECT_THAT(mistyped.errors, HasSubstr("environment, port, configure, accuracy, loss"));
}

TEST_F(ReportCommand, AnAcceptedFailurePassesTheGateAndKeepsItsVerdict) {
    predict("[1, 2, 4]");
    EXPECT_EQ(report().status, 1);
    project.accepted[WorkStep::Predictions] = {"Not shipped", "The lead", "2026-01-05", {"mixed_float16:fail"}};
    project = withRecordedInputs(project);
    const CommandResult done = report({"--json"});
    EXPECT_EQ(done.status, 0);
    const Json step = Json::parse(done.output).at("steps").at(3);
    EXPECT_EQ(step.at("verdict"), "fail");
    EXPECT_EQ(step.at("standing"), "accepted");
    EXPECT_THAT(report().output, AllOf(HasSubstr("Not shipped"), HasSubstr("The lead on 2026-01-05")));
    predict("[1, 2, NaN]");
    const CommandResult lapsed = report();
    EXPECT_EQ(lapsed.status, 1);
    EXPECT_THAT(lapsed.output, HasSubstr("expired"));
}

TEST_F(ReportCommand, AnAcceptanceLapsesWhenItsFiguresGetClearlyWorse) {
    predict("[1, 2, 3.1]");
    saveProject(project, file);
    EXPECT_THAT(run("npuwb", {"project", file, "--accept", "accuracy=Small"}).output, HasSubstr("3.33e-02"));
    project = loadProject(file);
    EXPECT_EQ(report().status, 0);
    predict("[1, 2, 2703.001]");
    const CommandResult done = report({"--json"});
    EXPECT_EQ(done.status, 1);
    const Json acceptance = Json::parse(done.output).at("steps").at(3).at("acceptance");
    EXPECT_EQ(acceptance.at("bound_to"), "figures");
    EXPECT_THAT(acceptance.at("worse_figures").dump(), HasSubstr("accepted at 3.33e-02, and is 900 now"));
}

TEST_F(ReportCommand, EmulatedDataSatisfiesARequirementOnlyIfAllowed) {
    predict(R"({"emulated": true, "y": [1, 2, 3]})");
    const CommandResult done = report({"--require", "accuracy", "--json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(Json::parse(done.output).at("outlook").dump(), HasSubstr("--allow-emulated"));
    EXPECT_EQ(report({"--require", "accuracy", "--allow-emulated"}).status, 0);
}

TEST_F(ReportCommand, AMissingInputIsNamedInAReportThatIsStillWritten) {
    predict("[1, 2, 3]");
    std::filesystem::remove(scratch.path("npu.json"));
    const CommandResult done = report({"--pdf", scratch.path("r.pdf")});
    EXPECT_EQ(done.status, 2);
    EXPECT_THAT(done.errors, AllOf(HasSubstr("npu.json"), HasSubstr("r.pdf.json")));
    EXPECT_THAT(toTerminalText(parseDocument(*openFile(scratch.path("r.pdf.json"))).blocks, {}),
                AllOf(HasSubstr("could not be assessed"), HasSubstr("npu.json")));
}

TEST_F(ReportCommand, RefusesWhatIsNoProject) {
    EXPECT_EQ(run("npuwb", {"report", scratch.write("bad.npuwb", "{")}).status, 2);
    EXPECT_EQ(run("npuwb", {"report", scratch.path("absent.npuwb")}).status, 2);
    EXPECT_EQ(run("npuwb", {"report"}).status, 2);
}

TEST_F(ReportCommand, NeverOverwritesTheProjectOrAnInput) {
    predict("[1, 2, 3]");
    const std::string source = scratch.write("src/train.py", "import tensorflow as tf\n");
    project.port = {.input = parentFolder(source)};
    // With the last, it is the saved report that would be cpu.json.
    for (const std::string& output : {file, source, scratch.path("npu.json"), scratch.path("cpu")}) {
        const CommandResult done = report({"--pdf", output, "--force"});
        EXPECT_EQ(done.status, 2) << output;
        EXPECT_THAT(done.errors, HasSubstr("never overwritten"));
    }
    EXPECT_EQ(readFile(scratch.path("cpu.json")), "[1, 2, 3]");
}

TEST_F(ReportCommand, AsksNoHostAndRunsNoCode) {
    const std::string marker = scratch.path("marker");
    const std::string tattler = scratch.write("tattler", "#!/bin/sh\n: > '" + marker + "'\n");
    std::filesystem::permissions(tattler, std::filesystem::perms::owner_all);
    project.host = {.prefix = tattler, .cannScript = tattler, .python = tattler};
    project.port = {.input = parentFolder(scratch.write("src/train.py", "open('" + marker + "', 'w')\n"))};
    project.runs = {parentFolder(scratch.write("run/note", ""))};
    saveRun(
        {.folder = project.runs.front(), .kind = "sweep", .request = "{}", .host = project.host, .steps = {{"cpu"}}});
    const CommandResult done = report({"--pdf", scratch.path("r.pdf")});
    EXPECT_THAT(done.output, HasSubstr("may still be running"));
    EXPECT_FALSE(pathExists(marker));
    run(tattler, {});
    EXPECT_TRUE(pathExists(marker));
}

TEST(ReportOfTheSample, IsLabelledAndKeepsItsIdsInChinese) {
    const CommandResult done = run("npuwb", {"report", "--sample", "--json", "--lang", "zh_CN"});
    EXPECT_EQ(done.status, 1);
    const Json json = Json::parse(done.output);
    EXPECT_EQ(json.at("emulated_or_synthetic"), true);
    EXPECT_EQ(json.at("steps").at(3).at("step"), "accuracy");
    EXPECT_EQ(json.at("steps").at(3).at("standing"), "accepted");
}

}  // namespace
}  // namespace npuwb::test
