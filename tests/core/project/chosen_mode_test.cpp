#include "tests/core/project/earned_report.h"

namespace npuwb::test {
namespace {

class ChosenMode : public EarnedReport {
protected:
    static constexpr const char* wrong = "[9, 9, 1]";

    /// mixed_float16 passes and is chosen, and force_fp16 fails.
    void tryTwoModes() {
        predict(right);
        addCandidate("half.json", wrong, "fp16");
        project.chosenMode = "mixed_float16";
    }

    void addCandidate(const std::string& name, const std::string& values, const std::optional<std::string>& mode) {
        project.comparisons.at(0).request.candidates.push_back({scratch.write("p/" + name, values), mode});
    }

    /// The same in a sweep, whose step in force_fp16 crashes.
    RunRecord sweepTwoModes() {
        RunRecord run = sweep(
            {.script = script, .result = "out.json", .modes = {"mixed_float16", "force_fp16"}, .check = false}, right);
        run.steps.back().outcome = StepOutcome::Failed;
        saveRun(run);
        project.chosenMode = "mixed_float16";
        return run;
    }

    Words problems(WorkStep step = WorkStep::Predictions) const { return stateOf(step).assessment.problems(); }
};

TEST_F(ChosenMode, AModeThatWasOnlyTriedDoesNotFailTheMigration) {
    tryTwoModes();
    EXPECT_TRUE(passes({{WorkStep::Predictions}}));
    EXPECT_THAT(stateOf(WorkStep::Predictions).assessment.leftOut, ElementsAre("tried:fp16"));
    EXPECT_THAT(assessed().comparisons.at(0).counted, ElementsAre(0));
    EXPECT_THAT(text(), HasSubstr("half.json"));
    const Json json = toJson(assessed());
    EXPECT_EQ(json.at("chosen_mode"), "mixed_float16");
    const Json tried = json.at("comparisons").at(0).at("candidates").at(1);
    EXPECT_EQ(tried.at("verdict"), "fail");
    EXPECT_EQ(tried.at("counted"), false);
}

TEST_F(ChosenMode, WithoutOneAllCountsAndAModeThatPassesEverywhereIsSuggested) {
    tryTwoModes();
    project.chosenMode.clear();
    EXPECT_FALSE(passes());
    EXPECT_THAT(outlookOf(assessed()).nextStep.text(), HasSubstr("as the project's mode: mixed_float16."));
    putComparison(project, "val", {scratch.path("p/cpu.json"), {{scratch.path("p/half.json"), "mixed_float16"}}});
    EXPECT_THAT(stateOf(WorkStep::Predictions).usableModes, IsEmpty());
}

TEST_F(ChosenMode, EveryCandidateInItCountsUnderAnyAlias) {
    tryTwoModes();
    project.chosenMode = "allow_mix_precision_fp16";
    EXPECT_TRUE(passes());
    addCandidate("again.json", wrong, "allow_mix_precision");
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Fail);
}

TEST_F(ChosenMode, EachComparisonNeedsAResultInIt) {
    tryTwoModes();
    putComparison(project, "val", {scratch.path("p/cpu.json"), {{scratch.path("p/npu.json"), "allow_fp32"}}});
    EXPECT_THAT(problems(), ElementsAre("val:mixed_float16:no-result"));
    EXPECT_THAT(text(), HasSubstr("No result in the chosen mode mixed_float16"));
    project.chosenMode = "no_such_mode";
    EXPECT_FALSE(passes());
}

TEST_F(ChosenMode, AModeThatIsNotStatedIsAGap) {
    tryTwoModes();
    const Project before = project;
    addCandidate("npu_force_fp16.json", wrong, std::nullopt);
    EXPECT_THAT(problems(), ElementsAre("npu_force_fp16.json:guessed-mode:force_fp16"));
    project = before;
    addCandidate("plain.json", right, std::nullopt);
    EXPECT_THAT(problems(), ElementsAre("plain.json:no-mode"));
    scratch.write("p/plain.json", wrong);
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Fail) << "it may be the chosen mode's";

    predict(right, std::nullopt);
    project.chosenMode = defaultPrecisionMode().name;
    EXPECT_THAT(problems(), Contains(project.chosenMode + ":no-result")) << "an assumed mode is no result in it";
}

TEST_F(ChosenMode, TheEvidenceIsThatOfTheCandidatesThatCount) {
    predict(right);
    addCandidate("emulated.json", R"({"emulated": true, "y": [1.5, 2.5, 3.5]})", "allow_fp32");
    project.chosenMode = "mixed_float16";
    EXPECT_TRUE(passes({{WorkStep::Predictions}}));
    EXPECT_TRUE(assessed().holdsUnrealData);
    project.chosenMode = "allow_fp32";
    EXPECT_FALSE(passes({{WorkStep::Predictions}}));
    EXPECT_TRUE(passes({{WorkStep::Predictions}, true}));
}

