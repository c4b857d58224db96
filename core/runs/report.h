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
/// The end of the log of a process that failed, and what the log doctor makes of it.
std::vector<Message> explainLog(const RunRecord& run, const std::string& log);
/// How a step failed, with what the log doctor makes of its log. Nothing for one that succeeded or was skipped.
std::optional<Callout> explainFailure(const RunRecord& run, const StepRecord& step);
/// A step ended because it could not import TensorFlow. Only the end of each log is read.
bool lackedTensorFlow(const RunRecord& run);
/// What its copies lack, and what was at its result already.
Blocks fileNotes(const RunRecord& run);
/// The failures of all steps, and `fileNotes`.
Blocks runProblems(const RunRecord& run);

/// The command that repeats it on its host.
std::string commandLine(const RunRecord& run);
/// The same for a report.
std::string maskedCommandLine(const RunRecord& run);

}  // namespace npuwb
