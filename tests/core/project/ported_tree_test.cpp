#include <filesystem>

#include "core/porting/output/apply.h"
#include "core/porting/output/entries.h"
#include "core/porting/port.h"
#include "core/porting/step.h"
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

TEST_F(WrittenTree, FailsIfTheDeviceIsNotInUseWhenTheModelRuns) {
    analyse("    tf.keras.Sequential().fit(util.size)\n");
    write();
    const std::string ported = readFile(project.portedTree + "/train.py");
    changeTree(".as_default()", "");
    EXPECT_THAT(problems(), Contains("device-not-default:train.py"));
    changeTree("npu.open()", "def start(): npu.open().as_default()");
    EXPECT_THAT(problems(), Contains("open-misplaced:train.py"));
    writeFile(project.portedTree + "/train.py", ported + "    npu.open().as_default()\n");
    changeTree("npu.open().as_default()", "pass");
    EXPECT_THAT(problems(), Contains("open-misplaced:train.py"));
}

TEST_F(WrittenTree, CountsItsLintWarningsInTheHeadline) {
    analyse("    tf.Session().run(tf.ones(1))\n", Target::Tf1);
    write();
    writeFile(project.portedTree + "/train.py",
              readFile(project.portedTree + "/train.py") + "    from npu_bridge.npu_init import *\n    util.size\n");
    const auto tree = analysePortedTree(result, project.portedTree);
    EXPECT_THAT(portState(result, {}, tree.get()).summary.text(), HasSubstr("1 lint warning"));
}

TEST_F(WrittenTree, FailsOnANameThatWasLost) {
    analyse("    print(tf.ones([util.size]), never_bound)\n");
    write();
    const std::string ported = readFile(project.portedTree + "/train.py");
    const auto problemsWith = [&](const std::string& lines) {
        writeFile(project.portedTree + "/train.py", ported + lines);
        return problems();
    };
    for (const char* lines :
         {"call_as_graph(1)\n", "npu.set_loop_size(8)\n", "npu.distribute.allreduce(1)\n", "from util import width\n",
          "from util import *\nprint(width)\n", "from numpy import *\nnpu_config_proto()\n"}) {
        EXPECT_THAT(problemsWith(lines), Contains("name-undefined:train.py")) << lines;
    }
    for (const char* lines :
         {"print(len(__file__))\n", "from util import *\nprint(size)\n", "util.width = 1\n",
          "from numpy import *\nprint(pi)\n", "globals()['a'] = 1\nprint(a)\n",
          "try:\n    unicode\nexcept NameError:\n    pass\n", "print(a)  # npuwb: ignore[name-undefined]\n", ""}) {
        EXPECT_THAT(problemsWith(lines), IsEmpty()) << lines;
    }
    writeFile(project.portedTree + "/util.py", "");
    EXPECT_THAT(problems(), ElementsAre("name-undefined:train.py"));
    writeFile(project.portedTree + "/util.py", "def __getattr__(name):\n    return 2\n");
    EXPECT_THAT(problems(), IsEmpty());
    writeFile(project.portedTree + "/util.py", "from numpy import *\n");
    EXPECT_THAT(problems(), ElementsAre("name-undefined:train.py"));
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
