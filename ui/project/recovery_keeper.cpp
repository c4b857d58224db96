#include "ui/project/recovery_keeper.h"

#include <utility>

namespace npuwb::ui {

RecoveryKeeper::RecoveryKeeper(std::string folder, std::function<void(RecoveryCopy&)> update)
    : folder_(std::move(folder)), update_(std::move(update)), copy_(folder_) {
    delay_.setSingleShot(true);
    connect(&delay_, &QTimer::timeout, this, &RecoveryKeeper::keepNow);
}

void RecoveryKeeper::keepSoon() {
    if (!delay_.isActive()) {
        delay_.start(1000);
    }
}

bool RecoveryKeeper::keepNow() {
    if (folder_.empty()) {
        return false;
    }
    try {
        update_(copy_);
        hasFailed_ = false;
    } catch (const std::exception&) {
        if (!std::exchange(hasFailed_, true)) {
            Q_EMIT failed(Error(msg("If the program crashes, unsaved work cannot be recovered, so save often. {}",
                                    Error::current().message())));
        }
    }
    return !hasFailed_;
}

void RecoveryKeeper::close() {
    // Cancelling the pages' jobs may still count as a change.
    folder_.clear();
    copy_.discard();
}

void RecoveryKeeper::lookForAbandoned() {
    if (folder_.empty()) {
        return;
    }
    finder_.start([this, folder = folder_](const Job& /*job*/, const JobRunner::Deliver& deliver) {
        deliver([this, found = findAbandonedWork(folder)] {
            abandoned_ = found;
            Q_EMIT abandonedChanged();
        });
    });
}

void RecoveryKeeper::dropAbandoned() {
    if (abandoned_.empty()) {
        return;
    }
    discardAbandoned(abandoned_.front());
    abandoned_.erase(abandoned_.begin());
    Q_EMIT abandonedChanged();
}

}  // namespace npuwb::ui
