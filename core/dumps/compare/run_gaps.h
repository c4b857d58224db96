#pragma once

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// Adds the gaps that only the run as a whole shows: devices and steps with no dumps or with too few, and devices
/// that may belong to it. `run` holds the steps that were to be read.
void addGapsOfRun(DumpResult& result, const DumpTree& tree, const std::vector<std::size_t>& run);

}  // namespace npuwb
