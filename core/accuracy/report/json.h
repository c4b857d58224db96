#pragma once

#include "core/accuracy/compare_result.h"

namespace npuwb {

/// The object that `npuwb compare --json` prints; docs/reference/json.md lists its keys.
Json toJson(const CompareResult& result);

}  // namespace npuwb
