
#include "core/base/json.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class DiffCommand : public testing::Test {
protected:
    Scratch scratch;
    std::string before = scratch.write("a/train.py", "import os\nx = 1  # \xD6\xD0\xCE\xC4\n");
    std::string after = scratch.write("b/train.py", "import os\nx = 2  # \xD6\xD0\xCE\xC4\n");
};

TEST_F(DiffCommand, ShowsTwoFilesSideBySide) {
    const CommandResult done = run("npuwb", {"diff", before, after, "--encoding", "GBK"});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.output, AllOf(HasSubstr("2  - x = 1  # 中文  2  + x = 2  # 中文"), HasSubstr("1 file differs")));
    EXPECT_EQ(run("npuwb", {"diff", before, before}).status, 0);
    EXPECT_EQ(run("npuwb", {"diff", before, scratch.path("missing")}).status, 2);
    EXPECT_EQ(run("npuwb", {"diff", before}).status, 2);
}

TEST_F(DiffCommand, ListsTheFilesOfTwoFoldersAsJson) {
    scratch.write("b/new.py", "y\n");
    const Json files =
        Json::parse(run("npuwb", {"diff", scratch.path("a"), scratch.path("b"), "--json", "--encoding=GBK"}).output)
            .at("files");
    ASSERT_EQ(files.size(), 2);
    EXPECT_EQ(files[0].at("status"), "added");
    EXPECT_EQ(files[1].at("path"), "train.py");
    EXPECT_EQ(files[1].at("rows").at(0).at("after").at("text"), "x = 2  # 中文");
}

TEST_F(DiffCommand, PrintsAPatchThatMakesOneFolderTheOther) {
    scratch.write("a/old.py", "y\n");
    scratch.write("b/new.py", "z\n");
    const std::string patch = run("npuwb", {"diff", scratch.path("a"), scratch.path("b"), "--unified"}).output;
    EXPECT_EQ(run("git", {"-C", scratch.path("a"), "apply", scratch.write("p", patch)}).status, 0);
    EXPECT_EQ(run("npuwb", {"diff", scratch.path("a"), scratch.path("b")}).output, "No differences\n");
}

}  // namespace
}  // namespace npuwb::test
