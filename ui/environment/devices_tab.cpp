#include "ui/environment/devices_tab.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>
#include <QStackedWidget>

#include "core/environment/commands.h"
#include "core/environment/devices/report.h"
#include "core/project/project.h"
#include "core/report/table_export.h"
#include "ui/environment/chip_board.h"
#include "ui/page/empty_state.h"
#include "ui/page/layouts.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/error_host.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

DevicesTab::DevicesTab(const TabServices& services)
    : poller_(services.addRunner()), importRunner_(services.addRunner()) {
    createActions();
    createWidgets(services);
    connect(&ageTimer_, &QTimer::timeout, this, &DevicesTab::refreshAge);
    connect(&poller_, &DevicePoller::changed, this, &DevicesTab::refresh);
    refresh();
}

void DevicesTab::setHost(std::shared_ptr<Host> host) {
    poller_.setHost(std::move(host));
    importRunner_->abandon();
    isPaused_ = false;
    board_->setHistory({});
    returnToHost();
}

void DevicesTab::loadSample() {
    importRunner_->abandon();
    takeImport(sampleDeviceHistory(), {});
}

void DevicesTab::reload() {
    if (!importedPath_.empty()) {
        openFile(std::string(importedPath_));
    } else if (!imported_) {
        poller_.readNow();
    }
}

void DevicesTab::storeIn(Project& project) const {
    project.devices = kept_;
}

void DevicesTab::restoreFrom(const Project& project) {
    kept_ = project.devices;
}

void DevicesTab::showKept() {
    try {
        DeviceHistory history;
        history.add(readingOf(kept_));
        takeImport(history, {}, true);
    } catch (const Error& error) {
        returnToHost();
        Q_EMIT importRunner_->failed(error);
    }
}

void DevicesTab::dropKept() {
    kept_ = {};
    showsKept_ ? returnToHost() : refresh();
    Q_EMIT workChanged();
}

void DevicesTab::showSaved(const EnvResult* checks) {
    if (!kept_.text.empty()) {
        return showKept();
    }
    if (checks == nullptr) {
        return returnToHost();
    }
    DeviceHistory history;
    history.add(checks->devices);
    takeImport(checks->devices.origin == ReadingOrigin::Sample ? sampleDeviceHistory() : history, {});
}

std::string DevicesTab::command() const {
    const std::optional<DeviceReading>& reading = shown().latest();
    const ReadingOrigin origin = imported_ && reading ? reading->origin : ReadingOrigin::Live;
    if (!importedPath_.empty() || origin == ReadingOrigin::Text) {
        return commandLine(DevicesCommand{.from = importedPath_.empty() ? "-" : importedPath_});
    }
    const bool isSample = origin == ReadingOrigin::Sample;
    return commandLine(DevicesCommand{.host = isSample ? HostSpec() : poller_.hostSpec(), .isSample = isSample});
}

TabReport DevicesTab::report() const {
    if (!shown().latest()) {
        return {};
    }
    return {.fileName = "devices",
            .inputs = importedPath_.empty() ? std::vector<std::string>() : std::vector{importedPath_},
            .make = [document = std::make_shared<Document>(deviceDocument(shown()))](const Job&) { return *document; }};
}

Message DevicesTab::stamp() const {
    const std::optional<DeviceReading>& reading = shown().latest();
    return reading ? sampleStamp(*reading) : Message();
}

std::vector<QAction*> DevicesTab::commands() const {
    return {paste_, pause_, back_, showKept_, dropKept_, exportHistory_};
}

void DevicesTab::showText(const std::string& text, const Message& source) {
    startImport([=](const Job&) { return readingFromText(text, source); }, {});
}

void DevicesTab::openFile(const std::string& path) {
    startImport([=](const Job& job) { return readingFromFile(path, job); }, path);
}

void DevicesTab::showEvent(QShowEvent* event) {
    EnvironmentTab::showEvent(event);
    isOnScreen_ = true;
    ageTimer_.start(500);
    followWatchState();
}

void DevicesTab::hideEvent(QHideEvent* event) {
    EnvironmentTab::hideEvent(event);
    isOnScreen_ = false;
    ageTimer_.stop();
    followWatchState();
}

