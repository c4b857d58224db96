#pragma once

#include "core/tensor/tensor.h"

namespace npuwb {

/// The most that printing can have changed a value of a text file, relative to `max(1, |value|)`.
/// It is estimated from the digits of a sample, and is 0 where the sample shows no sign of rounding.
double printingError(const Tensor& parsed);

}  // namespace npuwb
