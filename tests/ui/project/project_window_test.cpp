#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QTest>

#include <filesystem>
#include <set>

#include "core/base/strings.h"
#include "core/project/given_results.h"
#include "core/project/project_file.h"
#include "core/project/project_json.h"
#include "tests/ui/window_fixture.h"
#include "ui/project/session.h"
#include "ui/window/languages.h"

namespace npuwb::test {
namespace {

class ProjectWindow : public WindowFixture {
protected:
    ~ProjectWindow() override { ui::applyLanguage(Language::English); }

    void open(const std::vector<std::string>& paths) {
        drop(paths);
        waitUntilIdle();
    }

    void saveAs(const std::string& path) {
        answerFileDialog(path);
        trigger("saveProjectAs");
        waitUntilIdle();
    }

    /// A saved project whose comparison fails, open in a new window.
    void openSaved() {
        open({cpu, npu});
        saveAs(file);
        restart();
        open({file});
    }

    void acceptAccuracy(const char* reason) {
        inDialog([reason](QWidget* dialog) {
            dialog->findChild<QPlainTextEdit*>("reason")->setPlainText(reason);
            dialog->findChild<QLineEdit*>("acceptedBy")->setText("QA");
            dialog->findChild<QAbstractButton*>("confirm")->click();
        });
        find<QWidget>("accuracyStep")->findChild<QAbstractButton*>("accept")->click();
    }

    /// Ends the window as a crash would, once it has kept its work.
    void crash() {
        const auto hasCopy = [this] {
            return isFolder(scratch.path("recovery")) && listFolder(scratch.path("recovery")).size() == 2;
        };
        ASSERT_TRUE(waitUntil(hasCopy));
        window.reset();
        restart();
    }

