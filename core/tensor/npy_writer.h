#pragma once

#include <string>

#include "core/base/job.h"
#include "core/report/output_file.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// Keeps the tensor's type, except that bfloat16 becomes float32, since NumPy does not have it. A failure leaves an
/// existing file unchanged.
void writeNpy(const OutputFile& file, const Tensor& tensor, const Job& job = {});

}  // namespace npuwb
