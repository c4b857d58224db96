#pragma once

#include "core/io/json_file.h"
#include "core/project/project.h"
#include "ui/page/page.h"
#include "ui/page/session.h"

namespace npuwb::ui {

/// The page of a step that is one request in the project. A subclass shows the session when it has changed.
template <typename SessionType>
class AnalysisPage : public Page {
public:
    using Request = typename SessionType::Request;
    using Result = typename SessionType::Result;

    const SessionType& session() const { return session_; }
    SessionType& session() { return session_; }

    StepState state() const override {
        return session_.result() ? stateOf(*session_.result())
                                 : stateWithoutResult(step_, session_.request().isComplete());
    }

    void storeIn(Project& project) const override {
        project.*saved_ = session_.request() == Request() ? std::nullopt : std::optional(session_.request());
    }

    void restoreFrom(const Project& project) override {
        beginRestoring();
        session_.restore((project.*saved_).value_or(Request()));
    }

    std::string command() const override {
        return session_.request().isComplete() ? commandLine(session_.request()) : std::string();
    }

    void open(const std::vector<std::string>& paths) override {
        // Paths that could not be read must not spoil the next try.
        submit(
            [&] { return withDropped(session_.failedRequest() ? session_.heldRequest() : session_.request(), paths); });
    }

    void reopen(const RecentEntry& entry) override {
        submit([&] { return fromJson<Request>(parseJson(*bytesInMemory(entry.title.toStdString(), entry.request))); });
    }

    void reload() override { session_.reload(); }

    void readAgain() override {
        // The last request may have failed because of the encoding, so it is tried again. Everything that was read with
        // the old encoding is dropped.
        const std::optional<Request> failed = session_.failedRequest();
        session_.restore(Request(session_.request()));
        if (failed) {
            session_.submit(*failed);
        }
    }

protected:
    AnalysisPage(WorkStep step, std::optional<Request> Project::*saved)
        : Page(stepPageInfo(step)), step_(step), saved_(saved) {
        watchRunner(session_.runner());
        connect(&session_, &SessionSignals::requestChanged, this, &Page::workChanged);
        connect(session_.runner(), &JobRunner::busyChanged, this, &Page::workChanged);
        connect(&session_, &SessionSignals::failed, this, &Page::showError);
        connect(&session_, &SessionSignals::succeeded, this, [this] {
            clearError();
            const Request& request = session_.request();
            if (const QString title = session_.result() ? recentTitleOf(*session_.result()) : ""; !title.isEmpty()) {
                addToRecent({info().id, title, pathsOf(request), toText(toJsonWithoutDefaults(request), -1)});
            }
        });
    }

    virtual StepState stateOf(const Result& result) const = 0;
    /// Throws `Error`.
    virtual Request withDropped(const Request& request, const std::vector<std::string>& paths) const = 0;
    /// Empty for a sample.
    virtual QString recentTitleOf(const Result& result) const = 0;

    /// Shows the error if the request cannot be made.
    void submit(const std::function<Request()>& make) {
        endRestoring();
        try {
            session_.submit(make());
        } catch (const Error& error) {
            showError(error);
        }
    }

private:
    WorkStep step_;
    std::optional<Request> Project::*saved_;
    SessionType session_;
};

}  // namespace npuwb::ui
