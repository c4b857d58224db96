#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// JSON, JSON Lines, or the brackets of `print(array)`, parsed on all cores.
TensorFile readJsonFile(const Bytes& text, const Job& job);

TensorFile readPrintedArrayFile(const Bytes& text, const Job& job);

}  // namespace npuwb
