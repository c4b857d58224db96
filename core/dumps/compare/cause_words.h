#pragma once

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// "3 NaN, 12 Inf and values at float16's limit".
Message describeSigns(const OverflowSigns& signs);

/// The evidence for a cause whose other fields are set.
Message describeCause(const DumpResult& result, const DumpCause& cause);

/// The first of each kind of values that keep a result without a cause from passing.
std::vector<DumpGap> doubtsWithoutCause(const DumpResult& result);

}  // namespace npuwb
