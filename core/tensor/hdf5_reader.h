#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

bool isHdf5(const ByteSource& file);

/// Each dataset is an entry. With `mayOpenByName`, the library reads the file itself instead of a copy in memory.
TensorFile readHdf5File(const Bytes& file, bool mayOpenByName);

}  // namespace npuwb
