#include "ui/environment/checks_tab.h"

#include <QAction>
#include <QMessageBox>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>

#include "core/environment/commands.h"
#include "core/environment/report.h"
#include "core/environment/snapshot.h"
#include "core/io/files.h"
#include "core/project/project.h"
#include "ui/environment/checks_inputs.h"
#include "ui/environment/checks_view.h"
#include "ui/page/empty_state.h"
#include "ui/page/host_errors.h"
#include "ui/page/host_list.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"

namespace npuwb::ui {
namespace {

constexpr const char* sampleSnapshotPath = "sample:environment/snapshot.json";

Message nameInSentence(const HostSpec& spec) {
    return spec.isThisMachine() ? msg("this machine")
           : spec.isSnapshot()  ? msg("the host of {}", fileName(spec.snapshot))
                                : hostLabel(spec);
}

}  // namespace

ChecksTab::ChecksTab(const TabServices& services)
    : runner_(services.addRunner()), inputs_(new ChecksInputs), runButtons_(new QWidget), views_(new QStackedWidget) {
    createActions(services);
    empty_ =
        new EmptyState({actions_.run, actions_.chooseHost, actions_.sample},
                       say("If you cannot use SSH from here, run this on the host and drop the file in this window"),
                       "npuwb env --json > snapshot.json");
    empty_->setIcon(icon("checklist", Tone::Info));
    view_ = new ChecksView({makeButton(actions_.saveSnapshot, "flat"), iconButtonFor(actions_.previous, "up"),
                            iconButtonFor(actions_.next, "chevron")});
    views_->addWidget(empty_);
    views_->addWidget(view_);
    runButtons_->setLayout(rowOf({makeButton(actions_.testDevice), makeButton(actions_.run, "primary")}));
    QBoxLayout* top = fittingRowOf({{inputs_, 1}, runButtons_});
    setLayout(columnOf({top, {views_, 1}}, 8));

    connect(runner_, &JobRunner::busyChanged, this, &ChecksTab::refresh);
    connect(view_, &ChecksView::stepWanted, this, &ChecksTab::stepWanted);
    connect(view_, &ChecksView::diagnosisWanted, this, &ChecksTab::diagnosisWanted);
    connect(inputs_, &ChecksInputs::stackChanged, this, &ChecksTab::followStack);
    connect(inputs_, &ChecksInputs::hostEditWanted, this, &ChecksTab::hostEditWanted);
    connect(inputs_, &ChecksInputs::hostEdited, this, &ChecksTab::hostEdited);
}

void ChecksTab::createActions(const TabServices& services) {
    actions_ = {
        // Ctrl+Return is the window's Reload, which also runs the checks.
        .run = decorated(makeAction(this, "runChecks", say("Run checks"), [this] { check(false); }), "run",
                         say("The checks change nothing on the host  Ctrl+Return")),
        .testDevice =
            decorated(makeAction(this, "testDevice", say("Test the device…"), [this] { testDevice(); }), "environment",
                      say("Computes a small sum on the NPU, which occupies a device for a while")),
        .next = makeAction(
            this, "nextProblem", say("Next problem"), [this] { view_->selectProblem(1); }, QKeySequence("F7")),
        .previous = makeAction(
            this, "previousProblem", say("Previous problem"), [this] { view_->selectProblem(-1); },
            QKeySequence("Shift+F7")),
        .saveSnapshot = decorated(makeAction(this, "saveSnapshot", say("Save snapshot…"), [this] { saveSnapshot(); }),
                                  "snapshot", say("Save a file that you can open as a host on any desktop")),
        .chooseHost =
            decorated(makeAction(this, "chooseCheckedHost", say("Another host"), services.chooseHost), "server"),
        .sample = decorated(makeAction(this, "loadSampleChecks", say("Load sample"), [this] { loadSample(); }),
                            "sample", say("The checks of a made-up host")),
    };
}

std::vector<QAction*> ChecksTab::commands() const {
    std::vector<QAction*> all = {actions_.run, actions_.testDevice, nullptr, actions_.next, actions_.previous};
    std::ranges::copy(view_->links(), std::back_inserter(all));
    all.insert(all.end(), {nullptr, actions_.saveSnapshot});
    return all;
}

void ChecksTab::setHost(std::shared_ptr<Host> host) {
    const bool isSame = host_ && isSameMachine(host_->spec(), host->spec());
    const bool wasChecked = runner_->isBusy() || (result_ && !showsSample());
    host_ = std::move(host);
    runner_->abandon();
    if (!isSame) {
        inputs_->resetStack();
    }
    setResult(nullptr);
    // If the user picks another script or interpreter while the checks are in view, run them again to show the effect.
    if (host_->spec().isSnapshot() || (isSame && wasChecked && isVisible())) {
        check(false);
    }
}

void ChecksTab::loadSample() {
    runner_->start([this, stack = inputs_->stack()](const Job& /*job*/, const JobRunner::Deliver& deliver) {
        deliver([this, result = std::make_shared<const EnvResult>(loadSnapshot(sampleSnapshotPath, stack))] {
            keep(result);
        });
    });
}

void ChecksTab::reload() {
    actions_.run->trigger();
}

void ChecksTab::check(bool opensDevice) {
    const EnvRequest request{.stack = inputs_->stack(), .openDevice = opensDevice};
    startOnHost(runner_, [this, host = host_, request](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, request, result = std::make_shared<const EnvResult>(checkEnvironment(*host, request, job))] {
            keep(result);
            if (request.openDevice) {
                view_->selectCheck("open-device");
            }
        });
    });
}

