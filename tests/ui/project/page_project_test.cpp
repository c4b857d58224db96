
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLineEdit>
#include <QSignalSpy>

#include <array>

#include "core/base/strings.h"
#include "core/project/project_json.h"
#include "core/project/sample_project.h"
#include "core/project/step.h"
#include "tests/ui/window_fixture.h"
#include "ui/project/session.h"

namespace npuwb::test {
namespace {

class PageProject : public WindowFixture {
protected:
    PageProject() { qputenv("XDG_DATA_HOME", scratch.path("data").c_str()); }

    ui::Page& page(WorkStep step) const { return window->project().pageOf(step); }
    void restore(const Project& project) {
        for (const WorkStep step : allWorkSteps()) {
            page(step).restoreFrom(project);
        }
    }
    Project stored() const {
        Project project;
        for (const WorkStep step : allWorkSteps()) {
            page(step).storeIn(project);
        }
        return project;
    }
    /// The part of the sample that the pages hold.
    static Project sample() {
        Project project = sampleProject();
        project.details = {};
        project.host = {};
        project.accepted.clear();
        return project;
    }
    Project withInputsGone() const {
        const auto gone = [this](const char* name) { return scratch.path("gone/") + name; };
        return {.environment = "{\"snapshot\":{}}",
                .logs = {gone("train.log")},
                .port = PortRequest{.input = gone("model"), .safeOnly = true},
                .decisions = {.fixes = {{"a-fix", FixDecision::Rejected}}},
                .portedTree = gone("model_npu"),
                .comparisons =
                    {{.request = {.reference = gone("cpu.npy"), .candidates = {{gone("npu.npy")}}, .tolerance = 0.5}}},
                .loss = LossRequest{.reference = gone("cpu.log"), .candidate = gone("npu.log"), .seeded = true},
                .operators = DumpRequest{.npu = gone("dump")},
                .fusion = {.run = gone("fusion"), .graphs = {gone("graphs")}, .profiles = {gone("profile")}},
                .runs = {gone("first"), gone("second")}};
    }

