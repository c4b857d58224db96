
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTest>

#include <filesystem>
#include <fstream>

#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/json_file.h"
#include "core/report/document_text.h"
#include "core/runs/report.h"
#include "core/runs/runner.h"
#include "core/runs/sweep/sweep.h"
#include "tests/support/made_up_host.h"
#include "tests/support/ssh_server.h"
#include "tests/ui/window_fixture.h"
#include "ui/runs/log_view.h"

namespace npuwb::test {
namespace {

class RunsPage : public WindowFixture {
protected:
    RunsPage() {
        qputenv("XDG_DATA_HOME", scratch.path("data").c_str());
        window->showPage("runs");
    }

    /// An interpreter that answers the host's probes, and does `inStep` in place of a step's Python.
    HostSpec standIn(const std::string& inStep, HostSpec spec = {}) {
        spec.python =
            scratch.write("python", "#!/bin/bash\n[[ $NPUWB_OUT ]] || exec /usr/bin/python3 \"$@\"\n" + inStep);
        spec.cannScript = noCannScript;
        std::filesystem::permissions(spec.python, std::filesystem::perms::owner_all);
        return spec;
    }

    void startSweep(const std::string& inStep, const HostSpec& spec = {}) {
        window->hosts().choose(standIn(inStep, spec));
        drop({model, input});
        click("startRun");
    }

    std::string logText() const { return find<QPlainTextEdit>("runLog")->toPlainText().toStdString(); }
    bool shows(const std::string& text) const {
        return waitUntil([&] { return contains(pageText(), text); });
    }
    bool logs(const std::string& text) const {
        return waitUntil([&] { return contains(pageText(), "end of the log") && contains(logText(), text); });
    }
    QString field(const char* name) const { return find<QLineEdit>(name)->text(); }
    static RunRecord lastRun() { return listRuns().at(0); }

    std::string model = scratch.write("my net.h5", "\x89HDF\r\n");
    std::string input = scratch.write("x;1.npy", npyBytes({2}, {1, 2}));
    /// It ends with the test's folder, whatever becomes of the test.
    std::string hang = "echo waiting; while [[ -e " + shellWord(model) + " ]]; do sleep 0.1; done";
};

TEST_F(RunsPage, FillsAllFormsFromADropAndKeepsThemWithoutRunning) {
    window->showPage("overview");
    drop({input, model});
    EXPECT_EQ(window->currentPage()->info().id, "runs");
    type("device", "3");
    restart();
    window->showPage("runs");
    for (const char* tab : {"sweep", "preview", "tune", "capture"}) {
        window->currentPage()->showTab(tab);
        click("copyCommand");
        trigger("reload");
        EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                    AllOf(HasSubstr(std::string("npuwb ") + tab), HasSubstr(shellWord(model)),
                          HasSubstr(shellWord(input)), HasSubstr("--device 3")));
    }
    drop({scratch.write("saved/saved_model.pb", "\b\1")});
    EXPECT_EQ(field("model").toStdString(), scratch.path("saved"));
    EXPECT_FALSE(pathExists(defaultRunsFolder()));
}

TEST_F(RunsPage, OffersTheInterpretersThatHaveTensorFlow) {
    const MadeUpHost host;
    host.addWorkingStack();
    HostSpec spec = host.spec();
    spec.python = host.path("miniconda3/envs/other/bin/python3");
    const std::string better = host.path("miniconda3/envs/tf/bin/python3");
    window->hosts().choose(spec);
    drop({model, input});
    window->currentPage()->showTab("preview");
    click("startRun");
    ASSERT_TRUE(shows("That Python does not have TensorFlow. Choose an")) << pageText();
    EXPECT_THAT(toTerminalText(runProblems(lastRun())), AllOf(HasSubstr(better), HasSubstr("2.6.5")));
    auto* pythons = find<QComboBox>("runPython");
    ASSERT_EQ(pythons->count(), 3);
    QTest::keyClick(pythons, Qt::Key_Down);
    EXPECT_EQ(window->hosts().chosen().python, better);
    EXPECT_THAT(pageText(), Not(HasSubstr("That Python does not have")));

    window->currentPage()->showTab("capture");
    click("findPythons");
    EXPECT_TRUE(shows("The list has 1 interpreter with TensorFlow"));
    EXPECT_TRUE(find<QComboBox>("runPython")->currentText().startsWith("TensorFlow 2.6.5: "));
}

TEST_F(RunsPage, LeavesTheModesOfASweepToTheChipUnlessTheyAreTicked) {
    drop({model, input});
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), Not(HasSubstr("--mode ")));
    find<QComboBox>("sweepModeChoice")->setCurrentIndex(1);
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("allow_hf32"));
}

