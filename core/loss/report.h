#pragma once

#include "core/loss/charts.h"
#include "core/loss/compare.h"
#include "core/report/document.h"
#include "core/report/output_file.h"

namespace npuwb {

/// The verdict, the next step, the figures, and what was not compared.
Blocks lossFindings(const LossComparison& comparison);
Table lossWindowsTable(const LossComparison& comparison);
Blocks lossTerminalReport(const LossResult& result);
Document lossReport(const LossResult& result, const LossLook& look, const Job& job = {});
Json toJson(const LossResult& result);

/// Every point of every run, as CSV, or as a workbook if the file's name ends in `.xlsx`.
void saveLossPoints(const LossResult& result, const OutputFile& file);

}  // namespace npuwb
