#pragma once

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// CSV as programs and spreadsheets write it, `np.savetxt`, and the text of msame and ais_bench; parsed on all cores.
TensorFile readTableFile(const Bytes& text, const Job& job);

}  // namespace npuwb
