#include "ui/project/session.h"

#include <algorithm>
#include <utility>

#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/sample_paths.h"
#include "core/project/project_file.h"
#include "core/project/project_json.h"
#include "core/project/project_paths.h"
#include "core/project/sample_project.h"
#include "ui/page/host_list.h"
#include "ui/page/lazy_page.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

/// The settings remember the host and the options, and the checks of a snapshot come with it.
bool holdsMoreThanSettings(const Project& project) {
    return !holdSameWork(project, {.host = project.host,
                                   .environment = project.host.isSnapshot() ? project.environment : std::string(),
                                   .options = project.options,
                                   .encoding = project.encoding});
}

bool hasWorkIn(WorkStep step, Project project) {
    // The session keeps the host itself, and the checks are not among the keys of their step.
    Project blank{.host = project.host};
    const auto partOf = [step](Project& whole) { return saveOptions(definitionOf(step).optionsIn(whole)); };
    return partOf(project) != partOf(blank) || (step == WorkStep::Environment && !project.environment.empty());
}

}  // namespace

OpenedWork readWork(const std::string& path) {
    // Take the digest first. A change between the two reads then counts as a later change, and is not overwritten
    // without asking.
    const std::string digest = projectFileDigest(path);
    return {.project = loadProject(path), .path = absolutePath(path), .fileDigest = digest};
}

ProjectSession::ProjectSession(HostList& hosts, std::string recoveryFolder)
    : hosts_(hosts), recovery_(std::move(recoveryFolder), [this](RecoveryCopy& copy) {
          isModified() ? copy.keep(current(), path_, fileDigest_) : copy.discard();
      }) {
    changeDelay_.setSingleShot(true);
    // Polls, because a shared file system sends no notification for a change from another machine.
    connect(&fileWatch_, &QTimer::timeout, this, &ProjectSession::lookAtFile);
    fileWatch_.start(1000);
    connect(&changeDelay_, &QTimer::timeout, this, &ProjectSession::followWork);
    connect(&crossChecker_, &CrossCheckKeeper::changed, this, &ProjectSession::recordUnsavedInputs);
    connect(&recovery_, &RecoveryKeeper::abandonedChanged, this, &ProjectSession::noticesChanged);
    connect(&recovery_, &RecoveryKeeper::failed, this, &ProjectSession::failed);
    connect(&hosts_, &HostList::hostChanged, this, [this] {
        if (foreignHost_ == hosts_.chosen()) {
            dropForeignHost();
        }
        crossChecker_.checkAgain();
        noteChange();
    });
    for (const JobRunner* runner : runners()) {
        connect(runner, &JobRunner::failed, this, &ProjectSession::failed);
    }
    connect(&saver_, &JobRunner::failed, this, [this] { Q_EMIT saveEnded(false); });
    connect(&saver_, &JobRunner::cancelled, this, [this] { Q_EMIT saveEnded(false); });
}

void ProjectSession::watch(const std::vector<LazyPage*>& pages) {
    for (LazyPage* page : pages) {
        connect(page, &LazyPage::created, this, &ProjectSession::follow);
        if (const std::optional<WorkStep> step = page->step()) {
            steps_[*step] = page;
        }
    }
    recovery_.lookForAbandoned();
}

void ProjectSession::follow(Page* page) {
    protectInputsIn(*page);
    const std::optional<WorkStep> step = workStepFromId(page->info().id.toStdString());
    if (!step) {
        return;
    }
    pages_[*step] = page;
    connect(page, &Page::workChanged, this, &ProjectSession::noteChange);
    connect(page, &Page::workChanged, &crossChecker_, &CrossCheckKeeper::checkAgain);
    connect(page, &Page::stateChanged, this, [this, page, step = *step] {
        if (const Message summary = page->state().summary; std::exchange(summaries_[step], summary) != summary) {
            crossChecker_.checkAgain();
        }
    });
}

Page& ProjectSession::pageOf(WorkStep step) const {
    return steps_.at(step)->page();
}

StepState ProjectSession::stateOf(WorkStep step) const {
    const LazyPage* page = steps_.at(step);
    const bool isRunning = step == WorkStep::Runs && page->built() != nullptr && page->built()->hasActiveRun();
    return isRunning ? page->state() : crossChecker_.checks().applyTo(step, page->state());
}

