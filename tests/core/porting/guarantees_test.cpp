#include "core/base/text_converter.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

const std::string importTf = "import tensorflow as tf\n";
const std::string importConfig = "from npu_bridge.npu_init import npu_config_proto\n";
const PortRequest tf1Entry{.target = Target::Tf1, .entryScripts = {"script.py"}};

Decisions rejecting(const PortResult& result, const std::string& rule) {
    Decisions decisions;
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.fix != nullptr && entry.rule->id == rule) {
            decisions.fixes[entry.fix->id] = FixDecision::Rejected;
        }
    }
    return decisions;
}

TEST(Guarantees, KeepEncodingMarksAndLineEnds) {
    const auto gbk = [](const std::string& text) { return convertText(text, "UTF-8", "GBK").value(); };
    // The second byte of this character is a backslash.
    const std::string body = "name = \"淺\"\ntf.Session(";
    EXPECT_EQ(port(gbk("# coding=gbk\n" + importTf + body + ")")),
              gbk("# coding=gbk\n" + importConfig + importTf + body + "config=npu_config_proto())"));
    EXPECT_EQ(port("\xEF\xBB\xBF" + importTf + "tf.Session()"),
              "\xEF\xBB\xBF" + importConfig + importTf + "tf.Session(config=npu_config_proto())");
    EXPECT_EQ(port(gbk(importTf + "tf.device('/gpu:0')  # 显卡\n")), gbk(importTf + "tf.device('/cpu:0')  # 显卡\n"));
    EXPECT_EQ(port("# coding: latin-1\n" + importTf + "tf.device('/gpu:0')  # caf\xE9\n"),
              "# coding: latin-1\n" + importTf + "tf.device('/cpu:0')  # caf\xE9\n");
    EXPECT_EQ(port("import tensorflow as tf\rx = 1\r", tf1Entry),
              "import npu_bridge.npu_init\rimport tensorflow as tf\rx = 1\r");
}

TEST(Guarantees, PutImportsAfterThePreambleAndBeforeTensorFlow) {
    EXPECT_EQ(port("#!/bin/python\n\"\"\"Doc.\"\"\"", tf1Entry),
              "#!/bin/python\n\"\"\"Doc.\"\"\"\nimport npu_bridge.npu_init");
    EXPECT_EQ(port("import os\nos.environ['A'] = '1'\n\n# The framework\n" + importTf, tf1Entry),
              "import os\nos.environ['A'] = '1'\n\nimport npu_bridge.npu_init\n# The framework\n" + importTf);
    EXPECT_THAT(port("import sys\ndef f():\n    import tensorflow as tf\n    return tf.Session()\n"),
                testing::StartsWith("import sys\ndef f():\n    " + importConfig + "    " + importTf));
}

TEST(Guarantees, NeverUseANameThatTheFileHasTaken) {
    EXPECT_EQ(port(importTf + "def f(npu_config_proto):\n    return tf.Session()\n"),
              "import npu_bridge.npu_init as npu_init\n" + importTf +
                  "def f(npu_config_proto):\n    return tf.Session(config=npu_init.npu_config_proto())\n");
    EXPECT_THAT(port(importTf + "npu = 3\n", {.target = Target::Tf2, .entryScripts = {"script.py"}}),
                testing::StartsWith("import npu_device\nnpu_device.open().as_default()\n"));
}

TEST(Guarantees, TakeValidCodeThatTheGrammarMisreads) {
    EXPECT_THAT(port(importTf + "def f():\n    x = (1 +  # one\n2)\n    return tf.Session()\n"),
                AllOf(HasSubstr("# one\n2)"), HasSubstr("config=npu_config_proto()")));
    EXPECT_THAT(
        port(importTf + "g = [*tf.gradients(y, x)]\n", {.target = Target::Tf1, .distributed = Distributed::TfStrategy}),
        HasSubstr("[*npu_allreduce(tf.gradients(y, x))]"));
}

