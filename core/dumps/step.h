#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/report/step_report.h"

namespace npuwb {

StepState operatorsState(const DumpResult& result);
StepReport operatorsStep(const DumpRequest& request, const Job& job);

}  // namespace npuwb
