#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/report/step_report.h"
#include "core/runs/outcome.h"

namespace npuwb {

/// A run of a project, and what part it has in the verdict.
struct PastRun {
    RunRecord record;
    /// Missing while it runs, and for an old one that decides nothing.
    std::optional<RunOutcome> outcome;
    /// The modes in which this run is the one that counts for its model or script.
    std::vector<std::string> standingModes;
    /// Its problems that nothing has closed.
    Assessment open;
    /// It counts, and no later run has a result for its model or script.
    bool isLastOfItsModel = false;
};

/// All the runs of a project, judged together.
struct RunHistory {
    /// The newest first.
    std::vector<PastRun> runs;
    /// The leading run: the newest sweep or search on a device that has a verdict, or else the newest emulation, or
    /// else any other run. Runs that were asked for the chosen mode come before all others.
    std::optional<std::size_t> lead;
    StepState state;
};

/// Throws `Error` for a folder that cannot be read. `portedModes` are those that the ported code sets: once a model
/// has been run again, its earlier failures in other modes do not count. With a `chosenMode`, only that mode and the
/// problems of whole runs count, and every model needs a result in it.
RunHistory assessHistory(const std::vector<std::string>& folders, const std::vector<std::string>& portedModes,
                         const std::string& chosenMode, const Job& job);
Blocks historyChapter(const RunHistory& history);

/// A gap if the run's script, model, inputs or settings have changed since, and what could not be checked for that.
Assessment assessFreshness(const RunRecord& run, const Job& job);

/// The run whose folder holds a result.
std::optional<RunRecord> runThatWrote(const std::string& path);

}  // namespace npuwb
