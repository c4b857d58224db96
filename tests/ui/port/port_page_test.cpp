
#include <QAbstractButton>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QElapsedTimer>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>
#include <QTreeWidget>

#include "core/report/table_export.h"
#include "tests/support/tune_run.h"
#include "tests/ui/port/port_page_fixture.h"
#include "ui/code/diff_panes.h"

namespace npuwb::test::porting {
namespace {

TEST_F(PortPage, ShowsAFixBesideTheOriginalAndItsImportFollowsTheDecision) {
    openProject({{"net.py", dropout}});
    EXPECT_EQ(window->currentPage()->info().id, "port");
    selectAt("net.py:4");
    EXPECT_EQ(textOf("beforePane"), dropout);
    EXPECT_THAT(currentLine("afterPane"), HasSubstr("npu_ops.dropout"));
    EXPECT_THAT(textOf("afterPane"), HasSubstr("npu_bridge"));
    EXPECT_THAT(pageText(), HasSubstr("This changes numerics"));
    EXPECT_EQ(label("counter"), "1 left to review");

    press(Qt::Key_R);
    EXPECT_EQ(textOf("afterPane"), dropout);
    EXPECT_EQ(label("counter"), "Nothing left to review");
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_THAT(textOf("afterPane"), HasSubstr("npu_bridge"));
    EXPECT_EQ(label("counter"), "1 left to review");
    press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(textOf("afterPane"), dropout);
    press(Qt::Key_A);
    EXPECT_THAT(currentLine("afterPane"), HasSubstr("npu_ops.dropout"));
    EXPECT_EQ(label("counter"), "Nothing left to review");
}

TEST_F(PortPage, ListsLintResultsWithTheirLevelAndCanLeaveThePortOut) {
    openProject(
        {{"net.py", dropout},
         {"done.py", "from npu_bridge.npu_init import *\nnpu_ops.dropout(x, rate=0.5)\nhccl_ops.allreduce(x)\n"}});
    EXPECT_THAT(column("fixes", "Rule"), AllOf(Contains("api-bad-argument").Times(2), Contains("npu-import")));
    EXPECT_THAT(column("fixes", "State"), Contains("fix offered").Times(1));

    find<QCheckBox>("lintOnly")->click();
    waitUntilIdle();
    EXPECT_THAT(column("fixes", "Class"), ElementsAre("lint: error", "lint: error"));
    EXPECT_FALSE(find<QComboBox>("precision")->isEnabled());
    selectAt("done.py:2");
    EXPECT_THAT(currentLine("afterPane"), HasSubstr("keep_prob=1 - 0.5"));
    EXPECT_THAT(label("headline"), HasSubstr("1 error"));
    press(Qt::Key_R);
    EXPECT_THAT(label("headline"), HasSubstr("2 errors"));
}

TEST_F(PortPage, TakesLettersForDecisionsOnlyInTheReview) {
    openProject({{"net.py", dropout}});
    find<QComboBox>("distribution")->setFocus();
    press(Qt::Key_R);
    press(Qt::Key_F, Qt::ControlModifier);
    press(Qt::Key_R);
    EXPECT_EQ(find<QLineEdit>("search")->text(), "r");
    EXPECT_EQ(label("counter"), "1 left to review");
}

TEST_F(PortPage, RejectsARuleEverywhereAndKeepsThatOverAReload) {
    openProject({{"a.py", dropout}, {"sub/b.py", dropout}, {"train.py", session}});
    selectAt("b.py:4");
    press(Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(column("fixes", "State"), Contains("rejected").Times(2));
    scratch.write("model/sub/b.py", "# A new line\n" + dropout);
    press(Qt::Key_F5);
    waitUntilIdle();
    EXPECT_THAT(column("fixes", "State"), Contains("rejected").Times(2));
    EXPECT_EQ(label("diffTitle"), "sub/b.py");
    press(Qt::Key_A, Qt::AltModifier);
    EXPECT_THAT(column("fixes", "State"), Contains("rejected").Times(1));
}

TEST_F(PortPage, AppliesJustWhatWasAcceptedToANewFolder) {
    openProject({{"net.py", dropout}, {"train.py", session}});
    selectAt("net.py:4");
    click("rejectFix");
    answerFileDialog(scratch.path("port.patch"));
    click("exportPatch");
    applyInto("out");
    ASSERT_EQ(errorText(), "");
    const std::string tree = listFolder(scratch.path("out")).at(0);
    EXPECT_EQ(readFile(tree + "/net.py"), dropout);
    EXPECT_THAT(readFile(tree + "/train.py"), AllOf(HasSubstr("npu_bridge"), HasSubstr("# \xD6\xD0\xCE\xC4\r\n")));
    EXPECT_EQ(readFile(scratch.path("model/train.py")), session);
    EXPECT_EQ(run("git", {"-C", scratch.path("model"), "apply", scratch.path("port.patch")}).status, 0);
    EXPECT_EQ(readFile(scratch.path("model/train.py")), readFile(tree + "/train.py"));
}

TEST_F(PortPage, RefusesAChangedFileAndOffersToAnalyseAgain) {
    openProject({{"train.py", session}});
    scratch.write("model/train.py", session + "x = 1\r\n");
    applyInto("out");
    EXPECT_THAT(errorText(), HasSubstr("train.py"));
    EXPECT_THAT(listFolder(scratch.path("out")), IsEmpty());
    click("analyseAgain");
    waitUntilIdle();
    applyInto("out");
    EXPECT_EQ(errorText(), "");
    EXPECT_THAT(readFile(listFolder(scratch.path("out")).at(0) + "/train.py"), HasSubstr("x = 1"));
}

TEST_F(PortPage, SumsUpInATabAndInAPdf) {
    openProject({{"net.py", dropout}});
    find<QTabBar>("portTabs")->setCurrentIndex(1);
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("API"));
    answerFileDialog(scratch.path("port.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("port.pdf")), AllOf(HasSubstr("net.py"), HasSubstr("dropout")));
}

TEST_F(PortPage, OpensASourceFileInItsProjectAndRemembersTheOptions) {
    scratch.write("model/main.py", entry);
    scratch.write("model/net.py", dropout);
    drop({scratch.write("model/plain.py", "x = 1\n")});
    waitUntilIdle();
    EXPECT_EQ(label("diffTitle"), "plain.py");
    const std::string rule = "dropout-npu";
    inDialog([&](QWidget* dialog) {
        dialog->findChild<QTreeWidget*>("rules")
            ->findItems(rule.c_str(), Qt::MatchExactly)
            .at(0)
            ->setCheckState(0, Qt::Unchecked);
        qobject_cast<QDialog*>(dialog)->accept();
    });
    click("portOptions");
    waitUntilIdle();
    QTest::keyClick(find<QComboBox>("distribution"), Qt::Key_Down);
    waitUntilIdle();
    restart();
    click("recentEntry");
    waitUntilIdle();
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), AllOf(HasSubstr(rule), HasSubstr("horovod")));
}

TEST_F(PortPage, KeepsTheChosenWorkbookForOtherProjects) {
    const Table table{{{Message::verbatim("API名")}, {Message::verbatim("工具迁移API支持度")}},
                      {{Cell::verbatim("tf.abs"), Cell::verbatim("支持（无需迁移）")}}};
    const std::string workbook = scratch.write("list.xlsx", toWorkbook(table, "list.xlsx"));
    drop({scratch.write("first/main.py", entry)});
    waitUntilIdle();
    inDialog([&](QWidget* dialog) {
        dialog->findChild<QLineEdit*>("workbook")->setText(workbook.c_str());
        qobject_cast<QDialog*>(dialog)->accept();
    });
    click("portOptions");
    waitUntilIdle();
    restart();
    drop({scratch.write("second/main.py", entry)});
    waitUntilIdle();
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), AllOf(HasSubstr("second"), HasSubstr(workbook)));
}

