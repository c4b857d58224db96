#include "core/fusion/flags.h"

#include <gtest/gtest.h>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/fusion/cases.h"
#include "core/io/files.h"

namespace npuwb::test {
namespace {

/// The rules of the errors and warnings.
std::string flagProblems(const FlagCheck& check) {
    std::vector<std::string> rules;
    for (const FlagFinding& finding : check.findings) {
        if (finding.level != Level::Info) {
            rules.push_back(finding.rule);
        }
    }
    return join(rules, " ");
}

TEST(FusionFlags, NamesAndCorrectsWhatCannDrops) {
    const std::string on = "--enable_autofuse=true";
    const std::string pass = on + ";--autofuse_enable_pass=";
    struct Example {
        std::string text;
        std::string rules;
        std::string corrected;
    };
    const std::vector<Example> examples = {
        {pass + "reduce,concat;", "", pass + "reduce,concat"},
        {"export AUTOFUSE_FLAGS=\"" + pass + "reduce\"\r\n", "", pass + "reduce"},
        {"export AUTOFUSE_FLAGS=" + pass + "reduce", "unquoted", pass + "reduce"},
        {"'" + on + "'", "quotes", on},
        {"", "not-enabled", on},
        {"--enable_autofuse=True", "value", on},
        {"--enable_autofuse", "equals", on},
        {"--enable_autofuse==true", "equals", on},
        {"enable_autofuse=true", "unknown-key", on},
        {"--enable_autofuze=true", "unknown-key", on},
        {on + "; --autofuse_enable_pass=reduce", "space", pass + "reduce"},
        {on + " --autofuse_enable_pass=reduce", "separator", pass + "reduce"},
        {on + "；--autofuse_enable_pass=reduce，concat", "punctuation", pass + "reduce,concat"},
        {pass + "reduce, concat", "space", pass + "reduce,concat"},
        {pass + "Reduce,conact,softmax", "unknown-pass unknown-pass unknown-pass", pass + "reduce,concat"},
        {pass + "reduce;--autofuse_enable_pass=concat", "repeated", pass + "reduce,concat"},
        {pass + "reduce;--autofuse_disable_pass=reduce", "both-lists", on + ";--autofuse_disable_pass=reduce"},
        {on + ";--enable_autofuse=false", "repeated", on},
        {on + ";--max_fusion_size=2;--max_fusion_size=3", "repeated", on + ";--max_fusion_size=3"},
        {on + ";--max_fusion_size=0", "fuses-nothing", on + ";--max_fusion_size=0"},
        {on + ";--max_fusion_size=-1", "range", on + ";--max_fusion_size=64"},
        {on + ";--recomputation_threshold=255", "", on + ";--recomputation_threshold=255"},
        {on + ";--recomputation_threshold=256", "range", on + ";--recomputation_threshold=1"},
        {on + ";--debug_dir=x", "debug-flag", on},
        {on + ";--=;\xff", "unknown-key unknown-key", on},
    };
    for (const Example& example : examples) {
        const FlagCheck check = checkFusionFlags(example.text);
        EXPECT_EQ(flagProblems(check), example.rules) << example.text;
        EXPECT_EQ(check.flags.text(), example.corrected) << example.text;
        const FlagCheck again = checkFusionFlags(example.corrected);
        EXPECT_FALSE(again.hasErrors()) << example.text;
        EXPECT_EQ(again.flags, check.flags) << example.text;
    }
}

TEST(FusionFlags, KnowsWhichChipsFuse) {
    for (const char* name : {"A2", "Atlas 800T A2", "910B3", "Ascend910B2C", "Ascend910", "Ascend910_9382", "950PR"}) {
        EXPECT_EQ(fusionChip(name).support, FusionSupport::Present) << name;
    }
    for (const char* name : {"910", "910A", "910ProB", "310P3", "Ascend310B1", "Atlas 200I A2"}) {
        EXPECT_TRUE(checkFusionFlags("--enable_autofuse=true", name).hasErrors()) << name;
    }
    EXPECT_EQ(flagProblems(checkFusionFlags("--enable_autofuse=true", "V100")), "chip");
}

TEST(FusionFlags, QuotesTheEnvironment) {
    const FusionEnvironment environment{suggestedFusionFlags(), 3, "$my graphs", "a\"b"};
    const auto variables = environmentVariables(environment);
    EXPECT_EQ(variables.at("ASCEND_DEVICE_ID"), "3");
    EXPECT_TRUE(variables.at("PROFILING_OPTIONS").starts_with(R"({"output":"a\"b",)"));
    const std::string script = environmentScript(environment);
    EXPECT_TRUE(contains(script, "FLAGS='--enable_autofuse=true;--autofuse_enable_pass=reduce,concat'\n")) << script;
    EXPECT_TRUE(contains(script, "export DUMP_GRAPH_PATH='$my graphs'\n")) << script;
    EXPECT_EQ(environmentVariables({}).size(), 1U);
}

TEST(FusionCases, RefusesBadOptionsAndKeepsEditedScripts) {
    EXPECT_THROW(chosenFusionCases({.dtype = "int8"}), Error);
    EXPECT_THROW(chosenFusionCases({.shape = {8}}), Error);
    EXPECT_THROW(chosenFusionCases({.shape = {1U << 20U, 1U << 20U}}), Error);
    EXPECT_THROW(chosenFusionCases({.ids = {"redcue"}}), Error);
    const TemporaryFolder folder;
    writeFile(folder.path("squeeze.py"), "mine");
    EXPECT_THROW(writeFusionCases(folder.path(), {}, false), Error);
    EXPECT_EQ(listFolder(folder.path()).size(), 1U);
    EXPECT_EQ(writeFusionCases(folder.path(), {.ids = {"squeeze", "squeeze"}}, true).size(), 1U);
    EXPECT_TRUE(contains(readFile(folder.path("squeeze.py")), "tf.squeeze"));
}

}  // namespace
}  // namespace npuwb::test
