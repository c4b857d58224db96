#pragma once

#include "core/environment/check.h"

namespace npuwb {

bool isSample(const EnvResult& result);
/// "2 failed, 1 warning, 24 passed, 3 skipped".
Message summaryOf(const EnvResult& result);
/// The index of the check to fix first.
std::optional<std::size_t> firstProblemOf(const EnvResult& result);
/// The verdict, and the first thing to fix.
Callout verdictCallout(const EnvResult& result);
/// Host, time, stack, CANN script and interpreter.
FactList hostFactList(const EnvResult& result);
/// A row for each check, in order: status, check, found, needed.
Table checkTable(const EnvResult& result);
/// One check in full, with its remedy, its command and what the probe printed.
Blocks checkDetails(const Check& check);

Blocks terminalReport(const EnvResult& result);
Document envDocument(const EnvResult& result);

}  // namespace npuwb
