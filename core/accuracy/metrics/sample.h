#pragma once

#include <vector>

#include "core/tensor/tensor.h"

namespace npuwb {

/// The finite magnitudes of a tensor: all of a small one, and those of about 130,000 scattered values of a large one.
std::vector<double> sampleMagnitudes(const Tensor& tensor);

/// 0 without any.
double medianOfSample(std::vector<double> magnitudes);

/// Smaller values are too near zero for their relative error to mean much: 1e-4, or less in an output of tiny values.
double significantSize(const std::vector<double>& magnitudes);

/// Where the magnitudes fall into groups with a tenfold gap between them, as beside a mask: a level inside each gap.
std::vector<double> levelsInGaps(const std::vector<double>& magnitudes);

}  // namespace npuwb
