#pragma once

#include <QObject>

#include <functional>
#include <memory>

#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

/// What Qt needs of a `Session`, since a template cannot have signals.
class SessionSignals : public QObject {
    Q_OBJECT

Q_SIGNALS:
    void requestChanged();
    /// The result is another one, or a request has ended without one.
    void changed();
    /// A request has run to its end, or is incomplete and had nothing to run.
    void succeeded();
    void failed(const npuwb::Error& error);
};

/// A request and its result, without widgets. The result stays until the next one is ready. After a failure or a
/// cancel, the session returns to its previous request, so a result is never shown with the wrong request. If the
/// previous request was incomplete, the new one stays, so that the user can correct it. A cancel keeps a partial
/// result, but a failure does not. A result is dropped when its own request fails.
template <typename RequestType, typename ResultType>
class Session : public SessionSignals {
public:
    using Request = RequestType;
    using Result = ResultType;
    using Pointer = std::shared_ptr<const Result>;
    using ShowPartial = std::function<void(Result)>;
    /// It runs off the GUI thread. `previous` may be null; what it has read need not be read again.
    using Analyse = std::function<Result(const Request&, const Result* previous, const Job&, const ShowPartial&)>;

    explicit Session(Analyse analyse) : analyse_(std::move(analyse)) {
        connect(&runner_, &JobRunner::cancelled, this, [this] {
            held_ = shown_;
            goBack();
        });
        connect(&runner_, &JobRunner::failed, this, [this](const Error& error) {
            failedRequest_ = request_;
            // If the held request itself fails, its inputs have changed and its verdict is not valid.
            if (request_ == held_.request) {
                held_.result.reset();
            }
            goBack();
            Q_EMIT failed(error);
        });
    }

    /// The latest one, on which edits build. It may be incomplete, or ahead of the result.
    const Request& request() const { return request_; }
    /// The last one that succeeded or was restored.
    const Request& heldRequest() const { return held_.request; }
    /// Set from a failure until the next request.
    const std::optional<Request>& failedRequest() const { return failedRequest_; }
    const Pointer& result() const { return shown_.result; }
    bool isBusy() const { return isBusy_; }
    JobRunner* runner() { return &runner_; }

    void submit(const Request& request) { start(request, shown_.result); }
    /// Reads every input again.
    void reload() { start(request_, nullptr); }

    void edit(const std::function<void(Request&)>& change) {
        Request request = request_;
        change(request);
        submit(request);
    }

    /// Replaces the result with `earlier`, which is a result of this request. Keeps the request even if it fails.
    void restore(const Request& request, const Pointer& earlier = nullptr) {
        shown_ = held_ = {request, earlier};
        submit(held_.request);
        Q_EMIT changed();
    }

private:
    struct Pair {
        Request request;
        Pointer result;
    };

    void start(Request request, Pointer previous) {
        request_ = request;
        failedRequest_.reset();
        isBusy_ = request.isComplete();
        if (!isBusy_) {
            runner_.abandon();
            Q_EMIT requestChanged();
            return finish({std::move(request)});
        }
        runner_.start([this, request, previous = std::move(previous), analyse = analyse_](
                          const Job& job, const JobRunner::Deliver& deliver) {
            const auto pairOf = [&](Result result) {
                return Pair{request, std::make_shared<const Result>(std::move(result))};
            };
            const ShowPartial showPartial = [&](Result partial) {
                deliver([this, pair = pairOf(std::move(partial))] {
                    shown_ = pair;
                    Q_EMIT changed();
                });
            };
            deliver([this, pair = pairOf(analyse(request, previous.get(), job, showPartial))] { finish(pair); });
        });
        Q_EMIT requestChanged();
    }

    void finish(const Pair& pair) {
        isBusy_ = false;
        shown_ = held_ = pair;
        Q_EMIT changed();
        Q_EMIT succeeded();
    }

    void goBack() {
        isBusy_ = false;
        shown_ = held_;
        request_ = held_.request.isComplete() ? held_.request : request_;
        Q_EMIT requestChanged();
        Q_EMIT changed();
    }

    Analyse analyse_;
    Request request_;
    std::optional<Request> failedRequest_;
    Pair shown_;
    Pair held_;
    /// The runner stays busy for a moment after it has delivered.
    bool isBusy_ = false;
    JobRunner runner_;
};

}  // namespace npuwb::ui
