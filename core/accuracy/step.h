#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/step_report.h"

namespace npuwb {

StepState predictionsState(const CompareResult& result);
Blocks predictionsChapter(const CompareResult& result);

}  // namespace npuwb
