#include "core/loss/statistics.h"

#include <algorithm>

#include "core/loss/comparison.h"

namespace npuwb {

void LossRange::include(double value) {
    if (std::isfinite(value)) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
}

double LossRange::spikeMargin() const {
    // A flat run has almost no range.
    return lossLimits().spikeRanges * std::max(width(), lossLimits().level * std::abs(high));
}

LossRange lossRangeOf(LossValues values, double limit) {
    LossRange range;
    for (const double value : values) {
        range.include(value <= limit ? value : NAN);
    }
    return range;
}

double lossMedian(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty()) {
        return NAN;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : *middle / 2 + *std::max_element(values.begin(), middle) / 2;
}

double lossNoise(LossValues values) {
    // Second differences leave out the slope. For independent noise, their variance is six times that of a point.
    constexpr double varianceFactor = 6;
    constexpr double medianOfNormal = 0.6745;
    constexpr double mostMedians = 4;
    constexpr std::size_t fewestForMean = 8;
    std::vector<double> bends;
    double smallestChange = INFINITY;
    double largestRise = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
        smallestChange = std::min(smallestChange, std::abs(values[i] - values[i - 1]));
        largestRise = std::max(largestRise, values[i] - values[i - 1]);
        if (i > 1) {
            bends.push_back(std::abs(values[i] - 2 * values[i - 1] + values[i - 2]));
        }
    }
    const double median = lossMedian(bends);
    double squares = 0;
    for (const double bend : bends) {
        squares += std::pow(std::min(bend, mostMedians * median), 2) / static_cast<double>(bends.size());
    }
    const double noise =
        (bends.size() < fewestForMean ? median / medianOfNormal : std::sqrt(squares)) / std::sqrt(varianceFactor);
    // Noise makes a curve rise now and then. If the curve almost never rises, its bends are its real shape and not
    // noise.
    return std::min(noise, std::max(largestRise / std::sqrt(2.0), smallestChange / 2));
}

double lastPrintedDigit(LossValues values) {
    constexpr std::size_t mostTried = 1000;
    // Values with fewer than two decimals are more likely round numbers than a print format.
    for (int decimals = 2; decimals <= 8; ++decimals) {
        const double scale = std::pow(10.0, decimals);
        const auto isWhole = [&](double value) {
            return !std::isfinite(value) ||
                   std::abs(value * scale - std::round(value * scale)) <= 1e-9 * std::abs(value * scale);
        };
        if (std::ranges::all_of(values.last(std::min(values.size(), mostTried)), isWhole)) {
            return 1 / scale;
        }
    }
    return 0;
}

}  // namespace npuwb
