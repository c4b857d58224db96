#include "ui/widgets/job_runner.h"

#include <utility>

#include "ui/theme/text.h"

namespace npuwb::ui {

namespace {

std::string chosenEncoding;

}  // namespace

void JobRunner::setEncoding(const std::string& encoding) {
    chosenEncoding = encoding;
}

const std::string& JobRunner::encoding() {
    return chosenEncoding;
}

JobRunner::~JobRunner() {
    stopCurrent();
    threads_.clear();
}

void JobRunner::start(Work work) {
    stopCurrent();
    const int id = current_ = ++lastId_;
    const Deliver deliver = [this, id](std::function<void()> step) {
        QMetaObject::invokeMethod(
            this,
            [this, id, step = std::move(step)] {
                if (id == current_) {
                    step();
                }
            },
            Qt::QueuedConnection);
    };
    threads_[id] = std::jthread(
        [this, id, deliver, encoding = chosenEncoding, work = std::move(work)](const std::stop_token& stop) {
            const Job job{stop,
                          [&](const Message& stage, double done) {
                              deliver([this, text = toQt(stage), done] { Q_EMIT progressed(text, done); });
                          },
                          encoding};
            try {
                work(job, deliver);
            } catch (const std::exception&) {
                // `Cancelled` ends here too, and is not delivered, since its job is no longer current.
                deliver([this, error = Error::current()] { Q_EMIT failed(error); });
            }
            QMetaObject::invokeMethod(
                this, [this, id] { finish(id); }, Qt::QueuedConnection);
        });
    Q_EMIT busyChanged();
}

void JobRunner::cancel() {
    if (!isBusy()) {
        return;
    }
    abandon();
    Q_EMIT cancelled();
}

void JobRunner::abandon() {
    if (!isBusy()) {
        return;
    }
    stopCurrent();
    Q_EMIT busyChanged();
}

void JobRunner::stopCurrent() {
    if (isBusy()) {
        threads_[std::exchange(current_, 0)].request_stop();
    }
}

void JobRunner::finish(int id) {
    threads_.erase(id);
    if (id == current_) {
        current_ = 0;
        Q_EMIT busyChanged();
    }
}

}  // namespace npuwb::ui
