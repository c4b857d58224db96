#include "core/porting/output/apply.h"
#include "core/porting/port.h"
#include "core/project/run_settings.h"
#include "tests/core/project/earned_report.h"
#include "tests/support/tune_run.h"

namespace npuwb::test {
namespace {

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
    EXPECT_THAT(text(), HasSubstr("Changed since the run: ops.json"));
    port("mixed_float16");
    preview("", {"head"});
    EXPECT_THAT(text(), HasSubstr("differ in keep_dtype."));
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
    EXPECT_THAT(stateOf(WorkStep::Configure).nextStep.text(), HasSubstr("State which mode"));
}

TEST_F(EarnedReport, TheWrittenTreeCountsAsItIsNow) {
    predict(right);
    port("mixed_float16");
    const auto write = [this](const std::string& value) {
        project.portedTree = parentFolder(
            scratch.write("p/npu/train.py",
                          "import npu_device as npu\n# npu.global_options().precision_mode = 'force_fp16'\n"
                          "npu.global_options().precision_mode = " +
                              value + "\nnpu.open().as_default()\n" + code));
        return passes();
    };
    EXPECT_TRUE(write("'allow_mix_precision'"));
    EXPECT_FALSE(write("'force_fp16'"));
    EXPECT_FALSE(write("flags.mode"));
    EXPECT_THAT(text(), HasSubstr("chosen at run time"));
}

TEST_F(EarnedReport, APreviewDoesNotFillInAModeBesideASweep) {
    port("mixed_float16");
    sweepPorted("allow_fp32");
    preview();
    EXPECT_THAT(stateOf(WorkStep::Port).nextStep.text(), HasSubstr("Emulated results do not count"));
}

TEST_F(EarnedReport, ThePortNeedsTheKeptOperatorsThatWereTested) {
    loadModelInCode();
    preview("", {"m/b", "m/a"});
    port("mixed_float16");
    for (const Words& kept : {Words{"m/a"}, Words{"m/a", "m/b", "m/c"}, Words{"m/a", "m/b"}}) {
        project.port->kept = kept;
        EXPECT_EQ(passes(), kept.size() == 2);
    }
    saveAndLoad();
    EXPECT_THAT(text(), HasSubstr("mixed_float16 + keep_dtype=m/a, m/b"));
    project.portedTree = writePort(analyseProject(*project.port), {}, {scratch.path("o"), scratch.path("o")}).tree;
    EXPECT_TRUE(passes());
    put(project.portedTree + "/npu_keep_dtype.json", R"({"kept": ["m/a"]})");
    EXPECT_FALSE(passes());
    EXPECT_THAT(text(), HasSubstr("differ in keep_dtype."));
    preview("", {"m/a"});
    EXPECT_TRUE(passes());
    std::string ported = readFile(project.portedTree + "/train.py");
    put(project.portedTree + "/train.py", ported.insert(ported.find("npu_keep_dtype.install"), "# "));
    EXPECT_EQ(assessed().crossChecks.ported.at(0).text().text(), "mixed_float16");
}

TEST_F(EarnedReport, ARunHasTheTunedSettingsEvenWhenTheirFolderIsGone) {
    const std::string tuned = makeTuneRun(scratch, "tuned", {"m/b", "m/a"});
    const auto keptIn = [](const RunRecord& run) {
        return otherSettingsOf(run, {}).value().at(keptOperatorsKey).content;
    };
    EXPECT_EQ(keptIn(loadRun(tuned)), "m/a\nm/b");
    const RunRecord previewed = addRun(planPreview({.model = {.model = model}, .keep = {"m/c"}, .tuned = {tuned}}));
    const RunRecord swept = addRun(planSweep({.script = script, .result = "out.json", .tuned = {tuned}}));
    std::filesystem::remove_all(tuned);
    EXPECT_EQ(keptIn(previewed), "m/a\nm/b\nm/c");
    EXPECT_EQ(requestOf<PreviewRequest>(previewed).chip, "910");
    EXPECT_EQ(keptIn(swept), "m/a\nm/b");
    EXPECT_THAT(requestOf<SweepRequest>(swept).modes, ElementsAre("mixed_float16"));
    EXPECT_THAT(swept.request + previewed.request, Not(HasSubstr(tuned)));
}

TEST_F(EarnedReport, ATunedModeClosesAPreviewsFailureOnlyForCodeThatKeepsItsOperators) {
    loadModelInCode();
    put(preview().outputOf("preview") + "/mixed_float16.npz", zipBytes({{"y.npy", npyBytes({3}, {1.5, 2.5, 9})}}));
    port("mixed_float16");
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Fail);
    writeTuneResult(addRun(planTune({.model = {.model = model}, .mode = "mixed_float16"})), {"m/a"});
    EXPECT_EQ(stateOf(WorkStep::Runs).verdict(), Verdict::Pass);
    EXPECT_FALSE(passes());
    project.port->kept = {"m/a"};
    EXPECT_TRUE(passes());
    EXPECT_FALSE(passes({.steps = {WorkStep::Runs}}));
    sweep(allNan);
    EXPECT_FALSE(passes());
}

TEST_F(EarnedReport, ASweptScriptMustHaveMarkedEveryKeptOperator) {
    const std::string log = sweep(right).logOf("mixed_float16");
    const std::string ran = readFile(log);
    const std::string installed = "npu_keep_dtype: operators to keep in float32: 2\n";
    for (const std::string& wrong : {"npuwb: the tree has operators to keep in float32\n" + ran,
                                     ran + installed + "npu_keep_dtype: every operator is marked\n"}) {
        put(log, wrong);
        EXPECT_FALSE(passes());
        EXPECT_THAT(text(), HasSubstr("before its first graph ran"));
    }
    const std::string begun = installed + ran;
    put(log, begun);
    EXPECT_FALSE(passes());
    put(log, begun + "npu_keep_dtype: no node was found for m/a\n");
    EXPECT_FALSE(passes());
    put(log, begun + "npu_keep_dtype: every operator is marked\n");
    EXPECT_TRUE(passes());
}

TEST_F(EarnedReport, ASweepRefusesABlocklistThatTheDeviceWouldIgnore) {
    const auto refusal = [this](const std::string& list, const std::string& mode = "mixed_float16") {
        return errorOf([&] {
            planSweep({.model = {.model = model}, .modes = {mode}, .blocklist = scratch.write("l.json", list)});
        });
    };
    for (const std::string list : {"", "[]", R"({"blacklist": {}})", R"({"black-list": ["Exp"]})",
                                   R"({"black-list": {"to-add": "Exp"}})", R"({"gray-list": {"to-add": [1]}})"}) {
        EXPECT_THAT(refusal(list), HasSubstr("l.json")) << list;
    }
    EXPECT_EQ(refusal("\xEF\xBB\xBF"
                      R"({"gray-list": {"to-add": ["Exp"], "to-remove": []}})"),
              "no error");
    EXPECT_THAT(refusal("{}", "force_fp16"), HasSubstr("only to the mixed modes"));
}

}  // namespace
}  // namespace npuwb::test
