#include <filesystem>
#include <random>

#include "core/base/strings.h"
#include "core/environment/snapshot.h"
#include "core/host/host.h"
#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "core/report/document_text.h"
#include "core/runs/capture/capture.h"
#include "core/runs/preview/preview.h"
#include "core/runs/sweep/sweep.h"
#include "core/runs/upload_list.h"
#include "tests/support/fixtures.h"
#include "tests/support/made_up_host.h"

namespace npuwb::test {
namespace {

Standing standingAfter(const Assessment& then, const Assessment& now) {
    const Acceptance acceptance = acceptProblems({then}, "Known", "");
    return standingOf({now}, &acceptance);
}

Assessment failingAt(double figure, double limit, const std::string& id = "limit") {
    return {{{id, "a", Verdict::Fail, figure, limit}}};
}

TEST(AcceptedFigures, LapseWhenClearlyWorseWhicheverWayThatIs) {
    struct Case {
        std::string id;
        double limit, accepted, holds, lapses;
    };
    for (const Case& one : std::vector<Case>{{"error", 0.01, 0.011, 0.015, 900},
                                             {"error", 0.01, 0.011, 0.0105, 0.02},
                                             {"error", 0.01, 900, 1000, inf},
                                             {"error", 0.01, 900, 1, nan},
                                             {"changed", 0, 1, 1, 2},
                                             {"cosine", 0.9999, 0.9996, 0.9995, 0.999},
                                             {"share", 0.9, 0.2, 0.5, 0.1},
                                             {"points", 100, 90, 70, 20},
                                             {"criterion:psnr", 40, 38, 36, 30}}) {
        const Assessment then = failingAt(one.accepted, one.limit, one.id);
        EXPECT_EQ(standingAfter(then, failingAt(one.holds, one.limit, one.id)), Standing::Accepted) << one.id;
        EXPECT_EQ(standingAfter(then, failingAt(one.lapses, one.limit, one.id)), Standing::Lapsed) << one.id;
    }
}

TEST(AcceptedFigures, OneOutputsErrorDoesNotCoverAnothers) {
    const Assessment then = failingAt(900, 0.01);
    Assessment now = then;
    now.checks.push_back(failingAt(0.011, 0.01).checks.front());
    EXPECT_EQ(standingAfter(then, now), Standing::Accepted);
    now.checks.back().figure = 500;
    EXPECT_EQ(standingAfter(then, now), Standing::Lapsed);
    now.checks.back() = {"constant", "a", Verdict::Suspect};
    EXPECT_EQ(standingAfter(then, now), Standing::Lapsed);
}

TEST(AcceptedFigures, AGapIsBoundToItsCounts) {
    const auto lacking = [](int files) {
        Assessment assessment = failingAt(1, 0);
        assessment.gaps.push_back({"a", Message("{} files lack a partner", {toArgument(files)})});
        return assessment;
    };
    EXPECT_EQ(standingAfter(lacking(10), lacking(11)), Standing::Accepted);
    EXPECT_EQ(standingAfter(lacking(10), lacking(900)), Standing::Lapsed);
    EXPECT_EQ(standingAfter(failingAt(1, 0), lacking(1)), Standing::Lapsed);
}

/// Its runs are written by hand; no device and no TensorFlow made them.
class EarnedReport : public testing::Test {
protected:
    static constexpr const char* right = "[1.5, 2.5, 3.5]";
    static constexpr const char* allNan = "[NaN, NaN, NaN]";

    Migration assessed() const { return assessMigration(project, file); }
    StepState stateOf(WorkStep step) const { return assessed().steps.at(static_cast<std::size_t>(step)).state; }
    Standing standing(WorkStep step) const { return standingOf(assessed(), step); }
    std::string text() const { return toTerminalText(migrationDocument(assessed()).blocks, {.width = 600}); }
    void accept(WorkStep step) { project.accepted[step] = acceptProblems(stateOf(step), "Known", ""); }

    bool passes(const RequiredSteps& required = {}) const {
        Migration migration = assessed();
        migration.required = required;
        return assessWhole(migration).verdict() == Verdict::Pass;
    }

    void saveAndLoad() {
        saveProject(withRecordedNewInputs(project), file);
        project = loadProject(file);
    }

    void predict(const std::string& values, const std::optional<std::string>& mode = "mixed_float16") {
        project.predictions = {.reference = scratch.write("p/cpu.json", right),
                               .candidates = {{scratch.write("p/npu.json", values), mode}}};
    }

    void port(const std::optional<std::string>& mode, const OptionValues& options = {}) {
        project.port = {.input = parentFolder(script), .mode = mode, .options = options};
    }