TEST_F(ChosenMode, TheCodeAndTheOptionsMustSetIt) {
    tryTwoModes();
    port("force_fp16");
    EXPECT_THAT(problems(WorkStep::Port), Contains("other-mode:force_fp16:mixed_float16"));
    port(std::nullopt);
    EXPECT_THAT(problems(WorkStep::Port), Contains("other-mode:default:mixed_float16"));
    port("allow_mix_precision");
    project.options.values = {{"deterministic", std::int64_t{1}}};
    EXPECT_TRUE(passes());
    project.options.mode = "force_fp16";
    EXPECT_THAT(problems(WorkStep::Configure), Contains("other-mode:force_fp16:mixed_float16"));
    project.port.reset();
    project.options.mode.reset();
    EXPECT_THAT(problems(WorkStep::Configure), Contains("other-mode:default:mixed_float16"));
    project.options.mode = "mixed_float16";
    EXPECT_TRUE(passes());
}

TEST_F(ChosenMode, AnAcceptanceLapsesWhenItChanges) {
    tryTwoModes();
    project.chosenMode.clear();
    accept(WorkStep::Predictions);
    project.chosenMode = "force_fp16";
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Lapsed);
    EXPECT_THAT(text(), HasSubstr("before force_fp16 became the chosen mode"));
    accept(WorkStep::Predictions);
    saveAndLoad();
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Accepted);
    project.chosenMode.clear();
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Lapsed);
}

TEST_F(ChosenMode, OtherModesOfASweepAreOnlyTried) {
    sweepTwoModes();
    EXPECT_TRUE(passes({{WorkStep::Runs, WorkStep::Predictions}}));
    const StepState state = stateOf(WorkStep::Runs);
    EXPECT_THAT(state.assessment.leftOut, Contains("sweep:train.py:tried:force_fp16"));
    EXPECT_THAT(state.summary.text(), testing::StartsWith("Pass"));
    EXPECT_EQ(state.assessment.evidence, Evidence::Device);
    project.chosenMode = "force_fp16";
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Fail);
    EXPECT_THAT(problems(), ElementsAre("force_fp16:no-result"));
    project.chosenMode = "allow_fp32";
    EXPECT_THAT(problems(WorkStep::Runs), ElementsAre("sweep:train.py:allow_fp32:no-result"));
    project.chosenMode.clear();
    EXPECT_THAT(stateOf(WorkStep::Runs).usableModes, ElementsAre("mixed_float16"));
}

TEST_F(ChosenMode, AProblemOfTheWholeRunStillCounts) {
    RunRecord run = sweepTwoModes();
    run.state = RunState::Lost;
    saveRun(run);
    EXPECT_THAT(problems(WorkStep::Runs), Contains("sweep:train.py:lost"));
    sweep(right, "allow_fp32");
    EXPECT_FALSE(passes()) << "a run in another mode closes nothing";
    const std::string first = std::exchange(script, scratch.write("p/other/eval.py", code));
    sweep(right);
    EXPECT_FALSE(passes()) << "nor does a run of another script";
    script = first;
    sweep(right);
    EXPECT_TRUE(passes());
}

TEST_F(ChosenMode, ALaterRunInAnotherModeNeitherFailsNorHidesIt) {
    project.chosenMode = "mixed_float16";
    sweep(right);
    sweep(allNan, "force_fp16");
    EXPECT_TRUE(passes({{WorkStep::Runs, WorkStep::Predictions}}));
    sweep(allNan);
    sweep(right, "allow_fp32");
    port("allow_fp32");
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Fail);
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Fail);
}

TEST_F(ChosenMode, EveryModelThatWasRunNeedsAResultInIt) {
    project.chosenMode = "mixed_float16";
    sweep(right, "allow_fp32");
    preview();
    EXPECT_THAT(problems(WorkStep::Runs), ElementsAre("sweep:train.py:mixed_float16:no-result"));
    EXPECT_EQ(stateOf(WorkStep::Runs).assessment.evidence, Evidence::Emulated);
    sweep(right);
    EXPECT_TRUE(passes({{WorkStep::Runs}}));
}

TEST_F(ChosenMode, AFreshRunInAnotherModeDoesNotRenewAStaleResult) {
    project.chosenMode = "mixed_float16";
    sweep(right);
    put(script, code + "print(1)\n");
    sweep(right, "allow_fp32");
    EXPECT_THAT(problems(WorkStep::Runs), Contains(HasSubstr(":stale:")));
}

TEST_F(ChosenMode, AComparisonsOwnReportIsNoPassWithoutAResultInIt) {
    predict("[1.5, 2.5, 3.5001]", "allow_hf32");
    const auto titleWith = [this](const std::string& mode) {
        const Document report = comparisonReport(readComparison(project.comparisons.at(0), {}), mode, {});
        return std::get<Callout>(report.blocks.at(0)).title.text();
    };
    EXPECT_THAT(titleWith(""), testing::StartsWith("Pass"));
    EXPECT_THAT(titleWith("allow_hf32"), testing::StartsWith("Pass"));
    EXPECT_EQ(titleWith("force_fp16"), "Suspect: the chosen mode force_fp16 has no result");
}

}  // namespace
}  // namespace npuwb::test