    std::string hugeFile(const std::string& name) {
        std::string path = scratch.write(name, npyBytes("<f4", "(20000000000,)", ""));
        std::filesystem::resize_file(path, std::filesystem::file_size(path) + 80'000'000'000);
        return path;
    }

    ui::ProjectSession& project() { return window->project(); }
    std::optional<Verdict> verdict(WorkStep step = WorkStep::Predictions) {
        return project().steps().at(step)->state().verdict();
    }
    std::string pageId() const { return window->currentPage()->info().id.toStdString(); }
    std::string title() const { return window->windowTitle().toStdString(); }

    Values values = uniformValues(200);
    std::string cpu = scratch.write("work/cpu.npy", npyBytes({20, 10}, values));
    std::string npu = scratch.write("work/npu_fp32.npy", npyBytes({20, 10}, withNoise(values, 1e-2)));
    std::string file = scratch.path("work/resnet.npuwb");
};

TEST_F(ProjectWindow, SavesByKeyAndComesBackFromTheRecentProjects) {
    EXPECT_THAT(title(), HasSubstr("Untitled project"));
    open({cpu, npu});
    type("tolerance", "0.25");
    ASSERT_TRUE(waitUntil([this] { return verdict() == Verdict::Pass; }));
    waitUntilIdle();
    EXPECT_TRUE(window->isWindowModified());
    answerFileDialog(scratch.path("work/resnet"));
    press(Qt::Key_S, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_FALSE(window->isWindowModified());
    EXPECT_THAT(title(), HasSubstr("resnet"));
    EXPECT_EQ(loadProject(file).inputs.size(), 2U);

    restart();
    click("recentProject");
    waitUntilIdle();
    EXPECT_EQ(pageId(), "overview");
    EXPECT_EQ(verdict(), Verdict::Pass);
    EXPECT_FALSE(window->isWindowModified());
    press(Qt::Key_N, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_EQ(verdict(), std::nullopt);
    EXPECT_THAT(title(), HasSubstr("Untitled project"));
}

TEST_F(ProjectWindow, WorkDoneDuringASaveStaysModified) {
    open({cpu, npu});
    project().save(file);
    project().setDetails({.author = "later"});
    waitUntilIdle();
    EXPECT_EQ(loadProject(file).details.author, "");
    EXPECT_TRUE(window->isWindowModified());
}

TEST_F(ProjectWindow, SavingDoesNotRenewStaleResults) {
    const Project ported{.port = PortRequest{.input = parentFolder(scratch.write("work/src/a.py", "x = 1\n"))},
                         .portedTree = parentFolder(scratch.write("work/ported/a.py", "x = 1\n")),
                         .comparisons = {{.request = {.reference = cpu, .candidates = {{npu}}}}}};
    saveProject(withRecordedInputs(ported), file);
    open({file});
    scratch.write("work/ported/a.py", "x = 2\n");
    project().setDetails({.author = "someone"});
    project().save(file);
    waitUntilIdle();
    const Project saved = loadProject(file);
    EXPECT_EQ(std::pair(saved.details.author, saved.portedTree), std::pair(std::string("someone"), ported.portedTree));
    EXPECT_EQ(findStaleResults(saved, {}).size(), 1U);
}

TEST_F(ProjectWindow, ResultsGoStaleInAProjectThatWasNeverSaved) {
    project().take({.project = {.port = PortRequest{.input = parentFolder(scratch.write("work/src/a.py", "x = 1\n"))},
                                .comparisons = {{.request = {.reference = cpu, .candidates = {{npu}}}}}}});
    ASSERT_TRUE(waitUntil([this] { return project().current().inputs.contains(npu); }));
    const auto isStaleWith = [this](const std::string& code) {
        scratch.write("work/src/a.py", code);
        project().recheckInputs();
        waitUntilIdle();
        EXPECT_THAT(project().inputProblems(), IsEmpty());
        return contains(join(project().stateOf(WorkStep::Predictions).assessment.problems(), " "), "stale:");
    };
    EXPECT_TRUE(isStaleWith("x = 2\n"));
    EXPECT_FALSE(isStaleWith("x = 1\n"));
    EXPECT_TRUE(isStaleWith("x = 3\n"));
    project().save(file);
    waitUntilIdle();
    EXPECT_EQ(findStaleResults(loadProject(file), {}).size(), 1U);
}

TEST_F(ProjectWindow, AsksBeforeLosingWork) {
    open({cpu, npu});
    answerQuestion("keepWorking");
    EXPECT_FALSE(window->close());
    answerQuestion("keepWorking");
    trigger("newProject");
    saveProject({}, scratch.path("other.npuwb"));
    answerQuestion("keepWorking");
    open({scratch.path("other.npuwb")});
    EXPECT_EQ(verdict(), Verdict::Fail);
    answerQuestion("discardChanges");
    trigger("newProject");
    EXPECT_EQ(verdict(), std::nullopt);
}

TEST_F(ProjectWindow, ClosesOnlyOnceTheSaveHasWorked) {
    open({cpu, npu});
    inDialog([](QWidget* question) {
        question->findChild<QAbstractButton*>("saveChanges")->click();
        inDialog([](QWidget* files) { qobject_cast<QDialog*>(files)->reject(); });
    });
    EXPECT_FALSE(window->close());

    saveAs(file);
    project().setDetails({.author = "someone"});
    const std::string newer = R"({"format": "npu-workbench-project", "version": 99})";
    writeFile(file, newer);
    inDialog([](QWidget* question) {
        question->findChild<QAbstractButton*>("saveChanges")->click();
        answerQuestion("overwriteProject");
    });
    window->close();
    waitUntilIdle();
    EXPECT_TRUE(window->isVisible());
    EXPECT_THAT(errorText(), HasSubstr("newer"));
    EXPECT_EQ(readFile(file), newer);

    std::filesystem::remove(file);
    answerQuestion("saveChanges");
    window->close();
    waitUntilIdle();
    EXPECT_FALSE(window->isVisible());
    EXPECT_EQ(loadProject(file).details.author, "someone");
}

TEST_F(ProjectWindow, ANewerOrDamagedFileLeavesTheWorkAlone) {
    open({cpu, npu});
    open({scratch.write("newer.npuwb", R"({"format": "npu-workbench-project", "version": 99})")});
    EXPECT_THAT(errorText(), AllOf(HasSubstr("newer.npuwb"), HasSubstr("99")));
    open({scratch.write("cut.npuwb", R"({"format": "npu-workbench-project", "vers)")});
    EXPECT_THAT(errorText(), HasSubstr("cut.npuwb"));
    EXPECT_EQ(verdict(), Verdict::Fail);
    EXPECT_EQ(project().path(), "");
}

TEST_F(ProjectWindow, OffersAbandonedWorkUntilItIsRecoveredOrDiscarded) {
    open({cpu, npu});
    crash();
    EXPECT_THAT(pageText(), HasSubstr("A window ended with unsaved work"));
    restart();
    click("recover");
    waitUntilIdle();
    EXPECT_EQ(verdict(), Verdict::Fail);
    EXPECT_TRUE(window->isWindowModified());
    EXPECT_THAT(project().recovery().abandoned(), IsEmpty());
    crash();
    click("discardAbandoned");
    EXPECT_THAT(listFolder(scratch.path("recovery")), IsEmpty());
}

TEST_F(ProjectWindow, AnOrderlyCloseLeavesNothingToRecover) {
    open({cpu, npu});
    ASSERT_TRUE(waitUntil([this] { return isFolder(scratch.path("recovery")); }));
    restart();
    EXPECT_THAT(project().recovery().abandoned(), IsEmpty());
    EXPECT_THAT(listFolder(scratch.path("recovery")), IsEmpty());
}

TEST_F(ProjectWindow, AMissingInputIsNamedKeptAndRelinked) {
    openSaved();
    const std::string moved = scratch.path("work/moved.npy");
    std::filesystem::rename(npu, moved);
    open({file});
    EXPECT_EQ(pageId(), "overview");
    EXPECT_THAT(pageText(), AllOf(HasSubstr("1 input is missing"), HasSubstr(npu)));
    EXPECT_FALSE(window->isWindowModified());
    trigger("saveProject");
    waitUntilIdle();
    EXPECT_THAT(inputPaths(loadProject(file)), Contains(npu));

    answerFileDialog(moved);
    click("relink");
    waitUntilIdle();
    EXPECT_THAT(project().inputProblems(), IsEmpty());
    EXPECT_EQ(verdict(), Verdict::Fail);
    EXPECT_TRUE(window->isWindowModified());
}

TEST_F(ProjectWindow, NoStepDropsWhatIsMissing) {
    const std::string gone = scratch.path("gone");
    const Project lost{.logs = {gone + "/train.log"},
                       .port = PortRequest{.input = gone + "/code"},
                       .comparisons = {{.request = {gone + "/a.npy", {{gone + "/b.npy"}}}}},
                       .loss = LossRequest{.reference = gone + "/a.log", .candidate = gone + "/b.log"},
                       .operators = DumpRequest{.reference = gone + "/reference", .npu = gone + "/dump"},
                       .fusion = {.run = gone + "/fusion", .graphs = {gone + "/g.txt"}, .profiles = {gone + "/p.csv"}},
                       .runs = {gone + "/run"}};
    saveProject(lost, file);
    open({file});
    EXPECT_EQ(pageId(), "overview");
    EXPECT_EQ(project().inputProblems().size(), inputPaths(lost).size());
    EXPECT_TRUE(holdSameWork(project().current(), lost));
}

TEST_F(ProjectWindow, AChangedInputIsNamedUntilTheUserDecides) {
    openSaved();
    writeFile(npu, npyBytes({20, 10}, values));
    press(Qt::Key_F5);
    waitUntilIdle();
    trigger("saveProject");
    waitUntilIdle();
    open({file});
    EXPECT_THAT(pageText(), HasSubstr("has changed since"));
    click("useAsItIs");
    EXPECT_TRUE(window->isWindowModified());
    trigger("saveProject");
    waitUntilIdle();
    EXPECT_THAT(checkInputs(loadProject(file)), IsEmpty());
    EXPECT_EQ(loadProject(file).inputs.size(), 2U);
}

TEST_F(ProjectWindow, SomeoneElsesHostIsShownAndKeptButNotChosen) {
    const HostSpec host{.prefix = "touch " + scratch.path("ran") + ";"};
    saveProject({.host = host}, file);
    open({file});
    EXPECT_THAT(pageText(), AllOf(HasSubstr("not in your list"), HasSubstr("--prefix")));
    EXPECT_EQ(window->hosts().specs(), std::vector<HostSpec>(1));
    EXPECT_FALSE(window->isWindowModified());
    trigger("saveProject");
    waitUntilIdle();
    EXPECT_EQ(loadProject(file).host, host);
    EXPECT_FALSE(pathExists(scratch.path("ran")));

    click("useProjectHost");
    EXPECT_EQ(window->hosts().chosen(), host);
    EXPECT_THAT(pageText(), Not(HasSubstr("not in your list")));
    window->hosts().chooseByName("");
    restart();
    open({file});
    EXPECT_EQ(window->hosts().chosen(), host);
}

TEST_F(ProjectWindow, AnInterpreterFromAFileDoesNotReplaceTheUsers) {
    const HostSpec own{.python = scratch.path("own/python")};
    window->hosts().choose(own);
    saveProject({}, file);
    open({file});
    EXPECT_EQ(window->hosts().chosen(), own);
    saveProject({.host = {.python = scratch.path("other/python")}}, file);
    open({file});
    EXPECT_EQ(window->hosts().chosen(), own);
    click("keepOwnHost");
    EXPECT_EQ(project().current().host, own);
}

TEST_F(ProjectWindow, AnAcceptanceStandsBesideTheVerdictLapsesAndIsWithdrawn) {
    openSaved();
    EXPECT_THAT(find<QLabel>("outlook")->text().toStdString(), HasSubstr("1 step has open problems"));
    inDialog([](QWidget* dialog) {
        dialog->findChild<QAbstractButton*>("confirm")->click();
        EXPECT_TRUE(dialog->findChild<QLabel*>("problem")->isVisible());
        qobject_cast<QDialog*>(dialog)->reject();
    });
    click("accept");
    EXPECT_THAT(project().accepted(), IsEmpty());
    acceptAccuracy("Top-1 is unchanged");
    EXPECT_THAT(pageText(), AllOf(HasSubstr("Fail"), HasSubstr("Accepted by QA"), HasSubstr("Top-1 is unchanged")));
    EXPECT_EQ(verdict(), Verdict::Fail);

    open({scratch.write("work/npu_fp16.npy", npyBytes({20, 10}, withNoise(values, 0.5)))});
    window->showPage("overview");
    EXPECT_THAT(pageText(), HasSubstr("has expired"));
    answerQuestion("withdraw");
    click("accept");
    EXPECT_THAT(project().accepted(), IsEmpty());
}

TEST_F(ProjectWindow, OverviewSaysWhatWasTestedAndThatThePortHasOtherSettings) {
    const std::string script = scratch.write("work/src/train.py",
                                             "import tensorflow as tf\n"
                                             "if __name__ == '__main__':\n    tf.Session()\n");
    saveProject({.port = PortRequest{.input = parentFolder(script), .mode = "force_fp16"},
                 .comparisons = {{.request = {.reference = cpu, .candidates = {{npu, "allow_hf32"}}}}}},
                file);
    open({file});
    EXPECT_EQ(verdict(WorkStep::Port), Verdict::Pass);
    EXPECT_EQ(project().stateOf(WorkStep::Port).verdict(), Verdict::Suspect);
    EXPECT_THAT(pageText(), AllOf(HasSubstr("Tested: allow_hf32. The ported code has force_fp16."),
                                  HasSubstr("these settings were not tested")));
}

TEST_F(ProjectWindow, AnAcceptanceLapsesWhenTheErrorGrows) {
    openSaved();
    acceptAccuracy("Small");
    EXPECT_THAT(pageText(), HasSubstr("The acceptance was given for"));
    writeFile(npu, npyBytes({20, 10}, withNoise(values, 900)));
    window->showPage("accuracy");
    window->currentPage()->reload();
    waitUntilIdle();
    window->showPage("overview");
    EXPECT_THAT(pageText(), AllOf(HasSubstr("has expired"), HasSubstr("was accepted at")));
}

TEST_F(ProjectWindow, TheNextThingToDoIsOneClickAway) {
    EXPECT_THAT(pageText(), HasSubstr("No step is done yet"));
    click("goOn");
    EXPECT_EQ(pageId(), "environment");
}

TEST_F(ProjectWindow, ExportsTheReportThatItsCommandMakes) {
    openSaved();
    inDialog([](QWidget* dialog) {
        dialog->findChild<QLineEdit*>("title")->setText("ResNet on Ascend");
        dialog->findChild<QPlainTextEdit*>("notes")->setPlainText("Second attempt");
        dialog->findChild<QAbstractButton*>("confirm")->click();
    });
    click("reportDetails");
    EXPECT_THAT(title(), HasSubstr("ResNet on Ascend"));
    acceptAccuracy("Top-1 is unchanged");
    trigger("saveProject");
    waitUntilIdle();
    answerFileDialog(scratch.path("window.pdf"));
    press(Qt::Key_E, Qt::ControlModifier);
    waitUntilIdle();
    const std::string text = pdfText(scratch.path("window.pdf"));
    EXPECT_THAT(text,
                AllOf(HasSubstr("ResNet on Ascend"), HasSubstr("Second attempt"), HasSubstr("Top-1 is unchanged")));

    press(Qt::Key_C, Qt::ControlModifier | Qt::AltModifier);
    const std::string pdf = scratch.path("work/resnet.pdf");
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), "npuwb report " + file + " --pdf " + pdf);
    run("npuwb", {"report", file, "--pdf", pdf});
    // The minute of writing may differ.
    const auto withoutTimes = [](const std::string& pages) {
        return QString::fromStdString(pages).remove(QRegularExpression("\\d\\d:\\d\\d(:\\d\\d)?")).toStdString();
    };
    EXPECT_EQ(withoutTimes(pdfText(pdf)), withoutTimes(text));
}

TEST_F(ProjectWindow, TheSampleFillsEveryPageFitsAndNeedsNoSaving) {
    click("loadSample");
    waitUntilIdle();
    EXPECT_EQ(pageId(), "overview");
    EXPECT_THAT(pageText(), HasSubstr("Sample: not from an NPU"));
    for (const auto& [step, page] : project().steps()) {
        EXPECT_TRUE(step == WorkStep::Runs || page->state().verdict()) << workStepId(step);
    }
    for (const QScrollArea* area : window->currentPage()->findChildren<QScrollArea*>()) {
        EXPECT_EQ(area->verticalScrollBar()->maximum(), 0);
        EXPECT_LE(area->widget()->width(), area->width());
    }
    ASSERT_FALSE(project().isModified());
    restart();
    EXPECT_EQ(project().current().options, OptionSettings());
}

TEST_F(ProjectWindow, TheSampleKeepsTheUsersWorkAndRememberedOptions) {
    settings.setValue("configure/mode", "force_fp16");
    restart();
    const OptionSettings remembered = project().current().options;
    ASSERT_NE(remembered, OptionSettings());
    EXPECT_FALSE(project().isModified());
    click("loadSample");
    waitUntilIdle();
    EXPECT_TRUE(project().isSample());
    EXPECT_EQ(project().current().options, remembered);

    restart();
    open({cpu, npu});
    answerQuestion("sampleBeside");
    trigger("loadSample");
    waitUntilIdle();
    EXPECT_THAT(project().current().comparisons.at(0).request.paths(), ElementsAre(cpu, npu));
    EXPECT_TRUE(verdict(WorkStep::Loss).has_value());
    EXPECT_THAT(pageText(), HasSubstr("Your work is kept"));
}

TEST_F(ProjectWindow, ChangesLanguageAtOnceAndKeepsTheProject) {
    openSaved();
    project().setDetails({.author = "someone"});
    window->showPage("accuracy");
    const ui::MainWindow* english = window.get();
    trigger("language_zh_CN");
    ASSERT_TRUE(waitUntil([&] { return window.get() != english; }));
    waitUntilIdle();
    EXPECT_EQ(pageId(), "accuracy");
    EXPECT_THAT(pageText(), HasSubstr("不通过"));
    EXPECT_EQ(project().path(), file);
    EXPECT_EQ(project().details().author, "someone");
    EXPECT_TRUE(window->isWindowModified());
    EXPECT_EQ(ui::preferredLanguage(settings), Language::Chinese);
}

TEST_F(ProjectWindow, ALanguageWaitsWhileAJobRuns) {
    drop({hugeFile("a.npy"), hugeFile("b.npy")});
    inDialog([](QWidget* box) {
        EXPECT_THAT(box->findChild<QLabel*>("qt_msgbox_label")->text().toStdString(), HasSubstr("next start"));
        qobject_cast<QDialog*>(box)->accept();
    });
    trigger("language_zh_CN");
    EXPECT_EQ(currentLanguage(), Language::English);
    EXPECT_EQ(ui::preferredLanguage(settings), Language::Chinese);
}

void collectShortcuts(const QList<QAction*>& actions, std::multiset<std::string>& keys) {
    for (const QAction* action : actions) {
        if (const QMenu* menu = action->menu()) {
            collectShortcuts(menu->actions(), keys);
        }
        for (const QKeySequence& key : action->shortcuts()) {
            keys.insert(key.toString().toStdString());
        }
    }
}

TEST_F(ProjectWindow, NoShortcutMeansTwoThingsOnAnyPage) {
    click("loadSample");
    waitUntilIdle();
    for (const auto& [step, page] : project().steps()) {
        window->showPage(page->info().id);
        std::multiset<std::string> keys;
        collectShortcuts(window->menuBar()->actions(), keys);
        EXPECT_TRUE(keys.contains("Ctrl+Alt+C"));
        for (const std::string& key : keys) {
            EXPECT_EQ(keys.count(key), 1U) << key << " on " << workStepId(step);
        }
    }
}

TEST_F(ProjectWindow, TabVisitsEveryButtonOfOverviewInReadingOrder) {
    saveProject({.logs = {scratch.path("gone.log")}}, file);
    open({file});
    window->activateWindow();
    find<QWidget>("reportDetails")->setFocus();
    std::vector<std::string> names;
    for (const QAbstractButton* button : window->currentPage()->findChildren<QAbstractButton*>()) {
        if (button->isVisible() && button->isEnabled()) {
            names.push_back(QApplication::focusWidget()->objectName().toStdString());
            press(Qt::Key_Tab);
        }
    }
    const auto place = [&](const char* name) { return std::ranges::find(names, name) - names.begin(); };
    const std::vector places = {place("exportReport"), place("relink"),     place("goOn"),
                                place("goToStep"),     place("loadSample"), place("recentProject")};
    EXPECT_TRUE(std::ranges::is_sorted(places)) << testing::PrintToString(names);
    EXPECT_LT(places.back(), std::ssize(names));
}

}  // namespace
}  // namespace npuwb::test
