#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/report/document.h"

namespace npuwb {

/// One tensor, read again and measured in full. Copies share the values.
struct TensorDetails {
    /// Without a reference, that side is all zero, so that the charts show the NPU's magnitudes.
    TensorPair pair;
    bool isCompared = false;
    Metrics metrics;
};

/// Throws `Error` for a tensor that cannot be read.
TensorDetails measureTensor(const DumpResult& result, std::size_t op, std::size_t tensor, const Job& job = {});

ChartData tensorHistogram(const TensorDetails& details);
/// NaN and Inf mismatches first.
Table worstElementsTable(const TensorDetails& details);
FactList tensorFacts(const TensorDetails& details);
/// NPU minus reference, as float32.
Tensor differenceOf(const TensorDetails& details);

/// Equal where the tensor has only one axis to show.
struct HeatAxes {
    std::size_t x = 0;
    std::size_t y = 0;
};

/// The last axis longer than 1 across, and the longest other one down.
HeatAxes defaultHeatAxes(const Shape& shape);
/// The largest difference over all other axes. Reads the tensor again.
ChartData errorHeatMap(const TensorDetails& details, HeatAxes axes, const Job& job = {});

}  // namespace npuwb
