#include "ui/project/cross_checker.h"

#include <QTimer>

#include "core/project/project_json.h"

namespace npuwb::ui {

CrossCheckKeeper::CrossCheckKeeper(std::function<Project()> current) : current_(std::move(current)) {}

void CrossCheckKeeper::checkAgain() {
    // Deferred, because a page reports a change in the middle of it, and often many times.
    if (!std::exchange(isDue_, true)) {
        QTimer::singleShot(0, this, &CrossCheckKeeper::start);
    }
}

void CrossCheckKeeper::follow() {
    if (const Project now = current_(); !holdSameWork(now, checked_) || now.inputs != checked_.inputs) {
        checkAgain();
    }
}

void CrossCheckKeeper::restart() {
    runner_.abandon();
    checks_ = std::make_shared<const CrossChecks>();
    checkAgain();
}

void CrossCheckKeeper::start() {
    checked_ = current_();
    runner_.start([this, project = checked_](const Job& job, const JobRunner::Deliver& deliver) {
        CrossChecks checks = crossCheck(project, job);
        // The pages hold the results that are shown.
        checks.history = {};
        checks.port.reset();
        deliver([this, ready = std::make_shared<const CrossChecks>(std::move(checks))] {
            checks_ = ready;
            Q_EMIT changed();
        });
    });
    isDue_ = false;
}

}  // namespace npuwb::ui
