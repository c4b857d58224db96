#include <QAction>
#include <QFileDialog>
#include <QTest>

#include <filesystem>

#include "core/project/project_file.h"
#include "core/project/project_json.h"
#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"
#include "ui/project/session.h"

namespace npuwb::test {
namespace {

class LostWork : public WindowFixture {
protected:
    void open(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }

    void pressAndWait(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        press(key, modifiers);
        waitUntilIdle();
    }

    /// A saved project, which the window and then the command line have changed.
    void changeOnBothSides() {
        open({cpu, npu});
        answerFileDialog(file);
        trigger("saveProjectAs");
        waitUntilIdle();
        window->project().setDetails({.author = "window"});
        ASSERT_EQ(run("npuwb", {"project", file, "--title", "terminal"}).status, 0);
    }

    std::string sources(const std::string& name) {
        return parentFolder(scratch.write(name + "/a.py", "import tensorflow as tf\nsess = tf.Session()\n"));
    }

    Project held() { return window->project().current(); }

    std::string cpu = scratch.write("cpu.json", "[1, 2, 3]");
    std::string npu = scratch.write("npu.json", "[1, 2, 4]");
    std::string file = scratch.path("model.npuwb");
};

TEST_F(LostWork, SavingAsksBeforeItErasesAnotherProgramsChange) {
    changeOnBothSides();
    answerQuestion("keepWorking");
    pressAndWait(Qt::Key_S, Qt::ControlModifier);
    EXPECT_EQ(loadProject(file).details, ReportDetails{.title = "terminal"});
    EXPECT_TRUE(window->project().isModified());
    answerQuestion("overwriteProject");
    pressAndWait(Qt::Key_S, Qt::ControlModifier);
    EXPECT_EQ(loadProject(file).details, ReportDetails{.author = "window"});
    EXPECT_FALSE(window->project().isFileChanged());
}

TEST_F(LostWork, OverviewOffersToReloadAChangedFile) {
    changeOnBothSides();
    window->showPage("overview");
    ASSERT_TRUE(waitUntil([this] { return window->project().isFileChanged(); }));
    click("reloadProject");
    waitUntilIdle();
    EXPECT_EQ(held().details, ReportDetails{.title = "terminal"});
    EXPECT_THAT(pageText(), Not(HasSubstr("has changed")));
}

TEST_F(LostWork, RecoveredWorkDoesNotEraseALaterChangeEither) {
    changeOnBothSides();
    ASSERT_TRUE(waitUntil(
        [this] { return isFolder(scratch.path("recovery")) && listFolder(scratch.path("recovery")).size() == 2; }));
    window.reset();
    restart();
    click("recover");
    answerQuestion("keepWorking");
    pressAndWait(Qt::Key_S, Qt::ControlModifier);
    EXPECT_EQ(loadProject(file).details.title, "terminal");
}

TEST_F(LostWork, ARemovedCandidateComesBackWithItsSettings) {
    open({cpu, npu, scratch.write("npu_mixed_float16.json", "[1, 2, 3.001]")});
    type("tolerance", "1");
    waitUntilIdle();
    const CompareRequest before = held().comparisons.at(0).request;
    find<QWidget>("summary")->setFocus();
    pressAndWait(Qt::Key_Delete);
    EXPECT_EQ(held().comparisons.at(0).request.candidates.size(), 1);
    pressAndWait(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(held().comparisons, (std::vector<NamedComparison>{{.request = before}}));
    pressAndWait(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(held().comparisons.at(0).request.candidates.size(), 1);
}

TEST_F(LostWork, OpenInAccuracyCanBeUndone) {
    open({cpu, npu});
    const CompareRequest before = held().comparisons.at(0).request;
    window->project().pageOf(WorkStep::Runs).loadSample();
    window->showPage("runs");
    waitUntilIdle();
    click("openInPredictions");
    waitUntilIdle();
    EXPECT_EQ(held().comparisons.size(), 2);
    pressAndWait(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(held().comparisons, (std::vector<NamedComparison>{{.request = before}}));
}

TEST_F(LostWork, UndoDoesNotReachIntoTheLastProject) {
    open({cpu, npu});
    answerQuestion("discardChanges");
    trigger("newProject");
    window->showPage("accuracy");
    pressAndWait(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_THAT(held().comparisons, IsEmpty());
}

TEST_F(LostWork, AnotherSourceFolderAsksAboutTheDecisions) {
    const std::string first = sources("first");
    open({first});
    trigger("rejectFile");
    const Decisions decisions = held().decisions;
    ASSERT_FALSE(decisions.empty());
    answerQuestion("keepSources");
    open({sources("second")});
    EXPECT_EQ(held().port->input, first);
    EXPECT_EQ(held().decisions, decisions);
    answerQuestion("openOtherSources");
    open({sources("second")});
    EXPECT_EQ(held().port->input, sources("second"));
}

TEST_F(LostWork, TypingInAPaneDecidesNothing) {
    open({sources("first")});
    for (QWidget* pane : window->currentPage()->findChildren<ui::CodeView*>()) {
        if (pane->isVisible()) {
            pane->setFocus();
            press(Qt::Key_R, Qt::ShiftModifier);
            press(Qt::Key_R);
            press(Qt::Key_A);
        }
    }
    EXPECT_THAT(held().decisions.fixes, IsEmpty());
    press(Qt::Key_R, Qt::AltModifier);
    EXPECT_THAT(held().decisions.fixes, Not(IsEmpty()));
}

TEST_F(LostWork, TheSampleAsksBeforeItJoinsAProject) {
    open({cpu, npu});
    const Project before = held();
    answerQuestion("noSample");
    trigger("loadSample");
    waitUntilIdle();
    EXPECT_TRUE(holdSameWork(held(), before));
    answerFileDialog(file);
    trigger("saveProjectAs");
    waitUntilIdle();
    answerQuestion("sampleAlone");
    trigger("loadSample");
    waitUntilIdle();
    EXPECT_TRUE(window->project().isSample());
    EXPECT_EQ(window->project().path(), "");
}

TEST_F(LostWork, NoExportReplacesAnInputOfAnyPage) {
    const std::string table = scratch.write("first/labels.csv", "1\n");
    open({sources("first")});
    open({cpu, npu});
    inDialog([](QWidget* dialog) { qobject_cast<QFileDialog*>(dialog)->setOption(QFileDialog::DontConfirmOverwrite); });
    answerFileDialog(table);
    trigger("exportMetrics");
    EXPECT_THAT(errorText(), HasSubstr("never overwritten"));
    EXPECT_EQ(readFile(table), "1\n");
}

TEST_F(LostWork, ApplyAsksWhatToDoWithDataThatIsTooLargeToCopy) {
    const std::string folder = sources("first");
    std::filesystem::resize_file(scratch.write("first/data/train.bin", ""), std::uint64_t{50} << 30U);
    open({folder});
    answerFileDialog(parentFolder(scratch.write("out/note", "")));
    trigger("applyPort");
    answerQuestion("shareData");
    ASSERT_TRUE(waitUntil([this] { return !held().portedTree.empty(); }));
    EXPECT_EQ(realPath(held().portedTree + "/data"), realPath(folder + "/data"));
}

}  // namespace
}  // namespace npuwb::test
