#pragma once

#include "core/accuracy/metrics/scan.h"

namespace npuwb {

/// Whether matching the rows one to one makes the pair pass. Tried for up to a million rows.
bool agreesInAnotherRowOrder(const TensorPair& pair, double tolerance, const Job& job);

}  // namespace npuwb
