#include <QAbstractButton>
#include <QClipboard>
#include <QGuiApplication>
#include <QSplitter>

#include "core/environment/devices/reading.h"
#include "core/io/files.h"
#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "core/project/project_json.h"
#include "core/project/sample_project.h"
#include "tests/ui/window_fixture.h"
#include "ui/project/session.h"

namespace npuwb::test {
namespace {

class LazyPages : public WindowFixture {
protected:
    std::vector<std::string> built() const {
        std::vector<std::string> ids;
        for (const ui::Page* page : window->pages()) {
            ids.push_back(page->info().id.toStdString());
        }
        return ids;
    }
    void take(const Project& project) {
        window->project().take({.project = project});
        waitUntilIdle();
    }
    void rememberMode() { settings.setValue("configure/mode", "mixed_float16"); }
};

TEST_F(LazyPages, OnlyThoseAreBuiltThatAreShownOrGetAFile) {
    EXPECT_THAT(built(), ElementsAre("overview"));
    trigger("newProject");
    window->project().setEncoding("GBK");
    window->project().setEncoding("");
    press(Qt::Key_3, Qt::ControlModifier);
    const std::string curve = "step,loss\n1,3\n2,2\n3,1\n";
    drop({scratch.write("gpu.csv", curve), scratch.write("npu.csv", curve)});
    waitUntilIdle();
    EXPECT_THAT(built(), ElementsAre("overview", "port", "loss"));
    window->showPage("overview");
    EXPECT_TRUE(find<QWidget>("lossStep")->findChild<QAbstractButton*>("exportPdf")->isEnabled());
    EXPECT_FALSE(find<QWidget>("runsStep")->findChild<QAbstractButton*>("exportPdf")->isEnabled());
}

TEST_F(LazyPages, BuildingAPageChangesNeitherItsStateNorTheProject) {
    for (const WorkStep step : allWorkSteps()) {
        const StepState before = window->project().stateOf(step);
        window->project().pageOf(step);
        waitUntilIdle();
        EXPECT_EQ(window->project().stateOf(step).summary, before.summary) << workStepId(step);
        EXPECT_EQ(window->project().stateOf(step).nextStep, before.nextStep) << workStepId(step);
        EXPECT_TRUE(holdSameWork(window->project().current(), {})) << workStepId(step);
    }
}

/// A widget that is made visible before it has a parent flashes up as a window, and takes the focus.
TEST_F(LazyPages, BuildingAPageOpensNoOtherWindow) {
    struct Watcher : QObject {
        bool eventFilter(QObject* object, QEvent* event) override {
            if (const auto* widget = qobject_cast<QWidget*>(object);
                event->type() == QEvent::Show && widget != nullptr) {
                EXPECT_FALSE(widget->isWindow()) << widget->metaObject()->className();
            }
            return false;
        }
    } watcher;
    qApp->installEventFilter(&watcher);
    window->loadSample();
    waitUntilIdle();
    for (const std::string& id : workStepIds()) {
        window->showPage(QString::fromStdString(id));
    }
}

TEST_F(LazyPages, AProjectBuildsThePagesOfItsWorkAndLosesNothing) {
    Project sample = sampleProject();
    for (const StepDefinition& step : stepDefinitions()) {
        SCOPED_TRACE(step.id);
        Project part;
        loadOptions(step.optionsIn(part), saveOptions(step.optionsIn(sample)));
        part.host = {};
        part.environment = step.step == WorkStep::Environment ? sample.environment : "";
        restart();
        take(part);
        EXPECT_THAT(built(), ElementsAre("overview", step.id));
        EXPECT_TRUE(holdSameWork(window->project().current(), part));
        EXPECT_NE(window->project().stateOf(step.step).summary, notStarted(step.step).summary);
    }
}

TEST_F(LazyPages, RememberedOptionsCountFromTheStart) {
    rememberMode();
    restart();
    EXPECT_EQ(window->project().current().options.mode, "mixed_float16");
    EXPECT_TRUE(window->project().stateOf(WorkStep::Configure).verdict());
}

TEST_F(LazyPages, OptionsOfAnotherWindowDoNotEnterTheProject) {
    rememberMode();
    window->showPage("configure");
    EXPECT_EQ(window->project().current().options, OptionSettings());
}

TEST_F(LazyPages, AChosenSnapshotGivesItsVerdictUnseen) {
    window->hosts().choose({.snapshot = scratch.write("env.json", sampleProject().environment)});
    for (int start = 0; start < 2; ++start) {
        waitUntilIdle();
        EXPECT_TRUE(window->project().stateOf(WorkStep::Environment).verdict());
        restart();
    }
}

TEST_F(LazyPages, ALayoutOutlivesAWindowThatNeverShowedItsPage) {
    const std::string curve = "step,loss\n1,3\n2,2\n3,1\n";
    const std::vector logs = {scratch.write("gpu.csv", curve), scratch.write("npu.csv", curve)};
    const auto columns = [&] {
        drop(logs);
        waitUntilIdle();
        return window->currentPage()->findChild<QSplitter*>();
    };
    QSplitter* first = columns();
    first->setSizes({first->sizes().front() - 60, first->sizes().back() + 60});
    const QList<int> sizes = first->sizes();
    restart();
    restart();
    EXPECT_EQ(columns()->sizes(), sizes);
}

class KeptDeviceStatus : public LazyPages {
protected:
    void paste(const std::string& text) {
        window->showPage("environment");
        window->currentPage()->showTab("devices");
        QGuiApplication::clipboard()->setText(QString::fromStdString(text));
        trigger("pasteDevices");
        waitUntilIdle();
    }
    std::string chip() const { return assessMigration(window->project().current(), "").chip.text(); }

