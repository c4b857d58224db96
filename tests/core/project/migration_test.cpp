#include "core/project/migration.h"

#include <filesystem>

#include "core/dumps/report/report.h"
#include "core/environment/snapshot.h"
#include "core/fusion/profile/pair.h"
#include "core/io/sha256.h"
#include "core/project/acceptance.h"
#include "core/project/sample_project.h"
#include "core/project/step.h"
#include "core/report/document_json.h"
#include "core/report/document_text.h"
#include "core/runs/sweep/sweep.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

const StepState passing{{{{"limit", "a", Verdict::Pass}}}};
const StepState doubtful{{{{"limit", "a", Verdict::Suspect}}}};
const StepState failing{.assessment = {{{"limit", "a", Verdict::Fail}}}, .nextStep = Message::verbatim("Fix a.")};

TEST(WorkSteps, AreFoundByTheirIds) {
    for (const WorkStep step : allWorkSteps()) {
        EXPECT_EQ(workStepFromId(workStepId(step)), step);
        EXPECT_EQ(standingOf(notStarted(step), nullptr), Standing::NotDone);
    }
    EXPECT_EQ(workStepFromId("overview"), std::nullopt);
}

TEST(Acceptances, NeedAProblemAndAReason) {
    EXPECT_THAT(errorOf([] { acceptProblems(passing, "Fine", ""); }), HasSubstr("no problem"));
    EXPECT_THAT(errorOf([] { acceptProblems({}, "Fine", ""); }), HasSubstr("no problem"));
    EXPECT_THAT(errorOf([] { acceptProblems(failing, " \n", ""); }), HasSubstr("Give a reason"));
    EXPECT_THAT(acceptProblems(failing, "Fine", "").date, testing::MatchesRegex("[0-9]{4}-[0-9]{2}-[0-9]{2}"));
}

TEST(Acceptances, CoverAMilderProblemButNotAWorseOrAnotherOne) {
    const Acceptance ofFailure = acceptProblems(failing, "Unused", "");
    const Acceptance ofDoubt = acceptProblems(doubtful, "Unused", "");
    EXPECT_EQ(standingOf(failing, nullptr), Standing::Open);
    EXPECT_EQ(standingOf(failing, &ofFailure), Standing::Accepted);
    EXPECT_EQ(standingOf(doubtful, &ofFailure), Standing::Accepted);
    EXPECT_EQ(standingOf(passing, &ofFailure), Standing::Passed);
    EXPECT_EQ(standingOf(failing, &ofDoubt), Standing::Lapsed);
    EXPECT_EQ(standingOf({{{{"limit", "a"}, {"limit", "b"}}}}, &ofFailure), Standing::Lapsed);
    EXPECT_EQ(standingOf({{{{"limit", ""}}}}, &ofFailure), Standing::Lapsed);
}

TEST(Outlooks, LeadThroughTheThreeStepsThatEveryoneNeeds) {
    std::map<WorkStep, StepState> states;
    EXPECT_EQ(outlookOf(states, {}).tone, Tone::Muted);
    for (const WorkStep step : {WorkStep::Environment, WorkStep::Port, WorkStep::Predictions}) {
        EXPECT_EQ(outlookOf(states, {}).step, step);
        states[step] = passing;
    }
    EXPECT_EQ(outlookOf(states, {}).step, std::nullopt);
    EXPECT_EQ(outlookOf(states, {}).tone, Tone::Good);
    states[WorkStep::Predictions].assessment.stampAs(Evidence::Emulated, Message::verbatim("Emulated"));
    EXPECT_EQ(outlookOf(states, {}).step, WorkStep::Runs);
    EXPECT_EQ(outlookOf(states, {}).tone, Tone::Warning);
}

