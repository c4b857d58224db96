#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QTabBar>
#include <QTest>

#include <filesystem>

#include "core/base/text_converter.h"
#include "core/project/content.h"
#include "tests/ui/window_fixture.h"

namespace npuwb::test {
namespace {

const std::string smiTable =
    "+------------------------------------------------------------------------------------------------+\n"
    "| npu-smi 24.1.0                   Version: 24.1.0                                               |\n"
    "+---------------------------+---------------+----------------------------------------------------+\n"
    "| NPU   Name                | Health        | Power(W)    Temp(C)           Hugepages-Usage(page)|\n"
    "| Chip                      | Bus-Id        | AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)        |\n"
    "+===========================+===============+====================================================+\n"
    "| 3     910B3               | OK            | 91.5        41                0    / 0             |\n"
    "| 0                         | 0000:C1:00.0  | 7           0    / 0          3300 / 65536         |\n"
    "+===========================+===============+====================================================+\n";

const std::string failedImport =
    "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n"
    "ImportError: libascend_hal.so: cannot open shared object file: No such file or directory\n";

std::string labelsIn(const QWidget* widget) {
    QString text;
    for (const QLabel* label : widget->findChildren<QLabel*>()) {
        text += label->isVisible() ? label->text() + "\n" : "";
    }
    return text.toStdString();
}

void clickIn(const QWidget* dialog, const QString& text) {
    for (QAbstractButton* button : dialog->findChildren<QAbstractButton*>()) {
        if (button->text() == text) {
            return button->click();
        }
    }
    FAIL() << "no button " << text.toStdString();
}

std::string clipboardText() {
    return QApplication::clipboard()->text().toStdString();
}

class EnvironmentPage : public WindowFixture {
protected:
    EnvironmentPage() { qputenv("HOME", scratch.path().c_str()); }
    ~EnvironmentPage() override { qputenv("HOME", home_); }

    /// ssh reaches it only through `proxy`, so no socket is opened. Each attempt leaves the file "dialled".
    HostSpec hostBehind(const std::string& proxy) const {
        const std::string script =
            scratch.write("proxy.sh", "touch '" + scratch.path("dialled") + "'\n" + proxy + "\n");
        return {.ssh = "npu-07",
                .sshConfig = scratch.write("ssh_config", "Host npu-07 *\n  ProxyCommand sh '" + script + "'\n")};
    }

    void showChecks() {
        window->showPage("environment");
        window->currentPage()->showTab("checks");
    }

    void showSample() {
        showChecks();
        click("loadSampleChecks");
        waitUntilIdle();
    }

    void choose(const char* box, const QString& text) {
        auto* list = find<QComboBox>(box);
        list->setCurrentIndex(list->findText(text));
        Q_EMIT list->activated(list->currentIndex());
    }

    std::string sampleCopy() const {
        return scratch.write("lab.json", openFile("sample:environment/snapshot.json")->slice(0, 1 << 24));
    }

