#pragma once

#include "core/porting/review.h"
#include "core/report/step_report.h"

namespace npuwb {

/// `portedTree` is empty until the port has been written.
StepState portState(const PortResult& result, const Decisions& decisions, const std::string& portedTree);
Blocks portChapter(const PortResult& result, const Decisions& decisions, const std::string& portedTree);

}  // namespace npuwb
