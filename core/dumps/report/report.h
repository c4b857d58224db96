#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/report/document.h"

namespace npuwb {

/// Empty unless the set is synthetic.
Message dumpStamp(const DumpResult& result);
/// The verdict and the cause, with its evidence and the counts.
Callout dumpHeadline(const DumpResult& result);
/// One sentence, for Overview.
Message dumpNextStep(const DumpResult& result);
/// "device 0, ge_default_1, step 3".
Message describeStep(const DumpStep& step);

Message roleWord(OperatorRole role);
Tone toneOf(OperatorRole role);

/// A row for each operator, in execution order: #, operator, type, finding, error, input error, growth, NaN/Inf.
Table operatorTable(const DumpResult& result);
/// A row for each tensor of one operator.
Table tensorTable(const DumpResult& result, std::size_t op);
/// Its name, type, members and file.
FactList operatorFacts(const DumpResult& result, std::size_t op);
/// The error, or without a reference the largest magnitude, along execution order. An operator's x is its place from 1.
ChartData errorChart(const DumpResult& result);

/// The counts by reason, each with an example. Empty if everything was compared.
Blocks notComparedBlocks(const DumpResult& result);
/// Empty without overflow records.
Blocks overflowRecordBlocks(const DumpResult& result);
/// The inputs, and what was chosen or assumed.
Blocks dumpInputBlocks(const DumpResult& result);

Blocks terminalReport(const DumpResult& result);
/// Reads the cause's tensor again.
Document dumpDocument(const DumpResult& result, const Job& job = {});
Json toJson(const DumpResult& result);

}  // namespace npuwb