TEST_F(RunsPage, SaysWhatIsWrongWithAForm) {
    click("startRun");
    EXPECT_THAT(errorText(), HasSubstr("Give a model or a builder"));
    drop({model, input});
    type("batch", "many");
    click("startRun");
    EXPECT_THAT(errorText(), AllOf(HasSubstr("Batch is"), HasSubstr("many")));
    type("batch", "");
    type("model", "/no/such.h5");
    click("startRun");
    EXPECT_THAT(errorText(), HasSubstr("/no/such.h5"));
    type("model", "host:net.h5");
    window->hosts().choose({.cannScript = std::string(noCannScript), .python = scratch.path("no-python")});
    click("startRun");
    EXPECT_TRUE(shows("has no working Python"));
    EXPECT_THAT(listRuns(), IsEmpty());
}

TEST_F(RunsPage, ExplainsAFailedScriptAndFillsTheFormToRepeatIt) {
    window->hosts().choose(standIn("echo \"ModuleNotFoundError: No module named 'npu_device'\"; exit 1"));
    find<QComboBox>("subject")->setCurrentIndex(1);
    type("script", QString::fromStdString(scratch.write("tree/predict.py", "")));
    type("arguments", R"(--name "a b" it\'s '$HOME')");
    type("result", "out.npy");
    click("startRun");
    ASSERT_TRUE(shows("failed with status 1"));
    const SweepRequest request = fromJson<SweepRequest>(parseJson(*bytesInMemory("request", lastRun().request)));
    EXPECT_THAT(request.arguments, ElementsAre("--name", "a b", "it's", "$HOME"));
    EXPECT_EQ(window->currentPage()->state().verdict(), Verdict::Fail);

    answerFileDialog(scratch.path("run.pdf"));
    click("exportPdf");
    waitUntilIdle();
    EXPECT_THAT(pdfText(scratch.path("run.pdf")), HasSubstr("failed with status 1"));

    type("result", "other.npy");
    click("repeatRun");
    EXPECT_EQ(field("result"), "out.npy");
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr(lastRun().command));
    EXPECT_EQ(listRuns().size(), 1);

    click("diagnoseFailure");
    waitUntilIdle();
    EXPECT_EQ(window->currentPage()->info().id, "environment");
    EXPECT_THAT(pageText(), HasSubstr("npu_device"));
}

TEST_F(RunsPage, TakesARecordedScriptInEachFormAndFillsItToRepeat) {
    window->hosts().choose(standIn("exit 1"));
    window->currentPage()->showTab("preview");
    find<QComboBox>("subject")->setCurrentIndex(1);
    click("startRun");
    EXPECT_THAT(errorText(), HasSubstr("Give the script to run"));
    const std::string script = scratch.write("tree/predict.py", "");
    type("script", QString::fromStdString(script));
    type("arguments", "--name 'a b'");
    type("pick", "2");
    find<QComboBox>("recordedCalls")->setCurrentIndex(1);
    for (const char* tab : {"tune", "capture", "preview"}) {
        window->currentPage()->showTab(tab);
        click("copyCommand");
        EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                    AllOf(HasSubstr(std::string("npuwb ") + tab), HasSubstr("--script " + shellWord(script)),
                          HasSubstr("--arg=--name --arg 'a b' --record call --pick 2")));
    }
    click("startRun");
    ASSERT_TRUE(shows("failed with status 1"));
    EXPECT_THROW(find<QPushButton>("tuneRun"), std::runtime_error);
    drop({model, input});
    type("customObjects", QString::fromStdString(scratch.write("net/layers.py", "")));
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                AllOf(HasSubstr("--custom-objects"), Not(HasSubstr("--script"))));
    click("repeatRun");
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr(lastRun().command));
}

