#include "ui/configure/configure_page.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>
#include <QWheelEvent>

#include "core/adapter/commands.h"
#include "core/adapter/option_code.h"
#include "core/io/files.h"
#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"

namespace npuwb::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ConfigurePageTest : public WindowFixture {
protected:
    ConfigurePageTest() { window->showPage("configure"); }

    void reopen() {
        restart();
        window->showPage("configure");
    }

    std::string code() const {
        std::string text;
        for (const ui::CodeLine& line : find<ui::CodeView>("optionCode")->lines()) {
            text.append(line.text).append("\n");
        }
        return text;
    }

    void choose(const char* name, const QString& text) const {
        auto* box = find<QComboBox>(name);
        ASSERT_GE(box->findText(text), 0) << text.toStdString();
        box->setCurrentIndex(box->findText(text));
        Q_EMIT box->activated(box->currentIndex());
    }

    void chooseDialect(OptionDialect dialect) const {
        find<QTabBar>("optionDialects")->setCurrentIndex(static_cast<int>(dialect));
    }

    bool isListed(const QString& key) const {
        const auto* row = window->findChild<QWidget*>("row:" + key);
        return row != nullptr && row->isVisible();
    }

    std::string rowText(const QString& key) const {
        QApplication::processEvents();
        QString text;
        for (const QLabel* label : window->findChild<QWidget*>("row:" + key)->findChildren<QLabel*>()) {
            text += label->isVisible() ? label->text() + "\n" : "";
        }
        return text.toStdString();
    }

    void toggle(const char* key) const { QTest::mouseClick(find<QAbstractButton>(key), Qt::LeftButton); }
    bool isOn(const char* button) const { return find<QAbstractButton>(button)->isChecked(); }
    std::optional<Verdict> verdict() const { return window->currentPage()->state().verdict(); }
};

TEST_F(ConfigurePageTest, BuildsRowsOnlyWhenTheyAreToBeSeen) {
    restart();
    EXPECT_EQ(window->findChild<QWidget*>("row:enable_dump"), nullptr);
    press(Qt::Key_4, Qt::ControlModifier);
    EXPECT_TRUE(isListed("enable_dump"));
    EXPECT_EQ(window->findChild<QWidget*>("row:op_debug_level"), nullptr);
    EXPECT_EQ(verdict(), std::nullopt);
    EXPECT_FALSE(window->currentPage()->exportAction()->isEnabled());
}

TEST_F(ConfigurePageTest, FiltersAndKeepsOldOptionsOutOfTheWay) {
    const std::string total = std::to_string(adapterOptions().size());
    press(Qt::Key_F, Qt::ControlModifier);
    EXPECT_TRUE(find<QLineEdit>("optionFilter")->hasFocus());
    type("optionFilter", "OP_DEBUG_level");
    EXPECT_FALSE(isListed("op_debug_level"));
    click("moreOptions");
    EXPECT_THAT(rowText("op_debug_level"), HasSubstr("Deprecated: use op_debug_config"));
    type("optionFilter", "no such thing at all");
    EXPECT_THAT(pageText(), HasSubstr("No match for this filter"));
    EXPECT_THAT(pageText(), HasSubstr("0 of " + total));
    type("optionFilter", "");
    EXPECT_THAT(pageText(), HasSubstr(total + " of " + total));

    type("hccl_timeout", "60");
    find<QComboBox>("optionView")->setFocus();
    choose("optionView", "Only those set");
    EXPECT_THAT(pageText(), HasSubstr("\n1 of " + total));
    type("hccl_timeout", "");
    EXPECT_TRUE(isListed("hccl_timeout"));
}

