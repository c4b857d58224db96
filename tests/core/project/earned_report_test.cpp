#include "tests/core/project/earned_report.h"

#include <random>

namespace npuwb::test {
namespace {

TEST_F(EarnedReport, AnAcceptanceIsSavedWithItsFigures) {
    predict("[1.5, 2.5, 3.6]");
    accept(WorkStep::Predictions);
    saveAndLoad();
    predict("[1.5, 2.5, 3.61]");
    EXPECT_TRUE(passes());
    EXPECT_THAT(text(), HasSubstr("The acceptance was given for mixed_float16 element-limit 2.86e-02"));
    predict("[1.5, 2.5, 3153.5]");
    EXPECT_FALSE(passes());
    EXPECT_THAT(text(), HasSubstr("element-limit was accepted at 2.86e-02, and is 900 now"));
}

TEST_F(EarnedReport, AnAcceptanceOfVersionOneIsBoundToItsInputsThroughUpdatesAndMoves) {
    predict("[1.5, 2.5, 3.6]");
    saveAndLoad();
    Json json = Json::parse(readFile(file));
    json["version"] = 1;
    json["accepted"]["accuracy"] = {{"reason", "Small"}, {"date", "2026-01-05"}, {"problems", {"mixed_float16:fail"}}};
    writeFile(file, json.dump());
    project = loadProject(file);
    std::filesystem::rename(scratch.path("p/npu.json"), scratch.path("p/moved.json"));
    project = withRelinkedInput(project, scratch.path("p/npu.json"), scratch.path("p/moved.json"));
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Accepted);

    predict("[1.5, 2.5, 900]");
    project = withRecordedInputs(project);
    saveAndLoad();
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Lapsed);
    EXPECT_THAT(text(), AllOf(HasSubstr("Small"), HasSubstr("2026-01-05"),
                              HasSubstr("changed since the acceptance was saved")));
    predict("[1.5, 2.5, 3.6]");
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Accepted);
}

TEST_F(EarnedReport, AcceptingAnUnusedModeDoesNotCoverPortingWithIt) {
    predict(right, "allow_hf32");
    project.comparisons.at(0).request.candidates.push_back({scratch.write("p/half.json", "[9, 9, 1]"), "fp16"});
    port("allow_hf32");
    accept(WorkStep::Predictions);
    EXPECT_TRUE(passes());
    port("force_fp16");
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Lapsed);
    accept(WorkStep::Predictions);
    saveAndLoad();
    EXPECT_TRUE(passes());
}

TEST_F(EarnedReport, OnlyASweepOfTheSameScriptAndModeClosesASweepsFailure) {
    sweep(allNan);
    preview();
    RunRecord capture = addRun(planCapture({.model = {.model = model}}));
    capture.state = RunState::Cancelled;
    capture.steps.front().outcome = StepOutcome::Stopped;
    saveRun(capture);
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Fail);
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Fail);

    const std::string first = std::exchange(script, scratch.write("p/other/eval.py", code));
    sweep(right);
    script = first;
    sweep(right, "allow_fp32");
    EXPECT_THAT(stateOf(WorkStep::Runs).assessment.problems(), Contains("sweep:train.py:mixed_float16:fail"));
    EXPECT_THAT(text(), HasSubstr("no later run has resolved"));
    port("allow_fp32");
    sweepPorted("allow_fp32");
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Pass) << "the code does not use the mode that failed";
    project.port.reset();
    sweep(right);
    EXPECT_TRUE(passes({{WorkStep::Runs, WorkStep::Predictions}}));
}

TEST_F(EarnedReport, ACancelledSweepNeitherFailsNorCloses) {
    const auto cancel = [this] {
        RunRecord run = addRun(planSweep({.script = script, .result = "out.json", .modes = {"mixed_float16"}}));
        run.state = RunState::Cancelled;
        for (StepRecord& step : run.steps) {
            step.outcome = StepOutcome::Stopped;
        }
        saveRun(run);
        return stateOf(WorkStep::Runs).verdict();
    };
    EXPECT_EQ(cancel(), std::nullopt);
    sweep(right);
    EXPECT_EQ(cancel(), Verdict::Pass);
    sweep(allNan);
    EXPECT_EQ(cancel(), Verdict::Fail);
}

