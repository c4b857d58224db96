
#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

std::vector<std::string> setupValues(const CommandResult& done, const char* key) {
    std::vector<std::string> values;
    const Json plan = Json::parse(done.output);
    for (const Json& step : plan.at("steps")) {
        values.push_back(step.at(key));
    }
    return values;
}

TEST(SetupCommand, ListsTheStepsOfAnArchitectureWithNothingTicked) {
    const CommandResult arm = run("npuwb", {"setup", "--arch", "arm64", "--json"});
    EXPECT_EQ(arm.status, 0);
    EXPECT_THAT(setupValues(arm, "state"), AllOf(testing::SizeIs(15), testing::Each("unknown")));
    EXPECT_THAT(setupValues(run("npuwb", {"setup", "--arch", "x86_64", "--stack", "tf1", "--json"}), "id"),
                ElementsAre("cann", "python", "tf-install", "runtime-deps", "adapter", "cann-deps", "verify"));
    EXPECT_THAT(run("npuwb", {"setup", "--arch", "aarch64"}).output,
                AllOf(HasSubstr("Patch nsync"), HasSubstr("has not been run on an Ascend host")));
}

TEST(SetupCommand, WritesAScriptThatRunsAndReplacesNoneWithoutForce) {
    const Scratch scratch;
    const std::string script = scratch.path("setup.sh");
    std::vector<std::string> arguments = {"setup", "--arch",     "x86_64",         "--script",
                                          script,  "--work-dir", scratch.path("w")};
    ASSERT_EQ(run("npuwb", arguments).status, 0);
    EXPECT_THAT(run("bash", {script, "--status"}).output, HasSubstr("python        to-do"));
    EXPECT_FALSE(pathExists(scratch.path("w")));
    EXPECT_EQ(run("npuwb", arguments).status, 2);
    arguments.emplace_back("--force");
    EXPECT_EQ(run("npuwb", arguments).status, 0);
}

TEST(SetupCommand, LooksAtThisMachineWithoutAnArchitecture) {
    const Scratch scratch;
    const CommandResult done =
        run("npuwb", {"setup", "--json", "--new-env", "--cann-script", "none"}, {{"HOME", scratch.path()}});
    ASSERT_EQ(done.status, 0) << done.errors;
    EXPECT_THAT(setupValues(done, "state"), Not(Contains("unknown")));
    EXPECT_EQ(setupValues(done, "state").at(1), "to-do");
    EXPECT_FALSE(pathExists(scratch.path("npu-setup")));
}

TEST(SetupCommand, ExplainsABadOption) {
    EXPECT_THAT(run("npuwb", {"setup", "--arch", "riscv"}).errors, HasSubstr("--arch aarch64"));
    EXPECT_EQ(run("npuwb", {"setup", "--arch", "aarch64", "--stack", "tf3"}).status, 2);
    EXPECT_EQ(run("npuwb", {"setup", "--arch", "aarch64", "--mirror", "proxy"}).status, 2);
}

}  // namespace
}  // namespace npuwb::test
