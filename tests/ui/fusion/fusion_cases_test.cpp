#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QTest>
#include <QToolButton>

#include <filesystem>

#include "core/base/strings.h"
#include "core/fusion/run.h"
#include "core/io/files.h"
#include "tests/ui/window_fixture.h"
#include "ui/code/code_view.h"

namespace npuwb::test {
namespace {

class FusionCasesTab : public WindowFixture {
protected:
    FusionCasesTab() {
        qputenv("XDG_DATA_HOME", scratch.path("data").c_str());
        window->showPage("fusion");
        window->currentPage()->showTab("cases");
        QTest::qWait(1);
    }

    std::string flags() const { return find<QLineEdit>("fusionFlags")->text().toStdString(); }
    std::string shown() const {
        QTest::qWait(1);
        return pageText();
    }
    static std::string copied() { return QApplication::clipboard()->text().toStdString(); }

    void tickOnlyTheSecondCase() {
        click("allCases");
        auto* list = find<QListWidget>("fusionCases");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->item(1)).center());
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          list->visualItemRect(list->item(1)).topLeft() + QPoint(14, 13));
    }

    void writeProfile(const std::string& folder, const std::string& rows) {
        scratch.write(folder + "/op_summary_1.csv",
                      "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us)\n" + rows);
    }
};

TEST_F(FusionCasesTab, KeepsTheTextAndTheControlsInStep) {
    click("pass.concat");
    EXPECT_EQ(flags(), "--enable_autofuse=true;--autofuse_enable_pass=reduce");
    type("fusionFlags", "--enable_autofuse=True; --autofuse_enable_pass=gather");
    EXPECT_THAT(shown(), HasSubstr("True"));
    EXPECT_TRUE(find<QToolButton>("pass.gather")->isChecked());
    EXPECT_FALSE(find<QToolButton>("pass.reduce")->isChecked());
    click("runFusion");
    EXPECT_THAT(shown(), HasSubstr("would not apply these flags"));
    click("correctFlags");
    EXPECT_EQ(flags(), "--enable_autofuse=true;--autofuse_enable_pass=gather");
    EXPECT_THAT(shown(), HasSubstr("CANN ignores nothing in this text"));
    click("copyCode");
    EXPECT_THAT(copied(), HasSubstr("export AUTOFUSE_FLAGS='" + flags() + "'"));
    click("copyCommand");
    EXPECT_THAT(copied(), HasSubstr("--flags='" + flags() + "'"));
    EXPECT_FALSE(pathExists(defaultRunsFolder()));
}

TEST_F(FusionCasesTab, OffersAndUsesTheFilesRowsOnlyForAScript) {
    auto* subject = find<QComboBox>("fusionSubject");
    EXPECT_THAT(shown(), AllOf(HasSubstr("Time limit"), Not(HasSubstr("Do not copy"))));
    subject->setCurrentIndex(1);
    Q_EMIT subject->activated(1);
    EXPECT_THAT(shown(), HasSubstr("Do not copy"));
    type("omitFiles", "checkpoints");
    subject->setCurrentIndex(0);
    Q_EMIT subject->activated(0);
    EXPECT_THAT(shown(), Not(HasSubstr("Do not copy")));
    EXPECT_THAT(window->currentPage()->command(), AllOf(HasSubstr("fusion"), Not(HasSubstr("checkpoints"))));
}

TEST_F(FusionCasesTab, SavesTheTickedScriptsAsShown) {
    click("allCases");
    click("saveFusionScripts");
    EXPECT_THAT(shown(), HasSubstr("Tick at least one case"));
    click("allCases");
    tickOnlyTheSecondCase();
    type("shape", "7");
    EXPECT_THAT(shown(), HasSubstr("No script can be made with these options"));
    type("shape", "24x36");
    std::string script;
    for (const ui::CodeLine& line : find<ui::CodeView>("caseScript")->lines()) {
        script += std::string(line.text) + "\n";
    }
    EXPECT_THAT(script, HasSubstr("24, 36"));
    std::filesystem::create_directory(scratch.path("out"));
    answerFileDialog(scratch.path("out"));
    click("saveFusionScripts");
    const std::string file = scratch.path("out/" + fusionCases().at(1).fileName());
    ASSERT_EQ(listFolder(scratch.path("out")), std::vector{file});
    EXPECT_EQ(readFile(file), script);
}

TEST_F(FusionCasesTab, RunsTheTickedCaseAndRepeatsIt) {
    const HostSpec spec{.cannScript = std::string(noCannScript),
                        .python = scratch.write("python",
                                                "#!/bin/bash\n[[ $NPUWB_OUT ]] || exec /usr/bin/python3 \"$@\"\n"
                                                "echo \"flags: $AUTOFUSE_FLAGS\"; exit 3")};
    std::filesystem::permissions(spec.python, std::filesystem::perms::owner_all);
    window->hosts().choose(spec);
    tickOnlyTheSecondCase();
    click("pass.gather");
    const std::string wanted = flags();
    click("runFusion");
    ASSERT_TRUE(waitUntil([this] { return window->currentPage()->state().verdict().has_value(); }));
    EXPECT_EQ(window->currentPage()->state().verdict(), Verdict::Fail);
    const RunRecord run = listRuns().at(0);
    EXPECT_EQ(run.steps.size(), 3);
    EXPECT_THAT(readFile(run.logOf(fusionStepName(fusionCases().at(1).id, FusionSide::On))), HasSubstr(wanted));
    click("allCases");
    click("repeatRun");
    EXPECT_EQ(find<QListWidget>("fusionCases")->item(0)->checkState(), Qt::Unchecked);
    EXPECT_EQ(flags(), wanted);
    EXPECT_EQ(listRuns().size(), 1);
}

TEST_F(FusionCasesTab, PlansTheUsersScriptWithTheEditorsFlags) {
    find<QComboBox>("fusionSubject")->setCurrentIndex(1);
    click("runFusion");
    EXPECT_THAT(shown(), HasSubstr("Give the script to run"));
    type("script", QString::fromStdString(scratch.write("net/eval.py", "print(1)\n")));
    type("arguments", "\"two words\"");
    type("result", "scores.npy");
    click("copyCommand");
    EXPECT_THAT(copied(), AllOf(HasSubstr("eval.py"), HasSubstr("'two words'"), HasSubstr(flags())));
}

TEST_F(FusionCasesTab, ReportsCopiedFoldersAndExportsThem) {
    writeProfile("copy/off", "a,Abs,AI_CORE,1,30\nb,Relu,AI_CORE,40,45\n");
    writeProfile("copy/on", "autofuse_pointwise_0_Abs_Relu,AscBackend,AI_CORE,1,25\n");
    answerFileDialog(scratch.path("copy"));
    click("openFusionFolders");
    waitUntilIdle();
    EXPECT_EQ(errorText(), "");
    EXPECT_THAT(shown(), HasSubstr("on against off"));
    answerFileDialog(scratch.path("report.pdf"));
    window->currentPage()->exportAction()->trigger();
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("report.pdf")), AllOf(HasSubstr("75"), HasSubstr("25")));
    EXPECT_FALSE(pathExists(defaultRunsFolder()));
}

}  // namespace
}  // namespace npuwb::test
