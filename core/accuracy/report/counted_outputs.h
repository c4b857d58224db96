#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/accuracy/compare_result.h"

namespace npuwb {

/// A result that a report's verdict rests on, without the candidates that were only tried.
struct CountedResult {
    /// Empty if the report has only one.
    std::string name;
    CompareResult result;
};

struct CountedOutput {
    const CountedResult* source = nullptr;
    const Comparison* comparison = nullptr;

    /// A title that is unique in the report. It names the comparison, the candidate and the output, each only if there
    /// are several.
    std::string title() const;
};

/// They point into `results`. The worst verdict first, then the most changed decisions, then the error over its limit.
std::vector<CountedOutput> worstCountedFirst(std::span<const CountedResult> results);

}  // namespace npuwb
