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

/// A dump has no limit for single elements. So that errors can be seen, each gets the limit of the whole tensor, as a
/// share of its own reference or of the reference's root mean square, whichever is larger.
ImagePair tensorImages(const TensorDetails& details);

}  // namespace npuwb
