#include "core/base/strings.h"
#include "tests/core/porting/porting.h"

namespace npuwb::test {
namespace {

class ImportedSwitches : public testing::Test {
protected:
    /// Ports a script that runs a model after `start`, beside a module `settings`.
    void portWith(const std::string& settings, const std::string& start) {
        scratch.write("settings.py", "import tensorflow as tf\n" + settings);
        scratch.write("common.py", "import settings\n");
        const std::string script = "import tensorflow as tf\n" + start + "tf.keras.Sequential().predict(x)\n";
        scratch.write("train.py", script);
        const PortResult result = analyseProject({.input = scratch.path(), .target = Target::Tf2});
        rules = rulesIn(result);
        ported = portedBytes(result, "train.py", script);
    }

    const std::string call = "tf.config.experimental.enable_tensor_float_32_execution";
    const std::string moved = "enable_tensor_float_32_execution(False)\nnpu.open()";
    Scratch scratch;
    std::vector<std::string> rules;
    std::string ported;
};

TEST_F(ImportedSwitches, AreSetAboveOpenIfTheyAlwaysRun) {
    portWith(call + "(False)\n", "import common\n");
    EXPECT_THAT(ported, HasSubstr(moved));
    EXPECT_FALSE(isAmong("context-settings-manual", rules));

    portWith("def exact():\n    " + call + "(False)\n", "import settings\nsettings.exact()\n");
    EXPECT_THAT(ported, HasSubstr(moved));
    EXPECT_FALSE(isAmong("context-settings-manual", rules));
}

TEST_F(ImportedSwitches, AreAnErrorIfComputedOrConditional) {
    portWith(call + "(wanted())\n", "import settings\n");
    EXPECT_TRUE(isAmong("context-settings-manual", rules));

    portWith("def exact():\n    " + call + "(False)\n", "import settings\nif slow:\n    settings.exact()\n");
    EXPECT_TRUE(isAmong("context-settings-manual", rules));
    EXPECT_THAT(ported, Not(HasSubstr(moved)));
}

TEST_F(ImportedSwitches, AreLeftAloneIfTheScriptNeverRunsThem) {
    portWith("def exact():\n    " + call + "(False)\n", "import settings\n");
    EXPECT_FALSE(isAmong("context-settings-manual", rules));
    EXPECT_THAT(ported, Not(HasSubstr(moved)));
}

}  // namespace
}  // namespace npuwb::test
