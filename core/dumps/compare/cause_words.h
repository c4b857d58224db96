#pragma once

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// "3 NaN, 12 Inf and values at float16's limit".
Message describeSigns(const OverflowSigns& signs);

/// The evidence for a cause whose other fields are set.
Message describeCause(const DumpResult& result, const DumpCause& cause);

/// The doubts that prevent a pass although no cause was found. Each kind of doubt is reported once.
std::vector<DumpGap> doubtsWithoutCause(const DumpResult& result);

}  // namespace npuwb
