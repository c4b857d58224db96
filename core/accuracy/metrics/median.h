#pragma once

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// The exact median of the finite magnitudes, or 0 without any, in a few passes and bounded memory.
double medianMagnitude(const Tensor& tensor, const Job& job);

}  // namespace npuwb
