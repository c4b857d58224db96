#pragma once

#include <QObject>

#include <functional>
#include <memory>

#include "core/project/cross_checks.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

/// Keeps the cross-checks of the window's project up to date, off the GUI thread.
class CrossCheckKeeper : public QObject {
    Q_OBJECT

public:
    explicit CrossCheckKeeper(std::function<Project()> current);

    /// The last ones stay until the next are ready.
    const CrossChecks& checks() const { return *checks_; }
    bool isBusy() const { return runner_.isBusy() || isDue_; }

    /// For when files may have changed.
    void checkAgain();
    /// Checks again if the work has changed.
    void follow();
    /// For another project.
    void restart();

Q_SIGNALS:
    void changed();

private:
    void start();

    std::function<Project()> current_;
    Project checked_;
    std::shared_ptr<const CrossChecks> checks_ = std::make_shared<const CrossChecks>();
    bool isDue_ = false;
    JobRunner runner_;
};

}  // namespace npuwb::ui
