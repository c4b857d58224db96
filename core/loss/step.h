#pragma once

#include "core/loss/compare.h"
#include "core/report/step_report.h"

namespace npuwb {

StepState lossState(const LossResult& result);
StepReport lossStep(const LossRequest& request, const Job& job);

}  // namespace npuwb
