#include "core/runs/downloads.h"

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

/// Answers every command with one file of two bytes.
class SendingHost final : public Host {
public:
    explicit SendingHost(std::string name) : name_(std::move(name)) {}

    const HostSpec& spec() const override { return spec_; }
    CommandResult run(const HostCommand& command, const Job& /*job*/) override {
        command.onOutput("2 " + name_ + '\0' + "ab");
        return {};
    }

private:
    HostSpec spec_;
    std::string name_;
};

TEST(Downloads, StayInsideTheStepsOutputFolder) {
    const Scratch scratch;
    RunRecord run;
    run.folder = scratch.path("run");
    run.steps.emplace_back().name = "cpu";
    const auto fetch = [&](const std::string& name) {
        SendingHost host(name);
        return errorOf([&] { fetchResults(host, run, {}); });
    };
    for (const std::string& name : {std::string("cpu/out/../../../escaped"), std::string("../out/escaped"),
                                    std::string("cpu/log"), scratch.path("out/escaped")}) {
        EXPECT_THAT(fetch(name), HasSubstr("not a result of this run"));
    }
    EXPECT_THAT(listFolder(scratch.path()), IsEmpty());
    scratch.write("run/run.json", "");
    EXPECT_EQ(fetch("cpu/out/$(a) ..b"), "no error");
    EXPECT_EQ(readFile(scratch.path("run/cpu/out/$(a) ..b")), "ab");
}

}  // namespace
}  // namespace npuwb::test
