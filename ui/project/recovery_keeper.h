#pragma once

#include <QTimer>

#include "core/project/recovery.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

/// Keeps a copy of a window's unsaved work, and lists the copies that crashed windows have left.
class RecoveryKeeper : public QObject {
    Q_OBJECT

public:
    /// Without a `folder` it does nothing. `update` writes the work to the copy, or discards the copy.
    RecoveryKeeper(std::string folder, std::function<void(RecoveryCopy&)> update);

    void keepSoon();
    /// False if the copy is not up to date.
    bool keepNow();
    /// Discards the copy, and keeps no other.
    void close();

    void lookForAbandoned();
    JobRunner* runner() { return &finder_; }
    /// The newest first.
    const std::vector<AbandonedWork>& abandoned() const { return abandoned_; }
    /// Deletes the newest.
    void dropAbandoned();

Q_SIGNALS:
    void abandonedChanged();
    void failed(const npuwb::Error& error);

private:
    std::string folder_;
    std::function<void(RecoveryCopy&)> update_;
    RecoveryCopy copy_;
    bool hasFailed_ = false;
    std::vector<AbandonedWork> abandoned_;
    QTimer delay_;
    JobRunner finder_;
};

}  // namespace npuwb::ui
