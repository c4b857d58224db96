#pragma once

#include <functional>

#include "core/accuracy/compare_result.h"

namespace npuwb {

struct CompareHooks {
    /// Results that are still valid are reused, so files that did not change are not read again.
    const CompareResult* previous = nullptr;
    /// Gets the verdicts as soon as they are known, before causes are looked for.
    std::function<void(const CompareResult&)> onVerdicts;
};

/// Loads, pairs, measures, judges and diagnoses. Throws `Error` for bad input, and `Cancelled`.
CompareResult compare(const CompareRequest& request, const Job& job = {}, const CompareHooks& hooks = {});

}  // namespace npuwb