TEST_F(ConfigurePageTest, TypedControlsWriteEachDialect) {
    toggle("mix_compile_mode");
    choose("deterministic", "1");
    type("debug_dir", "/data/a \"b\", c");
    choose("optionMode", "allow_fp32");
    const OptionSettings expected{"allow_fp32",
                                  {{"mix_compile_mode", true},
                                   {"deterministic", std::int64_t{1}},
                                   {"debug_dir", std::string("/data/a \"b\", c")}}};
    for (const OptionDialect dialect :
         {OptionDialect::RunConfig, OptionDialect::Global, OptionDialect::Cpp, OptionDialect::Session}) {
        chooseDialect(dialect);
        const bool isTf2 = dialect == OptionDialect::Global || dialect == OptionDialect::Cpp;
        EXPECT_EQ(code(),
                  writeOptionCode(expected, dialect, isTf2 ? AdapterPackage::Device : AdapterPackage::Bridge).code);
        EXPECT_EQ(find<QComboBox>("optionPackage")->isEnabled(), dialect != OptionDialect::Global);
        EXPECT_EQ(pageText().find("Build with CMake") != std::string::npos, dialect == OptionDialect::Cpp);
    }
    choose("optionPackage", "TF 2.6.5, npu_device");
    reopen();
    EXPECT_EQ(code(), writeOptionCode(expected, OptionDialect::Session, AdapterPackage::Device).code);
    click("copyCommand");
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(),
              commandLine(expected, OptionDialect::Session, AdapterPackage::Device));
    click("reset:deterministic");
    EXPECT_THAT(code(), Not(HasSubstr("deterministic")));
}

TEST_F(ConfigurePageTest, MarksAnOptionThatTheDialectLacks) {
    type("hccl_timeout", "60");
    chooseDialect(OptionDialect::Global);
    EXPECT_THAT(rowText("hccl_timeout"), HasSubstr("Not in "));
    EXPECT_THAT(code(), HasSubstr("hccl_timeout"));
    chooseDialect(OptionDialect::Session);
    EXPECT_THAT(rowText("hccl_timeout"), Not(HasSubstr("Not in ")));
    EXPECT_EQ(verdict(), Verdict::Pass);
}

TEST_F(ConfigurePageTest, PresetsToggleAndDisplaceEachOther) {
    const std::string empty = code();
    click("Data dump");
    type("dump_path", "/data/mine");
    EXPECT_TRUE(isOn("enable_dump"));
    click("Overflow detection");
    EXPECT_FALSE(isOn("enable_dump"));
    EXPECT_TRUE(isOn("enable_dump_debug"));
    EXPECT_THAT(code(), HasSubstr("/data/mine"));
    click("Reset all");
    for (const char* preset : {"Data dump", "Overflow detection", "Profiling", "Online inference"}) {
        click(preset);
        EXPECT_EQ(verdict(), Verdict::Pass) << preset;
        click(preset);
        EXPECT_EQ(code(), empty) << preset;
    }
}

TEST_F(ConfigurePageTest, AConflictIsShownAtItsOptionAndBlocksApply) {
    toggle("enable_dump");
    EXPECT_EQ(verdict(), Verdict::Fail);
    const std::string problem =
        findProblems({.values = {{"enable_dump", true}}}, OptionDialect::Session).front().message.text();
    EXPECT_THAT(rowText("enable_dump"), HasSubstr(problem));
    const auto* apply = find<QPushButton>("applyOptions");
    EXPECT_FALSE(apply->isEnabled());
    EXPECT_THAT(apply->toolTip().toStdString(), HasSubstr("dump_path"));

    type("optionFilter", "timeout");
    click("showProblem");
    EXPECT_THAT(QApplication::focusWidget()->objectName().toStdString(), HasSubstr("dump"));
    EXPECT_FALSE(QApplication::focusWidget()->visibleRegion().isEmpty());
    type("dump_path", "/data/dump");
    EXPECT_EQ(verdict(), Verdict::Pass);
    click("applyOptions");
    EXPECT_EQ(window->currentPage()->info().id, "port");
}

TEST_F(ConfigurePageTest, RowsKeepTheirHeightWhenNotesComeAndTheViewChanges) {
    click("Data dump");
    click("Profiling");
    choose("optionView", "Only those set");
    type("dump_step", "first");
    const auto* row = find<QWidget>("row:dump_step");
    EXPECT_GE(row->height(), row->heightForWidth(row->width()));
    EXPECT_GT(find<QScrollArea>("optionRows")->verticalScrollBar()->maximum(), 0);
}