TEST(Guarantees, SurviveGeneratedCode) {
    std::string chain = importTf + "d = tf.data.Dataset.range(9).repeat()\n";
    for (int i = 0; i < 60; ++i) {
        chain += "if c:\n    d = d.map(f)\n";
    }
    EXPECT_THAT(port(chain + "for _ in r:\n    d = d.batch(2)\n"), HasSubstr("drop_remainder=True"));
    const std::string deep = importTf + "x = " + std::string(20'000, '(') + "tf" + std::string(20'000, ')') + "\n";
    EXPECT_EQ(port(deep), deep);
}

TEST(Review, ImportsFollowTheFixesThatNeedThem) {
    const std::string script = importTf + "def f(x):\n    return tf.nn.dropout(x, 0.5), tf.Session()\n";
    const PortResult result = analyseText({.target = Target::Tf1}, "script.py", script);
    Decisions decisions = rejecting(result, "dropout-npu");
    EXPECT_THAT(portedBytes(result, "script.py", script, decisions), testing::StartsWith(importConfig));
    decisions.fixes.merge(rejecting(result, "session-config").fixes);
    EXPECT_EQ(portedBytes(result, "script.py", script, decisions), script);
}

TEST(Review, KeepsHorovodsImportWhileARejectedFixLeavesAUse) {
    const std::string script = "import horovod.tensorflow as hvd\nprint(hvd.rank())\n";
    const PortResult result =
        analyseText({.target = Target::Tf1, .distributed = Distributed::Horovod}, "script.py", script);
    EXPECT_THAT(portedBytes(result, "script.py", script), Not(HasSubstr("hvd")));
    EXPECT_EQ(portedBytes(result, "script.py", script, rejecting(result, "hvd-rank-size")), script);
}

TEST(Review, TakesALossScaleAndItsOptimizerTogether) {
    const std::string script = importTf +
                               "s = tf.train.experimental.FixedLossScale(8)\no = "
                               "tf.train.experimental.MixedPrecisionLossScaleOptimizer(o, s)\n";
    const PortResult result = analyseText({.target = Target::Tf1}, "script.py", script);
    EXPECT_EQ(portedBytes(result, "script.py", script, rejecting(result, "loss-scale-fixed")), script);
}

TEST(Review, SurvivesEditsElsewhereInTheFile) {
    const std::string fixed = "y = tf.nn.dropout(x, 0.5)\n";
    const Decisions decisions =
        rejecting(analyseText({.target = Target::Tf1}, "script.py", importTf + fixed), "dropout-npu");
    const std::string edited = importTf + "z = tf.nn.dropout(w, 0.9)\n\n" + fixed;
    EXPECT_THAT(portedBytes(analyseText({.target = Target::Tf1}, "script.py", edited), "script.py", edited, decisions),
                AllOf(HasSubstr(fixed), HasSubstr("z = npu_ops.dropout")));
}

TEST(Review, LeavesOutReviewFixesAndDisabledRulesOnRequest) {
    const std::string script = importTf + "tf.nn.dropout(x, 0.5)\ntf.Session()\n";
    EXPECT_THAT(port(script, {.target = Target::Tf1, .safeOnly = true}),
                AllOf(Not(HasSubstr("npu_ops")), HasSubstr("npu_config_proto()")));
    EXPECT_THAT(port(script, {.target = Target::Tf1, .disabledRules = {"session-config"}}),
                AllOf(HasSubstr("npu_ops"), Not(HasSubstr("npu_config_proto"))));
    EXPECT_THAT(errorOf([&] { port(script, {.disabledRules = {"session"}}); }), HasSubstr("session-config"));
}

TEST(TargetDetection, GivesItsEvidence) {
    const std::vector<std::tuple<std::string, Target, std::string>> cases = {
        {importTf + "tf.Session()", Target::Tf1, "tf.Session"},
        {"import tensorflow.compat.v1 as tf\ntf.Session()", Target::CompatV1, "tf.compat.v1.Session"},
        {importTf + "tf.keras.Sequential()", Target::Tf2, "tf.keras.Sequential"},
        {"import npu_bridge\n" + importTf + "tf.keras.Sequential()", Target::Tf1, "npu_bridge"}};
    for (const auto& [script, target, evidence] : cases) {
        const PortResult result = analyseText({}, "script.py", script);
        EXPECT_EQ(result.target, target);
        EXPECT_THAT(result.targetReason.text(), HasSubstr(evidence));
    }
}

}  // namespace
}  // namespace npuwb::test
