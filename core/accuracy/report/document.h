#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/document.h"

namespace npuwb {

/// The report for the PDF. It computes the details that the result lacks and hashes the inputs, so it can take long,
/// and it throws `Error` if an input has changed since the comparison.
Document compareReport(const CompareResult& given, const Job& job = {},
                       const std::optional<std::string>& onlyOutput = std::nullopt);

}  // namespace npuwb
