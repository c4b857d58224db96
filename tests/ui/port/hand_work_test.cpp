#include <QDialog>
#include <QLineEdit>
#include <QTest>

#include <filesystem>

#include "core/project/project.h"
#include "tests/ui/port/port_page_fixture.h"
#include "ui/code/code_editor.h"
#include "ui/page/page.h"

namespace npuwb::test::porting {
namespace {

class HandWork : public PortPage {
protected:
    ui::CodeEditor* editor() const { return static_cast<ui::CodeEditor*>(find<QAbstractScrollArea>("portedEditor")); }

    Project stored() const {
        Project project;
        window->currentPage()->storeIn(project);
        return project;
    }

    void typeAtLineEnd(const QString& text) {
        QTest::keyClick(editor(), Qt::Key_End);
        QTest::keyClicks(editor(), text);
    }

    bool headlineComesToHave(const std::string& text) {
        return waitUntil([&] { return label("headline").find(text) != std::string::npos; });
    }

    static void answerWithNote(const char* note) {
        inDialog([note](QWidget* dialog) {
            dialog->findChild<QLineEdit*>("note")->setText(note);
            qobject_cast<QDialog*>(dialog)->accept();
        });
    }
};

TEST_F(HandWork, AnEditIsHeldAtOnceLintedUndoneAndWritten) {
    openProject({{"net.py", dropout}});
    selectAt("net.py:4");
    press(Qt::Key_F2);
    typeAtLineEnd(" * (2");
    EXPECT_EQ(stored().decisions.edits.size(), 1);
    ASSERT_TRUE(headlineComesToHave("1 error"));
    EXPECT_THAT(label("editStatus"), HasSubstr("1 problem"));
    typeAtLineEnd(")");
    ASSERT_TRUE(waitUntil([this] { return label("editStatus").find("no problem") != std::string::npos; }));
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_THAT(editor()->text(), testing::EndsWith(" * (2\n"));
    press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);

    scratch.write("model/net.py", "# A new line\n" + dropout);
    press(Qt::Key_F5);
    waitUntilIdle();
    EXPECT_THAT(editor()->text(), AllOf(HasSubstr("# A new line"), testing::EndsWith(" * (2)\n")));
    applyInto("out");
    EXPECT_EQ(readFile(stored().portedTree + "/net.py"), editor()->text());
}

TEST_F(HandWork, AnEditThatDoesNotFitStaysUntilItIsDiscarded) {
    openProject({{"net.py", dropout}});
    selectAt("net.py:4");
    press(Qt::Key_F2);
    typeAtLineEnd("  # mine");
    press(Qt::Key_F2);
    press(Qt::Key_R, Qt::AltModifier);
    EXPECT_EQ(column("fixes", "Rule").at(0), "edit-not-applied");
    EXPECT_THAT(label("headline"), HasSubstr("1 error"));
    clickCell("fixes", 0, "Rule");
    click("takeBack");
    EXPECT_THAT(stored().decisions.edits, IsEmpty());
    press(Qt::Key_Z, Qt::ControlModifier);
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_THAT(textOf("afterPane"), HasSubstr("# mine"));
}

TEST_F(HandWork, MarksAndExclusionsReachThePdf) {
    openProject({{"net.py", "import tensorflow as tf\nx = tf.ones([1], tf.float64)\n"}, {"old.py", "def (:\n"}});
    selectAt("net.py:2");
    answerWithNote("Stays on the host");
    click("markIrrelevant");
    selectAt("old.py:1");
    answerWithNote("A draft");
    trigger("excludeFile");
    EXPECT_THAT(label("headline"), AllOf(HasSubstr("2 set aside"), Not(HasSubstr("error"))));
    answerFileDialog(scratch.path("port.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("port.pdf")), AllOf(HasSubstr("host"), HasSubstr("draft")));
    click("takeBack");
    EXPECT_THAT(label("headline"), HasSubstr("1 error"));
}

TEST_F(HandWork, ADecisionMovesOnAndLongGroupsAreOneRow) {
    openProject(
        {{"a.py", dropout},
         {"b.py", dropout},
         {"c.py", "import tensorflow as tf\n" + repeated("x = tf.ones([1], tf.float64)\n", 6) + "tf.Session()\n"}});
    EXPECT_EQ(column("fixes", "Place").at(0), "6 places");
    EXPECT_EQ(label("diffTitle"), "a.py");
    click("acceptFix");
    EXPECT_EQ(label("diffTitle"), "b.py");
    click("rejectFix");
    EXPECT_EQ(label("diffTitle"), "b.py");
    clickCell("fixes", 0, "Place");
    EXPECT_THAT(column("fixes", "Rule"), Contains("unsupported-dtype").Times(6));
}

TEST_F(HandWork, TheVerdictFollowsTheWrittenTree) {
    openProject({{"net.py", dropout}});
    applyInto("out");
    const std::string tree = stored().portedTree;
    click("acceptFix");
    EXPECT_EQ(stored().portedTree, tree);
    EXPECT_EQ(window->currentPage()->state().verdict(), Verdict::Pass);
    writeFile(tree + "/net.py", "def (:\n");
    press(Qt::Key_F5);
    waitUntilIdle();
    EXPECT_EQ(window->currentPage()->state().verdict(), Verdict::Fail);
    EXPECT_THAT(label("headline"), HasSubstr("1 error"));
}

TEST_F(HandWork, WrappedRowsStaySideBySide) {
    openProject({{"net.py", "import tensorflow as tf\n" +
                                repeated("x = tf.nn.dropout(" + repeated("x + ", 30) + "x, 0.9)\n", 3)}});
    const int height = pane("afterPane")->rectOf(0).height();
    press(Qt::Key_Z, Qt::AltModifier);
    const std::size_t last = pane("afterPane")->lines().size() - 1;
    EXPECT_TRUE(waitUntil([&] { return pane("afterPane")->rectOf(last).height() > height; }));
    for (std::size_t line = 0; line <= last; ++line) {
        EXPECT_EQ(pane("beforePane")->rectOf(line).top(), pane("afterPane")->rectOf(line).top()) << line;
    }
}

TEST_F(HandWork, NamesAFileThatTheEditorCannotOpen) {
    openProject({{"net.py", dropout}});
    inDialog([this](QWidget* dialog) {
        std::string said;
        for (const QLabel* text : dialog->findChildren<QLabel*>()) {
            said += text->text().toStdString();
        }
        EXPECT_THAT(said, HasSubstr(scratch.path("model/net.py")));
        qobject_cast<QDialog*>(dialog)->reject();
    });
    std::filesystem::remove(scratch.path("model/net.py"));
    trigger("openInEditor");
}

}  // namespace
}  // namespace npuwb::test::porting
