
#include "core/adapter/option_code.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

/// The rules of the errors and warnings.
std::vector<std::string> rulesBrokenBy(const std::vector<std::string>& assignments,
                                       OptionDialect dialect = OptionDialect::Session) {
    std::vector<std::string> rules;
    for (const OptionProblem& problem : findProblems({.values = parseOptionValues(assignments)}, dialect)) {
        if (problem.level != Level::Info) {
            rules.push_back(problem.rule);
        }
    }
    return rules;
}

TEST(OptionSettings, ParseByTypeAndSurviveJson) {
    const OptionValues values =
        parseOptionValues({"enable_dump=True", "deterministic=1", "aoe_mode=1", "dump_path=a=b"});
    EXPECT_EQ(toJson(values).dump(), R"({"aoe_mode":"1","deterministic":1,"dump_path":"a=b","enable_dump":true})");
    EXPECT_EQ(optionValuesFromJson(toJson(values)), values);
    EXPECT_THAT(errorOf([] { parseOptionValues({"deterministic"}); }), HasSubstr("KEY=VALUE"));
    EXPECT_THAT(errorOf([] { parseOptionValues({"hccl_timeout=1.5"}); }), HasSubstr("whole number"));
    EXPECT_THAT(errorOf([] { parseOptionValues({"deterministic=0", "deterministic=1"}); }), HasSubstr("twice"));
    EXPECT_THAT(errorOf([] { parseOptionValues({"dump_path=\xca\xfd"}); }), HasSubstr("UTF-8"));
    EXPECT_THAT(errorOf([] { optionValuesFromJson(Json::array()); }), HasSubstr("JSON object"));
}

TEST(OptionSettings, ShowEachBrokenCombinationOnce) {
    const auto conflict = ElementsAre("option-conflict");
    const auto missing = ElementsAre("option-missing-partner");
    EXPECT_THAT(rulesBrokenBy({"precision_mode=force_fp16", "precision_mode_v2=fp16"}), conflict);
    EXPECT_THAT(rulesBrokenBy({"enable_dump=true"}), missing);
    EXPECT_THAT(rulesBrokenBy({"enable_dump=false"}), IsEmpty());
    EXPECT_THAT(rulesBrokenBy({"modify_mixlist=a.json", "precision_mode_v2=origin"}), missing);
    EXPECT_THAT(rulesBrokenBy({"modify_mixlist=a.json", "precision_mode=allow_mix_precision"}), IsEmpty());
    EXPECT_THAT(rulesBrokenBy({"mix_compile_mode=true", "iterations_per_loop=2"}), conflict);
    EXPECT_THAT(rulesBrokenBy({"mix_compile_mode=true", "iterations_per_loop=1"}), IsEmpty());
    EXPECT_THAT(rulesBrokenBy({"dynamic_dims=1;2"}), missing);
    EXPECT_THAT(rulesBrokenBy({"input_shape=x:-1", "dynamic_node_type=0"}), missing);
    EXPECT_THAT(rulesBrokenBy({"input_shape=x:-1", "dynamic_node_type=0", "dynamic_dims=1;2"}), IsEmpty());
    EXPECT_THAT(rulesBrokenBy({"input_shape=x:-1,-1", "dynamic_node_type=0", "dynamic_dims=1;2"}), conflict);
    EXPECT_THAT(rulesBrokenBy({"profiling_options={}"}), ElementsAre("profiling-not-enabled"));
    EXPECT_THAT(rulesBrokenBy({"compress_weight_conf=a"}), IsEmpty());
    EXPECT_THAT(rulesBrokenBy({"compress_weight_conf=a"}, OptionDialect::RunConfig), conflict);
    EXPECT_THAT(rulesBrokenBy({"use_off_line=false", "dump_step="}),
                ElementsAre("option-illegal-value", "npu-disabled"));
    EXPECT_EQ(findProblems({"origin", {{"precision_mode_v2", "fp16"}}}, OptionDialect::Global).at(0).rule,
              "option-conflict");
}

TEST(OptionPresets, FollowEachOtherWithoutAProblem) {
    for (const OptionPreset& first : optionPresets()) {
        for (const OptionPreset& second : optionPresets()) {
            const OptionSettings settings = withPreset(withPreset({}, first), second);
            for (const OptionDialect dialect :
                 {OptionDialect::Session, OptionDialect::RunConfig, OptionDialect::Global}) {
                EXPECT_EQ(findProblems(settings, dialect).size(), 0) << first.id << " " << second.id;
            }
        }
    }
}

TEST(OptionPresets, KeepWhatDoesNotConflict) {
    const OptionSettings own{.values =
                                 parseOptionValues({"enable_dump=1", "dump_path=/d", "precision_mode=force_fp16"})};
    const OptionSettings changed = withPreset(withPreset(own, optionPreset("overflow")), optionPreset("allow_fp32"));
    EXPECT_EQ(effectiveValues(changed), parseOptionValues({"enable_dump_debug=1", "dump_path=/d", "dump_debug_mode=all",
                                                           "precision_mode_v2=origin"}));
}

TEST(OptionCode, NamesWhatADialectLacks) {
    const OptionCode code = writeOptionCode({.values = {{"iterations_per_loop", 10}}}, OptionDialect::Global);
    EXPECT_THAT(code.code,
                HasSubstr("# Not set, because global_options() does not have it: iterations_per_loop = 10\n"));
    EXPECT_EQ(code.problems.at(0).rule, "option-not-in-dialect");
    EXPECT_EQ(std::pair(code.variables.at(0).name, code.variables.at(0).value),
              std::pair(std::string("NPU_LOOP_SIZE"), std::string("10")));
}

TEST(OptionCode, WritesAssignmentsInAscii) {
    EXPECT_EQ(pythonLiteral("a\"'\\\n数😀\xff"), R"("a\"'\\\x0a\u6570\U0001f600\udcff")");
    EXPECT_EQ(sessionAssignment("map", adapterOption("dump_path"), "数"), R"(map["dump_path"].s = b"\xe6\x95\xb0")");
    EXPECT_EQ(globalAssignment("o", adapterOption("enable_small_channel"), 1), "o.enable_small_channel = True");
    EXPECT_EQ(globalAssignment("o", adapterOption("dynamic_node_type"), 0),
              "o.experimental.multi_branches_config.dynamic_node_type = \"0\"");
}

}  // namespace
}  // namespace npuwb::test
