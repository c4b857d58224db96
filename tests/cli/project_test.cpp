
#include <filesystem>

#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {
namespace fs = std::filesystem;

class ProjectCommand : public testing::Test {
protected:
    void SetUp() override {
        scratch.write("lr=1/cpu.json", "[1, 2, 3]");
        scratch.write("lr=1/npu.json", "[1, 2, 9]");
        scratch.write("p.npuwb",
                      R"({"predictions": {"reference": "lr=1/cpu.json", "candidates": [{"path": "lr=1/npu.json"}]}})");
    }
    CommandResult project(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {"project", file});
        return run("npuwb", arguments, {{"XDG_CACHE_HOME", scratch.path("cache")}});
    }
    Json saved() const { return Json::parse(readFile(file)); }

    Scratch scratch;
    std::string file = scratch.path("p.npuwb");
};

TEST_F(ProjectCommand, ShowsWithoutWriting) {
    const std::string before = readFile(file);
    const CommandResult done = project({});
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.output, AllOf(HasSubstr("npu.json"), HasSubstr("No input is missing")));
    EXPECT_EQ(readFile(file), before);
}

TEST_F(ProjectCommand, AChangedInputIsNamedUntilItIsTaken) {
    ASSERT_EQ(project({"--update"}).status, 0);
    scratch.write("lr=1/npu.json", "[1, 2, 3]");
    const CommandResult done = project({"--title", "迁移", "--author", "Team", "--notes", "None", "--json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(Json::parse(done.output).at("inputs").at(1),
              (Json{{"path", scratch.path("lr=1/npu.json")}, {"state", "changed"}, {"steps", {"accuracy"}}}));
    EXPECT_EQ(saved().at("report").dump(), R"({"title":"迁移","author":"Team","notes":"None"})");
    EXPECT_THAT(project({}).output, HasSubstr("--update"));
    EXPECT_EQ(project({"--update"}).status, 0);
}

TEST_F(ProjectCommand, RelinksPathsThatHoldAnEqualsSign) {
    fs::rename(scratch.path("lr=1"), scratch.path("lr=2"));
    const CommandResult missing = project({"--json"});
    EXPECT_EQ(missing.status, 1);
    EXPECT_EQ(Json::parse(missing.output).at("missing"), 2);
    EXPECT_EQ(project({"--relink", scratch.path("lr=1/cpu.json") + "=" + scratch.path("lr=2/cpu.json")}).status, 0);
    EXPECT_EQ(saved().at("predictions").at("candidates").at(0).at("path"), "lr=2/npu.json");
}

TEST_F(ProjectCommand, KeepsPatternsAndCriteriaAndNoticesAFurtherFile) {
    for (const std::string part : {"a", "b"}) {
        scratch.write("out/cpu_" + part + ".json", "[1.5, 2.5]");
        scratch.write("out/npu_" + part + ".json", "[1.5, 2.55]");
    }
    writeFile(file, R"({"predictions": {"reference": "out/cpu_*.json", "candidates": [{"path": "out/npu_*.json"}],
                                        "criteria": ["max_diff<=0.1"]}})");
    ASSERT_EQ(project({"--update"}).status, 0);
    EXPECT_EQ(saved().at("predictions").at("reference"), "out/cpu_*.json");
    EXPECT_EQ(run("npuwb", {"report", file}).status, 0);
    scratch.write("out/cpu_c.json", "[1.5, 2.5]");
    EXPECT_EQ(Json::parse(project({"--json"}).output).at("inputs").at(0).at("state"), "changed");
    ASSERT_EQ(project({"--update"}).status, 0);
    EXPECT_EQ(run("npuwb", {"report", file}).status, 1);
}

TEST_F(ProjectCommand, AcceptsAndWithdraws) {
    const CommandResult done = project({"--accept", "accuracy=x=9 is a known outlier", "--by", "Team"});
    ASSERT_EQ(done.status, 0) << done.errors;
    EXPECT_THAT(done.output, HasSubstr("x=9 is a known outlier"));
    const Json acceptance = saved().at("accepted").at("accuracy");
    EXPECT_EQ(acceptance.at("by"), "Team");
    EXPECT_EQ(acceptance.at("problems").size(), 1);
    EXPECT_EQ(project({"--withdraw", "accuracy"}).status, 0);
    EXPECT_FALSE(saved().contains("accepted"));
}

TEST_F(ProjectCommand, AMistakeChangesNothing) {
    const std::string before = readFile(file);
    const std::vector<std::vector<std::string>> mistakes = {{"--accept", "accuracy"},
                                                            {"--accept", "accuracy= "},
                                                            {"--accept", "loss=Not done"},
                                                            {"--accept", "speed=x"},
                                                            {"--withdraw", "loss"},
                                                            {"--relink", "a"},
                                                            {"--relink", ""},
                                                            {"--relink", "a=b"},
                                                            {"--by", "Team"},
                                                            {"--sample"}};
    for (std::vector<std::string> arguments : mistakes) {
        arguments.insert(arguments.end(), {"--title", "New"});
        EXPECT_EQ(project(arguments).status, 2) << arguments[0] << arguments[1];
    }
    EXPECT_EQ(readFile(file), before);
}

TEST_F(ProjectCommand, ANewerVersionSurvivesForce) {
    const std::string text = R"({"format": "npu-workbench-project", "version": 7})";
    writeFile(file, text);
    EXPECT_THAT(project({"--update"}).errors, HasSubstr("version 7"));
    EXPECT_EQ(project({"--sample", "--force"}).status, 2);
    EXPECT_EQ(readFile(file), text);
}

TEST_F(ProjectCommand, TheSampleOpensAfterTheCacheIsCleaned) {
    ASSERT_EQ(project({"--sample", "--force"}).status, 0);
    EXPECT_THAT(readFile(file), Not(HasSubstr(scratch.path())));
    EXPECT_TRUE(saved().at("environment").is_object());
    fs::remove_all(scratch.path("cache"));
    const CommandResult done = project({});
    EXPECT_EQ(done.status, 0) << done.output;
    EXPECT_THAT(done.output, HasSubstr("unchanged"));
}

}  // namespace
}  // namespace npuwb::test
