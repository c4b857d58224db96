#pragma once

#include <string>

#include "core/base/job.h"
#include "core/report/output_file.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// Keeps the tensor's type; bfloat16, which NumPy lacks, becomes float32. A failure leaves an old file as it was.
void writeNpy(const OutputFile& file, const Tensor& tensor, const Job& job = {});

}  // namespace npuwb
