#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/accuracy/compare_result.h"

namespace npuwb {

/// The part of a result that a report's verdict rests on.
struct CountedResult {
    /// Empty if the report has only one.
    std::string name;
    const CompareResult* result = nullptr;
    std::vector<std::size_t> candidates;
};

/// With all its candidates.
CountedResult countedWhole(const CompareResult& result);

struct CountedOutput {
    const CountedResult* source = nullptr;
    const Comparison* comparison = nullptr;

    /// Tells it from the report's others: by comparison, candidate and output, as far as there are several.
    std::string title() const;
};

/// They point into `results`. The worst verdict first, then the most changed decisions, then the error over its limit.
std::vector<CountedOutput> worstCountedFirst(std::span<const CountedResult> results);

}  // namespace npuwb
