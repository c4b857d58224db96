// What may need the user's decision: a file or inputs that are not as they were, someone else's host, and abandoned
// work.

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "ui/page/host_list.h"
#include "ui/page/page.h"
#include "ui/project/session.h"

namespace npuwb::ui {

void ProjectSession::lookAtFile() {
    if (const FileStamp stamp = stampOf(path_); std::exchange(fileStamp_, stamp) == stamp) {
        return;
    }
    const bool isChanged = !isAnyOf(projectFileDigest(path_), {"", fileDigest_});
    if (std::exchange(isFileChanged_, isChanged) != isChanged) {
        Q_EMIT noticesChanged();
    }
}

void ProjectSession::startCheck() {
    const Project project = current();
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
    for (const auto& [step, page] : steps_) {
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
    startCheck();
}

void ProjectSession::relink(const std::string& oldPath, const std::string& newPath) {
    const Project held = current();
    const Project relinked = withRelinkedInput(held, oldPath, newPath);
    records_ = relinked.inputs;
    ++otherChanges_;
    if (relinked.host != held.host) {
        adoptHost(relinked.host);
        steps_.at(WorkStep::Environment)->restoreFrom(relinked);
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
    // The file has no secrets, and the user's own entry for that host does.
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
    steps_.at(WorkStep::Environment)->restoreFrom(held);
}

void ProjectSession::dropForeignHost() {
    foreignHost_.reset();
    Q_EMIT noticesChanged();
    noteChange();
}

void ProjectSession::lookForAbandoned() {
    if (recoveryFolder_.empty()) {
        return;
    }
    finder_.start([this, folder = recoveryFolder_](const Job& /*job*/, const JobRunner::Deliver& deliver) {
        deliver([this, found = findAbandonedWork(folder)] {
            abandoned_ = found;
            Q_EMIT noticesChanged();
        });
    });
}

void ProjectSession::recoverAbandoned() {
    if (abandoned_.empty()) {
        return;
    }
    const AbandonedWork& work = abandoned_.front();
    take({.project = work.project, .path = work.projectPath, .isModified = true, .fileDigest = work.fileDigest});
    // The old copy goes only once there is a new one.
    if (keepRecoveryCopy()) {
        dropAbandoned();
    }
}

void ProjectSession::dropAbandoned() {
    if (abandoned_.empty()) {
        return;
    }
    discardAbandoned(abandoned_.front());
    abandoned_.erase(abandoned_.begin());
    Q_EMIT noticesChanged();
}

bool ProjectSession::keepRecoveryCopy() {
    if (recoveryFolder_.empty()) {
        return false;
    }
    try {
        isModified() ? recovery_.keep(current(), path_, fileDigest_) : recovery_.discard();
        hasRecoveryFailed_ = false;
    } catch (const std::exception&) {
        if (!std::exchange(hasRecoveryFailed_, true)) {
            Q_EMIT failed(Error(msg("Unsaved work could not be recovered after a crash, so save it often. {}",
                                    Error::current().message())));
        }
    }
    return !hasRecoveryFailed_;
}

void ProjectSession::discardRecoveryCopy() {
    changeDelay_.stop();
    recoveryDelay_.stop();
    // Cancelling the pages' jobs may still count as a change.
    recoveryFolder_.clear();
    recovery_.discard();
}

}  // namespace npuwb::ui