void ProjectSession::protectInputsIn(Page& page) const {
    page.setProjectPaths([this] { return protectedPaths(current(), path_); });
}

Project ProjectSession::current() const {
    Project project{.details = details_,
                    .host = foreignHost_.value_or(hosts_.chosen()),
                    .accepted = accepted_,
                    .inputs = records_,
                    .encoding = JobRunner::encoding()};
    for (const auto& [step, page] : pages_) {
        page->storeIn(project);
    }
    return project;
}

OpenedWork ProjectSession::work() const {
    return {current(), path_, isSample_, isModified(), fileDigest_};
}

QString ProjectSession::name() const {
    if (!details_.title.empty()) {
        return toQt(details_.title);
    }
    return path_.empty() ? say("Untitled project") : toQt(fileStem(path_));
}

bool ProjectSession::isModified() const {
    if (otherChanges_ != savedOtherChanges_) {
        return true;
    }
    Project now = current();
    if (path_.empty() && !isSample_) {
        return holdsMoreThanSettings(now);
    }
    return std::ranges::none_of(savedForms_, [&](const Project& saved) {
        if (path_.empty()) {
            now.host = saved.host;
        }
        return holdSameWork(now, saved);
    });
}

bool ProjectSession::holdsWorkIn(const Page& page) const {
    Project part;
    page.storeIn(part);
    return !holdSameWork(part, {}) || page.holdsUnstoredWork();
}

bool ProjectSession::holdsNoWork() const {
    if (!path_.empty() || isSaving() || isModified()) {
        return false;
    }
    return isSample_ || std::ranges::none_of(pages_, [this](const auto& entry) {
               return entry.first != WorkStep::Configure && holdsWorkIn(*entry.second);
           });
}

void ProjectSession::take(const OpenedWork& work) {
    for (JobRunner* runner : {&saver_, &checker_, &sampler_, &recorder_}) {
        runner->abandon();
    }
    path_ = work.path;
    fileDigest_ = work.fileDigest;
    fileStamp_ = {};
    isFileChanged_ = false;
    isSample_ = work.isSample;
    details_ = work.project.details;
    accepted_ = work.project.accepted;
    records_ = work.project.inputs;
    unsavedPaths_ = path_.empty() ? recordedPaths(work.project) : Words();
    problems_.clear();
    JobRunner::setEncoding(work.project.encoding);
    adoptHost(work.project.host);
    restorePages(work.project);
    savedForms_ = {work.project, current()};
    savedForms_.front().host = savedForms_.back().host;
    savedOtherChanges_ = otherChanges_;
    otherChanges_ += work.isModified ? 1 : 0;
    startCheck();
    crossChecker_.restart();
    Q_EMIT taken();
    Q_EMIT noticesChanged();
    followWork();
}

void ProjectSession::restorePages(const Project& project) {
    const auto restore = [&](Page& page) {
        page.restoreKeepingTab(project);
        if (isSample_) {
            page.completeSample();
        }
    };
    for (const auto& [step, page] : steps_) {
        if (page->built() != nullptr || isSample_ || hasWorkIn(step, project)) {
            restore(page->page());
        }
    }
    // A page may hold a key that is not listed for its step. If anything is missing, every page gets the project.
    Project held = current();
    held.host = project.host;
    if (!holdSameWork(held, project)) {
        for (const auto& [step, page] : steps_) {
            if (page->built() == nullptr) {
                restore(page->page());
            }
        }
    }
}

void ProjectSession::startNew() {
    take({.project = {.host = hosts_.chosen()}});
}

void ProjectSession::loadSample() {
    sampler_.start([this](const Job& /*job*/, const JobRunner::Deliver& deliver) {
        deliver([this, sample = sampleProject()] { takeSample(sample); });
    });
}

void ProjectSession::takeSample(Project sample) {
    if (!holdsNoWork()) {
        for (const auto& [step, page] : steps_) {
            if (!holdsWorkIn(page->page())) {
                page->page().loadSample();
            }
        }
        return;
    }
    const Project held = current();
    sample.host = hosts_.chosen();
    if (held.options != OptionSettings()) {
        sample.options = held.options;
    }
    take({.project = std::move(sample), .isSample = true});
}

