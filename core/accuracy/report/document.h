#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/document.h"

namespace npuwb {

/// The report for the PDF. It computes any missing details and hashes the inputs, so it can take long. Throws `Error`
/// if an input has changed since the comparison.
Document compareReport(const CompareResult& given, const Job& job = {});

/// For the report of a sweep, whose own summary is its first page: all of that report, under `title`.
Blocks comparisonOfRun(const Message& title, const CompareResult& given, const Job& job);
/// For a run that has drawn its own histograms: the worst samples and the details of one output.
Blocks outputOfRun(const CompareResult& given, const std::string& output, const Job& job);

}  // namespace npuwb