TEST_F(ConfigurePageTest, BadNumbersAreErrorsAndArrowsStayInRange) {
    for (const char* text : {"ten", "0", "99999999999999999999999"}) {
        type("iterations_per_loop", text);
        // Text that is no number is no setting, so the step has no verdict until it is fixed.
        EXPECT_EQ(verdict(), std::string_view(text) == "0" ? std::optional(Verdict::Fail) : std::nullopt) << text;
        EXPECT_THAT(pageText(), HasSubstr("1 error")) << text;
        EXPECT_EQ(find<QLineEdit>("iterations_per_loop")->text(), text);
    }
    type("iterations_per_loop", "2");
    press(Qt::Key_Down);
    press(Qt::Key_Down);
    EXPECT_EQ(find<QLineEdit>("iterations_per_loop")->text(), "1");
    EXPECT_EQ(verdict(), Verdict::Pass);
}

TEST_F(ConfigurePageTest, UndoTakesBackAWholeEntryEvenInsideItsField) {
    choose("optionMode", "mixed_float16");
    const std::string before = code();
    type("debug_dir", "/data/debug");
    const std::string after = code();
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(code(), before);
    EXPECT_EQ(find<QLineEdit>("debug_dir")->text(), "");
    press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(code(), after);
    choose("precision_mode_v2", "origin");
    EXPECT_THAT(code(), Not(HasSubstr("mixed_float16")));
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(find<QComboBox>("optionMode")->currentText(), "mixed_float16");
}

TEST_F(ConfigurePageTest, TheWheelScrollsAndChangesNothing) {
    auto* box = find<QComboBox>("precision_mode_v2");
    box->setFocus();
    QApplication::processEvents();
    QWheelEvent wheel(QPoint(5, 5), box->mapToGlobal(QPoint(5, 5)), {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
    // Qt passes only a real wheel's events on to the parents.
    QSpontaneKeyEvent::setSpontaneous(&wheel);
    qApp->notify(box, &wheel);
    EXPECT_EQ(box->currentIndex(), 0);
    EXPECT_EQ(verdict(), std::nullopt);
    EXPECT_GT(find<QScrollArea>("optionRows")->verticalScrollBar()->value(), 0);
}

TEST_F(ConfigurePageTest, ADamagedEntryLosesNothingElse) {
    settings.setValue("configure/options/hccl_timeout", "soon");
    settings.setValue("configure/options/from_a_later_version", "1");
    settings.setValue("configure/options/debug_dir", "/数据/调试");
    settings.setValue("configure/options/dump_mode", "sideways");
    settings.setValue("configure/mode", "no_such_mode");
    settings.setValue("configure/dialect", "fortran");
    reopen();
    EXPECT_EQ(find<QLineEdit>("debug_dir")->text(), "/数据/调试");
    EXPECT_EQ(find<QComboBox>("dump_mode")->currentText(), "sideways");
    EXPECT_EQ(verdict(), Verdict::Fail);
    EXPECT_THAT(pageText(), HasSubstr("from_a_later_version, hccl_timeout, no_such_mode"));
    click("Reset all");
    EXPECT_EQ(settings.value("configure/options/from_a_later_version"), "1");
}

TEST_F(ConfigurePageTest, CopiesSavesAndExports) {
    click("Profiling");
    press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), code());
    answerFileDialog(scratch.path("options.py"));
    click("saveOptionCode");
    EXPECT_EQ(readFile(scratch.path("options.py")), code());
    answerFileDialog(scratch.path("options.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("options.pdf")), HasSubstr("profiling_mode"));
}

TEST_F(ConfigurePageTest, AnOptionsNameOpensItsReferenceEntry) {
    click("about:dump_step");
    EXPECT_EQ(find<QTabBar>("configureTabs")->currentIndex(), 1);
    EXPECT_THAT(pageText(), HasSubstr("dump_step"));
}

}  // namespace
}  // namespace npuwb::test
