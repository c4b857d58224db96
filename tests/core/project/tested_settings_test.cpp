#include "tests/core/project/earned_report.h"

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
                              value + "\nnpu.open().as_default()\n" + code));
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

}  // namespace
}  // namespace npuwb::test
