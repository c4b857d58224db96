#pragma once

#include <QObject>
#include <QTimer>

#include <optional>
#include <string>
#include <vector>

#include "core/io/files.h"
#include "core/project/project_inputs.h"
#include "core/project/project_lock.h"
#include "ui/project/cross_checker.h"
#include "ui/project/recovery_keeper.h"
#include "ui/widgets/job_runner.h"

namespace npuwb::ui {

class HostList;
class LazyPage;
class Page;

/// A project on its way into a window.
struct OpenedWork {
    Project project;
    /// Empty until it is saved.
    std::string path;
    bool isSample = false;
    /// The work differs from the content of its file.
    bool isModified = false;
    /// The digest of the file when this work was read from it.
    std::string fileDigest;
};

/// Throws `Error`.
OpenedWork readWork(const std::string& path);

/// The window's project, without widgets. It gathers the steps' work, and opens, saves, checks and recovers it. It
/// never asks the user, so the caller must handle unsaved work before replacing it.
class ProjectSession : public QObject {
    Q_OBJECT

public:
    ProjectSession(HostList& hosts, std::string recoveryFolder);

    /// Call it once, with all pages. Pages that are not a step are ignored.
    void watch(const std::vector<LazyPage*>& pages);
    /// Keeps the page's exports from overwriting the project and its inputs. `watch` does this for its pages.
    void protectInputsIn(Page& page) const;
    const std::map<WorkStep, LazyPage*>& steps() const { return steps_; }
    /// Builds it if needed.
    Page& pageOf(WorkStep step) const;
    /// The state of the step's page, with the cross-checks applied.
    StepState stateOf(WorkStep step) const;
    CrossCheckKeeper& crossChecker() { return crossChecker_; }
    const CrossCheckKeeper& crossChecker() const { return crossChecker_; }
    /// For a job bar.
    std::vector<JobRunner*> runners() { return {&saver_, &checker_, &sampler_, recovery_.runner()}; }

    Project current() const;
    OpenedWork work() const;
    const std::string& path() const { return path_; }
    /// The report's title, or else the file's name.
    QString name() const;
    bool isSample() const { return isSample_; }
    bool isModified() const;
    bool isSaving() const { return saver_.isBusy(); }
    bool holdsWorkIn(const Page& page) const;
    /// It is empty, or the sample as it came.
    bool holdsNoWork() const;

    void take(const OpenedWork& work);
    void startNew();
    /// The whole sample project if there is no work, and otherwise the samples of the empty steps.
    void loadSample();
    /// Emits `saveEnded` unless another save supersedes it, or `saveBlocked` if another program has changed the file.
    /// `dropped` is the digest of such a change that the user has chosen to lose.
    void save(const std::string& path, const std::string& dropped = {});
    /// Another program has saved the file since it was read or saved here.
    bool isFileChanged() const { return isFileChanged_; }

    const ReportDetails& details() const { return details_; }
    void setDetails(const ReportDetails& details);
    /// As `Job` takes it. The pages read their files again.
    void setEncoding(const std::string& encoding);
    const std::map<WorkStep, Acceptance>& accepted() const { return accepted_; }
    /// Null if there is none.
    const Acceptance* acceptanceOf(WorkStep step) const;
    /// An empty `acceptance` withdraws it.
    void setAcceptance(WorkStep step, const std::optional<Acceptance>& acceptance);

    const std::vector<InputProblem>& inputProblems() const { return problems_; }
    /// Reads the missing and changed inputs again, and checks them all.
    void recheckInputs();
    /// Throws `Error`, and then changes nothing.
    void relink(const std::string& oldPath, const std::string& newPath);
    void useAsItIs(const std::string& path);

    /// The project's host while it is not one of the user's. Nothing runs on it.
    const std::optional<HostSpec>& foreignHost() const { return foreignHost_; }
    /// Throws `Error` if it is not valid.
    void useForeignHost();
    void dropForeignHost();

    RecoveryKeeper& recovery() { return recovery_; }
    /// Takes the newest abandoned work.
    void recoverAbandoned();
    /// For when the window closes with the user's consent.
    void discardRecoveryCopy();

Q_SIGNALS:
    /// The work, its name, or whether it is saved.
    void changed();
    /// The changed file, the input problems, the foreign host or the abandoned work.
    void noticesChanged();
    /// Another project has replaced the work.
    void taken();
    void saveEnded(bool isSaved);
    void saveBlocked();
    void failed(const npuwb::Error& error);

private:
    void follow(Page* page);
    void restorePages(const Project& project);
    void noteChange();
    void followWork();
    void adoptHost(const HostSpec& host);
    void takeSample(Project sample);
    void finishSave(const Project& recorded, const std::string& path, int otherChanges,
                    std::optional<ProjectLock>& lock);
    void lookAtFile();
    void startCheck();
    /// Records the inputs in memory as a save would, so that results go stale in work that is not saved too.
    void recordUnsavedInputs();
    Project withSavedRecordsOnly(Project project) const;
    void restoreStepsWithProblems(const Project& project);

    HostList& hosts_;
    std::map<WorkStep, LazyPage*> steps_;
    /// Those that are built. The others hold no work.
    std::map<WorkStep, Page*> pages_;
    std::string path_;
    std::string fileDigest_;
    FileStamp fileStamp_;
    bool isFileChanged_ = false;
    bool isSample_ = false;
    ReportDetails details_;
    std::map<WorkStep, Acceptance> accepted_;
    std::map<std::string, InputRecord> records_;
    /// The paths whose records are not from the project file. A change of these inputs needs no notice.
    std::vector<std::string> unsavedPaths_;
    std::optional<HostSpec> foreignHost_;
    /// What counts as saved: the project as it was read, and as the pages give it back.
    std::vector<Project> savedForms_;
    /// Counts the changes that a comparison of the work does not show.
    int otherChanges_ = 0;
    int savedOtherChanges_ = 0;
    std::vector<InputProblem> problems_;
    /// While this is false, `problems_` may be incomplete.
    bool isChecked_ = true;

    /// The last of each page, so that only a new result is checked again.
    std::map<WorkStep, Message> summaries_;
    CrossCheckKeeper crossChecker_{[this] { return current(); }};
    RecoveryKeeper recovery_;
    QTimer fileWatch_;
    QTimer changeDelay_;
    JobRunner saver_;
    JobRunner checker_;
    JobRunner sampler_;
    /// It is not among `runners()`, because each job of those clears the note on Overview.
    JobRunner recorder_;
};

}  // namespace npuwb::ui