void DevicesTab::startImport(const std::function<DeviceReading(const Job&)>& read, const std::string& path) {
    importRunner_->start([this, read, path](const Job& job, const JobRunner::Deliver& deliver) {
        const DeviceReading reading = read(job);
        DeviceHistory history;
        history.add(reading);
        deliver([this, history = std::move(history), path, kept = keptStatusOf(reading)] {
            kept_ = kept.value_or(kept_);
            takeImport(history, path, kept.has_value());
            Q_EMIT workChanged();
        });
    });
}

void DevicesTab::takeImport(const DeviceHistory& history, const std::string& path, bool isKept) {
    showsKept_ = isKept;
    poller_.abandonShownReading();
    imported_ = history;
    importedPath_ = path;
    followWatchState();
}

void DevicesTab::returnToHost() {
    imported_.reset();
    showsKept_ = false;
    importedPath_.clear();
    followWatchState();
}

void DevicesTab::followWatchState() {
    poller_.setWanted(isOnScreen_ && !imported_ && !isPaused_);
    refresh();
}

void DevicesTab::createActions() {
    const auto paste = [this] { showText(QGuiApplication::clipboard()->text().toStdString(), msg("Pasted text")); };
    const auto pause = [this] {
        isPaused_ = !isPaused_;
        followWatchState();
    };
    const auto exportHistory = [this] {
        if (const auto file = askForOutput(this, say("Export history"), "history", {"CSV (*.csv)", "Excel (*.xlsx)"})) {
            saveOrReport(this, file->path(), [&] { saveTable(historyTable(shown()), *file); });
        }
    };
    paste_ = decorated(makeAction(this, "pasteDevices", say("Paste npu-smi output"), paste, QKeySequence::Paste),
                       "paste", say("Show the output of npu-smi info that is on the clipboard"));
    paste_->setIconText(say("Paste"));
    addAction(paste_);
    pause_ = makeAction(this, "pauseDevices", say("Pause"), pause);
    back_ = decorated(makeAction(this, "backToHost", say("Back to the host"), [this] { returnToHost(); }), "undo");
    showKept_ = decorated(makeAction(this, "showKeptDevices", say("Show the project's status"), [this] { showKept(); }),
                          "history", say("The output of npu-smi that the project keeps"));
    dropKept_ = decorated(makeAction(this, "dropKeptDevices", say("Remove from the project"), [this] { dropKept(); }),
                          "close", say("The report will then not take the chip name from this output"));
    exportHistory_ = makeAction(this, "exportDeviceHistory", say("Export history…"), exportHistory);
    copyRemedy_ = decorated(makeAction(this, "copyHostRemedy", say("Copy command"),
                                       [this] { QGuiApplication::clipboard()->setText(toQt(poller_.faultCommand())); }),
                            "copy");
}

void DevicesTab::createWidgets(const TabServices& services) {
    QAction* chooseHost =
        decorated(makeAction(this, "chooseDevicesHost", say("Choose a host…"), services.chooseHost), "server");
    QAction* sample =
        decorated(makeAction(this, "sampleDevices", say("Load sample"), [this] { loadSample(); }), "sample");
    empty_ = new EmptyState({chooseHost, paste_, sample},
                            say("If the host cannot be reached from here, run this command on it and paste the output"),
                            "npu-smi info");
    board_ = new ChipBoard;
    stack_ = new QStackedWidget;
    stack_->addWidget(empty_);
    stack_->addWidget(board_);
    setLayout(columnOf({createBar(), createNotice(), {stack_, 1}}, 8, {0, 8, 0, 0}));
}

QWidget* DevicesTab::createBar() {
    summaryIcon_ = new IconLabel;
    summary_ = makeHeading({});
    summary_->setObjectName("devicesSummary");
    summary_->setMinimumWidth(1);
    age_ = new ElidedLabel;
    age_->setObjectName("devicesAge");
    setRole(age_, "muted");
    pauseButton_ = makeButton(pause_);
    backButton_ = makeButton(back_);
    showKeptButton_ = makeButton(showKept_);
    dropKeptButton_ = makeButton(dropKept_);
    pasteButton_ = makeButton(paste_);
    bar_ = paneOf(filledBox(new FittingRow(QWIDGETSIZE_MAX),
                            {summaryIcon_,
                             summary_,
                             Gap{8},
                             {age_, 1},
                             pauseButton_,
                             backButton_,
                             showKeptButton_,
                             dropKeptButton_,
                             pasteButton_},
                            -1, {2, 0, 0, 0}));
    return bar_;
}

