#include "ui/environment/setup_tab.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTest>

#include "core/environment/setup/script.h"
#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::test {
namespace {

class SetupTabTest : public WindowFixture {
protected:
    SetupTabTest() { tab.show(); }

    template <typename Child>
    Child* child(const char* name) const {
        return tab.findChild<Child*>(name);
    }

    void enter(const char* field, const QString& text) const {
        child<QLineEdit>(field)->setText(text);
        QTest::keyClick(child<QLineEdit>(field), Qt::Key_Return);
    }

    QString cell(int row, int column) const {
        return child<ui::TableView>("setupSteps")->model()->index(row, column).data().toString();
    }

    int stepCount() const { return child<ui::TableView>("setupSteps")->model()->rowCount(); }

    ui::JobRunner runner;
    ui::SetupTab tab{{.addRunner = [this] { return &runner; }}};
};

TEST_F(SetupTabTest, CopiesAndSavesTheScriptOfItsOptions) {
    EXPECT_EQ(stepCount(), 15);
    QTest::keyClick(child<QComboBox>("setupArch"), Qt::Key_Down);
    EXPECT_EQ(stepCount(), 7);
    child<QLineEdit>("setupWorkDir")->setText("/data/my work");
    child<QAction>("copySetupScript")->trigger();
    const std::string expected = setupScript(planSetup({.arch = Arch::X86, .workDir = "/data/my work"}));
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), expected);
    answerFileDialog(scratch.path("setup.sh"));
    child<QAction>("saveSetupScript")->trigger();
    EXPECT_EQ(readFile(scratch.path("setup.sh")), expected);
    EXPECT_EQ(tab.report().make({}).subtitle.text(), "TensorFlow 2.6.5 + npu_device for x86_64");
}

TEST_F(SetupTabTest, OffersNoScriptWhileAnOptionIsWrong) {
    enter("setupMirror", "<b>proxy");
    EXPECT_THAT(child<QLabel>("setupNotice")->text().toStdString(), HasSubstr("is not a mirror"));
    EXPECT_FALSE(child<QAction>("saveSetupScript")->isEnabled());
    EXPECT_FALSE(tab.report().make);
    enter("setupMirror", "");
    EXPECT_TRUE(child<QAction>("saveSetupScript")->isEnabled());
    EXPECT_FALSE(child<QLabel>("setupNotice")->isVisible());
}

TEST_F(SetupTabTest, AsksNoHostAboutTheSampleAndLabelsItsReport) {
    auto checks = std::make_shared<EnvResult>();
    checks->snapshot = "env.json";
    checks->devices.origin = ReadingOrigin::Sample;
    checks->setup.arch = "aarch64";
    tab.setHost(openHost({}));
    tab.setChecks(checks);
    EXPECT_FALSE(runner.isBusy());
    EXPECT_THAT(tab.report().make({}).stamp.text(), HasSubstr("Sample"));
    EXPECT_EQ(cell(9, 1), "Not checked");
}

TEST_F(SetupTabTest, ScrollsTheWholeScriptToTheChosenStep) {
    tab.resize(1160, 660);
    child<QComboBox>("setupView")->setCurrentIndex(1);
    QApplication::processEvents();
    child<ui::TableView>("setupSteps")->setCurrentRow(6);
    const auto* script = child<ui::CodeView>("setupScript");
    EXPECT_THAT(std::string(script->lines().at(script->topLine()).text), HasSubstr("Step 7, nsync-patch"));
}

TEST_F(SetupTabTest, FollowsTheHostAndShowsTheStepAskedFor) {
    auto checks = std::make_shared<EnvResult>();
    checks->stack = Stack::Tf1;
    checks->setup = {.arch = "x86_64", .home = scratch.path()};
    checks->checks = {{.id = "npu-smi", .status = CheckStatus::Pass}};
    enter("setupWorkDir", QString::fromStdString(scratch.path("work")));
    tab.setHost(openHost({}));
    tab.setChecks(checks);
    EXPECT_EQ(child<QComboBox>("setupStack")->currentText(), QString::fromStdString(stackTitle(Stack::Tf1)));
    EXPECT_EQ(cell(0, 1), "Done");
    EXPECT_EQ(child<ui::TableView>("setupSteps")->currentRow(), 1);
    tab.showStep("adapter");
    ASSERT_TRUE(waitUntil([&] { return !runner.isBusy(); }));
    EXPECT_EQ(cell(1, 1), "To do");
    EXPECT_EQ(child<ui::TableView>("setupSteps")->currentRow(), 4);
    tab.setHost(openHost({}));
    EXPECT_EQ(cell(0, 1), "Not checked");
}

}  // namespace
}  // namespace npuwb::test
