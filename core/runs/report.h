#pragma once

#include "core/runs/record.h"

namespace npuwb {

Message runStateWord(RunState state);
Message stepOutcomeWord(StepOutcome outcome);
Tone toneOf(StepOutcome outcome);
/// "12.3 s", "4 min 05 s".
Message describeDuration(double seconds);

/// Host, time, duration, versions and folder.
FactList runFacts(const RunRecord& run);
/// A row for each step: name, outcome and time.
Table stepTable(const RunRecord& run);
/// The end of a failed process's log, and the log doctor's diagnosis of it.
std::vector<Message> explainLog(const RunRecord& run, const std::string& log);
/// How a step failed, with the log doctor's diagnosis. Nothing for a step that succeeded or was skipped.
std::optional<Callout> explainFailure(const RunRecord& run, const StepRecord& step);
/// A step ended because it could not import TensorFlow. Only the end of each log is read.
bool lackedTensorFlow(const RunRecord& run);
/// What was left out of the run's copies, and which files were already at its result path.
Blocks fileNotes(const RunRecord& run);
/// The failures of all steps, and `fileNotes`.
Blocks runProblems(const RunRecord& run);

/// The command that repeats it on its host.
std::string commandLine(const RunRecord& run);
/// The same for a report.
std::string maskedCommandLine(const RunRecord& run);

}  // namespace npuwb
