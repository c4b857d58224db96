#include "core/host/host.h"

#include <fstream>

#include "core/base/strings.h"
#include "core/host/ssh_config.h"
#include "tests/support/ssh_server.h"

namespace npuwb::test {
namespace {

using namespace std::chrono_literals;

HostError faultOf(Host& host, const std::string& script = "true") {
    try {
        host.run({script});
    } catch (const HostError& error) {
        return error;
    }
    throw std::runtime_error("the host did not fail");
}

bool endsSoon(const std::string& processId) {
    for (int waited = 0; waited < 1000; ++waited) {
        std::string state;
        std::getline(std::ifstream("/proc/" + std::string(trimmed(processId)) + "/stat"), state);
        if (state.empty() || contains(state, ") Z ")) {
            return true;
        }
        std::this_thread::sleep_for(10ms);
    }
    return false;
}

/// Here, behind a prefix, over ssh, and through a jump host.
class EveryHost : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "npu" || GetParam() == "jumped") {
            server.emplace();
        }
        host = openHost(server ? server->spec(GetParam())
                               : HostSpec{.prefix = GetParam() == "prefix" ? "A=1 env B=2" : ""});
    }

    std::optional<SshServer> server;
    std::shared_ptr<Host> host;
};

TEST_P(EveryHost, PassesTextInputAndStatusUnchanged) {
    const std::string text = "a b 'c' \"d\" $(echo e) `f` \\n !g\n\t\xE6\xA8\xA1 %h\n";
    const std::string input("one\n\0two", 8);
    const CommandResult result =
        host->run({.script = "printf %s " + shellWord(text) + "\ncat; echo oops >&2; exit 255", .input = input});
    EXPECT_EQ(result.output, text + input);
    EXPECT_EQ(result.errors, "oops\n");
    EXPECT_EQ(result.status, 255);
    EXPECT_FALSE(result.timedOut);
}

TEST_P(EveryHost, TheTimeLimitEndsChildrenThatIgnoreSignals) {
    const CommandResult result = host->run({.script = "trap '' TERM; sleep 600 & echo $!; wait", .timeLimit = 1s});
    EXPECT_TRUE(result.timedOut);
    EXPECT_TRUE(endsSoon(result.output));
}

TEST_P(EveryHost, CancellingEndsTheChildrenThere) {
    std::stop_source cancel;
    std::string child;
    const auto onOutput = [&](std::string_view piece) {
        child = piece;
        cancel.request_stop();
    };
    EXPECT_THROW(host->run({.script = "sleep 600 & echo $!; wait", .onOutput = onOutput}, {cancel.get_token()}),
                 Cancelled);
    EXPECT_TRUE(endsSoon(child));
    EXPECT_EQ(host->run({"echo still there"}).output, "still there\n");
}

INSTANTIATE_TEST_SUITE_P(Host, EveryHost, testing::Values("here", "prefix", "npu", "jumped"),
                         [](const auto& kind) { return kind.param; });

TEST(Host, RefusesNamesThatSshOrAShellWouldActOn) {
    for (const char* name : {"-oProxyCommand=true", "-v", "me@-x", "a b", "a$(true)", "a;b", "a\nb"}) {
        EXPECT_THAT(errorOf([&] { openHost({.ssh = name}); }), HasSubstr("is not a host name")) << name;
    }
    EXPECT_NO_THROW(requireValid({.ssh = "ssh://me@npu-01.lab:2222"}));
}

TEST(Host, NamesAPrefixThatStartsNoShell) {
    const Scratch scratch;
    const std::string docker = scratch.write("docker", "echo 'Error: No such container: train' >&2; exit 1");
    const HostError error = faultOf(*openHost({.prefix = "sh " + docker + " exec -i train"}));
    EXPECT_EQ(error.fault(), HostFault::NoShell);
    EXPECT_THAT(error.what(), AllOf(HasSubstr("No such container: train"), HasSubstr("container is running")));
}

TEST(Host, SurvivesJsonAndGivesItsFlags) {
    const HostSpec spec{.ssh = "npu", .prefix = "docker exec -i a", .python = "/a b/python"};
    EXPECT_EQ(fromJson<HostSpec>(toJson(spec)), spec);
    EXPECT_EQ(argumentsOf(spec), " --host npu --prefix 'docker exec -i a' --python '/a b/python'");
}

TEST(Ssh, ListsAliasesThroughIncludes) {
    const Scratch scratch;
    scratch.write("more/lab.conf", "Host=lab\r\nInclude " + scratch.path("config") + "\n");
    const std::string config = scratch.write(
        "config", "host a b *.x !c # d\n HostName e\nInclude " + scratch.path("more/*.conf") + "\nHost a\n");
    EXPECT_THAT(sshAliases(config), ElementsAre("a", "b", "lab"));
    EXPECT_THAT(sshAliases(scratch.path("absent")), IsEmpty());
}

TEST(Ssh, ReopensADroppedConnection) {
    const SshServer server;
    const auto host = openHost(server.spec());
    EXPECT_EQ(faultOf(*host, SshServer::dropScript).fault(), HostFault::Dropped);
    EXPECT_EQ(host->run({"echo back"}).output, "back\n");
    EXPECT_EQ(server.logins(), 2);
}

TEST(Ssh, TellsItsFaultsApart) {
    const SshServer server;
    const SilentPort silent;
    const int closed = SilentPort().number();
    server.configure("Host silent\n ConnectTimeout 1\n Port " + std::to_string(silent.number()) +
                     "\nHost closed\n Port " + std::to_string(closed) + "\nHost behind\n ProxyJump keyless\n");
    const std::vector<std::tuple<std::string, HostFault, std::string>> cases = {
        {"stranger", HostFault::UnknownHostKey, "check the fingerprint"},
        {"keyless", HostFault::PasswordNeeded, "ssh-copy-id"},
        {"behind", HostFault::PasswordNeeded, "ssh-add"},
        {"silent", HostFault::TimedOut, "did not answer in time"},
        {"closed", HostFault::Unreachable, "Connection refused"}};
    for (const auto& [alias, fault, words] : cases) {
        const HostError error = faultOf(*openHost(server.spec(alias)));
        EXPECT_EQ(error.fault(), fault) << alias;
        EXPECT_THAT(error.what(), AllOf(HasSubstr(alias), HasSubstr(words)));
    }
    server.configure("Colour blue\n");
    EXPECT_THAT(faultOf(*openHost(server.spec())).what(), HasSubstr("cannot use its configuration"));
    EXPECT_EQ(server.logins(), 0);
}

TEST(Ssh, RefusesAChangedHostKey) {
    const SshServer server;
    server.changeHostKey();
    const HostError error = faultOf(*openHost(server.spec()));
    EXPECT_EQ(error.fault(), HostFault::ChangedHostKey);
    EXPECT_THAT(error.command(), AllOf(HasSubstr("ssh-keygen"), HasSubstr("127.0.0.1")));
    EXPECT_EQ(server.logins(), 0);
}

TEST(Ssh, UsesAMasterThatTheUserOpened) {
    const SshServer server;
    server.configure("ControlPath " + server.path("master") + "\n");
    const HostSpec spec = server.spec();
    ASSERT_EQ(run("ssh", {"-F", spec.sshConfig, "-M", "-o", "ControlPersist=20", "npu", "true"}).status, 0);
    EXPECT_EQ(openHost(spec)->run({"echo shared"}).output, "shared\n");
    EXPECT_EQ(server.logins(), 1);
    EXPECT_EQ(run("ssh", {"-F", spec.sshConfig, "-O", "exit", "npu"}).status, 0);
}

}  // namespace
}  // namespace npuwb::test
