#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <sstream>
#include <thread>
#include <utility>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/environment/devices/reading.h"
#include "core/io/bytes.h"
#include "core/io/descriptor.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/io/user_folders.h"
#include "core/runs/downloads.h"
#include "core/runs/host_scripts.h"
#include "core/runs/log_secrets.h"
#include "core/runs/runner.h"
#include "core/runs/tune/judge.h"

namespace npuwb {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds reportLimit = 60s;
/// How long a host may stay out of reach before the user is told.
constexpr std::chrono::seconds reconnectPatience = 120s;

/// A run's folder may come from anyone, so nothing is done in a work folder that does not contain the run's id.
std::string enterWorkFolder(const RunRecord& run, const std::string& otherwise) {
    return fmt::format("cd -- {} 2>/dev/null && [[ -f .work/id && $(<.work/id) == {} ]] || {{ {}; exit 0; }}\n",
                       shellWord(run.workFolder), shellWord(run.id), otherwise);
}

/// Reads the notes of npuwb_result.py about files that were already at the script's result path.
void takeResultNotes(RunRecord& run) {
    for (const StepRecord& step : run.steps) {
        const std::string path = run.outputOf(step.name) + "/result_notes.json";
        const Json notes = pathExists(path) ? parseJson(*openFile(path)) : Json::object();
        for (const auto& [key, list] : {std::pair("earlier", &run.earlierResults), {"kept", &run.keptCopies}}) {
            const auto names = notes.value(key, std::vector<std::string>());
            list->insert(list->end(), names.begin(), names.end());
            std::ranges::sort(*list);
            list->erase(std::ranges::unique(*list).begin(), list->end());
        }
    }
}

/// A cancel may kill a step just before it kills the driver script, which then wrongly records a failure.
void forgiveKilledStep(RunRecord& run) {
    constexpr int killed = 137;
    const auto last =
        std::find_if(run.steps.rbegin(), run.steps.rend(), [](const StepRecord& step) { return step.seconds > 0; });
    if (last != run.steps.rend() && last->outcome == StepOutcome::Failed && last->status == killed) {
        last->outcome = StepOutcome::Stopped;
    }
}

class RunFollower {
public:
    RunFollower(Host& host, RunRecord run, const RunWatcher& watcher, const Job& job)
        : host_(host), run_(std::move(run)), watcher_(watcher), job_(job), told_(run_.steps.size()) {
        if (run_.host.isThisMachine()) {
            run_.workFolder = run_.folder;
        }
        if (run_.kind == TuneRequest::command) {
            judge_.emplace();
        }
    }

    RunRecord follow() {
        auto lastAnswer = std::chrono::steady_clock::now();
        for (std::chrono::milliseconds pause = 40ms; run_.state == RunState::Running;
             pause = std::min(pause + 20ms, 500ms)) {
            try {
                if (!advance()) {
                    judge_ ? judge_->answerNext(host_, run_, job_) : pauseFor(pause);
                }
                lastAnswer = std::chrono::steady_clock::now();
            } catch (const HostError& error) {
                if (!mayPassUnaided(error.fault()) ||
                    std::chrono::steady_clock::now() - lastAnswer > reconnectPatience) {
                    throw;
                }
                announce(msg("The connection was lost, but the run continues. Reconnecting"));
                pauseFor(1s);
            }
        }
        tellLogs(true);
        return run_;
    }

private:
    bool isHere() const { return run_.host.isThisMachine(); }

    /// For a run on this machine, the pause ends early when the run ends.
    void pauseFor(std::chrono::milliseconds time) const {
        do {
            job_.throwIfCancelled();
            std::this_thread::sleep_for(20ms);
            time -= 20ms;
        } while (time > 0ms && !(isHere() && pathExists(run_.folder + "/.work/finished")));
    }

    void announce(const Message& stage) const {
        if (job_.onProgress) {
            const auto ended = std::ranges::count_if(
                run_.steps, [](const StepRecord& step) { return step.outcome > StepOutcome::Running; });
            job_.onProgress(
                stage, static_cast<double>(ended) / static_cast<double>(std::max<std::size_t>(run_.steps.size(), 1)));
        }
    }