QWidget* DevicesTab::createNotice() {
    noticeText_ = makeProse();
    noticeText_->setObjectName("devicesNotice");
    noticeCopy_ = makeButton(copyRemedy_);
    noticeRetry_ = makeButton(makeAction(this, "retryDevices", say("Try again"), [this] { reload(); }));
    notice_ = new QFrame;
    setRole(notice_, "warning");
    notice_->setLayout(
        rowOf({new IconLabel(icon("warning", Tone::Warning)), {noticeText_, 1}, noticeCopy_, noticeRetry_}, -1,
              {12, 7, 8, 7}));
    return notice_;
}

void DevicesTab::refresh() {
    const DeviceHistory& history = shown();
    const std::optional<DeviceReading>& reading = history.latest();
    const bool hasChips = history.hasChips();
    const bool isLive = !imported_ && !poller_.hostSpec().isSnapshot();

    // Another tab has a Ctrl+V of its own.
    paste_->setEnabled(isOnScreen_);
    pause_->setEnabled(isLive && hasChips);
    pause_->setText(isPaused_ ? say("Resume") : say("Pause"));
    decorated(pause_, isPaused_ ? "run" : "pause")->setIconText(pause_->text());
    back_->setEnabled(imported_.has_value());
    showKept_->setEnabled(!kept_.text.empty() && !showsKept_);
    dropKept_->setEnabled(!kept_.text.empty());
    exportHistory_->setEnabled(isLive && hasChips);
    copyRemedy_->setStatusTip(toolTipOf(toQt(poller_.faultCommand())));

    const Paragraph summary = reading && hasChips ? summariseChips(reading->status) : Paragraph();
    const Tone tone = history.isStale() ? Tone::Muted : summary.tone;
    summary_->setText(toQt(summary.text));
    summaryIcon_->setIcon(icon(iconNameOf(tone), tone));
    for (QWidget* widget : std::initializer_list<QWidget*>{summaryIcon_, summary_, pasteButton_}) {
        widget->setVisible(hasChips);
    }
    pauseButton_->setVisible(pause_->isEnabled());
    backButton_->setVisible(back_->isEnabled());
    showKeptButton_->setVisible(showKept_->isEnabled());
    dropKeptButton_->setVisible(showsKept_);
    bar_->setVisible(hasChips || imported_ || !kept_.text.empty() || (reading && hasProblem(*reading)));

    const bool hasFault = !history.fault().empty();
    const Message notice = hasFault ? history.fault() : reading && hasChips ? explainGaps(reading->status) : Message();
    noticeText_->setText(toQt(hasFault && hasChips ? msg("These figures are out of date. {}", notice) : notice));
    noticeRetry_->setVisible(hasFault);
    noticeCopy_->setVisible(hasFault && !poller_.faultCommand().empty());
    notice_->setVisible(!notice.empty());

    board_->setHistory(history);
    stack_->setCurrentWidget(hasChips ? static_cast<QWidget*>(board_) : empty_);
    refreshEmptyState();
    refreshAge();
    Q_EMIT changed();
}

void DevicesTab::refreshEmptyState() {
    const Message host = hostLabel(poller_.hostSpec());
    const std::optional<DeviceReading>& reading = shown().latest();
    empty_->setIcon(reading && hasProblem(*reading) ? icon("bad", Tone::Bad) : icon("environment", Tone::Info));
    if (reading) {
        const bool isDesktop =
            !imported_ && poller_.hostSpec().isThisMachine() && reading->outcome == SmiOutcome::NotInstalled;
        empty_->setText(toQt(noChipsTitle(*reading)),
                        isDesktop ? say("This machine has no npu-smi, which is normal for a desktop. Choose the server "
                                        "that has the NPU, paste its npu-smi output, or look at the built-in sample.")
                                  : toQt(explainNoChips(*reading)));
    } else if (shown().fault().empty()) {
        empty_->setText(say("Looking for chips…"), toQt(host));
    } else {
        empty_->setText(say("No reading yet"), toQt(host));
    }
}

void DevicesTab::refreshAge() {
    const std::optional<DeviceReading>& reading = shown().latest();
    const Message age = reading ? describeAge(*reading, std::chrono::system_clock::now()) : Message();
    age_->setText(toQt(showsKept_                ? msg("{}; kept in the project", age)
                       : isPaused_ && !imported_ ? msg("{} (paused)", age)
                                                 : age));
}

}  // namespace npuwb::ui
