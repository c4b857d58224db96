#include "ui/environment/doctor_tab.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QInputDialog>
#include <QLabel>

#include "core/host/host.h"
#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"

namespace npuwb::test {
namespace {

class DoctorTabTest : public WindowFixture {
protected:
    DoctorTabTest() {
        drop({log});
        waitUntilIdle();
    }

    std::vector<std::string> findings() const { return column("logFindings", "Finding"); }
    std::string markedLine() const {
        const auto* view = find<ui::CodeView>("logContext");
        return std::string(view->lines().at(view->currentLines().at(0)).text);
    }
    ui::DoctorTab& tab() const { return *window->findChild<ui::DoctorTab*>(); }

    std::string log =
        scratch.write("logs/train.log", "GEOP::::DoRunAsync Failed\nEL0004: full\n  Solution: <b>Free</b> some.\n");
};

TEST_F(DoctorTabTest, ShowsTheRootCauseOfADroppedLogAndFollowsTheList) {
    EXPECT_THAT(findings(), ElementsAre("Device is out of memory", "Graph failed on the device"));
    EXPECT_THAT(pageText(), AllOf(HasSubstr("Use a smaller batch"), HasSubstr("<b>Free</b> some.")));
    EXPECT_EQ(markedLine(), "EL0004: full");
    clickCell("logFindings", 1, "Finding");
    EXPECT_EQ(markedLine(), "GEOP::::DoRunAsync Failed");
}

TEST_F(DoctorTabTest, PastesWhereverTheFocusIsAndKeepsTheResultOnAnEmptyPaste) {
    QGuiApplication::clipboard()->setText("No module named 'npu_device'");
    find<ui::CodeView>("logContext")->setFocus();
    press(Qt::Key_V, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(findings(), ElementsAre("Adapter is not installed"));

    QGuiApplication::clipboard()->setText(" ");
    find<ui::TableView>("logFindings")->setFocus();
    press(Qt::Key_V, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(errorText(), HasSubstr("no text to read"));
    EXPECT_THAT(findings(), ElementsAre("Adapter is not installed"));
}

TEST_F(DoctorTabTest, ReloadsAndOffersTheSilentCasesForACleanLog) {
    scratch.write("logs/train.log", "step 1\n");
    press(Qt::Key_F5);
    waitUntilIdle();
    EXPECT_THAT(findings(), ElementsAre("No sign of failure in this log"));
    EXPECT_THAT(pageText(), HasSubstr("All variables are zero"));
}

TEST_F(DoctorTabTest, ReadsAFolderOnTheHostAndForgetsItWithTheHost) {
    scratch.write("there/plog.log", "EI0006: late\n");
    inDialog([this](QWidget* dialog) {
        qobject_cast<QInputDialog*>(dialog)->setTextValue(QString::fromStdString(scratch.path("there")));
        qobject_cast<QInputDialog*>(dialog)->accept();
    });
    click("openHostLogs");
    waitUntilIdle();
    EXPECT_THAT(findings(), ElementsAre("A rank never connected"));
    tab().setHost(openHost({.prefix = "env"}));
    EXPECT_THAT(pageText(), HasSubstr("Drop or paste a log"));
    EXPECT_FALSE(tab().report().make);
}

TEST_F(DoctorTabTest, ShowsTheRelatedCheckOfTheHost) {
    tab().setChecks(std::make_shared<EnvResult>(EnvResult{
        .checks = {{.id = "device-busy", .status = CheckStatus::Warn, .found = Message::verbatim("process 77")}}}));
    EXPECT_TRUE(waitUntil([this] { return pageText().find("process 77") != std::string::npos; }));
}

TEST_F(DoctorTabTest, LabelsTheSampleOnThePageAndInThePdf) {
    tab().loadSample();
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("Sample log"));
    answerFileDialog(scratch.path("out.pdf"));
    press(Qt::Key_E, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("out.pdf")), AllOf(HasSubstr("Sample log"), HasSubstr("Likely root cause")));
}

}  // namespace
}  // namespace npuwb::test