void ChecksTab::testDevice() {
    QMessageBox question(
        QMessageBox::NoIcon, say("Test the device"),
        say("This test occupies a device of {} for up to three minutes, and can disturb a job that runs on that "
            "device.\n\nIt runs the checks again, then opens the NPU and adds three numbers on it.",
            nameInSentence(host_->spec())),
        QMessageBox::NoButton, this);
    question.setTextFormat(Qt::PlainText);
    QPushButton* agree = question.addButton(say("Use a device"), QMessageBox::AcceptRole);
    setRole(agree, "primary");
    question.setDefaultButton(question.addButton(say("Cancel"), QMessageBox::RejectRole));
    question.exec();
    if (question.clickedButton() == agree) {
        check(true);
    }
}

void ChecksTab::followStack() {
    if (showsSample()) {
        loadSample();
    } else if (result_ || runner_->isBusy()) {
        check(false);
    }
}

void ChecksTab::keep(const std::shared_ptr<const EnvResult>& result) {
    last_ = result;
    lastText_ = toText(toJson(*result));
    setResult(result);
    Q_EMIT workChanged();
}

void ChecksTab::storeIn(Project& project) const {
    project.environment = lastText_;
}

void ChecksTab::restoreFrom(const Project& project) {
    lastText_ = project.environment;
    last_.reset();
    inputs_->resetStack();
    try {
        if (holdsChecks()) {
            last_ = std::make_shared<const EnvResult>(
                parseSnapshot(bytesInMemory(msg("The project's checks").text(), lastText_)));
        }
    } catch (const Error& error) {
        Q_EMIT runner_->failed(error);
    }
    setResult(last_);
}

void ChecksTab::setResult(std::shared_ptr<const EnvResult> result) {
    result_ = std::move(result);
    inputs_->showFor(host_->spec(), result_.get());
    refresh();
    view_->setResult(result_);
    Q_EMIT resultChanged();
    Q_EMIT changed();
}

void ChecksTab::refresh() {
    const HostSpec& spec = host_->spec();
    const bool hasProblem = result_ && firstProblemOf(*result_);
    actions_.run->setEnabled(!runner_->isBusy());
    actions_.testDevice->setEnabled(!runner_->isBusy() && !spec.isSnapshot() && !showsSample());
    actions_.next->setEnabled(hasProblem);
    actions_.previous->setEnabled(hasProblem);
    actions_.saveSnapshot->setEnabled(result_ && !showsSample());
    runButtons_->setVisible(result_ != nullptr);
    views_->setCurrentWidget(result_ ? static_cast<QWidget*>(view_) : empty_);
    const Message host = nameInSentence(spec);
    const Message title = isBusy() ? msg("Checking {}…", host) : msg("Is {} ready for the NPU?", host);
    const Message purpose =
        msg("The checks cover the chips, the driver, CANN, Python, TensorFlow and the adapter. Each shows what it "
            "found, what is needed and how to fix a problem. They change nothing and occupy no device.");
    const Message kept =
        last_ ? msg("Until you run the checks, the project keeps the last checks of {}.", nameInSentence(last_->host))
              : Message();
    empty_->setText(toQt(title), toQt(joinMessages({purpose, kept})));
}

bool ChecksTab::isBusy() const {
    return runner_->isBusy();
}

bool ChecksTab::showsSample() const {
    return result_ && (result_->snapshot == sampleSnapshotPath || (result_->snapshot.empty() && isSample(*result_)));
}

Message ChecksTab::stamp() const {
    // A copy of the sample, opened as a snapshot, is labelled too.
    return result_ && isSample(*result_) ? msg("Sample") : Message();
}

TabReport ChecksTab::report() const {
    if (!result_) {
        return {};
    }
    return {"environment-checks",
            result_->snapshot.empty() ? std::vector<std::string>() : std::vector{result_->snapshot},
            [result = result_](const Job& /*job*/) { return envDocument(*result); }};
}

void ChecksTab::saveSnapshot() {
    const std::shared_ptr<const EnvResult> result = result_;
    if (const auto file = askForOutput(this, say("Save snapshot"), "snapshot", {"JSON (*.json)"})) {
        saveOrReport(this, file->path(), [&] { file->write(toText(toJson(*result)) + "\n"); });
    }
}

std::string ChecksTab::command() const {
    if (!host_) {
        return {};
    }
    return commandLine(EnvCommand{showsSample() ? HostSpec() : host_->spec(), {inputs_->stack()}, showsSample()});
}

}  // namespace npuwb::ui