TEST_F(EarnedReport, FilesOfASweepWithoutProofDoNotPassAsPredictions) {
    const RunRecord run = sweep(right);
    const auto request = requestOf<SweepRequest>(run);
    project.runs.clear();
    project.comparisons = {
        {.request = {.reference = savedResultOf(request, run.outputOf("cpu"), "cpu"),
                     .candidates = {{savedResultOf(request, run.outputOf("mixed_float16"), "mixed_float16")}}}}};
    EXPECT_TRUE(passes());
    put(run.logOf("mixed_float16"), "");
    EXPECT_THAT(stateOf(WorkStep::Predictions).assessment.problems(), ElementsAre("unproven:mixed_float16"));
}

TEST_F(EarnedReport, EmulatedDataMeetsARequirementOnlyIfThatIsAllowed) {
    const auto isEmulated = [this](WorkStep step) { return passes() && !passes({{step}}) && passes({{step}, true}); };
    const std::string folder = preview().outputOf("preview");
    EXPECT_TRUE(isEmulated(WorkStep::Runs));
    EXPECT_TRUE(isEmulated(WorkStep::Predictions));
    project.runs.clear();
    project.comparisons = {
        {.request = {.reference = folder + "/reference.npz", .candidates = {{folder + "/mixed_float16.npz"}}}}};
    EXPECT_TRUE(isEmulated(WorkStep::Predictions));
    scratch.write("p/model.h5", "other weights");
    EXPECT_FALSE(passes());
    predict(R"({"emulated": true, "y": [1.5, 2.5, 3.5]})");
    EXPECT_TRUE(isEmulated(WorkStep::Predictions));
    project.operators = sampleDumpRequest();
    accept(WorkStep::Operators);
    EXPECT_TRUE(isEmulated(WorkStep::Operators));
}

TEST_F(EarnedReport, ChecksCountOnlyForTheirOwnHostAndPython) {
    const MadeUpHost machine;
    machine.addWorkingStack();
    const EnvResult checks = checkEnvironment(*openHost(machine.spec()), {});
    project.environment = toText(toJson(checks));
    project.host = machine.spec();
    project.host.python = checks.setup.python;
    EXPECT_THAT(assessed().chip.text(), HasSubstr("910B3"));
    for (std::string HostSpec::*member :
         {&HostSpec::python, &HostSpec::ssh, &HostSpec::prefix, &HostSpec::cannScript}) {
        project.host = machine.spec();
        project.host.*member = "other";
        EXPECT_THAT(stateOf(WorkStep::Environment).assessment.checks, IsEmpty());
        EXPECT_FALSE(passes());
        EXPECT_THAT(text(), AllOf(HasSubstr("Run the checks again"), Not(HasSubstr("910B3"))));
    }
}

TEST_F(EarnedReport, NoDamageToAPassingProjectGoesUnsaid) {
    const MadeUpHost machine;
    machine.addWorkingStack();
    const std::string checks = toText(toJson(checkEnvironment(*openHost(machine.spec()), {})));
    project.host.snapshot = scratch.write("p/env.json", checks);
    project.environment = checks;
    // The made-up host has no device nodes, unless this machine does.
    if (standing(WorkStep::Environment) == Standing::Open) {
        accept(WorkStep::Environment);
    }
    port("mixed_float16");
    predict(right);
    const std::string emulated = preview().folder;
    const std::string swept = sweepPorted().folder;
    saveAndLoad();
    const Words files = {project.host.snapshot,
                         script,
                         scratch.path("p/cpu.json"),
                         scratch.path("p/npu.json"),
                         emulated + "/run.json",
                         swept + "/run.json",
                         swept + "/cpu/out/cpu.json",
                         swept + "/mixed_float16/log",
                         swept + "/mixed_float16/out/mixed_float16.json"};
    const Words previewFiles = {model, emulated + "/preview/out/preview.json", emulated + "/preview/out/reference.npz",
                                emulated + "/preview/out/mixed_float16.npz"};
    std::mt19937 random(17);
    for (const Words& parts : {files, previewFiles}) {
        ASSERT_TRUE(passes()) << text();
        for (std::size_t round = 0; round < parts.size() * 9; ++round) {
            const std::string& path = parts[round % parts.size()];
            const std::string whole = readFile(path);
            const std::size_t at = random() % (whole.size() - 2);
            const std::size_t damage = round / parts.size() % 3;
            if (damage == 0) {
                std::filesystem::remove(path);
            } else {
                writeFile(path, whole.substr(0, at) + std::string(damage == 1 ? 0 : whole.size() - at, '\x01'));
            }
            EXPECT_FALSE(passes()) << path << ", damage " << damage << " at " << at;
            writeFile(path, whole);
        }
        const std::string folder = project.runs.back();
        std::filesystem::rename(folder, folder + "-gone");
        EXPECT_FALSE(passes());
        project.runs.pop_back();
    }
}

}  // namespace
}  // namespace npuwb::test
