#pragma once

#include "core/environment/setup/plan.h"

namespace npuwb {

/// "6 of 15 steps left", or "15 steps" where no host was looked at.
Message summaryOf(const SetupPlan& plan);
/// A row for each step, in order: number, state, title and id.
Table stepTable(const SetupPlan& plan);
/// One step in full, with its settings and its code.
Blocks stepDetails(const SetupPlan& plan, const SetupStep& step);
/// How to run the script, and the stack's limits.
Blocks setupAdvice(const SetupPlan& plan);

/// `scriptPath` is where the script was saved, or empty.
Blocks terminalReport(const SetupPlan& plan, const std::string& scriptPath);
Document setupDocument(const SetupPlan& plan);
Json toJson(const SetupPlan& plan);

}  // namespace npuwb