TEST(Outlooks, PutFailuresBeforeDoubtsAndSkipWhatIsAccepted) {
    std::map<WorkStep, StepState> states = {
        {WorkStep::Environment, doubtful}, {WorkStep::Port, failing}, {WorkStep::Predictions, failing}};
    std::map<WorkStep, Acceptance> accepted;
    EXPECT_EQ(outlookOf(states, accepted).step, WorkStep::Port);
    accepted[WorkStep::Port] = acceptProblems(failing, "Unused", "");
    EXPECT_EQ(outlookOf(states, accepted).step, WorkStep::Operators);
    states[WorkStep::Operators] = passing;
    EXPECT_EQ(outlookOf(states, accepted).step, WorkStep::Predictions);
    accepted[WorkStep::Predictions] = accepted[WorkStep::Port];
    EXPECT_EQ(outlookOf(states, accepted).step, WorkStep::Environment);
    accepted[WorkStep::Environment] = accepted[WorkStep::Port];
    EXPECT_EQ(outlookOf(states, accepted).step, std::nullopt);
    EXPECT_EQ(outlookOf(states, accepted).tone, Tone::Warning);
}

class Migrations : public testing::Test {
protected:
    AssessedStep assessed(WorkStep step) const {
        return assessMigration(project, "").steps.at(static_cast<std::size_t>(step));
    }

    std::string reportText() const {
        return toTerminalText(migrationDocument(assessMigration(project, scratch.path("p.npuwb"))).blocks,
                              {.width = 400});
    }

    void predict(const std::string& exact, const std::string& mixed) {
        project.comparisons = {{.request = {.reference = scratch.write("cpu.json", "[1, 2, 3]"),
                                            .candidates = {{scratch.write("a.json", exact), "allow_fp32"},
                                                           {scratch.write("b.json", mixed), "mixed_float16"}}}}};
    }

    void addSweep(const std::string& name, const std::string& values, RunState state = RunState::Finished) {
        const SweepRequest request{
            .script = "/" + name + ".py", .result = "out.json", .modes = {"mixed_float16"}, .check = false};
        const RunRecord run{.folder = scratch.path(name),
                            .kind = "sweep",
                            .title = name,
                            .request = toJson(request).dump(),
                            .state = state,
                            .versions = {{"cann", "8.1.RC1"}},
                            .steps = {{.name = "cpu", .outcome = StepOutcome::Succeeded},
                                      {.name = "mixed_float16", .outcome = StepOutcome::Succeeded}}};
        scratch.write(name + "/cpu/out/" + sweepResultName(request, "cpu"), "[1, 2, 3]");
        scratch.write(name + "/mixed_float16/out/" + sweepResultName(request, "mixed_float16"), values);
        for (const StepRecord& step : run.steps) {
            scratch.write(name + "/" + step.name + "/out/timing.json",
                          R"({"seconds": 1, "calls": 1, "cut_short": false})");
        }
        saveRun(run);
        project.runs.push_back(run.folder);
    }

    Scratch scratch;
    Project project;
};

TEST_F(Migrations, AnEmptyProjectSaysThatNothingWasDoneOrKnown) {
    const Migration migration = assessMigration(project, "");
    EXPECT_EQ(migration.steps.size(), allWorkSteps().size());
    EXPECT_TRUE(migrationDocument(migration).stamp.empty());
    EXPECT_THAT(reportText(),
                AllOf(HasSubstr("No step is done yet"), HasSubstr("Not done: Environment, Port, Configure"),
                      testing::ContainsRegex("Chip +not known"), Not(HasSubstr("pass"))));
}

