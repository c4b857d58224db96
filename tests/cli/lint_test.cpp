#include <sys/stat.h>
#include <unistd.h>

#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class LintCommand : public testing::Test {
protected:
    CommandResult lint(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {"-C", scratch.path(), findProgram("npuwb").value(), "lint"});
        return run("env", arguments);
    }

    /// As "file:line rule".
    std::vector<std::string> findings(std::vector<std::string> arguments) const {
        arguments.insert(arguments.end(), {"--json", "--level", "warning"});
        const Json json = Json::parse(lint(arguments).output);
        std::vector<std::string> found;
        for (const Json& finding : json.at("findings")) {
            found.push_back(finding.at("file").get<std::string>() + ":" + finding.at("line").dump() + " " +
                            finding.at("rule").get<std::string>());
        }
        return found;
    }

    Scratch scratch;
    std::string star = "from npu_bridge.npu_init import *\n";
    std::string loop = "op.parameter_map['iterations_per_loop'].i = 10\n";
};

TEST_F(LintCommand, JudgesTheOptionsOfCpp) {
    std::string code = run("npuwb", {"config", "--dialect", "cpp", "deterministic=1"}).output;
    scratch.write("p/good.cpp", code);
    scratch.write("p/other.cpp", "int main() {}\n");
    EXPECT_THAT(findings({"p"}), IsEmpty());
    scratch.write("p/bad.cpp", code.replace(code.find("deterministic\""), 3, "di"));
    EXPECT_THAT(findings({"p"}), ElementsAre(AllOf(HasSubstr("p/bad.cpp:"), HasSubstr("option-unknown"))));
}

TEST_F(LintCommand, PrintsOneLineForEachFindingAndFailsOnlyOnAnError) {
    scratch.write("p/b.py", star + "名字 = npu_ops.dropout(x, 0.5, is_training=True)\n");
    scratch.write("p/a.py", "import util\n" + star + "util.load()\n");
    const CommandResult all = lint({"p", "p/b.py"});
    EXPECT_EQ(all.status, 1);
    EXPECT_THAT(all.output, testing::MatchesRegex("p/a.py:2:1: warning star-import-shadows [^\n]+\n"
                                                  "p/b.py:2:30: error api-bad-argument [^\n]+is_training[^\n]+\n"));
    EXPECT_EQ(lint({"p/a.py"}).status, 0);
    EXPECT_EQ(lint({"p", "--disable", "api-bad-argument"}).status, 0);
    EXPECT_THAT(lint({"p", "--level", "error"}).output, Not(HasSubstr("a.py")));
}

TEST_F(LintCommand, GivesTheFixInJsonAndWritesNothingUnasked) {
    const std::string text = "import npu_device\nnpu_device.open()\n";
    const std::string path = scratch.write("a.py", text);
    const Json finding = Json::parse(lint({"a.py", "--json"}).output).at("findings").at(0);
    EXPECT_EQ(finding.at("level"), "error");
    EXPECT_EQ(finding.at("fix").at("edits"), Json::parse(R"json([{"line": 2, "column": 18, "end_line": 2,
                                                                  "end_column": 18, "text": ".as_default()"}])json"));
    EXPECT_EQ(readFile(path), text);
}