TEST_F(PortPage, StaysForItsSampleAndLeavesThatOutOfTheRecents) {
    window->showPage("port");
    click("loadSample");
    waitUntilIdle();
    EXPECT_EQ(window->currentPage()->info().id, "port");
    EXPECT_THAT(column("fixes", "State"), Contains("to review"));
    window->showPage("overview");
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("What you open is listed here"));
}

TEST_F(PortPage, StepsThroughALongFileWithoutLoadingItAgain) {
    constexpr int fixes = 100;
    openProject({{"long.py", "import tensorflow as tf\n" +
                                 repeated(repeated("x = f(x)\n", 99) + "x = tf.nn.dropout(x, 0.9)\n", fixes)}});
    const auto diff = window->currentPage()->findChild<ui::DiffPanes*>()->content().lines;
    QElapsedTimer clock;
    clock.start();
    for (int fix = 1; fix < fixes; ++fix) {
        press(Qt::Key_F7);
        QApplication::processEvents();
        const ui::CodeView* after = pane("afterPane");
        ASSERT_EQ(pane("beforePane")->lines().at(after->currentLines().at(0)).before, 100 * fix + 101);
        ASSERT_TRUE(after->viewport()->rect().contains(after->rectOf(after->currentLines().at(0))));
    }
    std::cout << "A step takes " << static_cast<double>(clock.restart()) / fixes << " ms\n";
    EXPECT_EQ(window->currentPage()->findChild<ui::DiffPanes*>()->content().lines, diff);
    press(Qt::Key_R);
    QApplication::processEvents();
    std::cout << "A rejection takes " << clock.elapsed() << " ms\n";
    EXPECT_THAT(textOf("afterPane"), HasSubstr("tf.nn.dropout"));
}

