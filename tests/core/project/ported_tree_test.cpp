#include <filesystem>

#include "core/porting/output/apply.h"
#include "core/porting/output/entries.h"
#include "core/porting/port.h"
#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

class WrittenTree : public testing::Test {
protected:
    void analyse(const std::string& body, Target target = Target::Tf2) {
        scratch.write("in/train.py", "import tensorflow as tf\nimport util\n\nif __name__ == '__main__':\n" + body);
        scratch.write("in/util.py", "size = 2\n");
        project.port = {.input = scratch.path("in"), .target = target};
        result = analyseProject(*project.port);
    }
    void write() {
        project.portedTree = writePort(result, project.decisions, {scratch.path("out"), scratch.path("out")}).tree;
    }
    void changeTree(const std::string& old, const std::string& with) const {
        std::string text = readFile(project.portedTree + "/train.py");
        writeFile(project.portedTree + "/train.py", text.replace(text.find(old), old.size(), with));
    }
    std::vector<std::string> problems() const {
        const Migration migration = assessMigration(project, "");
        const AssessedStep& step = *std::ranges::find(migration.steps, WorkStep::Port, &AssessedStep::step);
        EXPECT_EQ(step.error.text(), "");
        return step.state.assessment.problems();
    }

    Scratch scratch;
    Project project;
    PortResult result;
};

TEST_F(WrittenTree, GetsCreditForAFixByHand) {
    analyse("    print(tf.ones([2], tf.float64))\n");
    write();
    EXPECT_THAT(problems(), ElementsAre("unsupported-dtype:train.py"));
    changeTree("float64", "float32");
    EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(WrittenTree, FailsOnceItIsBroken) {
    analyse("    print(tf.ones([2]))\n");
    write();
    EXPECT_THAT(problems(), IsEmpty());
    changeTree("npu.open().as_default()", "pass");
    EXPECT_THAT(problems(), Contains("device-open:train.py"));
    changeTree("pass", "(");
    EXPECT_THAT(problems(), Contains("syntax-error:train.py"));
    writeFile(project.portedTree + "/train.py", "");
    EXPECT_THAT(problems(), Contains("tree-incomplete:train.py"));
    std::filesystem::remove(project.portedTree + "/util.py");
    EXPECT_THAT(problems(), Contains("tree-incomplete:util.py"));
    std::filesystem::remove_all(project.portedTree);
    EXPECT_THAT(problems(), ElementsAre("tree-incomplete:"));
}

TEST_F(WrittenTree, KeepsTheReviewsWordAndMissesAFixThatWasUndone) {
    analyse("    a = tf.nn.dropout(tf.ones([2], tf.float64), 0.9)\n    b = tf.nn.dropout(a, 0.5)\n", Target::Tf1);
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.isUnreviewed) {
            project.decisions.fixes[entry.id] =
                entry.finding->line == 5 ? FixDecision::Accepted : FixDecision::Rejected;
        } else if (entry.isError()) {
            project.decisions.marks[entry.id] = {true, "Checked"};
        }
    }
    write();
    EXPECT_THAT(problems(), IsEmpty());
    changeTree("npu_ops.dropout", "tf.nn.dropout");
    EXPECT_THAT(problems(), Contains("missing:dropout-npu:train.py"));
}

TEST_F(WrittenTree, TheProjectFileKeepsTheReviewAndNoSecret) {
    analyse("    password = 'neighbour-Zq81x'\n    size = tf.ones(1)\n");
    const PortedFile& file = result.files.front();
    project.decisions =
        withEditedText(result, file, {.marks = {{"a", {true, "Checked"}}}, .excluded = {{"util.py", ""}}},
                       reviewedText(result, file, {}).text + "    password = 'typed-Zq81x'\n");
    const std::string path = scratch.path("p.npuwb");
    saveProject(project, path);
    EXPECT_EQ(loadProject(path).decisions, project.decisions);
    EXPECT_THAT(readFile(path), Not(HasSubstr("Zq81x")));
    project = loadProject(scratch.write("colleague.npuwb", readFile(path)));
    EXPECT_THAT(problems(), ElementsAre("edit-not-applied:train.py"));
}

}  // namespace
}  // namespace npuwb::test