TEST_F(Migrations, AnAcceptanceOutlivesSimilarFiguresAndLapsesWithANewProblem) {
    predict("[1, 2, 3]", "[1, 2, 4]");
    const StepState state = assessed(WorkStep::Predictions).state;
    EXPECT_THAT(state.assessment.problems(), ElementsAre("mixed_float16:fail"));
    project.accepted[WorkStep::Predictions] = acceptProblems(state, "We ship allow_fp32", "The lead");
    predict("[1, 2, 3]", "[1, 2, 5]");
    const std::string text = reportText();
    EXPECT_THAT(
        text, AllOf(testing::ContainsRegex("Accuracy +[^ ]* ?fail +accepted"), HasSubstr("Accepted by The lead on 2")));
    EXPECT_NE(text.find("We ship allow_fp32"), text.rfind("We ship allow_fp32")) << "in the summary and the chapter";

    predict("[1, 2, 4]", "[1, 2, NaN]");
    EXPECT_THAT(reportText(),
                AllOf(HasSubstr("its acceptance has expired"),
                      HasSubstr("New problems since the acceptance: allow_fp32:fail, mixed_float16:nonfinite.")));
}

TEST_F(Migrations, APortsProblemsSurviveEditsElsewhereButCountEachPlace) {
    const std::string head = "import tensorflow as tf\n";
    const std::string mistake = "op.parameter_map['no_such_option'].b = True\n";
    const std::string options =
        "config = tf.ConfigProto()\n"
        "op = config.graph_options.rewrite_options.custom_optimizers.add()\n"
        "op.name = 'NpuOptimizer'\n" +
        mistake;
    project.port = {.input = parentFolder(scratch.write("src/train.py", head + options))};
    const StepState state = assessed(WorkStep::Port).state;
    ASSERT_EQ(state.verdict(), Verdict::Fail);
    EXPECT_THAT(state.assessment.problems(), Contains(testing::EndsWith(":train.py")));
    const Acceptance acceptance = acceptProblems(state, "Known", "");
    scratch.write("src/train.py", head + "\nrate = 1\n" + options);
    EXPECT_EQ(standingOf(assessed(WorkStep::Port).state, &acceptance), Standing::Accepted);
    scratch.write("src/train.py", head + options + mistake);
    EXPECT_EQ(standingOf(assessed(WorkStep::Port).state, &acceptance), Standing::Lapsed);
    EXPECT_THAT(listFolder(scratch.path()), ElementsAre(scratch.path("src")));
}

TEST_F(Migrations, ThePortFollowsTheDecisions) {
    project.port = samplePortRequest();
    constexpr std::string_view mark = "unreviewed:";
    for (const std::string& problem : assessed(WorkStep::Port).state.assessment.problems()) {
        if (problem.starts_with(mark)) {
            project.decisions.fixes[problem.substr(mark.size())] = FixDecision::Accepted;
        }
    }
    EXPECT_THAT(project.decisions.fixes, Not(IsEmpty()));
    EXPECT_THAT(assessed(WorkStep::Port).state.assessment.problems(),
                Not(Contains(testing::StartsWith("unreviewed:"))));
}

TEST_F(Migrations, AMissingOrDamagedInputStopsOnlyItsOwnStep) {
    predict("[1, 2, 3]", "[1, 2, 4]");
    project.accepted[WorkStep::Predictions] = acceptProblems(assessed(WorkStep::Predictions).state, "Known", "");
    std::filesystem::remove(scratch.path("b.json"));
    project.environment = "{\"snapshot\": 3}";
    project.options.mode = "mixed_float16";
    const Migration migration = assessMigration(project, "");
    EXPECT_THAT(migration.steps.front().error.text(), HasSubstr("The project's checks"));
    EXPECT_THAT(assessed(WorkStep::Predictions).error.text(), HasSubstr("b.json"));
    EXPECT_EQ(standingOf(migration, WorkStep::Predictions), Standing::NotDone);
    EXPECT_EQ(standingOf(migration, WorkStep::Configure), Standing::Passed);
    EXPECT_EQ(outlookOf(migration).title.text(), "2 steps could not be assessed: Environment, Accuracy");
    EXPECT_THAT(reportText(), testing::ContainsRegex("b.json .* missing"));
}

