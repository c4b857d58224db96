#pragma once

#include "core/accuracy/metrics/metrics.h"

namespace npuwb {

/// `measure` in one pass and constant memory, for many tensors in a row. It leaves out what needs ranks: `floor`,
/// `maxScaledDiff`, `worst`, `percentiles` and `diffOctaves`. Every other figure is the same.
Metrics measureTotals(const TensorPair& pair, const Job& job = {});

}  // namespace npuwb
