#pragma once

#include <optional>
#include <vector>

#include "core/accuracy/metrics/metrics.h"
#include "core/accuracy/metrics/peer_view.h"
#include "core/report/chart_data.h"

namespace npuwb {

/// `|d| / |r|`, over the elements where `|r|` is at least a thousandth of its maximum.
struct RelativeError {
    std::optional<double> mean;
    std::optional<double> max;
    std::size_t leftOut = 0;
};

/// How many steps of a format lie between the two values, once both are rounded to it.
struct UlpDistance {
    DType format = DType::Float32;
    double median = 0;
    double max = 0;
};

/// One index of the first or the last axis.
struct Slice {
    std::size_t index = 0;
    std::optional<double> maxDiff;
    std::optional<double> cosine;
    std::size_t overLimit = 0;
    std::size_t nonFiniteMismatches = 0;
    /// Its first NaN or Inf mismatch, or else the element of `maxDiff`.
    std::size_t worstElement = 0;
};

/// The metrics that take further passes over the values.
struct Details {
    RelativeError relativeError;
    std::vector<UlpDistance> ulpDistances;
    /// The ten worst of each; NaN counts as worst. There are no columns in a plain list.
    std::vector<Slice> worstRows;
    std::vector<Slice> worstColumns;
    std::optional<Density> density;
    PeerView peerView;
};

Details measureDetails(const TensorPair& pair, const Metrics& metrics, double tolerance, const Job& job = {});

}  // namespace npuwb