    /// True if there is more to do at once.
    bool advance() {
        std::string script = enterWorkFolder(run_, "echo lost") + "set -- " + shellWord(run_.id);
        std::vector<std::uint64_t> offsets;
        for (const StepRecord& step : run_.steps) {
            offsets.push_back(stampOf(run_.logOf(step.name)).size);
            script += fmt::format(" {} {}", step.name, isHere() ? -1 : static_cast<std::int64_t>(offsets.back()));
        }
        std::istringstream answer(
            runOrThrow(host_, {.script = script + "\n" + runScript("report.sh"), .timeLimit = reportLimit},
                       msg("cannot read the run's state."), job_));
        std::string state;
        answer >> state;
        bool hasChanged = false;
        bool hasMoreLog = false;
        for (std::size_t i = 0; i < run_.steps.size(); ++i) {
            StepRecord& step = run_.steps[i];
            std::string outcome;
            std::uint64_t milliseconds = 0;
            std::size_t count = 0;
            if (!(answer >> outcome >> step.status >> milliseconds >> count).ignore()) {
                break;
            }
            hasChanged |= std::exchange(step.outcome, stepOutcomeFromId(outcome)) != stepOutcomeFromId(outcome);
            step.seconds = static_cast<double>(milliseconds) / 1000;
            std::string more(std::min<std::size_t>(count, 4 * mebibyte), '\0');
            answer.read(more.data(), std::ssize(more));
            appendLog(step.name, offsets[i], more);
            hasMoreLog |= count >= 4 * mebibyte;
            if (step.outcome == StepOutcome::Running) {
                announce(judge_ ? judge_->stage() : msg("Running {} on {}", step.name, hostLabel(run_.host)));
            }
        }
        tellLogs(false);
        if (state != "running" && !hasMoreLog) {
            finish(state == "finished"    ? RunState::Finished
                   : state == "cancelled" ? RunState::Cancelled
                                          : RunState::Lost,
                   answer.good());
        } else if (hasChanged) {
            saveRun(run_);
        }
        if ((hasChanged || run_.state != RunState::Running) && watcher_.onChange) {
            watcher_.onChange(run_);
        }
        return hasMoreLog || run_.state != RunState::Running;
    }

    /// Writes at the text's offset, so that two processes that follow the same run write the same bytes.
    void appendLog(const std::string& step, std::uint64_t offset, const std::string& bytes) const {
        if (bytes.empty()) {
            return;
        }
        const std::string path = run_.logOf(step);
        makePrivateFolder(parentFolder(path));
        const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, ownerOnly));
        if (!file.isOpen() || ::lseek(file.number(), static_cast<off_t>(offset), SEEK_SET) < 0 ||
            !file.writeAll(bytes)) {
            throw Error::in(
                path, msg("it cannot be written: {}. The results stay on the host; free some space and rejoin the run.",
                          systemReason(errno)));
        }
    }

    void tellLogs(bool isOver) {
        for (std::size_t i = 0; i < run_.steps.size() && watcher_.onLog; ++i) {
            const StepRecord& step = run_.steps[i];
            while (told_[i] < stampOf(run_.logOf(step.name)).size) {
                job_.throwIfCancelled();
                std::string text = openFile(run_.logOf(step.name))->slice(told_[i], mebibyte);
                const std::size_t lineEnd = text.find_last_of("\r\n");
                const bool mayGrow = text.size() < mebibyte && !isOver && step.outcome <= StepOutcome::Running;
                if (lineEnd == std::string::npos && mayGrow) {
                    break;
                }
                text.resize(lineEnd == std::string::npos ? text.size() : lineEnd + 1);
                told_[i] += text.size();
                watcher_.onLog(step.name, text);
            }
        }
    }

    void finish(RunState state, bool hasWorkFolder) {
        // Another follower may have fetched the results and cleaned up.
        if (const RunRecord saved = loadRun(run_.folder); saved.state != RunState::Running) {
            run_ = saved;
            return;
        }
        if (hasWorkFolder && !isHere()) {
            fetchResults(host_, run_, job_);
        }
        if (state == RunState::Cancelled) {
            forgiveKilledStep(run_);
        }
        for (StepRecord& step : run_.steps) {
            step.outcome = step.outcome == StepOutcome::Running   ? StepOutcome::Stopped
                           : step.outcome == StepOutcome::Waiting ? StepOutcome::Skipped
                                                                  : step.outcome;
        }
        takeResultNotes(run_);
        maskSecretsInLogs(run_);
        run_.state = state;
        saveRun(run_);
        try {
            host_.run({.script = enterWorkFolder(run_, "true") + runScript("clean_up.sh") +
                                 (isHere() ? "" : "rm -rf -- \"$PWD\""),
                       .timeLimit = reportLimit});
        } catch (const HostError&) {
            // The results are here; only a folder in the host's cache is left behind.
        }
    }

    Host& host_;
    RunRecord run_;
    const RunWatcher& watcher_;
    const Job& job_;
    /// For each step, how many bytes of its log the watcher has received.
    std::vector<std::uint64_t> told_;
    std::optional<TrialJudge> judge_;
};

}  // namespace

RunRecord followRun(Host& host, const std::string& folder, const RunWatcher& watcher, const Job& job) {
    return RunFollower(host, loadRun(folder), watcher, job).follow();
}

RunRecord cancelRun(Host& host, const std::string& folder) {
    RunRecord run = loadRun(folder);
    if (run.state != RunState::Running) {
        return run;
    }
    run.workFolder = run.host.isThisMachine() ? run.folder : run.workFolder;
    // The session id is trusted only while its leader is one of the run's processes, because process ids are reused.
    const std::string script = fmt::format(
        "{0}{1}umask 077\ntouch .work/cancelled\nsession=$(<.work/driver)\n"
        "grep -qszxF {2} \"/proc/$session/environ\" || session=-1\nend_all {2} 4 \"$session\"",
        enterWorkFolder(run, "true"), runScript("processes.sh"), shellWord("NPUWB_RUN=" + run.id));
    runOrThrow(host, {.script = script, .timeLimit = reportLimit},
               msg("some of the run's processes could not be ended. They may be stuck in the driver."), {});
    return followRun(host, folder);
}

}  // namespace npuwb
