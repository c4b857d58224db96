#pragma once

#include "core/fusion/profile/pair.h"
#include "core/report/step_report.h"
#include "core/runs/outcome.h"

namespace npuwb {

StepState fusionState(const RunOutcome& outcome);
StepState fusionState(const ProfilePair& profiles);
Blocks fusionChapter(const RunOutcome& outcome);
Blocks profilesChapter(const ProfilePair& profiles);

}  // namespace npuwb