TEST_F(RunsPage, HasATuneFormThatSaysWhenItEmulates) {
    window->currentPage()->showTab("tune");
    EXPECT_THAT(pageText(), HasSubstr("With no NPU, the search is emulated on CPU"));
    drop({model, input});
    type("mostTrials", "0");
    click("startRun");
    EXPECT_THAT(errorText(), HasSubstr("Trial limit is"));
    type("mostTrials", "25");
    find<QComboBox>("tuneMode")->setCurrentIndex(1);
    find<QComboBox>("tuneChip")->setCurrentIndex(3);
    find<QCheckBox>("emulatesOnly")->click();
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                HasSubstr("--mode mixed_bfloat16 --chip 950 --trials 25 --emulate-only"));
}

TEST_F(RunsPage, OffersToTuneTheFailingModeOfARecordedSweep) {
    const auto scores = [&](const char* name, float last) {
        return shellWord(scratch.write(name, zipBytes({{"y.npy", npyBytes({3}, {1, 2, last})}})));
    };
    window->hosts().choose(standIn("[[ $3 == *mixed_float16* ]] && cp " + scores("bad.npz", 9) + R"( "$3" || cp )" +
                                   scores("good.npz", 3) + R"( "$3")"));
    find<QComboBox>("subject")->setCurrentIndex(1);
    type("script", QString::fromStdString(scratch.write("tree/predict.py", "")));
    type("arguments", "--fast");
    type("criteria", "max_diff<=0.5");
    find<QComboBox>("record")->setCurrentIndex(3);
    click("startRun");
    ASSERT_TRUE(waitUntil([&] { return window->currentPage()->info().id == "accuracy"; }));
    window->showPage("runs");
    type("criteria", "");
    click("tuneRun");
    click("copyCommand");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                AllOf(HasSubstr("npuwb tune --script predict.py --arg=--fast --original"),
                      HasSubstr("--record session --mode mixed_float16"), HasSubstr("max_diff<=0.5")));
    EXPECT_EQ(listRuns().size(), 1);
}

TEST_F(RunsPage, OpensAFinishedSweepInPredictionsUnlessThatLosesWork) {
    const std::string scores = scratch.write("scores.npz", zipBytes({{"y.npy", npyBytes({3}, {1, 2, 3})}}));
    const std::string writeScores = "cp " + shellWord(scores) + R"( "$3")";
    startSweep(writeScores);
    ASSERT_TRUE(waitUntil([&] { return window->currentPage()->info().id == "accuracy"; }));
    waitUntilIdle();
    // Nothing in the logs shows that an NPU did the work.
    EXPECT_EQ(window->currentPage()->state().verdict(), Verdict::Suspect);

    drop({scratch.write("cpu.npy", npyBytes({2}, {1, 2})), scratch.write("npu.npy", npyBytes({2}, {1, 9}))});
    waitUntilIdle();
    const ui::Page* predictions = window->currentPage();
    startSweep(writeScores);
    ASSERT_TRUE(waitUntil([&] { return window->currentPage()->state().verdict().has_value(); }));
    EXPECT_EQ(window->currentPage()->info().id, "runs");
    EXPECT_EQ(predictions->state().verdict(), Verdict::Fail);
    click("openInPredictions");
    waitUntilIdle();
    EXPECT_THAT(predictions->state().assessment.problems(),
                AllOf(Contains("cpu:npu.npy:fail"), Contains(HasSubstr(":suspect"))))
        << "the dropped files stay beside the run's";
}

