#pragma once

#include <QObject>

#include <functional>
#include <map>
#include <thread>

#include "core/base/error.h"
#include "core/base/job.h"

namespace npuwb::ui {

/// Runs one job at a time off the GUI thread. A new job supersedes the running one, whose output is dropped.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Runs a function on the GUI thread, unless the job has been cancelled or superseded by then.
    using Deliver = std::function<void(std::function<void()>)>;
    /// It must own or share all that it touches, apart from what it delivers.
    using Work = std::function<void(const Job&, const Deliver&)>;

    using QObject::QObject;
    ~JobRunner() override;

    /// The `Job::encoding` of every job that starts from now on.
    static void setEncoding(const std::string& encoding);
    static const std::string& encoding();

    void start(Work work);
    void cancel();
    /// Stops a job whose result is no longer needed, without telling the user.
    void abandon();
    bool isBusy() const { return current_ != 0; }

Q_SIGNALS:
    void busyChanged();
    void progressed(const QString& stage, double done);
    void failed(const npuwb::Error& error);
    void cancelled();

private:
    void stopCurrent();
    void finish(int id);

    int lastId_ = 0;
    int current_ = 0;
    /// Superseded jobs stay until they have stopped.
    std::map<int, std::jthread> threads_;
};

}  // namespace npuwb::ui
