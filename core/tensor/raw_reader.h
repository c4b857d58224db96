#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// Headerless little-endian values in C order. The type and shape come from the hints.
TensorFile readRawFile(const Bytes& file);

}  // namespace npuwb
