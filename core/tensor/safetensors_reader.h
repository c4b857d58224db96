#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

bool isSafetensors(const ByteSource& file);

TensorFile readSafetensorsFile(const Bytes& file);

}  // namespace npuwb