    RunRecord addRun(const RunPlan& plan) {
        RunRecord run{.folder = scratch.path("p/run" + std::to_string(project.runs.size())),
                      .kind = plan.kind,
                      .title = plan.title,
                      .request = plan.request,
                      .state = RunState::Finished};
        run.sources = recordSources(plan, listUploads(plan.uploads, {}, true, {}), run.folder, {});
        for (const RunStep& step : plan.steps) {
            run.steps.push_back({.name = step.name, .outcome = StepOutcome::Succeeded});
        }
        std::filesystem::create_directories(run.folder);
        saveRun(run);
        project.runs.push_back(run.folder);
        return run;
    }

    void put(const std::string& path, const std::string& content) const {
        scratch.write(path.substr(scratch.path().size() + 1), content);
    }

    RunRecord sweep(const std::string& values, const std::string& mode = "mixed_float16") {
        const SweepRequest request{.script = script, .result = "out.json", .modes = {mode}, .check = false};
        RunRecord run = addRun(planSweep(request));
        put(savedResultOf(request, run.outputOf("cpu"), "cpu"), right);
        put(savedResultOf(request, run.outputOf(mode), mode), values);
        put(run.logOf(mode),
            "npuwb: the mode is set: test\n"
            "npuwb: graph begins: {\"graph\": 1, \"function\": \"f\"}\n"
            "f fully compiled on npu\n"
            "npuwb: the result came from: {\"\": [1]}\n");
        for (const StepRecord& step : run.steps) {
            put(run.outputOf(step.name) + "/timing.json", R"({"seconds": 1, "calls": 1, "cut_short": false})");
        }
        return run;
    }

    RunRecord preview(const std::string& blocklist = "", const Words& keep = {}) {
        RunRecord run = addRun(
            planPreview({.model = {.model = model}, .modes = {"mixed_float16"}, .blocklist = blocklist, .keep = keep}));
        const std::string arrays = zipBytes({{"y.npy", npyBytes({3}, {1.5, 2.5, 3.5})}});
        put(run.outputOf("preview") + "/reference.npz", arrays);
        put(run.outputOf("preview") + "/mixed_float16.npz", arrays);
        put(run.outputOf("preview") + "/preview.json",
            R"({"emulated_operators": 2, "unemulated": {}, "unused_types": [], "ranges": [], "modes":
                [{"name": "mixed_float16", "rewritten": 2, "overflowed": [], "error": "", "unpaired": []}]})");
        return run;
    }

