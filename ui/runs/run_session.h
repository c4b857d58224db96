#pragma once

#include <QElapsedTimer>

#include "core/host/host.h"
#include "core/runs/outcome.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

class HostList;

/// One run from its start to its outcome, without widgets. Destroying it leaves the run going.
class RunSession : public QObject {
    Q_OBJECT

public:
    /// `Unwatched`: it may still be running, and nothing here follows it.
    enum class Phase { Empty, Starting, Following, Unwatched, Cancelling, Ended };

    /// `reader` reads outcomes. A separate runner talks to the host, because dropping its job would not end the run.
    RunSession(HostList& hosts, JobRunner* reader, QObject* parent);

    Phase phase() const { return phase_; }
    bool isActive() const;
    bool canCancel() const;
    const std::optional<RunRecord>& run() const { return run_; }
    /// With the time of the running step up to now.
    RunRecord runAsOfNow() const;
    /// Null until it has been read.
    const std::shared_ptr<const RunOutcome>& outcome() const { return outcome_; }
    /// What went wrong last, if anything did.
    const std::shared_ptr<const Error>& error() const { return error_; }
    const QString& stage() const { return stage_; }

    /// On the chosen host.
    void start(const RunPlan& plan);
    /// Asks no host.
    void show(const RunRecord& run);
    /// Stops showing the run. The run itself continues.
    void clear();
    void rejoin();
    /// Ends the run on its host.
    void cancel();

Q_SIGNALS:
    void changed();
    void stageChanged();
    void started();
    /// A run that was followed to its end has its outcome.
    void finished();

private:
    std::shared_ptr<Host> hostOfRun() const;
    void enter(Phase phase);
    void adopt(const RunRecord& run);
    void talk(Phase phase, std::function<RunRecord(Host&, const Job&, const JobRunner::Deliver&)> work);
    void assess(bool wasFollowed);
    void fail(const Error& error);

    HostList& hosts_;
    JobRunner* reader_;
    Phase phase_ = Phase::Empty;
    std::optional<RunRecord> run_;
    QElapsedTimer sinceRecord_;
    std::shared_ptr<const RunOutcome> outcome_;
    std::shared_ptr<const Error> error_;
    QString stage_;
    std::stop_source startStop_;
    JobRunner talker_;
};

}  // namespace npuwb::ui
