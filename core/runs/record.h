#pragma once

#include "core/base/job.h"
#include "core/host/host_spec.h"
#include "core/report/document.h"
#include "core/runs/plan.h"
#include "core/runs/sources.h"

namespace npuwb {

enum class RunState {
    /// As far as this machine knows. `followRun` finds out.
    Running,
    Finished,
    Cancelled,
    /// It ended without finishing, as when the host restarted.
    Lost,
};

enum class StepOutcome { Waiting, Running, Succeeded, Failed, TimedOut, Skipped, Stopped };

struct StepRecord {
    std::string name;
    std::string script;
    std::map<std::string, std::string> environment;
    StepOutcome outcome = StepOutcome::Waiting;
    int status = 0;
    double seconds = 0;
};

/// A run's folder on this machine: `run.json`, and for each step `NAME/log` and `NAME/out`.
struct RunRecord {
    std::string folder;
    std::string kind;
    std::string title;
    /// As the plan gave them.
    std::string request;
    std::string command;
    RunOptions options;
    HostSpec host;
    /// Where it runs on the host.
    std::string workFolder;
    /// Marks its processes there.
    std::string id;
    std::chrono::system_clock::time_point startedAt;
    RunState state = RunState::Running;
    /// "python", "cann", "tensorflow", "npu_device" and so on; the paths "interpreter" and "cann_script"; a sweep's
    /// "chip".
    std::map<std::string, std::string> versions;
    /// Only if the run's interpreter seemed to have no TensorFlow: the host's interpreters that have it, each with its
    /// version.
    std::map<std::string, std::string> otherPythons;
    /// What was left out of the copies of its source folders.
    std::vector<LeftOut> leftOut;
    std::vector<StepRecord> steps;
    /// Files that were at the result path before a step ran. The script may have used them as its own output.
    std::vector<std::string> earlierResults;
    /// Backups of the user's files at the result path, if those files were changed and not restored.
    std::vector<std::string> keptCopies;
    /// This user started it on this machine, and its host and request are as they were then. Nothing is run or
    /// uploaded for another run without the user's consent.
    bool isOwn = false;
    /// The text encoding of the job that started the run. Its results are read with it.
    std::string encoding;
    /// Missing for a run that kept no record of them.
    std::optional<RunSources> sources;

    /// `job` with that encoding, unless it has one.
    Job withEncoding(Job job) const;

    /// Null if there is none.
    const StepRecord* step(std::string_view name) const;
    std::string logOf(std::string_view step) const;
    /// The folder of what the step wrote to NPUWB_OUT. It is there once the run has ended.
    std::string outputOf(std::string_view step) const;
    double seconds() const;
    /// True if the run cannot pass, because a script may have run without its weights, or used an earlier result.
    bool isDoubtful() const;
};

/// What the run was started with. Throws `Error`.
template <Described Request>
Request requestOf(const RunRecord& run) try {
    auto request = fromJson<Request>(Json::parse(run.request));
    request.options = run.options;
    return request;
} catch (const Error& error) {
    throw Error::in(run.folder + "/run.json", error.message());
}

bool isStepName(std::string_view name);
bool isRunFolder(const std::string& folder);
/// Starts nothing and asks no host. Throws `Error`.
RunRecord loadRun(const std::string& folder);
/// `run.json` gets no secret. Those are in the owner's copy, from which `loadRun` takes them.
void saveRun(const RunRecord& run);

/// Where runs go unless the user names a folder: `~/.local/share/npu-workbench/runs`.
std::string defaultRunsFolder();
/// Creates an empty folder there, such as `.../20260105-101500-sweep`. Throws `Error`.
std::string newRunFolder(std::string_view kind);
/// The newest first. Folders that cannot be read are left out.
std::vector<RunRecord> listRuns(const std::string& parent = defaultRunsFolder());

std::string_view runStateId(RunState state);
std::string_view stepOutcomeId(StepOutcome outcome);
/// Throws `Error` for another word.
StepOutcome stepOutcomeFromId(std::string_view id);
Json toJson(const RunRecord& run);

}  // namespace npuwb
