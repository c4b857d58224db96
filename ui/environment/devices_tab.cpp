#include "ui/environment/devices_tab.h"

#include <QAction>
#include <QTimer>

#include "core/base/strings.h"
#include "core/environment/commands.h"
#include "core/environment/devices/report.h"
#include "ui/environment/chip_board.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

DevicesTab::DevicesTab(const TabServices& services)
    : hostRunner_(services.addRunner()),
      importRunner_(services.addRunner()),
      poller_(new JobRunner(this)),
      pollTimer_(new QTimer(this)),
      ageTimer_(new QTimer(this)) {
    createActions(services);
    createWidgets();
    pollTimer_->setSingleShot(true);
    connect(pollTimer_, &QTimer::timeout, this, [this] { readHost(poller_); });
    ageTimer_->setInterval(500);
    connect(ageTimer_, &QTimer::timeout, this, &DevicesTab::refreshAge);
    connect(hostRunner_, &JobRunner::cancelled, this,
            [this] { takeHostFault(msg("The reading was cancelled."), {}, false); });
    refresh();
}

void DevicesTab::setHost(std::shared_ptr<Host> host) {
    hostRunner_->abandon();
    importRunner_->abandon();
    poller_->abandon();
    host_ = std::move(host);
    live_ = {};
    awaitsUser_ = false;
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
    } else if (!imported_ && host_) {
        readHost(hostRunner_);
    }
}

void DevicesTab::showSaved(const EnvResult* checks) {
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
    return commandLine(DevicesCommand{.host = host_ && !isSample ? host_->spec() : HostSpec(), .isSample = isSample});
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
    return {paste_, pause_, back_, exportHistory_};
}

void DevicesTab::showText(const std::string& text, const Message& source) {
    startImport([=](const Job&) { return readingFromText(text, source); }, {});
}

void DevicesTab::openFile(const std::string& path) {
    startImport([=](const Job& job) { return readingFromFile(path, job); }, path);
}

void DevicesTab::setInterval(std::chrono::milliseconds interval) {
    interval_ = interval;
    schedulePoll();
}

void DevicesTab::showEvent(QShowEvent* event) {
    EnvironmentTab::showEvent(event);
    isOnScreen_ = true;
    ageTimer_->start();
    followWatchState();
}

void DevicesTab::hideEvent(QHideEvent* event) {
    EnvironmentTab::hideEvent(event);
    isOnScreen_ = false;
    ageTimer_->stop();
    followWatchState();
}

void DevicesTab::readHost(JobRunner* runner) {
    pollTimer_->stop();
    poller_->abandon();
    runner->start([this, host = host_](const Job& job, const JobRunner::Deliver& deliver) {
        try {
            Progress(job, msg("Reading the chips of {}", hostLabel(host->spec())), 1).advance(0);
            deliver([this, reading = readDevices(*host, job)] { takeHostReading(reading); });
        } catch (const HostError& error) {
            deliver([this, error] { takeHostFault(error.message(), error.command(), mayPassUnaided(error.fault())); });
        } catch (const Error& error) {
            deliver([this, error] { takeHostFault(error.message(), {}, false); });
        }
    });
}

void DevicesTab::takeHostReading(const DeviceReading& reading) {
    live_.add(reading);
    faultCommand_.clear();
    awaitsUser_ = host_->spec().isSnapshot() || (reading.outcome == SmiOutcome::NotInstalled && !live_.hasChips());
    schedulePoll();
    refresh();
}

void DevicesTab::takeHostFault(const Message& fault, const std::string& command, bool triesAgain) {
    live_.addFault(fault);
    faultCommand_ = command;
    awaitsUser_ = !triesAgain;
    schedulePoll();
    refresh();
}

void DevicesTab::startImport(const std::function<DeviceReading(const Job&)>& read, const std::string& path) {
    importRunner_->start([this, read, path](const Job& job, const JobRunner::Deliver& deliver) {
        DeviceHistory history;
        history.add(read(job));
        deliver([this, history = std::move(history), path] { takeImport(history, path); });
    });
}

void DevicesTab::takeImport(const DeviceHistory& history, const std::string& path) {
    hostRunner_->abandon();
    imported_ = history;
    importedPath_ = path;
    followWatchState();
}

void DevicesTab::returnToHost() {
    imported_.reset();
    importedPath_.clear();
    followWatchState();
}

bool DevicesTab::isWatching() const {
    return host_ && isOnScreen_ && !imported_ && !isPaused_ && !awaitsUser_;
}

void DevicesTab::followWatchState() {
    if (!isWatching()) {
        pollTimer_->stop();
        poller_->abandon();
        live_.interrupt();
    } else if (!hostRunner_->isBusy() && !poller_->isBusy()) {
        // The page shows the progress of the first reading only.
        readHost(live_.latest() || !live_.fault().empty() ? poller_ : hostRunner_);
    }
    refresh();
}

void DevicesTab::schedulePoll() {
    if (isWatching()) {
        pollTimer_->start(live_.nextDelay(interval_));
    } else {
        live_.interrupt();
    }
}

}  // namespace npuwb::ui
