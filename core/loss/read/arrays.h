#pragma once

#include "core/loss/read/log.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

/// Adds the lists of numbers of a saved file, such as Keras's `history` as JSON. Throws `Error` if a loss is
/// unreadable.
void readLossArrays(const TensorFile& file, LossLog& log, const Job& job);

}  // namespace npuwb
