#pragma once

#include "core/accuracy/metrics/decisions.h"
#include "core/accuracy/metrics/metrics.h"
#include "core/accuracy/metrics/slices.h"

namespace npuwb {

/// The values below a tenfold gap, such as the logits beside a mask, measured without the rest.
struct SmallPart {
    double below = 0;
    Metrics metrics;
    SliceFigures slices;
};

/// All that the checks of one output need. None of it depends on the tolerance.
struct Survey {
    OutputNature nature;
    Metrics metrics;
    SliceFigures slices;
    std::vector<SmallPart> smallParts;
    DecisionFigures decisions;

    /// The mean share of the five largest that both sides have; only with more than five classes.
    std::optional<double> topFiveOverlap() const;
};

/// In decibels, from the reference's largest magnitude. Infinite for equal values.
std::optional<double> psnrOf(const Metrics& metrics);

/// One pass for most outputs.
Survey surveyPair(const TensorPair& pair, const OutputNature& nature, const Job& job = {},
                  bool needsExactFloor = false);

}  // namespace npuwb
