#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/accuracy/metrics/scan.h"

namespace npuwb {

/// The ten figures of the vendor's msaccucmp, for users who must quote them. They keep its definitions, quirks
/// included: values are cast to float32, and NaN spreads. They play no part in the verdict.
struct PeerView {
    double cosineSimilarity = 0;
    double maxAbsoluteError = 0;
    double accumulatedRelativeError = 0;
    double relativeEuclideanDistance = 0;
    double kullbackLeiblerDivergence = 0;
    double meanAbsoluteError = 0;
    double rootMeanSquareError = 0;
    double maxRelativeError = 0;
    double meanRelativeError = 0;
    /// "(mean;std),(mean;std)", candidate first.
    std::string standardDeviation;

    /// The nine numbers, under msaccucmp's names and in its order.
    std::vector<std::pair<std::string, double>> figures() const;
};

PeerView measurePeerView(const TensorPair& pair, const Job& job = {});

}  // namespace npuwb
