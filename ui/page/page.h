#pragma once

#include <QWidget>

#include <functional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/project/content.h"
#include "core/project/step.h"
#include "core/report/document.h"
#include "ui/page/recent_list.h"
#include "ui/widgets/error_host.h"

class QBoxLayout;
class QLabel;
class QTabBar;

namespace npuwb {
struct Project;
}

namespace npuwb::ui {

class ElidedLabel;
class ErrorBanner;
class IconLabel;
class JobBar;
class JobRunner;

struct PageInfo {
    /// As `--page` takes it.
    QString id;
    QString title;
    std::string icon;
    /// What the step is for. A page without this is not a step of the work.
    QString purpose;
    /// The id of the step that this page examines in more detail. The side bar lists the page under that step.
    QString parent;
};

/// Known before the step's page is built.
PageInfo stepPageInfo(WorkStep step);

/// The window's own actions, which pages show as buttons.
struct ShellActions {
    QAction* open = nullptr;
    QAction* openFolder = nullptr;
    QAction* loadSample = nullptr;
};

StepState unreadableState(WorkStep step, const Message& reason);

/// A page of the window: a header, an error banner, a body and a job bar. A subclass fills header and body.
class Page : public QWidget, public ErrorHost {
    Q_OBJECT

public:
    explicit Page(PageInfo info);

    const PageInfo& info() const { return info_; }
    virtual StepState state() const { return {}; }
    virtual bool isListed() const { return true; }

    /// Writes this page's part of the project, whether or not its inputs could be read.
    virtual void storeIn(Project& /*project*/) const {}
    /// Whether the page has work that a project would not store, such as inputs that are still being read, or pasted
    /// text.
    virtual bool holdsUnstoredWork() const { return false; }
    /// Loads the parts of the built-in sample that are not in its project file.
    virtual void completeSample() {}
    /// Drops the page's jobs and shows what the project holds, or nothing. It runs no user code, asks no host and
    /// emits neither `used` nor `errorShown`. Choose the project's host first.
    virtual void restoreFrom(const Project& /*project*/) {}
    /// The same, and the tab that is in view stays so.
    void restoreKeepingTab(const Project& project);

    virtual void open(const std::vector<std::string>& /*paths*/) {}
    virtual void reopen(const RecentEntry& entry) { open(entry.paths); }
    virtual void loadSample() {}
    virtual void reload() {}
    /// After a change of the text encoding. It starts no run and asks no host.
    virtual void readAgain() {}
    /// As `--tab` names it. Throws `Error` if there is none of that name.
    virtual void showTab(const QString& id);
    virtual bool hasTab(const QString& /*id*/) const { return false; }
    /// The one in the header, or null.
    QTabBar* tabBar() const { return tabBar_; }
    virtual void restoreLayout(const QSettings& /*settings*/) {}
    virtual void saveLayout(QSettings& /*settings*/) const {}

    /// For the page's menu; null stands for a separator.
    virtual std::vector<QAction*> commands() const { return {}; }
    QAction* exportAction() const { return export_; }
    /// The `npuwb` command that does what the page shows; empty if there is none yet.
    virtual std::string command() const { return {}; }
    QAction* copyCommandAction() const { return copyCommand_; }

    bool isBusy() const;
    /// A run on a host is not a job, so `isBusy` does not count it.
    virtual bool hasActiveRun() const { return false; }
    void cancelJobs();
    /// What Esc does.
    virtual void cancel() { cancelJobs(); }
    void showError(const Error& error) override;
    void showWritten(const std::string& path) override;
    /// The inputs of its report, and the paths that `setProjectPaths` gives.
    std::vector<std::string> protectedPaths() const override;
    void setProjectPaths(std::function<std::vector<std::string>()> paths) { projectPaths_ = std::move(paths); }
    /// Null unless an error is shown.
    QString errorText() const;

Q_SIGNALS:
    void stateChanged();
    /// What `storeIn` writes may have changed.
    void workChanged();
    void commandsChanged();
    /// Something that the user asked for has failed.
    void errorShown();
    void used(const npuwb::ui::RecentEntry& entry);

protected:
    using MakeReport = std::function<Document(const Job&)>;

    QBoxLayout* header() const { return header_; }
    QBoxLayout* body() const { return body_; }
    ErrorBanner* errorBanner() const { return error_; }
    JobBar* jobBar() const { return jobBar_; }

    void clearError();
    /// Adds a button to the error that is shown, until the next one.
    void offerRemedy(QAction* action);
    void setStamp(const Message& stamp);
    /// Enables Export PDF; an empty `make` disables it. `make` runs off the GUI thread, and `inputs` are never
    /// overwritten.
    void setReport(const QString& suggestedName, std::vector<std::string> inputs, MakeReport make);
    /// A runner whose progress and errors this page shows.
    JobRunner* addRunner();
    /// The same for a session's own runner, apart from its errors.
    void watchRunner(JobRunner* runner);
    /// The caller puts it into the header.
    QTabBar* createTabBar();
    /// Fills the header with the place for `setHeadline`, and then with `tools`, which are returned as one widget.
    QWidget* addHeadline(const std::vector<QWidget*>& tools);
    /// Its tone and title; an empty title clears it.
    void setHeadline(const Callout& headline);
    /// Adds Copy command and Export PDF to the header.
    void addOutputButtons(const char* exportRole = "");
    void copyToClipboard(const std::string& command);
    /// Needed only if `command` changes without a signal of the page.
    void followCommand();

    /// Drops the jobs and the error. Until the jobs that follow have ended, the page does not emit `used` or
    /// `errorShown`.
    void beginRestoring();
    /// For when the user opens something in the meantime.
    void endRestoring() { isRestoring_ = false; }
    void addToRecent(const RecentEntry& entry);
    /// The state of a page that has inputs but no result: they are being read, or could not be.
    StepState stateWithoutResult(WorkStep step, bool hasInputs) const;

private:
    void endRestoringIfIdle();
    void exportPdf();
    void setRemedy(QWidget* remedy, Qt::Alignment alignment);

    PageInfo info_;
    QBoxLayout* header_;
    QBoxLayout* body_;
    QLabel* stamp_;
    QTabBar* tabBar_ = nullptr;
    IconLabel* headlineIcon_ = nullptr;
    ElidedLabel* headline_ = nullptr;
    ErrorBanner* error_;
    QWidget* remedy_ = nullptr;
    JobBar* jobBar_;
    QAction* export_;
    QAction* copyCommand_;
    std::vector<JobRunner*> runners_;
    JobRunner* exporter_;
    bool isRestoring_ = false;
    /// The message of the error that is shown.
    Message failure_;
    QString reportName_;
    std::vector<std::string> reportInputs_;
    std::function<std::vector<std::string>()> projectPaths_;
    MakeReport makeReport_;
};

}  // namespace npuwb::ui
