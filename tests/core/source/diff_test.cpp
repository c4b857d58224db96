#include <filesystem>
#include <numeric>
#include <random>

#include "core/source/patch.h"
#include "core/source/tree_diff.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

void gitApply(const Scratch& scratch, const std::string& patch) {
    const CommandResult done = run("git", {"-C", scratch.path("tree"), "apply", scratch.write("change.patch", patch)});
    ASSERT_EQ(done.status, 0) << done.errors;
}

std::string numberedLines(const std::vector<int>& numbers) {
    std::string text;
    for (const int number : numbers) {
        text += "line " + std::to_string(number) + "\n";
    }
    return text;
}

TEST(Patch, GivesTheSameBytesWhateverTheNameAndEncoding) {
    const std::vector<std::array<std::string, 3>> cases = {
        {"crlf.py", "a\r\nb\r\n", "a\r\nx\r\nb\r\n"},
        {"my dir/with space.py", "a\n", "b"},
        {"quo\"te\\ \t.py", "a", "a\n"},
        {"模型/训练.py", "# \xD6\xD0\xCE\xC4\n", "# \xD6\xD0\xCE\xC4\nx\n"},
        {"bom.py", "\xEF\xBB\xBFx\n", "\xEF\xBB\xBFy\nx\n"},
        {"cr.py", "a\rb\r", "a\rc\r"},
        {"emptied.py", "a\n", ""},
        {"filled.py", "", "a\n"}};
    const Scratch scratch;
    std::string patch = filePatch("run me.sh", "", "#!/bin/sh\n", true, true) + filePatch("empty", "", "", true) +
                        removalPatch("gone.py", "a\n");
    scratch.write("tree/gone.py", "a\n");
    for (const auto& [path, before, after] : cases) {
        scratch.write("tree/" + path, before);
        patch += filePatch(path, before, after);
    }
    gitApply(scratch, patch);
    for (const auto& [path, before, after] : cases) {
        EXPECT_EQ(readFile(scratch.path("tree/" + path)), after) << path;
    }
    EXPECT_EQ(run("test", {"-x", scratch.path("tree/run me.sh")}).status, 0);
    EXPECT_TRUE(pathExists(scratch.path("tree/empty")));
    EXPECT_FALSE(pathExists(scratch.path("tree/gone.py")));
    EXPECT_EQ(filePatch("same.py", "a\n", "a\n"), "");
}

TEST(Patch, GivesTheSameBytesForRandomEdits) {
    const std::vector<std::string> pieces = {"a\n", "b\n", "c\r\n", "\n", "d", "-- e\n", "\\ f\n", "\r", "\xD6\xD0\n"};
    std::mt19937 random(7);
    const Scratch scratch;
    std::string patch;
    std::vector<std::string> expected(300);
    for (std::size_t file = 0; file < expected.size(); ++file) {
        std::string before;
        for (std::size_t left = random() % 60; left > 0; --left) {
            const std::string& piece = pieces[random() % pieces.size()];
            const std::size_t fate = random() % (3 + file % 20);
            before += fate == 0 ? "" : piece;
            expected[file] += fate == 1 ? "" : piece;
        }
        scratch.write("tree/" + std::to_string(file), before);
        patch += filePatch(std::to_string(file), before, expected[file]);
    }
    gitApply(scratch, patch);
    for (std::size_t file = 0; file < expected.size(); ++file) {
        EXPECT_EQ(readFile(scratch.path("tree/" + std::to_string(file))), expected[file]) << file;
    }
}

TEST(LineDiff, PutsSimilarLinesInOneRowAndFillersElsewhere) {
    const LineDiff diff = diffLines("a\r\ns = Session(c)\r\nz\r\ngone", "a\nimport npu\ns = Session(npu(c))\nz\n");
    EXPECT_THAT(diff.rows, ElementsAre(DiffRow{1, 1}, DiffRow{0, 2, true}, DiffRow{2, 3, true}, DiffRow{3, 4},
                                       DiffRow{4, 0, true}));
    EXPECT_EQ(diff.added, 2);
    EXPECT_EQ(diff.removed, 2);
}

