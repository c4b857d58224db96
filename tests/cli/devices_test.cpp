
#include "core/base/json.h"
#include "core/base/strings.h"
#include "tests/support/smi_fixtures.h"

namespace npuwb::test {
namespace {

class DevicesCommand : public testing::Test {
protected:
    /// With the stand-ins of `scratch` first in PATH.
    CommandResult devices(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "devices");
        return run("npuwb", std::move(arguments),
                   {{"PATH", scratch.path("bin") + ":/usr/bin:/bin"}, {"HOME", scratch.path()}});
    }

    static std::vector<Json> jsonLines(const std::string& output) {
        std::vector<Json> objects;
        for (const std::string_view line : split(trimmed(output), '\n')) {
            objects.push_back(Json::parse(line));
        }
        return objects;
    }

    Scratch scratch;
    std::string table = scratch.write("smi.txt", smi::trainingServer(2));
    std::string printTable = "cat " + shellWord(table);
};

TEST_F(DevicesCommand, ShowsAFileAndNeverCallsAChipIdle) {
    const CommandResult done = devices({"--from", table});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.output, AllOf(HasSubstr("2 × 910B2, all healthy"), HasSubstr("32,768"), HasSubstr("none listed"),
                                   HasSubstr("may still be busy")));
}

TEST_F(DevicesCommand, ReadsStandardInput) {
    const CommandResult done =
        runProcess({.arguments = {findProgram("npuwb").value_or(""), "devices", "--from", "-", "--json"},
                    .input = smi::inference});
    EXPECT_EQ(Json::parse(done.output).at("chips").size(), 2);
}

TEST_F(DevicesCommand, ExitsWithOneForAnAlarmOrAFailureAndTwoForOtherText) {
    const CommandResult alarm = devices({"--from", scratch.write("alarm.txt", smi::twoChipCard)});
    EXPECT_EQ(alarm.status, 1);
    EXPECT_THAT(alarm.output, HasSubstr("NPU 3.1 reports a major alarm"));
    const CommandResult failure =
        devices({"--json", "--from", scratch.write("f.txt", "dcmi module initialize failed. ret is -8005\n")});
    EXPECT_EQ(failure.status, 1);
    EXPECT_EQ(Json::parse(failure.output).at("error").at("code"), -8005);
    const CommandResult other = devices({"--from", scratch.write("notes.txt", "hello\n")});
    EXPECT_EQ(other.status, 2);
    EXPECT_THAT(other.errors, HasSubstr("notes.txt: it contains no table"));
}

TEST_F(DevicesCommand, RefusesFlagsThatDoNotGoTogether) {
    for (const std::vector<std::string>& arguments : {std::vector<std::string>{"--sample", "--from", table},
                                                      {"--watch", "--from", table},
                                                      {"--interval", "1"},
                                                      {"--watch", "--interval", "nan"},
                                                      {"--watch", "--count", "0"}}) {
        const CommandResult done = devices(arguments);
        EXPECT_EQ(done.status, 2) << join(arguments, " ");
        EXPECT_THAT(done.errors, HasSubstr("--"));
    }
}

TEST_F(DevicesCommand, LabelsTheSample) {
    EXPECT_THAT(devices({"--sample"}).output, HasSubstr("not from an NPU"));
    EXPECT_EQ(Json::parse(devices({"--sample", "--json"}).output).at("source_kind"), "sample");
}

TEST_F(DevicesCommand, TakesNoNpuAsNormal) {
    if (pathExists("/usr/local/bin/npu-smi") || pathExists("/usr/local/sbin/npu-smi")) {
        GTEST_SKIP() << "this machine has npu-smi";
    }
    const CommandResult done = devices({});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.output, HasSubstr("No NPU here"));
}

TEST_F(DevicesCommand, RetriesWithTheDriversLibraries) {
    smi::standIn(
        scratch, "npu-smi",
        "case $LD_LIBRARY_PATH in *\"$HOME/Ascend/driver/lib64/common\"*) " + printTable +
            ";;\n*) echo 'npu-smi: error while loading shared libraries: libc_sec.so: no' >&2; exit 127;; esac");
    EXPECT_EQ(Json::parse(devices({"--json"}).output).at("error").at("library"), "libc_sec.so");
    scratch.write("Ascend/driver/lib64/common/libc_sec.so", "");
    const Json found = Json::parse(devices({"--json"}).output);
    EXPECT_EQ(found.at("chips").size(), 2);
    EXPECT_EQ(found.at("source_kind"), "live");
}

TEST_F(DevicesCommand, QuotesAnAnswerThatItDoesNotKnow) {
    smi::standIn(scratch, "npu-smi", "echo 'Permission denied' >&2; exit 1");
    const CommandResult done = devices({});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, HasSubstr("Permission denied"));
}

TEST_F(DevicesCommand, AppendsPlainTextWhenPiped) {
    smi::standIn(scratch, "npu-smi", printTable);
    const CommandResult done = devices({"--watch", "--interval", "0.1", "--count", "2"});
    EXPECT_EQ(done.status, 0);
    EXPECT_NE(done.output.find("all healthy"), done.output.rfind("all healthy"));
    EXPECT_THAT(done.output, Not(HasSubstr("\x1b")));
}

TEST_F(DevicesCommand, WatchesThroughAHostThatGoesAndComesBack) {
    smi::standIn(scratch, "npu-smi", printTable + "; [ -e ~/seen ] || touch ~/seen ~/down");
    smi::standIn(scratch, "enter", "if rm ~/down 2>/dev/null; then echo 'not running' >&2; exit 1; fi; exec \"$@\"");
    const CommandResult done = devices({"--prefix", "enter", "--watch", "--json", "--interval", "0.1", "--count", "3"});
    const std::vector<Json> lines = jsonLines(done.output);
    ASSERT_EQ(lines.size(), 3);
    EXPECT_EQ(lines[1].at("stale"), true);
    EXPECT_EQ(lines[1].at("chips"), lines[0].at("chips"));
    EXPECT_THAT(lines[1].at("message").get<std::string>(), HasSubstr("not running"));
    EXPECT_EQ(lines[2].at("stale"), false);
    EXPECT_EQ(lines[2].at("schema"), 1);
    EXPECT_EQ(done.status, 0);
}

}  // namespace
}  // namespace npuwb::test
