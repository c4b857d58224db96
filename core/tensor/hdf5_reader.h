#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

bool isHdf5(const ByteSource& file);

/// Each dataset is an entry. With `mayOpenByName`, the library reads the file itself instead of a copy in memory.
TensorFile readHdf5File(const Bytes& file, bool mayOpenByName);

/// The text of an attribute at the top of a file on disk, with a line end after each string. Empty if it has none.
std::string readHdf5Text(const Bytes& file, const std::string& attribute);

}  // namespace npuwb