    std::string hostShown() const { return find<QAbstractButton>("hostSelector")->text().toStdString(); }
    std::string tabShown() const {
        const auto* tabs = find<QTabBar>("environmentTabs");
        return tabs->tabText(tabs->currentIndex()).toStdString();
    }
    std::size_t selectedRow() const { return find<ui::TableView>("checks")->currentRow().value(); }
    Tone toneOfRow(std::size_t row) const {
        return find<ui::TableView>("checks")->tableModel().table().rows.at(row).front().tone;
    }

private:
    QByteArray home_ = qgetenv("HOME");
};

TEST_F(EnvironmentPage, AHostIsAddedKeptEditedAndRemoved) {
    const HostSpec host = hostBehind("exit 1");
    EXPECT_EQ(hostShown(), "This machine");
    inDialog([&](QWidget* dialog) {
        auto* config = dialog->findChild<QLineEdit*>("sshConfig");
        config->setText("~/ssh_config");
        Q_EMIT config->editingFinished();
        auto* name = dialog->findChild<QComboBox*>("sshName");
        EXPECT_EQ(name->itemText(0).toStdString(), "npu-07");
        name->setCurrentIndex(0);
        clickIn(dialog, "Save");
    });
    trigger("addHost");
    restart();
    EXPECT_EQ(window->hosts().chosen(), host);

    inDialog([](QWidget* dialog) {
        dialog->findChild<QLineEdit*>("prefix")->setText("docker exec -i train");
        clickIn(dialog, "Save");
    });
    trigger("editHost");
    EXPECT_EQ(hostShown(), "npu-07 (docker exec -i train)");
    EXPECT_EQ(window->hosts().specs().size(), 2U);

    trigger("removeHost");
    restart();
    EXPECT_THAT(window->hosts().specs(), ElementsAre(HostSpec()));
    EXPECT_FALSE(pathExists(scratch.path("dialled")));
}

TEST_F(EnvironmentPage, TheSelectorsMenuSwitchesHosts) {
    window->hosts().choose(hostBehind("exit 1"));
    click("hostSelector");
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    ASSERT_NE(menu, nullptr);
    EXPECT_TRUE(menu->actions().at(1)->isChecked());
    menu->setActiveAction(menu->actions().at(0));
    QTest::keyClick(menu, Qt::Key_Return);
    EXPECT_EQ(hostShown(), "This machine");
    window->hosts().chooseByName("npu-07");
    EXPECT_EQ(window->hosts().chosen().sshConfig, scratch.path("ssh_config"));
}

TEST_F(EnvironmentPage, TheDialogRefusesWhatIsNoHost) {
    inDialog([](QWidget* dialog) {
        clickIn(dialog, "Save");
        EXPECT_THAT(labelsIn(dialog), HasSubstr("Give an SSH host"));
        dialog->findChild<QComboBox*>("sshName")->setEditText("-V");
        clickIn(dialog, "Save");
        EXPECT_THAT(labelsIn(dialog), HasSubstr("is not a host name"));
        clickIn(dialog, "Cancel");
    });
    trigger("addHost");
    EXPECT_EQ(window->hosts().specs().size(), 1U);
}

TEST_F(EnvironmentPage, DamagedSettingsAndAMissingSnapshotLeaveThisMachineChosen) {
    window->hosts().choose({.snapshot = sampleCopy()});
    waitUntilIdle();
    std::filesystem::remove(scratch.path("lab.json"));
    settings.setValue("hosts/1/spec", "{\"ssh\": ");
    restart();
    EXPECT_EQ(hostShown(), "This machine");
}

TEST_F(EnvironmentPage, TestConnectionOffersWhatItFinds) {
    inDialog([](QWidget* dialog) {
        clickIn(dialog, "Test connection");
        EXPECT_TRUE(waitUntil([dialog] { return labelsIn(dialog).find("Connecting") == std::string::npos; }));
        EXPECT_THAT(labelsIn(dialog), HasSubstr("Connected: This machine"));
        auto* python = dialog->findChild<QComboBox*>("python");
        EXPECT_THAT(python->lineEdit()->placeholderText().toStdString(), HasSubstr("Found automatically: /"));
        python->setCurrentIndex(0);
        clickIn(dialog, "Save");
    });
    trigger("editHost");
    restart();
    EXPECT_THAT(window->hosts().chosen().python, HasSubstr("/python"));
    EXPECT_EQ(window->hosts().specs().size(), 1U);
}

TEST_F(EnvironmentPage, AHostsFaultComesWithACommandToCopy) {
    showChecks();
    window->hosts().choose(hostBehind("exit 1"));
    waitUntilIdle();
    EXPECT_FALSE(pathExists(scratch.path("dialled")));
    press(Qt::Key_Return, Qt::ControlModifier);
    waitUntilIdle();
    EXPECT_THAT(errorText(), HasSubstr("Cannot reach npu-07"));
    const QWidget* banner = window->currentPage()->findChild<QWidget*>("pageError");
    banner->findChild<QAbstractButton*>("copyCode")->click();
    EXPECT_EQ(clipboardText(), "ssh -F " + scratch.path("ssh_config") + " npu-07");
    window->hosts().choose({});
    EXPECT_EQ(errorText(), "");
}

TEST_F(EnvironmentPage, AHostThatHangsCanBeCancelledAndTheWindowClosed) {
    showChecks();
    window->hosts().choose(hostBehind("exec cat 3>&1 >/dev/null"));
    click("runChecks");
    ASSERT_TRUE(waitUntil([this] { return pathExists(scratch.path("dialled")); }));
    EXPECT_THAT(pageText(), HasSubstr("Checking npu-07"));
    press(Qt::Key_Escape);
    EXPECT_THAT(pageText(), HasSubstr("Is npu-07 ready"));
    click("runChecks");
    EXPECT_TRUE(window->isBusy());
    restart();
    EXPECT_TRUE(std::ranges::none_of(window->pages(), &ui::Page::isBusy));
}

TEST_F(EnvironmentPage, TheSampleIsLabelledAndLeavesTheHostAlone) {
    const HostSpec host = hostBehind("exit 1");
    window->hosts().choose(host);
    trigger("loadSample");
    waitUntilIdle();
    window->showPage("environment");
    for (const char* tab : {"devices", "checks", "setup", "doctor"}) {
        window->currentPage()->showTab(tab);
        waitUntilIdle();
        EXPECT_THAT(pageText(), HasSubstr("Sample")) << tab;
    }
    EXPECT_EQ(window->hosts().chosen(), host);
    EXPECT_FALSE(pathExists(scratch.path("dialled")));
}

TEST_F(EnvironmentPage, TheFirstProblemIsSelectedAndF7VisitsTheOthers) {
    showSample();
    const std::size_t rows = find<ui::TableView>("checks")->tableModel().table().rows.size();
    ASSERT_EQ(rows, 30U);
    const std::size_t first = selectedRow();
    std::vector<std::size_t> problems;
    std::vector<std::size_t> visited;
    for (std::size_t step = 1; step <= rows; ++step) {
        if (const std::size_t row = (first + step) % rows;
            toneOfRow(row) == Tone::Bad || toneOfRow(row) == Tone::Warning) {
            problems.push_back(row);
            press(Qt::Key_F7);
            visited.push_back(selectedRow());
        }
    }
    ASSERT_GT(problems.size(), 1U);
    EXPECT_EQ(visited, problems);
    EXPECT_EQ(visited.back(), first);
    press(Qt::Key_F7, Qt::ShiftModifier);
    EXPECT_EQ(selectedRow(), problems[problems.size() - 2]);
}

TEST_F(EnvironmentPage, ACheckLeadsToItsStepAndItsOutputToTheDoctor) {
    showSample();
    for (const auto& [link, tab] : {std::pair("showSetupStep", "Set-up plan"), {"diagnoseOutput", "Log doctor"}}) {
        showChecks();
        for (std::size_t row = 0; row < 30 && !window->findChild<QAction*>(link)->isEnabled(); ++row) {
            find<ui::TableView>("checks")->setCurrentRow(row);
        }
        click(link);
        waitUntilIdle();
        EXPECT_EQ(tabShown(), tab);
        EXPECT_THAT(pageText(), HasSubstr("Sample"));
    }
}

TEST_F(EnvironmentPage, ThisMachineIsCheckedSavedAndOpenedAgain) {
    showChecks();
    click("runChecks");
    waitUntilIdle();
    ASSERT_EQ(errorText(), "");
    EXPECT_THAT(pageText(), HasSubstr("This machine, checked just now"));
    const std::vector<std::string> found = column("checks", "Found");
    answerFileDialog(scratch.path("here.json"));
    click("saveSnapshot");

    drop({scratch.path("here.json")});
    waitUntilIdle();
    EXPECT_EQ(hostShown(), "Snapshot here.json");
    EXPECT_EQ(column("checks", "Found"), found);
    EXPECT_FALSE(find<QAbstractButton>("testDevice")->isEnabled());
    EXPECT_FALSE(find<QComboBox>("python")->isEnabled());
}

TEST_F(EnvironmentPage, TheStackAndTheScriptAreChosenAboveTheChecks) {
    showChecks();
    click("runChecks");
    waitUntilIdle();
    const std::vector<std::string> needed = column("checks", "Needed");
    choose("stack", "TensorFlow 1");
    choose("cannScript", "Load none");
    waitUntilIdle();
    EXPECT_NE(column("checks", "Needed"), needed);
    click("copyCommand");
    EXPECT_EQ(clipboardText(), "npuwb env --cann-script none --stack tf1");
    restart();
    EXPECT_EQ(window->hosts().chosen().cannScript, "none");
}

TEST_F(EnvironmentPage, TheDeviceIsTakenOnlyAfterAgreeing) {
    showChecks();
    click("runChecks");
    waitUntilIdle();
    inDialog([](QWidget* dialog) {
        EXPECT_THAT(labelsIn(dialog), HasSubstr("occupies a device"));
        clickIn(dialog, "Cancel");
    });
    click("testDevice");
    EXPECT_TRUE(std::ranges::none_of(window->pages(), &ui::Page::isBusy));
    inDialog([](QWidget* dialog) { clickIn(dialog, "Use a device"); });
    click("testDevice");
    waitUntilIdle();
    EXPECT_EQ(selectedRow(), 29U);
}

TEST_F(EnvironmentPage, OverviewShowsTheVerdictAndExportsTheChecklist) {
    drop({sampleCopy()});
    waitUntilIdle();
    EXPECT_EQ(tabShown(), "Checks");
    const StepState state = window->currentPage()->state();
    EXPECT_TRUE(state.verdict().has_value());
    window->currentPage()->showTab("doctor");
    window->showPage("overview");
    EXPECT_THAT(pageText(), AllOf(HasSubstr(state.summary.text()), HasSubstr(state.nextStep.text())));
    answerFileDialog(scratch.path("checks.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("checks.pdf")), HasSubstr(state.summary.text()));
}

TEST_F(EnvironmentPage, DroppedFilesGoToTheirTabs) {
    window->hosts().choose(hostBehind("exit 1"));
    drop({scratch.write("train.txt", failedImport)});
    waitUntilIdle();
    EXPECT_EQ(tabShown(), "Log doctor");
    EXPECT_FALSE(pathExists(scratch.path("dialled")));
    window->showPage("overview");
    drop({scratch.write("smi.txt", smiTable)});
    waitUntilIdle();
    EXPECT_EQ(tabShown(), "Devices");
    EXPECT_THAT(pageText(), HasSubstr("smi.txt"));
}

TEST_F(EnvironmentPage, AFileThatIsNoSnapshotIsNotListed) {
    answerFileDialog(scratch.write("scores.json", "[1, 2]"));
    trigger("openSnapshot");
    waitUntilIdle();
    EXPECT_THAT(errorText(), HasSubstr("scores.json: this is not a snapshot"));
    EXPECT_EQ(window->hosts().specs().size(), 1U);
}

TEST(WindowOptions, NameAHostAndATab) {
    const Scratch scratch;
    const auto start = [&](const std::string& option, const std::string& value) {
        return run("npu-workbench", {option, value, "--screenshot", scratch.path("window.png")});
    };
    EXPECT_THAT(start("--tab", "chips").errors, HasSubstr("devices, checks, setup, doctor"));
    EXPECT_THAT(start("--host", "-V").errors, HasSubstr("is not a host name"));
    EXPECT_FALSE(pathExists(scratch.path("window.png")));
    start("--tab", "checks");
    EXPECT_TRUE(pathExists(scratch.path("window.png")));
}

TEST(Content, FilesSavedOnWindowsAreRecognised) {
    const Scratch scratch;
    const std::string snapshot = openFile("sample:environment/snapshot.json")->slice(0, 1 << 24);
    for (const auto& [name, text, kind] : {std::tuple("smi.txt", smiTable, ContentKind::DeviceText),
                                           {"train.txt", failedImport, ContentKind::Log},
                                           {"lab.json", snapshot, ContentKind::Snapshot}}) {
        const std::string crlf = QString::fromStdString(text).replace("\n", "\r\n").toStdString();
        EXPECT_EQ(detectContent(scratch.write(name, "\xEF\xBB\xBF" + crlf)), kind) << name;
        EXPECT_EQ(detectContent(scratch.write(name, "\xFF\xFE" + convertText(crlf, "UTF-8", "UTF-16LE").value())), kind)
            << name;
    }
}

TEST(Content, LogsDoNotTakeThePlaceOfPredictionsOrProjects) {
    const Scratch scratch;
    EXPECT_EQ(detectContent(scratch.write("logs/plog/plog-7_1.log", failedImport)), ContentKind::Log);
    EXPECT_EQ(detectContent(scratch.path("logs")), ContentKind::Log);
    EXPECT_EQ(detectContent(scratch.write("scores.log", "0.25 0.5\n0.75 1e-3\n")), ContentKind::Predictions);
    EXPECT_EQ(detectContent(scratch.write("array.log", "[[0.25 0.5]\n [0.75 1.]]\n")), ContentKind::Predictions);
    scratch.write("out/run.log", failedImport);
    scratch.write("out/0.npy", npyBytes({2}, {1, 2}));
    EXPECT_EQ(detectContent(scratch.path("out")), ContentKind::Predictions);
    scratch.write("out/train.py", "import os\n");
    EXPECT_EQ(detectContent(scratch.path("out")), ContentKind::Source);
    scratch.write("logs/second.log", failedImport);
    scratch.write("logs/scores.json", "[0.25, 0.5]");
    EXPECT_EQ(detectContent(scratch.path("logs")), ContentKind::Predictions);
}

}  // namespace
}  // namespace npuwb::test