void ProjectSession::save(const std::string& path, const std::string& dropped) {
    const std::optional<std::vector<InputProblem>> known = isChecked_ ? std::optional(problems_) : std::nullopt;
    saver_.start([this, project = current(), asSaved = withSavedRecordsOnly(current()), path = absolutePath(path),
                  known, dropped, changes = otherChanges_](const Job& job, const JobRunner::Deliver& deliver) {
        // Saving does not confirm a changed input. It is reported until the user decides.
        std::vector<std::string> unsettled;
        for (const InputProblem& problem : known ? *known : checkInputs(asSaved, job)) {
            unsettled.push_back(problem.path);
        }
        const Project recorded = withRenewedInputs(project, unsettled, project.inputs, job);
        // Written on delivery, so that a superseded save cannot overwrite a later one.
        deliver([this, recorded, path, dropped, changes,
                 lock = std::make_shared<std::optional<ProjectLock>>(std::in_place, path, job)] {
            // The job has nothing left to do, and whoever waits for the save must not find it running.
            saver_.abandon();
            const std::string found = isSameFile(path, path_) ? projectFileDigest(path) : "";
            if (isAnyOf(found, {"", fileDigest_, dropped})) {
                return finishSave(recorded, path, changes, *lock);
            }
            lock->reset();
            Q_EMIT saveBlocked();
        });
    });
}

void ProjectSession::finishSave(const Project& recorded, const std::string& path, int otherChanges,
                                std::optional<ProjectLock>& lock) {
    try {
        fileDigest_ = saveProject(recorded, path);
        lock.reset();
    } catch (const std::exception&) {
        lock.reset();
        Q_EMIT failed(Error::current());
        Q_EMIT saveEnded(false);
        return;
    }
    path_ = path;
    savedForms_ = {recorded};
    savedOtherChanges_ = otherChanges;
    if (otherChanges == otherChanges_) {
        records_ = recorded.inputs;
        unsavedPaths_.clear();
    }
    lookAtFile();
    recovery_.keepNow();
    Q_EMIT changed();
    Q_EMIT saveEnded(true);
}

void ProjectSession::setDetails(const ReportDetails& details) {
    details_ = details;
    followWork();
}

void ProjectSession::setEncoding(const std::string& encoding) {
    JobRunner::setEncoding(encoding);
    for (const auto& [step, page] : pages_) {
        page->readAgain();
    }
    followWork();
}

const Acceptance* ProjectSession::acceptanceOf(WorkStep step) const {
    const auto found = accepted_.find(step);
    return found == accepted_.end() ? nullptr : &found->second;
}

void ProjectSession::setAcceptance(WorkStep step, const std::optional<Acceptance>& acceptance) {
    if (acceptance) {
        accepted_[step] = *acceptance;
    } else {
        accepted_.erase(step);
    }
    followWork();
}

void ProjectSession::noteChange() {
    // Deferred, because a page reports a change in the middle of it, and often many times.
    changeDelay_.start();
}

void ProjectSession::followWork() {
    if (!problems_.empty()) {
        const std::vector<std::string> read = inputPaths(current());
        if (std::erase_if(problems_, [&](const InputProblem& problem) { return !isAmong(problem.path, read); }) > 0) {
            Q_EMIT noticesChanged();
        }
    }
    crossChecker_.follow();
    recovery_.keepSoon();
    Q_EMIT changed();
}

void ProjectSession::lookAtFile() {
    if (const FileStamp stamp = stampOf(path_); std::exchange(fileStamp_, stamp) == stamp) {
        return;
    }
    const bool isChanged = !isAnyOf(projectFileDigest(path_), {"", fileDigest_});
    if (std::exchange(isFileChanged_, isChanged) != isChanged) {
        Q_EMIT noticesChanged();
    }
}

Project ProjectSession::withSavedRecordsOnly(Project project) const {
    for (const std::string& path : unsavedPaths_) {
        project.inputs.erase(path);
    }
    return project;
}

