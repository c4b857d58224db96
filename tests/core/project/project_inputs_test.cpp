#include "core/project/project_inputs.h"

#include <filesystem>

#include "core/base/limits.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {
namespace fs = std::filesystem;

class ProjectInputs : public testing::Test {
protected:
    /// Such as "changed a.log".
    std::vector<std::string> problemsOf(const Project& project) const {
        std::vector<std::string> problems;
        for (const InputProblem& problem : checkInputs(project)) {
            problems.push_back((problem.fault == InputFault::Missing ? "missing " : "changed ") +
                               problem.path.substr(scratch.path().size() + 1));
        }
        return problems;
    }

    Scratch scratch;
};

TEST_F(ProjectInputs, OnlyContentCounts) {
    const std::string log = scratch.write("a.log", "loss=1");
    const Project project = withRecordedInputs({.logs = {log, "sample:loss/x.log"}, .loss = LossRequest{log, log}});
    EXPECT_THAT(inputPaths(project), ElementsAre(log, "sample:loss/x.log"));
    fs::last_write_time(log, fs::last_write_time(log) - std::chrono::hours(5));
    EXPECT_THAT(problemsOf(project), IsEmpty());

    scratch.write("a.log", "loss=2");
    EXPECT_THAT(problemsOf(project), ElementsAre("changed a.log"));
    EXPECT_THAT(problemsOf(withRecordedNewInputs(project)), ElementsAre("changed a.log"));
    EXPECT_THAT(problemsOf(withRecordedInputs(project)), IsEmpty());

    fs::remove(log);
    EXPECT_EQ(withRecordedInputs(project).inputs, project.inputs);
    const InputProblem problem = checkInputs(project).at(0);
    EXPECT_THAT(problem.steps, ElementsAre(WorkStep::Environment, WorkStep::Loss));
    EXPECT_THAT(describe(problem).text(), AllOf(HasSubstr(log), HasSubstr("Loss curves"), HasSubstr("relink")));
}

TEST_F(ProjectInputs, OfASourceTreeOnlyWhatThePorterReadsCounts) {
    scratch.write("src/train.py", "x = 1\n");
    const Project project = withRecordedInputs({.port = PortRequest{.input = scratch.path("src")}});
    for (const std::string name :
         {".git/hook.py", "__pycache__/a.py", "env/pyvenv.cfg", "env/lib.py", "p.npuwb", "checkpoints/model.ckpt"}) {
        scratch.write("src/" + name, "x");
    }
    EXPECT_THAT(problemsOf(project), IsEmpty());
    scratch.write("src/train.py", "x = 2\n");
    EXPECT_THAT(problemsOf(project), ElementsAre("changed src"));
    fs::remove_all(scratch.path("src"));
    EXPECT_TRUE(checkInputs(project).at(0).isFolder);
}

TEST_F(ProjectInputs, LargeInputsAreSampled) {
    std::string content(33 * mebibyte, 'a');
    const std::string file = scratch.write("dumps/big.bin", content);
    const Project project = withRecordedInputs({.logs = {file, scratch.path("dumps")}});
    EXPECT_EQ(project.inputs.at(file).bytes, content.size());
    EXPECT_THAT(project.inputs.at(file).digest, testing::StartsWith("sampled:"));
    scratch.write("dumps/report.pdf", "x");
    EXPECT_THAT(problemsOf(project), IsEmpty());

    fs::rename(file, scratch.path("dumps/other.bin"));
    EXPECT_THAT(problemsOf(project), ElementsAre("missing dumps/big.bin", "changed dumps"));
    fs::remove(scratch.path("dumps/other.bin"));
    content.back() = 'b';
    scratch.write("dumps/big.bin", content);
    EXPECT_THAT(problemsOf(project), ElementsAre("changed dumps/big.bin", "changed dumps"));
}

TEST_F(ProjectInputs, ARunMayGrowButNotVanish) {
    scratch.write("run/run.json", "{}");
    const Project project = withRecordedInputs({.portedTree = scratch.path("gone"), .runs = {scratch.path("run")}});
    scratch.write("run/log.txt", "more");
    EXPECT_THAT(problemsOf(project), IsEmpty());
    fs::remove_all(scratch.path("run"));
    EXPECT_THAT(problemsOf(project), ElementsAre("missing run"));
}

TEST_F(ProjectInputs, RelinkingOneBringsThoseThatMovedWithIt) {
    const Project project =
        withRecordedInputs({.logs = {scratch.write("old/a/1.log", "1"), scratch.write("old/b/2.log", "2"),
                                     scratch.write("old/b/lost.log", "3"), scratch.write("old/stays.log", "4")}});
    fs::rename(scratch.path("old"), scratch.path("new"));
    fs::remove(scratch.path("new/b/lost.log"));
    scratch.write("old/stays.log", "4");
    scratch.write("new/b/2.log", "other");

    const Project relinked = withRelinkedInput(project, scratch.path("old/a/1.log"), scratch.path("new/a/1.log"));
    EXPECT_THAT(relinked.logs, ElementsAre(scratch.path("new/a/1.log"), scratch.path("new/b/2.log"),
                                           scratch.path("old/b/lost.log"), scratch.path("old/stays.log")));
    EXPECT_THAT(problemsOf(relinked), ElementsAre("changed new/b/2.log", "missing old/b/lost.log"));

    const Project byFolder = withRelinkedInput(project, scratch.path("old/"), scratch.path("new"));
    EXPECT_EQ(byFolder.logs.back(), scratch.path("new/stays.log"));
}

TEST_F(ProjectInputs, EntryScriptsFollowTheirFolder) {
    const Project project{.port =
                              PortRequest{.input = scratch.path("old"), .entryScripts = {scratch.path("old/main.py")}}};
    scratch.write("new/main.py", "");
    EXPECT_EQ(withRelinkedInput(project, scratch.path("old"), scratch.path("new")).port,
              (PortRequest{.input = scratch.path("new"), .entryScripts = {"main.py"}}));
}

TEST_F(ProjectInputs, ARelinkThatWouldDoNothingIsRefused) {
    const Project project{.logs = {scratch.path("old/a.log")}};
    const std::string other = scratch.write("new/b.log", "");
    const auto errorOfRelink = [&](const std::string& from, const std::string& to) {
        return errorOf([&] { withRelinkedInput(project, scratch.path(from), scratch.path(to)); });
    };
    EXPECT_THAT(errorOfRelink("old/a.log", "new/a.log"), HasSubstr("nothing at this path"));
    EXPECT_THAT(errorOfRelink("old/a", "new/b.log"), HasSubstr("does not read"));
    EXPECT_THAT(errorOfRelink("old", "new"), HasSubstr("none of the inputs"));
    EXPECT_THAT(withRelinkedInput(project, scratch.path("old/a.log"), other).logs, ElementsAre(other));
}

}  // namespace
}  // namespace npuwb::test