TEST_F(Migrations, AChangedInputIsNamedAndJudgedAsItIsNow) {
    predict("[1, 2, 3]", "[1, 2, 3]");
    project = withRecordedInputs(project);
    EXPECT_THAT(reportText(), Not(testing::ContainsRegex("Changed since|[(]changed")));
    const std::string changed = scratch.write("b.json", "[1, 2, 9]");
    EXPECT_EQ(assessed(WorkStep::Predictions).state.verdict(), Verdict::Fail);
    EXPECT_THAT(reportText(), AllOf(HasSubstr("Changed since the project was saved"), HasSubstr("b.json (changed)"),
                                    HasSubstr(sha256(*openFile(changed)))));
}

TEST_F(Migrations, TheNewestEndedSweepGivesTheVerdictThePredictionsAndTheVersion) {
    addSweep("old", "[1, 2, 3]");
    addSweep("new", "[1, 2, 4]");
    addSweep("going", "[1, 2, 3]", RunState::Running);
    EXPECT_THAT(assessed(WorkStep::Runs).state.assessment.problems(),
                ElementsAre("sweep:new:mixed_float16:fail", "sweep:old:mixed_float16:suspect"));
    EXPECT_THAT(assessed(WorkStep::Predictions).state.assessment.problems(), ElementsAre("mixed_float16::fail"));
    EXPECT_THAT(reportText(), AllOf(HasSubstr("These predictions are from the run “Sweep of new”"),
                                    HasSubstr("8.1.RC1 (from the run"), HasSubstr("Sweep of going")));
    predict("[1, 2, 3]", "[1, 2, 3]");
    EXPECT_EQ(assessed(WorkStep::Predictions).state.verdict(), Verdict::Pass);
}

TEST_F(Migrations, TheSamplesChipIsNeverTakenForADevices) {
    project.host.snapshot = scratch.write("env.json", toJson(loadSnapshot("sample:environment/snapshot.json")).dump());
    const Migration migration = assessMigration(project, "");
    EXPECT_THAT(migration.chip.text(), HasSubstr("not from a device"));
    EXPECT_THAT(migration.cannVersion.text(), HasSubstr("not from a device"));
    EXPECT_FALSE(migrationDocument(migration).stamp.empty());
    project.details.chip = "910B4";
    EXPECT_EQ(assessMigration(project, "").chip.text(), "910B4 (as entered)");
}

TEST_F(Migrations, ProfilesAloneGiveNoVerdict) {
    project.fusion.profiles = sampleProfilePaths();
    EXPECT_EQ(assessed(WorkStep::Fusion).state.verdict(), std::nullopt);
    EXPECT_THAT(reportText(), AllOf(HasSubstr("This step has no verdict"), HasSubstr("Synthetic")));
}

TEST_F(Migrations, OperatorsAreAcceptedByTheirCause) {
    project.operators = sampleDumpRequest();
    const DumpResult result = compareDumps(*project.operators);
    EXPECT_THAT(assessed(WorkStep::Operators).state.assessment.problems(),
                Contains(testing::StartsWith(result.cause.value_or(DumpCause{.name = "?"}).name + ":")));
}

TEST(SampleMigration, FillsEveryChapterAndSurvivesSaving) {
    const Migration migration = assessMigration(sampleProject(), "");
    for (const AssessedStep& step : migration.steps) {
        EXPECT_EQ(step.error.text(), "");
        EXPECT_TRUE(step.chapter) << workStepId(step.step);
        EXPECT_EQ(step.state.assessment.problems().empty(),
                  step.state.verdict().value_or(Verdict::Pass) == Verdict::Pass);
    }
    const std::string saved = serialise(migrationDocument(migration));
    EXPECT_EQ(serialise(parseDocument(*bytesInMemory("saved", saved))), saved);
}

TEST(SampleMigration, CanBeCancelled) {
    std::stop_source source;
    const Job job{source.get_token(), [&](const Message& stage, double) {
                      if (stage.source() != "Checking the inputs") {
                          source.request_stop();
                      }
                  }};
    EXPECT_THROW(assessMigration(sampleProject(), "", job), Cancelled);
}

}  // namespace
}  // namespace npuwb::test