TEST_F(PortPage, ComparesTwoFoldersWithFoldsSearchAndAUnifiedView) {
    const std::string filler = repeated("pass\n", 100);
    scratch.write("a/train.py", "import tensorflow\n" + filler + "needle = 0\n" + filler + "x = 1\n");
    scratch.write("b/train.py", "import tensorflow\nimport npu\n" + filler + "needle = 0\n" + filler + "x = 2\n");
    scratch.write("b/util.py", "y = 1\n");
    drop({scratch.path("a"), scratch.path("b")});
    waitUntilIdle();
    EXPECT_THAT(label("headline"), HasSubstr("2 files differ"));
    EXPECT_EQ(pane("beforePane")->lines().at(1).kind, ui::CodeLine::Kind::Filler);
    EXPECT_TRUE(pane("afterPane")->isFolded(102));
    type("search", "NEEDLE");
    EXPECT_FALSE(pane("afterPane")->isFolded(102));
    EXPECT_EQ(currentLine("afterPane"), "needle = 0");
    EXPECT_TRUE(pane("beforePane")->isFolded(50));
    QTest::mouseClick(pane("afterPane")->viewport(), Qt::LeftButton, {}, pane("afterPane")->rectOf(5).center());
    EXPECT_FALSE(pane("beforePane")->isFolded(50));
    pane("afterPane")->verticalScrollBar()->setValue(40);
    EXPECT_EQ(pane("beforePane")->topLine(), 40);

    pane("beforePane")->setFocus();
    press(Qt::Key_Home, Qt::ControlModifier);
    EXPECT_TRUE(QTest::qWaitFor([this] { return pane("afterPane")->topLine() == 0; }));
    press(Qt::Key_A, Qt::ControlModifier);
    press(Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QApplication::clipboard()->text().toStdString() + "\n", readFile(scratch.path("a/train.py")));
    press(Qt::Key_F7);
    EXPECT_EQ(currentLine("afterPane"), "x = 2");
    press(Qt::Key_U, Qt::ControlModifier);
    EXPECT_THAT(textOf("beforePane"), HasSubstr("x = 1\nx = 2\n"));
    press(Qt::Key_F7);
    EXPECT_EQ(label("diffTitle"), "util.py (added)");
    click("closeComparison");
    EXPECT_THAT(pageText(), HasSubstr("Port TensorFlow code"));
}

TEST_F(PortPage, TakesAndClearsTunedSettings) {
    openProject({{"run.py", session}});
    answerFileDialog(makeTuneRun(scratch, "tuned", {"a/Square", "b/Sqrt"}));
    trigger("chooseTuned");
    waitUntilIdle();
    EXPECT_EQ(find<QAbstractButton>("tuned")->text(), "2 kept");
    EXPECT_THAT(window->currentPage()->command(), HasSubstr("--mode mixed_float16 --keep a/Square --keep b/Sqrt"));
    applyInto("out");
    EXPECT_THAT(readFile(listFolder(scratch.path("out")).front() + "/npu_keep_dtype.json"), HasSubstr("b/Sqrt"));
    answerFileDialog(makeTuneRun(scratch, "second", {"c/Exp"}));
    trigger("addTuned");
    waitUntilIdle();
    EXPECT_EQ(find<QAbstractButton>("tuned")->text(), "3 kept");
    trigger("clearTuned");
    waitUntilIdle();
    EXPECT_THAT(window->currentPage()->command(), Not(HasSubstr("--keep")));
    answerFileDialog(scratch.path("model"));
    trigger("chooseTuned");
    EXPECT_NE(errorText(), "");
}

TEST_F(PortPage, GetsTheSettingsOfATuneRunFromTheRunsPage) {
    drop({makeTuneRun(scratch, "tuned", {"a/Square"})});
    waitUntilIdle();
    click("applyTuned");
    openProject({{"run.py", session}});
    EXPECT_EQ(find<QAbstractButton>("tuned")->text(), "1 kept");
}

}  // namespace
}  // namespace npuwb::test::porting