    Scratch scratch;
    std::string file = scratch.path("p/model.npuwb");
    std::string code =
        "import tensorflow as tf\n\n@tf.function\ndef f(x):\n    return x\n\n"
        "if __name__ == '__main__':\n    f(tf.ones(3))\n";
    std::string script = scratch.write("p/src/train.py", code);
    std::string model = scratch.write("p/model.h5", "weights");
    Project project;
};

TEST_F(EarnedReport, AnAcceptanceIsSavedWithItsFigures) {
    predict("[1.5, 2.5, 3.6]");
    accept(WorkStep::Predictions);
    saveAndLoad();
    predict("[1.5, 2.5, 3.61]");
    EXPECT_TRUE(passes());
    EXPECT_THAT(text(), HasSubstr("It was given for mixed_float16 element-limit 2.86e-02"));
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
    EXPECT_THAT(text(), AllOf(HasSubstr("Small"), HasSubstr("2026-01-05"), HasSubstr("not those that it was saved")));
    predict("[1.5, 2.5, 3.6]");
    EXPECT_EQ(standing(WorkStep::Predictions), Standing::Accepted);
}

TEST_F(EarnedReport, AcceptingAnUnusedModeDoesNotCoverPortingWithIt) {
    predict(right, "allow_hf32");
    project.predictions->candidates.push_back({scratch.write("p/half.json", "[9, 9, 1]"), "fp16"});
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
    EXPECT_THAT(text(), HasSubstr("no later run has closed"));
    port("allow_fp32");
    EXPECT_TRUE(passes()) << "the code does not use the mode that failed";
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
        EXPECT_THAT(text(), HasSubstr("is stale. Changed since: " + fileName(name)));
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
    EXPECT_THAT(text(), HasSubstr("Changed since: model.h5"));
}

TEST_F(EarnedReport, GivenResultsAreStaleOnceTheCodeChanges) {
    predict(right);
    port("mixed_float16");
    saveAndLoad();
    scratch.write("p/src/train.py", code + "rate = 2\n");
    EXPECT_EQ(stateOf(WorkStep::Predictions).verdict(), Verdict::Suspect);
    std::filesystem::last_write_time(scratch.path("p/npu.json"),
                                     std::filesystem::last_write_time(script) + std::chrono::seconds(5));
    EXPECT_TRUE(passes());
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

TEST_F(EarnedReport, FilesOfASweepWithoutProofDoNotPassAsPredictions) {
    const RunRecord run = sweep(right);
    const auto request = requestOf<SweepRequest>(run);
    project.runs.clear();
    project.predictions = {.reference = savedResultOf(request, run.outputOf("cpu"), "cpu"),
                           .candidates = {{savedResultOf(request, run.outputOf("mixed_float16"), "mixed_float16")}}};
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
    project.predictions = {.reference = folder + "/reference.npz", .candidates = {{folder + "/mixed_float16.npz"}}};
    EXPECT_TRUE(isEmulated(WorkStep::Predictions));
    scratch.write("p/model.h5", "other weights");
    EXPECT_FALSE(passes());
    predict(R"({"emulated": true, "y": [1.5, 2.5, 3.5]})");
    EXPECT_TRUE(isEmulated(WorkStep::Predictions));
    project.operators = sampleDumpRequest();
    accept(WorkStep::Operators);
    EXPECT_TRUE(isEmulated(WorkStep::Operators));
}

TEST_F(EarnedReport, ThePortNeedsTheBlocklistThatWasTested) {
    preview(scratch.write("p/ops.json", R"({"black-list": {"to-add": ["Square", "Exp"]}})"));
    port("mixed_float16");
    EXPECT_FALSE(passes());
    EXPECT_THAT(text(), AllOf(HasSubstr("mixed_float16 + modify_mixlist=ops.json"), HasSubstr("differ in modify_mix")));
    port("mixed_float16", {{"modify_mixlist", std::string("list.json")}});
    scratch.write("p/src/list.json", R"({"black-list":{"to-add":["Exp","Square"]}})");
    EXPECT_TRUE(passes());
    scratch.write("p/src/list.json", R"({"black-list":{"to-add":["Exp"]}})");
    EXPECT_FALSE(passes());
    scratch.write("p/ops.json", readFile(scratch.path("p/src/list.json")));
    EXPECT_THAT(text(), HasSubstr("Changed since: ops.json"));
    port("mixed_float16");
    preview("", {"head"});
    EXPECT_THAT(text(), HasSubstr("differ in keep_dtype_scope"));
    preview();
    EXPECT_TRUE(passes());
}

TEST_F(EarnedReport, ThePortNeedsAModeThatWasTested) {
    predict(right, "allow_hf32");
    for (const Target target : {Target::Tf2, Target::Tf1}) {
        if (target == Target::Tf1) {
            scratch.write("p/src/train.py", "import tensorflow as tf\nif __name__ == '__main__':\n    tf.Session()\n");
        }
        for (const std::string mode : {"allow_hf32", "allow_fp32", "origin", "mixed_float16", ""}) {
            port(mode.empty() ? std::nullopt : std::optional(mode));
            project.port->target = target;
            EXPECT_EQ(assessed().crossChecks.ported.at(0).mode, mode);
            EXPECT_EQ(passes(), mode == "allow_hf32") << mode;
        }
    }
    predict(right, std::nullopt);
    EXPECT_TRUE(passes());
    project.port.reset();
    project.options.mode = "force_fp16";
    EXPECT_THAT(stateOf(WorkStep::Configure).nextStep.text(), HasSubstr("Say which mode"));
}

TEST_F(EarnedReport, TheWrittenTreeCountsAsItIsNow) {
    predict(right);
    port("mixed_float16");
    const auto write = [this](const std::string& value) {
        project.portedTree = parentFolder(
            scratch.write("p/npu/train.py",
                          "import npu_device as npu\n# npu.global_options().precision_mode = 'force_fp16'\n"
                          "npu.global_options().precision_mode = " +
                              value + "\n"));
        return passes();
    };
    EXPECT_TRUE(write("'allow_mix_precision'"));
    EXPECT_FALSE(write("'force_fp16'"));
    EXPECT_FALSE(write("flags.mode"));
    EXPECT_THAT(text(), HasSubstr("chosen at run time"));
}

TEST_F(EarnedReport, APreviewDoesNotFillInAModeBesideASweep) {
    sweep(right, "allow_fp32");
    preview();
    port("mixed_float16");
    EXPECT_THAT(stateOf(WorkStep::Port).nextStep.text(), HasSubstr("Emulated results do not count"));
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
    const std::string swept = sweep(right).folder;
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
