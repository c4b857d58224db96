
#include "core/base/json.h"
#include "tests/support/dump_writer.h"

namespace npuwb::test {
namespace {

class DumpsCommand : public testing::Test {
protected:
    CommandResult dumps(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "dumps");
        return run("npuwb", arguments, {{"XDG_CACHE_HOME", scratch.path()}});
    }

    Scratch scratch;
    std::string sample = scratch.path("npu-workbench/sample-dumps");
};

TEST_F(DumpsCommand, NamesTheSamplesCauseWithItsRemedies) {
    const CommandResult done = dumps({"--sample", "--json", "--csv", scratch.path("a.csv")});
    EXPECT_EQ(done.status, 1);
    const Json result = Json::parse(done.output);
    EXPECT_EQ(result.at("cause").at("operator"), "classifier/power/Square");
    EXPECT_EQ(result.at("cause").at("kind"), "overflow");
    EXPECT_EQ(result.at("synthetic"), true);
    EXPECT_EQ(Json::parse(result.at("remedies").at(0).at("code").get<std::string>()),
              Json::parse(R"({"black-list": {"to-add": ["Square"]}})"));
    EXPECT_THAT(result.at("remedies").back().at("code").get<std::string>(), HasSubstr(" classifier/power/Square\""));
    EXPECT_THAT(readFile(scratch.path("a.csv")), HasSubstr("Index,OpType,NPUDump"));
    EXPECT_THAT(dumps({"--sample"}).output,
                AllOf(HasSubstr("Synthetic"), HasSubstr("Overflow begins at classifier/power/Square")));
}

TEST_F(DumpsCommand, DoesNotPinTheErrorOnAnOperatorAfterAGap) {
    writeDump(scratch, "npu",
              {.name = "first", .outputs = {{.shape = {2}, .values = {1, 2}, .originName = "first"}}, .task = 0});
    writeDump(scratch, "npu", {.name = "gap", .outputs = {{{2}, {2, 4}}}, .task = 1});
    writeDump(scratch, "npu", {.name = "last", .outputs = {{{2}, {2, 4}}}, .task = 2});
    writeReference(scratch, "tf", "first", {2}, {1, 2});
    writeReference(scratch, "tf", "last", {2}, {1, 2});
    EXPECT_THAT(dumps({scratch.path("tf"), scratch.path("npu")}).output, HasSubstr("begins at or before last"));
    EXPECT_EQ(dumps({scratch.path("npu")}).status, 0);
}

TEST_F(DumpsCommand, UnpackingRepairsTheSampleAndLeavesAllElse) {
    dumps({"--sample"});
    const FileStamp untouched = stampOf(sample + "/truth.json");
    scratch.write("npu-workbench/sample-dumps/graph/ge_proto_00001_Build.txt", "damaged");
    const std::string own = scratch.write("npu-workbench/sample-dumps/notes.txt", "mine");
    const std::string outdated = scratch.write("npu-workbench/sample-dumps/tf/old.npy", "of another version");
    scratch.write("npu-workbench/.sample-dumps", "tf/old.npy\ntruth.json\n");
    EXPECT_EQ(dumps({"--sample"}).status, 1);
    EXPECT_EQ(stampOf(sample + "/truth.json"), untouched);
    EXPECT_TRUE(pathExists(own));
    EXPECT_FALSE(pathExists(outdated));
}

TEST_F(DumpsCommand, SearchesOneFolderForOverflow) {
    dumps({"--sample"});
    const CommandResult done = dumps({sample + "/npu"});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, HasSubstr("Overflow begins at classifier/power/Square"));
}

TEST_F(DumpsCommand, RefusesBadArguments) {
    dumps({"--sample"});
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
        {{}, "Give the reference"},
        {{sample + "/npu", "--csv", scratch.path("a.csv")}, "Give a reference too"},
        {{sample + "/tf", sample + "/npu", "--step", "7"}, "7"},
        {{sample + "/tf", sample + "/npu", "--graph", sample + "/truth.json"}, "no graph in it"},
        {{sample + "/tf", scratch.path("absent")}, "absent"}};
    for (const auto& [arguments, words] : cases) {
        const CommandResult done = dumps(arguments);
        EXPECT_EQ(done.status, 2) << words;
        EXPECT_THAT(done.errors, HasSubstr(words));
    }
}

}  // namespace
}  // namespace npuwb::test
