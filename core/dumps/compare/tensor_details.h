#pragma once

#include "core/accuracy/images/image_pair.h"
#include "core/dumps/compare/comparison.h"
#include "core/report/document.h"

namespace npuwb {

/// One tensor, read again and measured in full. Copies share the values.
struct TensorDetails {
    /// Without a reference, that side is all zero, so that the charts show the NPU's magnitudes.
    TensorPair pair;
    bool isCompared = false;
    Metrics metrics;
    /// The files, as they were when they were measured.
    std::vector<InputPointer> inputs;
};

/// Throws `Error` for a tensor that cannot be read.
TensorDetails measureTensor(const DumpResult& result, std::size_t op, std::size_t tensor, const Job& job = {});

ChartData tensorHistogram(const TensorDetails& details);
/// NaN and Inf mismatches first.
Table worstElementsTable(const TensorDetails& details);
FactList tensorFacts(const TensorDetails& details);
/// NPU minus reference, as float32.
Tensor differenceOf(const TensorDetails& details);

/// A dump has no limit for single elements. To make errors visible, each element gets the whole tensor's relative
/// limit, multiplied by the larger of its own reference value and the reference's root mean square.
ImagePair tensorImages(const TensorDetails& details);

}  // namespace npuwb