TEST_F(LintCommand, FixesInPlaceAndKeepsEncodingLineEndsAndPermissions) {
    const std::string head = "# \xD6\xD0\xCE\xC4\r\nfrom npu_bridge.npu_init import *\r\n";
    const std::string path = scratch.write("a.py", head + "y = dropout(x, rate=0.1)\r\nhccl_ops.allreduce(y)\r\n");
    ASSERT_EQ(::chmod(path.c_str(), 0750), 0);
    const CommandResult done = lint({"a.py", "--fix", "--json"});
    EXPECT_EQ(readFile(path), head + "y = npu_ops.dropout(x, keep_prob=1 - 0.1)\r\nhccl_ops.allreduce(y)\r\n");
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(Json::parse(done.output).at("fixed").size(), 2);
    EXPECT_EQ(Json::parse(done.output).at("findings").size(), 1);
    struct stat status {};
    ASSERT_EQ(::stat(path.c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777U, 0750U);
}

TEST_F(LintCommand, SaysSoWhenAFixCannotBeWritten) {
    const std::string text = "import npu_device\nnpu_device.open()\n";
    const std::string path = scratch.write("a.py", text);
    ASSERT_EQ(::chmod(path.c_str(), 0444), 0);
    if (::access(path.c_str(), W_OK) == 0) {
        GTEST_SKIP() << "This user may write any file.";
    }
    EXPECT_THAT(findings({"a.py", "--fix"}), ElementsAre("a.py:1 file-not-fixed", "a.py:2 device-not-default"));
    EXPECT_EQ(readFile(path), text);
}

TEST_F(LintCommand, ACommentSilencesItsRulesInItsStatementOnly) {
    scratch.write("a.py", star +
                              "hccl_ops.allreduce(x)  # npuwb: ignore[option-unknown, api-bad-argument]\n"
                              "hccl_ops.allreduce(\n    x,\n)  # why not  # npuwb: ignore\n"
                              "hccl_ops.allreduce(x)  # npuwb: ignore[option-unknown]\n"
                              "if hccl_ops.allreduce(\n    x\n):  # npuwb: ignore[api-bad-argument]\n"
                              "    hccl_ops.allreduce(x)\n"
                              "else:\n    hccl_ops.allreduce(\n        x)  # npuwb: ignore[api-bad-argument]\n"
                              "hccl_ops.allreduce('# npuwb: ignore')\n");
    EXPECT_THAT(findings({"a.py"}),
                ElementsAre("a.py:6 api-bad-argument", "a.py:10 api-bad-argument", "a.py:14 api-bad-argument"));
}

TEST_F(LintCommand, AFileThatCannotBeJudgedIsAnError) {
    scratch.write("p/broken.py", "x = (1,\n");
    scratch.write("p/binary.py", std::string("\xFF\xFF\0\x81", 4));
    ASSERT_EQ(::symlink("gone.py", scratch.path("p/link.py").c_str()), 0);
    EXPECT_THAT(findings({"p"}),
                ElementsAre("p/binary.py:1 syntax-error", "p/broken.py:1 syntax-error", "p/link.py:1 file-not-read"));
    EXPECT_EQ(lint({"p/broken.py"}).status, 1);
}

TEST_F(LintCommand, JudgesAFileWithItsOwnProjectInMind) {
    scratch.write("zoo/good/nets/config.py", loop);
    scratch.write("zoo/good/train.py", star + "step = util.set_iteration_per_loop(sess, step, 10)\n");
    scratch.write("zoo/good/broken.py", "x = (\n");
    scratch.write("zoo/bad/config.py", loop);
    EXPECT_THAT(findings({"zoo/good/nets/config.py"}), IsEmpty());
    EXPECT_THAT(findings({"zoo/good/nets"}), IsEmpty());
    EXPECT_THAT(findings({"zoo"}),
                ElementsAre("zoo/bad/config.py:1 loop-not-applied", "zoo/good/broken.py:1 syntax-error"));
}

TEST_F(LintCommand, AStrayScriptDoesNotJoinManyProjectsIntoOne) {
    scratch.write("zoo/stray.py", "");
    scratch.write("zoo/bad/config.py", loop);
    for (int number = 0; number < 30; ++number) {
        scratch.write("zoo/good" + std::to_string(number) + "/train.py",
                      star + "util.set_iteration_per_loop(s, op, 10)\n");
    }
    EXPECT_THAT(findings({"zoo"}), ElementsAre("zoo/bad/config.py:1 loop-not-applied"));
}

TEST_F(LintCommand, RefusesWhatItCannotCheck) {
    scratch.write("empty/notes.txt", "");
    scratch.write("a.py", "");
    for (const auto& arguments : std::vector<std::vector<std::string>>{{},
                                                                       {"missing.py"},
                                                                       {"empty"},
                                                                       {"empty/notes.txt"},
                                                                       {"a.py", "--level", "fatal"},
                                                                       {"a.py", "--disable", "nothing"}}) {
        EXPECT_EQ(lint(arguments).status, 2) << testing::PrintToString(arguments);
    }
}

TEST_F(LintCommand, ListsAndExplainsItsRules) {
    EXPECT_EQ(Json::parse(lint({"--rules", "--json"}).output).at("rules").size(), 32);
    EXPECT_THAT(lint({"--explain", "device-not-default"}).output,
                AllOf(HasSubstr("error"), HasSubstr("npu_device.open().as_default()")));
}

TEST_F(LintCommand, APortSaysEachThingOnce) {
    scratch.write("p/a.py",
                  "import npu_device\nnpu_device.global_options().precision_mode = 'allow_fp32'\nnpu_device.open()\n");
    EXPECT_THAT(findings({"p"}), Contains("p/a.py:2 option-illegal-value"));
    const Json rules =
        Json::parse(run("npuwb", {"port", "-i", scratch.path("p"), "--dry-run", "--json"}).output).at("rules");
    EXPECT_TRUE(rules.contains("invalid-precision-mode"));
    EXPECT_TRUE(rules.contains("device-not-default"));
    EXPECT_FALSE(rules.contains("option-illegal-value"));
}

}  // namespace
}  // namespace npuwb::test
