#pragma once

#include "core/porting/output/ported_tree.h"
#include "core/report/step_report.h"

namespace npuwb {

/// `tree` is null until the port has been written. After that, the verdict is that of the ported folder.
StepState portState(const PortResult& result, const Decisions& decisions, const PortedTree* tree);
Blocks portChapter(const PortResult& result, const Decisions& decisions, const PortedTree* tree);

}  // namespace npuwb
