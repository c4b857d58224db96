#include "ui/runs/run_session.h"

#include "core/project/run_kinds.h"
#include "core/runs/runner.h"
#include "ui/page/host_errors.h"
#include "ui/page/host_list.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

RunSession::RunSession(HostList& hosts, JobRunner* reader, QObject* parent)
    : QObject(parent), hosts_(hosts), reader_(reader) {
    connect(&talker_, &JobRunner::failed, this, &RunSession::fail);
    connect(&talker_, &JobRunner::progressed, this, [this](const QString& stage) {
        stage_ = stage;
        Q_EMIT stageChanged();
    });
}

bool RunSession::isActive() const {
    return phase_ == Phase::Starting || phase_ == Phase::Following || phase_ == Phase::Cancelling;
}

bool RunSession::canCancel() const {
    return phase_ == Phase::Starting || phase_ == Phase::Following || phase_ == Phase::Unwatched;
}

RunRecord RunSession::runAsOfNow() const {
    RunRecord run = run_.value_or(RunRecord());
    for (StepRecord& step : run.steps) {
        if (step.outcome == StepOutcome::Running && isActive()) {
            step.seconds += static_cast<double>(sinceRecord_.elapsed()) / 1000;
        }
    }
    return run;
}

void RunSession::start(const RunPlan& plan) {
    reader_->abandon();
    run_.reset();
    outcome_.reset();
    startStop_ = {};
    stage_ = say("Starting on {}", hostLabel(hosts_.chosen()));
    enter(Phase::Starting);
    startOnHost(&talker_, [this, plan, host = hosts_.host(), stop = startStop_](const Job& job,
                                                                                const JobRunner::Deliver& deliver) {
        // Cancel does not drop this job. If the run starts anyway, the session must learn of it and end it.
        const std::stop_callback onClose(job.stop, [stop]() mutable { stop.request_stop(); });
        try {
            deliver([this, run = startRun(*host, plan, std::nullopt, {stop.get_token(), job.onProgress})] {
                adopt(run);
                phase_ = Phase::Unwatched;
                startStop_.stop_requested() ? cancel() : rejoin();
                Q_EMIT started();
            });
        } catch (const Cancelled&) {
            deliver([this] { enter(Phase::Empty); });
        }
    });
}

void RunSession::show(const RunRecord& run) {
    talker_.abandon();
    reader_->abandon();
    outcome_.reset();
    adopt(run);
    run.state == RunState::Running ? enter(Phase::Unwatched) : assess(false);
}

void RunSession::clear() {
    talker_.abandon();
    reader_->abandon();
    run_.reset();
    outcome_.reset();
    enter(Phase::Empty);
}

void RunSession::rejoin() {
    if (phase_ != Phase::Unwatched || !run_) {
        return;
    }
    stage_ = say("Following the run on {}", hostLabel(run_->host));
    talk(Phase::Following,
         [this, folder = run_->folder](Host& host, const Job& job, const JobRunner::Deliver& deliver) {
             const auto onChange = [&](const RunRecord& run) {
                 deliver([this, run] {
                     adopt(run);
                     Q_EMIT changed();
                 });
             };
             return followRun(host, folder, {.onChange = onChange}, job);
         });
}

void RunSession::cancel() {
    if (!canCancel()) {
        return;
    }
    if (!run_) {
        startStop_.request_stop();
        return enter(Phase::Cancelling);
    }
    stage_ = say("Ending the run's processes on {}", hostLabel(run_->host));
    talk(Phase::Cancelling, [folder = run_->folder](Host& host, const Job&, const JobRunner::Deliver&) {
        return cancelRun(host, folder);
    });
}

std::shared_ptr<Host> RunSession::hostOfRun() const {
    const HostSpec spec = run_ ? run_->host : hosts_.chosen();
    return isSameMachine(spec, hosts_.chosen()) ? hosts_.host() : openHost(spec);
}

void RunSession::talk(Phase phase, std::function<RunRecord(Host&, const Job&, const JobRunner::Deliver&)> work) {
    try {
        startOnHost(&talker_, [this, host = hostOfRun(), work = std::move(work)](const Job& job,
                                                                                 const JobRunner::Deliver& deliver) {
            deliver([this, run = work(*host, job, deliver)] {
                adopt(run);
                assess(true);
            });
        });
        enter(phase);
    } catch (const Error& error) {
        fail(error);
    }
}

void RunSession::assess(bool wasFollowed) {
    enter(Phase::Ended);
    reader_->start([this, wasFollowed, run = runAsOfNow()](const Job& job, const JobRunner::Deliver& deliver) {
        try {
            deliver([this, wasFollowed, outcome = std::make_shared<const RunOutcome>(assessRun(run, job))] {
                outcome_ = outcome;
                Q_EMIT changed();
                if (wasFollowed) {
                    Q_EMIT finished();
                }
            });
        } catch (const std::exception&) {
            deliver([this, error = Error::current()] { fail(error); });
        }
    });
}

void RunSession::fail(const Error& error) {
    const auto* fault = dynamic_cast<const HostError*>(&error);
    error_ = fault != nullptr ? std::make_shared<const HostError>(*fault) : std::make_shared<const Error>(error);
    phase_ = !run_ ? Phase::Empty : run_->state == RunState::Running ? Phase::Unwatched : Phase::Ended;
    Q_EMIT changed();
}

void RunSession::enter(Phase phase) {
    phase_ = phase;
    error_.reset();
    Q_EMIT changed();
}

void RunSession::adopt(const RunRecord& run) {
    run_ = run;
    sinceRecord_.start();
}

}  // namespace npuwb::ui
