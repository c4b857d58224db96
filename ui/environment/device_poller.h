#pragma once

#include <QTimer>

#include "core/environment/devices/history.h"
#include "core/host/host.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

/// Reads a host's chips repeatedly, while that is wanted and a retry can succeed.
class DevicePoller : public QObject {
    Q_OBJECT

public:
    /// `shownRunner` makes the first reading and those of `readNow`. The others show no progress.
    explicit DevicePoller(JobRunner* shownRunner);

    /// Drops the readings. Call `setWanted` afterwards.
    void setHost(std::shared_ptr<Host> host);
    void setWanted(bool isWanted);
    /// The time between the end of one reading and the start of the next.
    void setInterval(std::chrono::milliseconds interval) { interval_ = interval; }
    void readNow() { read(shownRunner_); }
    void abandonShownReading() { shownRunner_->abandon(); }

    HostSpec hostSpec() const { return host_ ? host_->spec() : HostSpec(); }
    const DeviceHistory& history() const { return history_; }
    /// What the user can run to fix the last fault, if anything.
    const std::string& faultCommand() const { return faultCommand_; }

Q_SIGNALS:
    void changed();

private:
    bool isPolling() const { return isWanted_ && !awaitsUser_; }
    void read(JobRunner* runner);
    void addFault(const Message& fault, const std::string& command = {}, bool triesAgain = false);
    void finishReading(const std::string& faultCommand, bool awaitsUser);

    std::shared_ptr<Host> host_;
    DeviceHistory history_;
    std::string faultCommand_;
    bool isWanted_ = false;
    /// An automatic retry would not help.
    bool awaitsUser_ = false;
    std::chrono::milliseconds interval_ = usualDeviceInterval;
    QTimer delay_;
    JobRunner* shownRunner_;
    JobRunner quietRunner_;
};

}  // namespace npuwb::ui
