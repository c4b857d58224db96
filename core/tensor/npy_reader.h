#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

bool isNpy(const ByteSource& file);
TensorFile readNpyFile(const Bytes& file);
TensorFile readNpzFile(const Bytes& file);

}  // namespace npuwb