    void show(const std::string& id, const std::string& tab = {}) {
        window->showPage(QString::fromStdString(id));
        if (!tab.empty()) {
            window->currentPage()->showTab(QString::fromStdString(tab));
        }
        waitUntilIdle();
    }
    /// Findings give the status 1; only 2 means that it could not run.
    void expectCopiedRuns(const std::string& start) {
        const std::string command = QApplication::clipboard()->text().toStdString();
        EXPECT_THAT(command, testing::StartsWith("npuwb " + start));
        const CommandResult done = run("sh", {"-c", R"(cd "$1" && exec "$2" )" + command.substr(6), "sh",
                                              scratch.path(""), findProgram("npuwb").value_or("npuwb")});
        EXPECT_THAT(done.status, testing::AnyOf(0, 1)) << command << "\n" << done.errors;
        EXPECT_THAT(done.output + done.errors, Not(IsEmpty())) << command;
        QApplication::clipboard()->clear();
    }
};

TEST_F(PageProject, TheSampleFillsEveryStepAndComesBackUnchanged) {
    const Project project = sample();
    // A form stores its defaults when its page is built.
    stored();
    const QStringList keys = settings.allKeys();
    const ui::Page* front = window->currentPage();
    restore(project);
    EXPECT_TRUE(holdSameWork(stored(), project));
    waitUntilIdle();
    EXPECT_TRUE(holdSameWork(stored(), project));
    EXPECT_EQ(window->currentPage(), front);
    EXPECT_EQ(settings.allKeys(), keys);
    for (const WorkStep step : allWorkSteps()) {
        EXPECT_TRUE(page(step).state().verdict().has_value()) << workStepId(step);
        EXPECT_EQ(page(step).errorText().toStdString(), "");
        show(std::string(workStepId(step)));
        EXPECT_TRUE(page(step).exportAction()->isEnabled()) << workStepId(step);
    }
    EXPECT_TRUE(holdSameWork(stored(), project));
}

TEST_F(PageProject, AnEmptyProjectClearsThePagesAndDropsTheirJobs) {
    for (const bool waits : {true, false}) {
        restore(sample());
        if (waits) {
            waitUntilIdle();
        }
        restore({});
        waitUntilIdle();
        EXPECT_TRUE(holdSameWork(stored(), {}));
        for (const WorkStep step : allWorkSteps()) {
            EXPECT_EQ(page(step).state().summary, notStarted(step).summary) << workStepId(step);
            EXPECT_FALSE(page(step).exportAction()->isEnabled()) << workStepId(step);
        }
    }
}

TEST_F(PageProject, MissingInputsAreNamedOnTheirPagesAndKept) {
    restore(sample());
    waitUntilIdle();
    const Project project = withInputsGone();
    const ui::Page* front = window->currentPage();
    restore(project);
    EXPECT_TRUE(holdSameWork(stored(), project));
    waitUntilIdle();
    EXPECT_TRUE(holdSameWork(stored(), project));
    EXPECT_EQ(window->currentPage(), front);
    for (const WorkStep step : allWorkSteps()) {
        if (step != WorkStep::Configure) {
            EXPECT_THAT(page(step).state().summary.text(), HasSubstr("Cannot be read")) << workStepId(step);
            EXPECT_THAT(page(step).errorText().toStdString(), HasSubstr(scratch.path("gone")));
        }
    }
}

TEST_F(PageProject, CancellingTheLoadLosesNothing) {
    const Project project = sample();
    restore(project);
    for (const WorkStep step : allWorkSteps()) {
        page(step).cancelJobs();
    }
    waitUntilIdle();
    EXPECT_TRUE(holdSameWork(stored(), project));
    EXPECT_EQ(page(WorkStep::Port).state().summary.text(), "Not read yet");
    page(WorkStep::Port).reload();
    waitUntilIdle();
    EXPECT_TRUE(page(WorkStep::Port).state().verdict().has_value());
    EXPECT_TRUE(holdSameWork(stored(), project));
}

TEST_F(PageProject, DecisionsOutlastTheAbsenceOfTheirFixAndNoLoadIsRecent) {
    const std::string source =
        "import tensorflow as tf\n\ndef layer():\n"
        "    return tf.nn.dropout(tf.placeholder(tf.float32), 0.9)\n";
    drop({scratch.write("model/net.py", source)});
    waitUntilIdle();
    QSignalSpy changes(&page(WorkStep::Port), &ui::Page::workChanged);
    click("rejectFix");
    EXPECT_FALSE(changes.empty());
    Project project = stored();
    ASSERT_EQ(project.decisions.size(), 1);
    project.portedTree = scratch.path("model_npu");

    QSignalSpy recents(&page(WorkStep::Port), &ui::Page::used);
    for (const std::string& text : {std::string("import tensorflow as tf\n"), "# A new line.\n" + source}) {
        scratch.write("model/net.py", text);
        restore(project);
        waitUntilIdle();
        EXPECT_TRUE(holdSameWork(stored(), project));
    }
    EXPECT_THAT(column("fixes", "State"), Contains("rejected"));
    EXPECT_TRUE(recents.empty());
}

TEST_F(PageProject, OptionsOfAProjectLeaveTheRememberedOnesAlone) {
    settings.setValue("configure/mode", "force_fp32");
    restart();
    const OptionSettings remembered = stored().options;
    ASSERT_TRUE(remembered.mode.has_value());
    restore({.options = {.mode = "mixed_float16"}});
    EXPECT_EQ(stored().options.mode, "mixed_float16");
    EXPECT_EQ(settings.value("configure/mode").toString().toStdString(), "force_fp32");
}

TEST_F(PageProject, SavedChecksAndARunningRunContactNoHost) {
    const HostSpec host{.ssh = "npu-07",
                        .sshConfig = scratch.write(
                            "ssh_config", "Host *\n  ProxyCommand touch " + shellWord(scratch.path("dialled")) + "\n")};
    const RunRecord running{.folder = parentFolder(scratch.write("run/note", "")),
                            .kind = "sweep",
                            .request = "{}",
                            .host = host,
                            .steps = {{.name = "cpu", .outcome = StepOutcome::Running}}};
    saveRun(running);
    Json checks = Json::parse(sample().environment);
    checks["snapshot"]["host"] = toJson(host);
    checks["snapshot"]["npu_smi"]["text"] = "";
    const Project project{.environment = toText(checks), .runs = {running.folder}};
    window->hosts().choose(host);
    restore(project);
    show("environment", "checks");
    EXPECT_THAT(pageText(), HasSubstr("npu-07"));
    show("environment", "devices");
    show("environment", "setup");
    show("runs");
    EXPECT_THAT(page(WorkStep::Runs).state().summary.text(), HasSubstr("may still be running"));
    EXPECT_FALSE(pathExists(scratch.path("dialled")));

    window->hosts().choose({});
    EXPECT_TRUE(holdSameWork(stored(), project));
}

TEST_F(PageProject, ChecksAreShownUnderThePythonThatTheyWereMadeWith) {
    Json checks = Json::parse(sample().environment);
    checks["snapshot"]["host"] = toJson(HostSpec{.python = "/first/python"});
    checks["snapshot"]["npu_smi"]["text"] = "";
    window->hosts().choose({.python = "/second/python"});
    restore({.environment = toText(checks)});
    show("environment", "checks");
    std::vector<std::string> choices;
    for (const QComboBox* box : page(WorkStep::Environment).findChildren<QComboBox*>()) {
        choices.push_back(box->currentText().toStdString());
    }
    EXPECT_THAT(choices, AllOf(Contains("/first/python"), Not(Contains("/second/python"))));
}

TEST_F(PageProject, TheFusionFormIsKeptOnceItIsEdited) {
    show("fusion", "cases");
    EXPECT_EQ(stored().fusion.form, std::nullopt);
    type("shape", "24x36");
    click("pass.gather");
    const Project project = stored();
    const std::string command = window->currentPage()->command();
    EXPECT_THAT(command, AllOf(HasSubstr("24,36"), HasSubstr("gather")));
    restore({});
    EXPECT_EQ(find<QLineEdit>("shape")->text(), "128, 192");
    EXPECT_THAT(window->currentPage()->command(), Not(HasSubstr("gather")));
    restore(project);
    EXPECT_EQ(window->currentPage()->command(), command);
    EXPECT_TRUE(holdSameWork(stored(), project));
}

TEST_F(PageProject, TheCopiedCommandsRun) {
    // Its blank and its quote must survive the shell.
    qputenv("XDG_CACHE_HOME", scratch.path("user's cache").c_str());
    restore(sample());
    const std::vector<std::array<std::string, 3>> places = {{"environment", "devices", "devices"},
                                                            {"environment", "checks", "env"},
                                                            {"environment", "setup", "setup"},
                                                            {"environment", "doctor", "doctor"},
                                                            {"port", "", "port"},
                                                            {"configure", "options", "config"},
                                                            {"configure", "reference", "api"},
                                                            {"accuracy", "", "compare"},
                                                            {"loss", "", "loss"},
                                                            {"operators", "", "dumps"},
                                                            {"fusion", "graph", "graph"},
                                                            {"fusion", "profile", "fusion report"},
                                                            {"fusion", "cases", "fusion report"}};
    for (const auto& [id, tab, subcommand] : places) {
        show(id, tab);
        click("copyCommand");
        EXPECT_THAT(pageText(), HasSubstr("Copied"));
        expectCopiedRuns(subcommand);
    }
    trigger("copyCasesCommand");
    expectCopiedRuns("fusion cases");
    trigger("copyFlagsCommand");
    expectCopiedRuns("fusion flags");

    restore({.port = PortRequest{.input = sample().port.value_or(PortRequest()).input, .lintOnly = true},
             .fusion = {.profiles = {sample().fusion.profiles.at(0)}}});
    show("fusion", "profile");
    click("copyCommand");
    expectCopiedRuns("profile");
    show("port");
    click("copyCommand");
    expectCopiedRuns("lint");
    drop({scratch.write("a 1.py", "x = 1\n"), scratch.write("b.py", "x = 2\n")});
    waitUntilIdle();
    click("copyCommand");
    expectCopiedRuns("diff");
}

}  // namespace
}  // namespace npuwb::test
