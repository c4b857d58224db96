#include <set>

#include "core/adapter/option_settings.h"
#include "core/adapter/precision_modes.h"
#include "core/base/strings.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

constexpr std::array everyDialect = {OptionDialect::Session, OptionDialect::RunConfig, OptionDialect::Global,
                                     OptionDialect::Cpp};

std::string valueFaultOf(std::string_view key, const OptionValue& value,
                         OptionDialect dialect = OptionDialect::Session) {
    return findValueFault(adapterOption(key), value, dialect).value_or(Message()).text();
}

TEST(OptionCatalogue, HasEveryOptionOnceInEachDialect) {
    const auto spellings = [](OptionDialect dialect) {
        std::set<std::string> names;
        for (const AdapterOption& option : adapterOptions()) {
            if (const std::string& name = option.spelling(dialect); !name.empty()) {
                EXPECT_EQ(findOption(dialect, name), &option);
                names.insert(name);
            }
        }
        return names;
    };
    EXPECT_EQ(spellings(OptionDialect::Session).size(), 106);
    EXPECT_EQ(spellings(OptionDialect::Global).size(), 75);
    EXPECT_EQ(spellings(OptionDialect::Cpp), spellings(OptionDialect::Session));
    EXPECT_THAT(spellings(OptionDialect::RunConfig), Contains("profiling_config.enable_profiling"));
    EXPECT_EQ(findOption(OptionDialect::Global, ""), nullptr);
}

TEST(OptionCatalogue, DescribesEveryOptionWithLegalValues) {
    for (const AdapterOption& option : adapterOptions()) {
        SCOPED_TRACE(option.key);
        EXPECT_THAT(option.summary.text(), testing::EndsWith("."));
        EXPECT_EQ(std::ranges::count(optionGroups(), option.group, &OptionGroup::id), 1);
        EXPECT_TRUE(option.successor.empty() || findOption(option.successor) != nullptr);
        EXPECT_EQ(option.example.empty(), option.type == OptionType::Switch || !option.values.empty());
        for (const OptionDialect dialect : everyDialect) {
            if (const std::optional<OptionValue>& standard = option.defaultIn(dialect)) {
                EXPECT_EQ(valueFaultOf(option.key, *standard, dialect), "");
            }
            if (!option.example.empty()) {
                EXPECT_EQ(valueFaultOf(option.key, parseOptionValue(option, option.example), dialect), "");
            }
        }
    }
}

TEST(OptionCatalogue, CombinesOnlyOptionsAndValuesThatExist) {
    for (const OptionCombination& combination : optionCombinations()) {
        std::vector<OptionCombination::Condition> conditions = combination.others;
        conditions.push_back(combination.option);
        for (const OptionCombination::Condition& condition : conditions) {
            ASSERT_NE(findOption(condition.key), nullptr) << condition.key;
            for (const OptionValue& value : condition.values) {
                EXPECT_EQ(valueFaultOf(condition.key, value), "");
            }
        }
    }
}

TEST(OptionCatalogue, SuggestsWhatAnUnknownKeyMeans) {
    EXPECT_THAT(errorOf([] { adapterOption("sump_mode"); }), HasSubstr("Did you mean dump_mode"));
    EXPECT_THAT(errorOf([] { adapterOption("enable_profiling"); }), HasSubstr("Did you mean profiling_mode?"));
    EXPECT_THAT(errorOf([] { adapterOption("fp_point"); }), HasSubstr("profiling_options"));
    EXPECT_THAT(errorOf([] { adapterOption("allow_hf32"); }), HasSubstr("--mode allow_hf32"));
    EXPECT_THAT(errorOf([] { adapterOption(""); }), HasSubstr("--list"));
}

