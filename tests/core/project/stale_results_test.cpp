#include "core/base/limits.h"
#include "tests/core/project/earned_report.h"

namespace npuwb::test {
namespace {

TEST_F(EarnedReport, ARunIsStaleOnceItsScriptWeightsOrSettingsChange) {
    for (const char* name : {"p/src/config.yaml", "p/src/w/model.h5", "p/src/out.json", "p/src/train.log"}) {
        scratch.write(name, "1");
    }
    sweep(right);
    for (const char* name : {"p/src/out.json", "p/src/train.log", "p/src/new.json"}) {
        scratch.write(name, "2");
    }
    EXPECT_TRUE(passes());
    for (const char* name : {"p/src/train.py", "p/src/config.yaml", "p/src/w/model.h5"}) {
        const std::string before = readFile(scratch.path(name));
        scratch.write(name, before + "\n");
        EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Suspect) << name;
        EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Suspect) << name;
        EXPECT_THAT(text(), HasSubstr("is stale. Changed since the run: " + fileName(name)));
        scratch.write(name, before);
        EXPECT_TRUE(passes());
    }
    scratch.write("p/src/train.py", code + "# a comment\n");
    accept(WorkStep::Runs);
    EXPECT_EQ(standing(WorkStep::Runs), Standing::Accepted);
    scratch.write("p/src/train.py", code + "f = None\n");
    EXPECT_EQ(standing(WorkStep::Runs), Standing::Lapsed);
}

TEST_F(EarnedReport, ARunRecordsWeightsInItsArgumentsAndCountsNamesThatItCannotSave) {
    scratch.write("p/src/\xb2\xe2.json", "{}");
    const std::string result = scratch.write("p/out.json", "[]");
    const RunRecord run = loadRun(
        addRun(planSweep({.script = script, .arguments = {"--weights=" + model, result}, .result = result})).folder);
    scratch.write("p/out.json", "[1]");
    EXPECT_THAT(assessFreshness(run, {}).gaps, IsEmpty());
    EXPECT_THAT(assessFreshness(run, {}).leftOut, ElementsAre("changes-of:1-more-files"));
    scratch.write("p/model.h5", "other weights");
    EXPECT_THAT(findSourceChanges(run, {}).changed, ElementsAre(model));
}

TEST_F(EarnedReport, ACopiedProjectIsJudgedByItsOwnFiles) {
    sweep(right);
    saveAndLoad();
    std::filesystem::copy(scratch.path("p"), scratch.path("copy"), std::filesystem::copy_options::recursive);
    project = loadProject(scratch.path("copy/model.npuwb"));
    scratch.write("p/src/train.py", "");
    EXPECT_TRUE(passes());
    scratch.write("copy/src/train.py", "");
    EXPECT_FALSE(passes());
}

TEST_F(EarnedReport, ARunWithoutRecordsIsJudgedByDates) {
    RunRecord run = preview();
    run.sources.reset();
    run.startedAt = std::chrono::system_clock::now() + std::chrono::hours(1);
    saveRun(run);
    EXPECT_TRUE(passes());
    run.startedAt -= std::chrono::hours(2);
    saveRun(run);
    EXPECT_THAT(text(), HasSubstr("Changed since the run: model.h5"));
}

TEST_F(EarnedReport, ARunNoticesAnyChangeOfALargeModelButNotANewDate) {
    std::string weights(33 * mebibyte, 'a');
    for (const char* name : {"p/model.h5", "p/saved/variables.data"}) {
        const std::string path = scratch.write(name, weights);
        model = path.ends_with(".h5") ? path : parentFolder(path);
        scratch.write("p/saved/saved_model.pb", "graph");
        const RunRecord run = loadRun(preview().folder);
        const auto later = std::filesystem::last_write_time(path) + std::chrono::hours(1);
        std::filesystem::last_write_time(path, later);
        EXPECT_FALSE(findSourceChanges(run, {}).isStale()) << name;
        // Between the first two sampled blocks.
        ++weights[20'000];
        scratch.write(name, weights);
        std::filesystem::last_write_time(path, later);
        EXPECT_THAT(findSourceChanges(run, {}).changed, ElementsAre(model));
    }
}

TEST_F(EarnedReport, AnEditOfThePortedTreeMakesGivenResultsStaleWhateverTheReferencesDate) {
    predict(right, std::nullopt);
    port(std::nullopt);
    project.portedTree = parentFolder(scratch.write("p/npu/train.py", code));
    saveAndLoad();
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Pass);
    const std::string edited = scratch.write("p/npu/train.py", code + "rate = 2\n");
    std::filesystem::last_write_time(scratch.path("p/cpu.json"),
                                     std::filesystem::last_write_time(edited) + std::chrono::seconds(5));
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Suspect);
}

TEST_F(EarnedReport, ScriptsOfOneNameInTwoFoldersAreJudgedApart) {
    sweep(allNan);
    const std::string first = std::exchange(script, scratch.write("p/other/train.py", code));
    sweep(right);
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Fail);
    script = first;
    sweep(right);
    EXPECT_TRUE(passes());
    scratch.write("p/other/train.py", code + "rate = 2\n");
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Suspect);
}

TEST_F(EarnedReport, ThePortedTreeMustBeTheOneThatWasSwept) {
    sweep(right);
    port("mixed_float16");
    const auto problemsWith = [&](const std::string& ported) {
        project.portedTree = parentFolder(scratch.write("p/npu/train.py", ported));
        return stateOf(WorkStep::Port).assessment.problems();
    };
    EXPECT_THAT(problemsWith(code), Not(Contains("unswept:train.py")));
    EXPECT_THAT(problemsWith(code + "rate = 2\n"), Contains("unswept:train.py"));
}

TEST_F(EarnedReport, APortThatIsNotWrittenMustBeTheCodeThatWasSwept) {
    port("mixed_float16");
    sweep(right);
    EXPECT_THAT(stateOf(WorkStep::Port).nextStep.text(), HasSubstr("that the port would write is not"));
    const RunRecord run = sweepPorted();
    EXPECT_TRUE(passes());
    const auto request = requestOf<SweepRequest>(run);
    put(request.ported + "/train.py", readFile(request.ported + "/train.py") + "rate = 2\n");
    sweep(request, right);
    EXPECT_THAT(stateOf(WorkStep::Port).assessment.problems(), ElementsAre("unswept:train.py"));
}

}  // namespace
}  // namespace npuwb::test