TEST_F(RunsPage, AsksOnEscapeAndThenEndsTheRun) {
    startSweep(hang);
    ASSERT_TRUE(logs("waiting"));
    EXPECT_TRUE(waitUntil([&] { return column("runSteps", "Outcome").front() == "running"; }));
    EXPECT_FALSE(find<QPushButton>("startRun")->isEnabled());
    inDialog([](QWidget* dialog) { dialog->findChild<QPushButton*>("endRun")->click(); });
    press(Qt::Key_Escape);
    ASSERT_TRUE(shows("was cancelled"));
    EXPECT_EQ(lastRun().state, RunState::Cancelled);
}

TEST_F(RunsPage, NeverLeavesARunThatWasCancelledAsItStarted) {
    startSweep(hang);
    click("cancelRun");
    ASSERT_TRUE(waitUntil([&] { return find<QPushButton>("startRun")->isEnabled(); }));
    EXPECT_EQ(std::ranges::count(listRuns(), RunState::Running, &RunRecord::state), 0);
}

TEST_F(RunsPage, OutlastsTheWindowAndDialsItsHostOnlyToRejoin) {
    const SshServer server;
    startSweep(hang, server.spec());
    ASSERT_TRUE(logs("waiting"));
    window->hosts().choose({});
    restart();
    const std::size_t logins = server.logins();
    drop({lastRun().folder});
    waitUntilIdle();
    EXPECT_THAT(pageText(), HasSubstr("This run may still be running"));
    EXPECT_THAT(column("runHistory", "State"), ElementsAre("running"));
    EXPECT_EQ(server.logins(), logins);

    click("rejoinRun");
    ASSERT_TRUE(shows("Running cpu on npu"));
    click("cancelRun");
    ASSERT_TRUE(shows("was cancelled"));
    waitUntilIdle();
    EXPECT_THAT(column("runHistory", "State"), ElementsAre("cancelled"));
}

TEST_F(RunsPage, OffersRejoinWhenTheHostIsOutOfReach) {
    const SshServer server;
    const RunRecord run{.folder = parentFolder(scratch.write("run/note", "")),
                        .kind = "sweep",
                        .request = "{}",
                        .host = server.spec("keyless"),
                        .steps = {{.name = "cpu", .outcome = StepOutcome::Running}}};
    saveRun(run);
    drop({run.folder});
    click("rejoinRun");
    ASSERT_TRUE(shows("The connection was lost"));
    EXPECT_TRUE(find<QPushButton>("rejoinRun")->isEnabled());
}

TEST_F(RunsPage, ShowsTheEndOfALogAsATerminalWould) {
    const std::string path = scratch.write("log", "<b>a</b>\r\n\x1b[32mgreen\x1b[0m\n模\xc4型\n 10%\r 20%\r");
    ui::LogView log;
    log.show();
    log.setFile(path, true);
    EXPECT_EQ(log.toPlainText(), "<b>a</b>\ngreen\n模\\xc4型\n 20%");
    std::ofstream(path, std::ios::app) << "100%\ndone";
    EXPECT_TRUE(waitUntil([&] { return log.toPlainText().endsWith("型\n100%\ndone"); }));

    std::string flood;
    for (int line = 0; line < 500'000; ++line) {
        flood += "\nline " + std::to_string(line);
    }
    std::ofstream(path, std::ios::app) << flood;
    EXPECT_TRUE(waitUntil([&] { return log.toPlainText().endsWith("line 499999"); }));
    EXPECT_LE(log.blockCount(), ui::LogView::mostLines);
    EXPECT_EQ(log.verticalScrollBar()->value(), log.verticalScrollBar()->maximum());
}

}  // namespace
}  // namespace npuwb::test