TEST(LineDiff, MarksWholeWordsUnlessTheLinesAreUnlike) {
    const ChangedWords words = changedWords("x = tf.nn.dropout(y)", "x = npu_ops.dropout(y)");
    EXPECT_THAT(words.before, ElementsAre(TextRange{4, 9}));
    EXPECT_THAT(words.after, ElementsAre(TextRange{4, 11}));
    EXPECT_THAT(changedWords("import horovod", "something else").after, IsEmpty());
}

TEST(LineDiff, FoldsAllButTheContextOfChangesAndKeptRows) {
    std::vector<DiffRow> rows(40);
    rows[10].isChanged = true;
    const std::vector<std::size_t> kept = {30};
    EXPECT_THAT(foldedRows(rows, 3, kept), ElementsAre(IndexRange{0, 7}, IndexRange{14, 27}, IndexRange{34, 40}));
    EXPECT_THAT(foldedRows(rows, SIZE_MAX), IsEmpty());
}

TEST(LineDiff, AccountsForEveryLineOfLongShuffledFiles) {
    for (const std::size_t count : {6'000, 30'000}) {
        std::vector<int> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        const std::string before = numberedLines(numbers);
        std::ranges::shuffle(numbers, std::mt19937(1));
        numbers.resize(count - 100);
        const LineDiff diff = diffLines(before, numberedLines(numbers));
        DiffRow last;
        for (const DiffRow& row : diff.rows) {
            ASSERT_TRUE(row.before == 0 || row.before == ++last.before);
            ASSERT_TRUE(row.after == 0 || row.after == ++last.after);
            ASSERT_TRUE(row.isChanged || diff.before.at(row.before) == diff.after.at(row.after));
        }
        EXPECT_EQ(last, (DiffRow{count, count - 100}));
    }
}

TEST(TreeDiff, SaysHowEachFileDiffers) {
    const Scratch scratch;
    for (const auto& [path, before, after] :
         std::vector<std::array<std::string, 3>>{{"same.py", "a\n", "a\n"},
                                                 {".git/HEAD", "a", "b"},
                                                 {"ends.py", "a\nb\n", "a\r\nb\r\n"},
                                                 {"gbk.py", "# \xD6\xD0\xCE\xC4\n", "\xEF\xBB\xBF# 中文\n"},
                                                 {"data.bin", {'\0', '\1'}, {'\0', '\2'}},
                                                 {"sub/x.py", "# \xD6\xD0\xCE\xC4\na\n", "# \xD6\xD0\xCE\xC4\nb\n"}}) {
        scratch.write("a/" + path, before);
        scratch.write("b/" + path, after);
    }
    scratch.write("a/old.py", "a\n");
    std::filesystem::create_directory_symlink(".", scratch.path("b/loop"));
    const TreeDiff diff = diffTrees(scratch.path("a"), scratch.path("b"), {.encoding = "GBK"});
    std::vector<std::string> told;
    for (const FileDiff& file : diff.files) {
        told.push_back(file.path + " " + std::string(fileChangeId(file.change)) + " " + file.note.text());
    }
    EXPECT_THAT(told,
                ElementsAre(HasSubstr("data.bin changed A binary"), HasSubstr("ends.py changed Only the line ends"),
                            HasSubstr("gbk.py changed Only the encoding"), HasSubstr("loop added A link to ."),
                            "old.py removed ", "sub/x.py changed "));
    EXPECT_EQ(diff.files.back().lines->after.at(1), "# 中文");
    EXPECT_EQ(diff.identical, 1);
    EXPECT_THAT(errorOf([&] { diffTrees(scratch.path("a"), scratch.path("a/old.py")); }), HasSubstr("two folders"));
}

}  // namespace
}  // namespace npuwb::test
