
#include "core/adapter/commands.h"
#include "core/adapter/option_code.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

CommandResult runConfigCommand(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "config");
    return run("npuwb", arguments);
}

TEST(ConfigCommand, PrintsOnlyTheCode) {
    const CommandResult done = runConfigCommand({"--dialect", "global", "--mode", "allow_fp32"});
    EXPECT_EQ(done.status, 0);
    EXPECT_EQ(done.output,
              "import npu_device\nimport tensorflow as tf\n\n"
              "npu_device.global_options().precision_mode_v2 = \"origin\"\n"
              "tf.config.experimental.enable_tensor_float_32_execution(False)\n"
              "npu_device.open().as_default()\n");
}

TEST(ConfigCommand, GivesBuildLinesAndVariablesWithCpp) {
    const std::vector<std::string> arguments = {"--dialect", "cpp", "--mode", "allow_hf32", "--preset", "inference"};
    EXPECT_THAT(
        runConfigCommand(arguments).output,
        AllOf(HasSubstr("parameters[\"graph_run_mode\"].set_i(0);"), HasSubstr("export ENABLE_HF32_EXECUTION=1"),
              HasSubstr("-Wl,--no-as-needed"), HasSubstr("npu_device/compat/v1/_tf_adapter.so"),
              HasSubstr("target_link_libraries"), HasSubstr("-D_GLIBCXX_USE_CXX11_ABI=0")));
    const Json json = Json::parse(runConfigCommand({"--dialect", "cpp", "--stack", "tf1", "--json"}).output);
    EXPECT_THAT(json.at("compile_line").get<std::string>(), HasSubstr("npu_bridge/_tf_adapter.so"));
}

TEST(ConfigCommand, ExitsWithOneForAnErrorAndTwoForBadArguments) {
    const CommandResult wrong = runConfigCommand({"precision_mode=allow_fp32"});
    EXPECT_EQ(wrong.status, 1);
    EXPECT_THAT(wrong.errors, AllOf(HasSubstr("option-illegal-value"), HasSubstr("\"origin\"")));
    const CommandResult lacking = runConfigCommand({"--dialect", "global", "mix_compile_mode=true"});
    EXPECT_EQ(lacking.status, 0);
    EXPECT_THAT(lacking.errors, HasSubstr("has no option mix_compile_mode"));
    using Words = std::vector<std::string>;
    for (const Words& arguments :
         {Words{"sump_mode=all"}, Words{"--preset", "x"}, Words{"--dialect", "x"},
          Words{"--dialect", "global", "--stack", "tf1"}, Words{"--list", "deterministic=1"}}) {
        const CommandResult refused = runConfigCommand(arguments);
        EXPECT_EQ(std::pair(refused.status, refused.output), std::pair(2, std::string())) << arguments.back();
    }
}

TEST(ConfigCommand, SaysWhatALaterPresetReplaces) {
    EXPECT_THAT(runConfigCommand({"--preset", "dump", "--preset", "overflow"}).errors,
                HasSubstr("overflow replaces enable_dump"));
}

TEST(ConfigCommand, RepeatsTheEditorsCodeFromItsCommandLine) {
    const OptionSettings settings{"mixed_float16", {{"dump_layer", "it's \"数据\" $HOME \\"}, {"hccl_timeout", 9}}};
    const std::string command = commandLine(settings, OptionDialect::RunConfig, AdapterPackage::Device);
    const std::string arguments = command.substr(command.find(' '));
    const CommandResult done = run("sh", {"-c", "\"$0\"" + arguments, findProgram("npuwb").value()});
    EXPECT_EQ(done.output, writeOptionCode(settings, OptionDialect::RunConfig, AdapterPackage::Device).code);
}

TEST(ConfigCommand, ListsTheOptionsOfADialect) {
    EXPECT_THAT(runConfigCommand({"--list"}).output, AllOf(HasSubstr("profiling"), HasSubstr("iterations_per_loop")));
    EXPECT_THAT(runConfigCommand({"--list", "--dialect", "global"}).output, Not(HasSubstr("iterations_per_loop")));
}

}  // namespace
}  // namespace npuwb::test
