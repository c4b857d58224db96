#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/table.h"

namespace npuwb {

struct VerdictMatrix {
    /// A row for each output. The first column names it, and each candidate has one with its verdict.
    Table table;
    /// For each cell, its place in the result's comparisons. None where the candidate has no result for the output.
    std::vector<std::vector<std::optional<std::size_t>>> comparisons;
};

VerdictMatrix verdictMatrix(const CompareResult& result);

}  // namespace npuwb
