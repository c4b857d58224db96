#pragma once

#include "core/report/step_report.h"
#include "core/runs/outcome.h"

namespace npuwb {

/// Reads the run's folder, and runs nothing. A run whose steps failed is an outcome too.
RunOutcome assessRun(const RunRecord& run, const Job& job = {});

/// From the same request, with the user's files as they are now.
RunPlan planAgain(const RunRecord& run);

/// "Sweep of train.py".
Message describeRun(const RunRecord& run);

StepState runState(const RunRecord& run, const RunOutcome& outcome);
/// For a run that had not ended when it was last seen.
StepState stillGoingState(const RunRecord& run);
Blocks runChapter(const RunRecord& run, const RunOutcome& outcome);

}  // namespace npuwb
