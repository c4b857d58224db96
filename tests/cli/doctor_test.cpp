
#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class DoctorCommand : public testing::Test {
protected:
    Scratch scratch;
    std::string log = scratch.write("ascend/log/debug/plog.log", "start\nEL0004: full\n  Solution: Free some.\n");
};

TEST_F(DoctorCommand, LeadsWithTheRootCauseAndMarksItsLine) {
    const CommandResult done = run("npuwb", {"doctor", log});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, AllOf(HasSubstr("Likely root cause: Device is out of memory"), HasSubstr("Free some."),
                                   HasSubstr(">  2  EL0004: full"), HasSubstr("npu-smi info")));
}

TEST_F(DoctorCommand, OffersTheSilentCasesWhenNothingIsFound) {
    const CommandResult done = run("npuwb", {"doctor", scratch.write("fine.log", "step 1\n")});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.output, AllOf(HasSubstr("No sign of failure"), HasSubstr("All variables are zero")));
    EXPECT_THAT(run("npuwb", {"doctor", scratch.write("empty.log", "")}).output, HasSubstr("The log is empty"));
}

TEST_F(DoctorCommand, ReadsStandardInputAndPipes) {
    const std::string program = findProgram("npuwb").value_or("npuwb");
    for (const char* script : {R"(gzip -c "$1" | "$0" doctor - --json)", R"("$0" doctor <(cat "$1") --json)"}) {
        const Json result = Json::parse(runProcess({.arguments = {"bash", "-c", script, program, log}}).output);
        EXPECT_EQ(result.at("primary"), "device-out-of-memory");
        EXPECT_EQ(result.at("error_codes"), Json::array({"EL0004"}));
    }
}

TEST_F(DoctorCommand, FindsCannsLogFolderHereAndBehindAPrefix) {
    scratch.write("work/log/a.log", "EI0006\n");
    scratch.write("process/a.log", "EL0002\n");
    for (const std::vector<std::string>& arguments :
         {std::vector<std::string>{"doctor", "--json"}, {"doctor", "--json", "--prefix", "env"}}) {
        const auto primary = [&](const std::string& work, const std::string& process) {
            const std::map<std::string, std::string> variables = {
                {"HOME", scratch.path()}, {"ASCEND_WORK_PATH", work}, {"ASCEND_PROCESS_LOG_PATH", process}};
            return Json::parse(run("npuwb", arguments, variables).output).at("primary");
        };
        EXPECT_EQ(primary("", ""), "device-out-of-memory");
        EXPECT_EQ(primary(scratch.path("work"), ""), "hccl-connect-timeout");
        EXPECT_EQ(primary(scratch.path("work"), scratch.path("process")), "device-id");
    }
}

TEST_F(DoctorCommand, LabelsTheSampleAndWritesAReport) {
    EXPECT_THAT(run("npuwb", {"doctor", "--sample"}).output, HasSubstr("Sample log: no NPU produced it"));
    const Json result =
        Json::parse(run("npuwb", {"doctor", "--sample", "--json", "--pdf", scratch.path("a.pdf")}).output);
    EXPECT_EQ(result.at("sample"), true);
    EXPECT_TRUE(pathExists(result.at("report")));
}

TEST_F(DoctorCommand, RefusesWhatItCannotDo) {
    EXPECT_EQ(run("npuwb", {"doctor", log, scratch.path("missing.log")}).status, 2);
    EXPECT_EQ(run("npuwb", {"doctor", log, "--sample"}).status, 2);
    EXPECT_EQ(run("npuwb", {"doctor", "-", "--prefix", "env"}).status, 2);
    EXPECT_EQ(run("npuwb", {"doctor", log, "--pdf", log, "--force"}).status, 2);
    EXPECT_THAT(readFile(log), HasSubstr("EL0004"));
}

}  // namespace
}  // namespace npuwb::test