    std::string sample = readingFromFile(std::string(sampleDevicesPath)).text;
    std::string table =
        "| npu-smi 23.0.3   Version: 23.0.3 |\n"
        "| NPU Name | Health | Power(W) Temp(C) Hugepages-Usage(page) |\n"
        "| Chip | Bus-Id | AICore(%) Memory-Usage(MB) HBM-Usage(MB) |\n"
        "| 0 910B4 | OK | 90.5 40 0 / 0 |\n"
        "| 0 | 0000:C1:00.0 | 0 0 / 0 2800 / 32768 |\n";
};

TEST_F(KeptDeviceStatus, NamesTheChipAfterASaveAndKeepsOnlyTheTable) {
    paste("me@npu:~$ ./login hunter2 | tee log\nme@npu:~$ npu-smi info\n" + table + "me@npu:~$ ");
    EXPECT_THAT(pageText(), HasSubstr("kept in the project"));
    EXPECT_TRUE(window->isWindowModified());
    const std::string file = scratch.path("model.npuwb");
    window->project().save(file);
    waitUntilIdle();
    EXPECT_EQ(loadProject(file).devices.text, table);

    restart();
    drop({file});
    waitUntilIdle();
    EXPECT_EQ(chip(), "910B4 (from pasted output of npu-smi)");
    window->showPage("environment");
    EXPECT_THAT(pageText(), HasSubstr("910B4"));
    click("backToHost");
    click("showKeptDevices");
    EXPECT_FALSE(window->project().isModified());
    click("dropKeptDevices");
    EXPECT_EQ(chip(), "");
}

TEST_F(KeptDeviceStatus, NamesTheFileThatItCameFrom) {
    drop({scratch.write("node7.txt", table)});
    waitUntilIdle();
    EXPECT_EQ(chip(), "910B4 (from the output of npu-smi in node7.txt)");
}

TEST_F(KeptDeviceStatus, IsNeverTheSampleEvenWithoutItsLabel) {
    const std::string unlabelled = sample.substr(sample.find('+'));
    for (const std::string& text : {sample, unlabelled}) {
        paste(text);
        EXPECT_EQ(window->project().current().devices, KeptStatus());
    }
    take({.devices = {.text = unlabelled}});
    EXPECT_EQ(chip(), "910B3 (made up for the sample, not from a device)");
    EXPECT_THAT(pageText(), HasSubstr("made-up figures"));
}

}  // namespace
}  // namespace npuwb::test
