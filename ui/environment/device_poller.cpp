#include "ui/environment/device_poller.h"

#include "core/environment/devices/reading.h"

namespace npuwb::ui {

DevicePoller::DevicePoller(JobRunner* shownRunner) : shownRunner_(shownRunner) {
    delay_.setSingleShot(true);
    connect(&delay_, &QTimer::timeout, this, [this] { read(&quietRunner_); });
    connect(shownRunner_, &JobRunner::cancelled, this, [this] { addFault(msg("The reading was cancelled.")); });
}

void DevicePoller::setHost(std::shared_ptr<Host> host) {
    shownRunner_->abandon();
    quietRunner_.abandon();
    host_ = std::move(host);
    history_ = {};
    awaitsUser_ = false;
}

void DevicePoller::setWanted(bool isWanted) {
    isWanted_ = isWanted;
    if (!isPolling()) {
        delay_.stop();
        quietRunner_.abandon();
        history_.interrupt();
    } else if (!shownRunner_->isBusy() && !quietRunner_.isBusy()) {
        read(history_.latest() || !history_.fault().empty() ? &quietRunner_ : shownRunner_);
    }
}

void DevicePoller::read(JobRunner* runner) {
    if (!host_) {
        return;
    }
    delay_.stop();
    quietRunner_.abandon();
    runner->start([this, host = host_](const Job& job, const JobRunner::Deliver& deliver) {
        try {
            Progress(job, msg("Reading the chips of {}", hostLabel(host->spec())), 1).advance(0);
            deliver([this, reading = readDevices(*host, job)] {
                history_.add(reading);
                const bool hasNoNpu = reading.outcome == SmiOutcome::NotInstalled && !history_.hasChips();
                finishReading({}, host_->spec().isSnapshot() || hasNoNpu);
            });
        } catch (const HostError& error) {
            deliver([this, error] { addFault(error.message(), error.command(), mayPassUnaided(error.fault())); });
        } catch (const Error& error) {
            deliver([this, error] { addFault(error.message()); });
        }
    });
}

void DevicePoller::addFault(const Message& fault, const std::string& command, bool triesAgain) {
    history_.addFault(fault);
    finishReading(command, !triesAgain);
}

void DevicePoller::finishReading(const std::string& faultCommand, bool awaitsUser) {
    faultCommand_ = faultCommand;
    awaitsUser_ = awaitsUser;
    isPolling() ? delay_.start(history_.nextDelay(interval_)) : history_.interrupt();
    Q_EMIT changed();
}

}  // namespace npuwb::ui
