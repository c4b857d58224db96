#pragma once

#include <vector>

#include "core/tensor/tensor.h"

namespace npuwb {

/// The finite magnitudes of a tensor: all of a small one, and those of 65,536 scattered values of a large one.
std::vector<double> sampleMagnitudes(const Tensor& tensor);

struct ValueSample {
    std::vector<double> magnitudes;
    /// Their median, or 1 if that is less.
    double floor = 1;
    /// Smaller values are too near zero for their relative error to mean much: 1e-4, or less in an output of tiny
    /// values.
    double significant = 1e-4;

    explicit ValueSample(const Tensor& tensor);
};

/// Finds tenfold gaps between groups of magnitudes, such as between logits and a mask. Returns a level inside each gap.
std::vector<double> levelsInGaps(const std::vector<double>& magnitudes);

}  // namespace npuwb
