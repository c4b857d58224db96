
#include "core/base/json.h"
#include "tests/support/made_up_host.h"

namespace npuwb::test {
namespace {

TEST(EnvCommand, ItsJsonIsASnapshotThatOtherCommandsOpen) {
    const MadeUpHost host;
    host.addWorkingStack();
    host.addTensorFlow("2.6.5", 1);
    const CommandResult live = run("npuwb", {"env", "--prefix", host.spec().prefix, "--json"});
    EXPECT_EQ(live.status, 1);
    const Json checks = Json::parse(live.output).at("checks");
    ASSERT_EQ(checks.size(), 30);
    EXPECT_EQ(checks[18].at("id"), "tf-abi");
    EXPECT_EQ(checks[18].at("status"), "fail");
    EXPECT_EQ(checks[18].at("found"), "ABI 1");

    host.write("env.json", live.output);
    Json again = Json::parse(run("npuwb", {"env", "--snapshot", host.path("env.json"), "--json"}).output);
    EXPECT_EQ(std::exchange(again["assessment"]["evidence"], "device"), "given_files");
    EXPECT_EQ(again, Json::parse(live.output));
    EXPECT_THAT(run("npuwb", {"devices", "--snapshot", host.path("env.json")}).output, HasSubstr("910B3"));
    EXPECT_THAT(run("npuwb", {"env", "--snapshot", host.path("env.json"), "--open-device"}).errors,
                HasSubstr("nothing can run on a snapshot"));
}

TEST(EnvCommand, RefusesBadArguments) {
    const std::map<std::string, std::string> cases = {{"--host=-oProxyCommand=true", "is not a host name"},
                                                      {"--stack=tf3", "is not a stack"},
                                                      {"--time-limit=soon", "--time-limit takes a whole number"}};
    for (const auto& [flag, words] : cases) {
        const CommandResult result = run("npuwb", {"env", flag});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.errors, HasSubstr(words));
    }
}

TEST(EnvCommand, AnInterruptEndsTheProbes) {
    const MadeUpHost host;
    host.addProgram("npu-smi", "echo $$ >\"$HOME/probe\"; exec sleep 600");
    const std::string script = R"sh("$1" env --prefix "$2" --time-limit 600 & npuwb=$!
        until [ -s "$3" ]; do sleep 0.05; done
        kill $npuwb; wait $npuwb; echo $?
        while grep -qs sleep /proc/$(cat "$3")/cmdline; do sleep 0.05; done)sh";
    const CommandResult result = runProcess(
        {.arguments = {"sh", "-c", script, "-", *findProgram("npuwb"), host.spec().prefix, host.path("probe")},
         .timeLimit = std::chrono::seconds(60)});
    EXPECT_EQ(result.output, "130\n");
    EXPECT_FALSE(result.timedOut);
}

}  // namespace
}  // namespace npuwb::test
