#pragma once

#include "core/accuracy/diagnosis/repairs.h"

namespace npuwb {

/// Whether matching the rows one to one makes the pair pass. Tried for up to a million rows.
bool agreesInAnotherRowOrder(const TensorPair& pair, RepairBar bar, const Job& job);

}  // namespace npuwb