void ProjectSession::recordUnsavedInputs() {
    const Project project = current();
    // The code of the built-in sample made none of the user's results.
    if (isSample_ || !project.port || !project.port->isComplete() || isUnpackedSample(project.port->input)) {
        return;
    }
    recorder_.start([this, project, saved = recordedPaths(withSavedRecordsOnly(project))](
                        const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, earlier = project.inputs,
                 records = withRenewedInputs(project, saved, project.inputs, job.silent()).inputs] {
            // A save or a relink came in between, and another check follows it.
            if (records_ != earlier) {
                return;
            }
            // Records that are out of use stay, because Undo can bring their inputs back.
            for (const auto& [path, record] : records) {
                if (records_.insert_or_assign(path, record).second) {
                    unsavedPaths_.push_back(path);
                }
            }
        });
    });
}

void ProjectSession::startCheck() {
    const Project project = withSavedRecordsOnly(current());
    isChecked_ = inputPaths(project).empty();
    if (isChecked_) {
        return;
    }
    checker_.start([this, project](const Job& job, const JobRunner::Deliver& deliver) {
        deliver([this, problems = checkInputs(project, job)] {
            problems_ = problems;
            isChecked_ = true;
            followWork();
            Q_EMIT noticesChanged();
        });
    });
}

void ProjectSession::restoreStepsWithProblems(const Project& project) {
    for (const auto& [step, page] : pages_) {
        const auto isRead = [step = step](const InputProblem& problem) {
            return std::ranges::find(problem.steps, step) != problem.steps.end();
        };
        if (std::ranges::any_of(problems_, isRead)) {
            page->restoreFrom(project);
        }
    }
}

void ProjectSession::recheckInputs() {
    restoreStepsWithProblems(current());
    crossChecker_.checkAgain();
    startCheck();
}

void ProjectSession::relink(const std::string& oldPath, const std::string& newPath) {
    const Project held = current();
    const Project relinked = withRelinkedInput(held, oldPath, newPath);
    records_ = relinked.inputs;
    ++otherChanges_;
    if (relinked.host != held.host) {
        adoptHost(relinked.host);
        pageOf(WorkStep::Environment).restoreFrom(relinked);
    }
    restoreStepsWithProblems(relinked);
    startCheck();
    followWork();
}

void ProjectSession::useAsItIs(const std::string& path) {
    records_.erase(path);
    ++otherChanges_;
    std::erase_if(problems_, [&](const InputProblem& problem) { return problem.path == path; });
    if (checker_.isBusy()) {
        startCheck();
    }
    Q_EMIT noticesChanged();
    followWork();
}

void ProjectSession::adoptHost(const HostSpec& host) {
    foreignHost_.reset();
    // The user's own script and interpreter for this machine stay.
    HostSpec wanted = host == HostSpec() ? hosts_.specs().front() : host;
    // Secrets are masked in the project file, but not in the user's own entry for that host.
    for (const HostSpec& listed : hosts_.specs()) {
        wanted = withoutSecrets(toJson(listed)) == toJson(wanted) ? listed : wanted;
    }
    if (wanted == hosts_.chosen()) {
        return;
    }
    const bool runsNothing = wanted.isSnapshot() && wanted.ssh.empty() && wanted.prefix.empty();
    if (runsNothing || std::ranges::find(hosts_.specs(), wanted) != hosts_.specs().end()) {
        hosts_.choose(wanted);
    } else {
        foreignHost_ = wanted;
    }
}

void ProjectSession::useForeignHost() {
    if (!foreignHost_) {
        return;
    }
    // Choosing a host clears the checks, and these were made on it.
    const Project held = current();
    hosts_.choose(held.host);
    pageOf(WorkStep::Environment).restoreFrom(held);
}

void ProjectSession::dropForeignHost() {
    foreignHost_.reset();
    Q_EMIT noticesChanged();
    noteChange();
}

void ProjectSession::recoverAbandoned() {
    if (recovery_.abandoned().empty()) {
        return;
    }
    const AbandonedWork& work = recovery_.abandoned().front();
    take({.project = work.project, .path = work.projectPath, .isModified = true, .fileDigest = work.fileDigest});
    // The old copy goes only once there is a new one.
    if (recovery_.keepNow()) {
        recovery_.dropAbandoned();
    }
}

void ProjectSession::discardRecoveryCopy() {
    changeDelay_.stop();
    recovery_.close();
}

}  // namespace npuwb::ui