TEST(OptionValueFaults, GiveTheRealSettingsForTheNameOfAMode) {
    EXPECT_THAT(valueFaultOf("precision_mode", "allow_fp32"),
                AllOf(HasSubstr("precision_mode_v2 to \"origin\""), HasSubstr("ENABLE_HF32_EXECUTION to 0")));
    EXPECT_THAT(valueFaultOf("precision_mode", "allow_hf32", OptionDialect::Global),
                AllOf(HasSubstr("\"origin\""), HasSubstr("enable_tensor_float_32_execution(True)")));
    EXPECT_THAT(valueFaultOf("precision_mode_v2", "allow_mix_precision"), HasSubstr("\"mixed_float16\""));
    EXPECT_EQ(valueFaultOf("precision_mode", "allow_mix_precision"), "");
    for (const PrecisionMode& mode : precisionModes()) {
        EXPECT_EQ(valueFaultOf(mode.option, mode.value), "");
    }
}

TEST(OptionValueFaults, FollowEachDialect) {
    const OptionDialect global = OptionDialect::Global;
    EXPECT_EQ(valueFaultOf("dynamic_node_type", 1), "");
    EXPECT_EQ(valueFaultOf("dynamic_node_type", "0", global), "");
    EXPECT_THAT(valueFaultOf("dynamic_node_type", 0, global), HasSubstr("The allowed values are: \"0\"."));
    EXPECT_EQ(valueFaultOf("enable_small_channel", 1, global), "");
    EXPECT_EQ(valueFaultOf("graph_slice", "manual"), "");
    EXPECT_THAT(valueFaultOf("graph_slice", "manual", global), HasSubstr("in global_options()"));
    EXPECT_EQ(valueFaultOf("graph_memory_max_size", 1024, OptionDialect::RunConfig), "");
    EXPECT_THAT(valueFaultOf("dump_path", 3), HasSubstr("takes text"));
    EXPECT_THAT(valueFaultOf("jit_compile", true), HasSubstr("\"true\""));
    EXPECT_THAT(valueFaultOf("enable_dump", "False"), HasSubstr("true or false"));
    EXPECT_THAT(valueFaultOf("iterations_per_loop", 0), HasSubstr("from 1 to"));
    EXPECT_EQ(adapterOption("enable_data_pre_proc").defaultIn(OptionDialect::RunConfig), OptionValue(true));
}

TEST(OptionValueFaults, CheckTheFormOfText) {
    using Texts = std::vector<std::string>;
    const std::vector<std::tuple<std::string, Texts, Texts>> forms = {
        {"dump_step",
         {"0", "0|3-5|10", ""},
         {"5-3", "3-3", "1,2", "1-2-3", "-1", "0| 1", "|", join(Texts(101, "1"), "|")}},
        {"input_shape", {"a:1,-1;b:-1", "in:0:1,-1"}, {"1,2", ":1", "a:-2", "a:1,x", ";"}},
        {"dynamic_dims", {"1;2", "1,2;3,4;"}, {"1", "1,2;3", "1;-1", join(Texts(257, "1"), ";")}},
        {"profiling_options", {"{}"}, {"[]", "{'output': '.'}", "{"}},
        {"experimental_accelerate_train_mode", {"fast1|loss|1.05", "fast|step"}, {"fast|step|1.05", "slow|step|0.5"}},
        {"auto_multistream_parallel_mode", {"cv", "MainStream:64"}, {"LoadBalance", "LoadBalance:65"}},
        {"stream_max_parallel_num", {"AIcoreEngine:1"}, {"4", "AIcoreEngine:0"}},
        {"aicore_num", {"2|4"}, {"2", "0|4"}},
        {"local_device_list", {"0, 1"}, {"0-3"}},
        {"graph_memory_max_size", {"1024", "26 * 1024"}, {"26GB"}}};
    for (const auto& [key, legal, illegal] : forms) {
        for (const std::string& text : legal) {
            EXPECT_EQ(valueFaultOf(key, text), "");
        }
        for (const std::string& text : illegal) {
            EXPECT_THAT(valueFaultOf(key, text), HasSubstr("For example: ")) << key << " " << text;
        }
    }
}

}  // namespace
}  // namespace npuwb::test
