#pragma once

#include "core/environment/check.h"
#include "core/logs/doctor.h"
#include "core/report/step_report.h"

namespace npuwb {

StepState environmentState(const EnvResult& result);
/// For the end of the chapter.
Blocks logsSection(const LogDiagnosis& diagnosis);

}  // namespace npuwb
