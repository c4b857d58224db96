#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/document.h"

namespace npuwb {

/// Up to `most` of a comparison's worst samples, each as bars of its scores or as images. Empty if none differs.
Blocks worstSamplePictures(const CompareResult& result, const Comparison& comparison, std::size_t most, const Job& job);

}  // namespace npuwb
