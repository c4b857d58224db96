#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "core/accuracy/metrics/measured_block.h"
#include "core/accuracy/metrics/sample.h"

namespace npuwb {

struct Element {
    std::size_t index = 0;
    double reference = 0;
    double candidate = 0;

    double diff() const { return candidate - reference; }
    bool isFinite() const { return std::isfinite(reference) && std::isfinite(candidate); }
    /// One side is NaN or infinite, and the other is not the same.
    bool isNonFiniteMismatch() const {
        return !isFinite() && reference != candidate && !(std::isnan(reference) && std::isnan(candidate));
    }
    /// The difference on the scale that tolerances apply to.
    double scaledDiff(double floor) const { return std::abs(diff()) / std::max(floor, std::abs(reference)); }
};

struct NonFiniteCounts {
    std::size_t nan = 0;
    std::size_t positiveInfinity = 0;
    std::size_t negativeInfinity = 0;

    std::size_t total() const { return nan + positiveInfinity + negativeInfinity; }
    void add(double value);
    void merge(const NonFiniteCounts& other);
};

struct SideMetrics {
    NonFiniteCounts nonFinite;
    double maxMagnitude = 0;
    /// Every value can be represented exactly in that format.
    bool isFloat16 = false;
    bool isBFloat16 = false;
};

constexpr std::array<double, 4> reportedPercentiles = {50, 90, 99, 99.9};

/// r is the reference, c the candidate and d = c - r. The figures cover the pairs in which both values are finite, and
/// are missing if there is no such pair. No figure depends on the tolerance.
struct Metrics {
    std::size_t count = 0;
    std::size_t finitePairs = 0;
    std::size_t exactMatches = 0;
    std::size_t nonFiniteMismatches = 0;
    SideMetrics reference;
    SideMetrics candidate;

    std::optional<double> maxDiff;
    std::optional<std::size_t> maxDiffIndex;
    std::optional<double> meanDiff;
    /// Missing also where exactly one side is all zero.
    std::optional<double> cosine;
    /// Computed from d, so that it keeps its digits where the cosine rounds to 1.
    std::optional<double> oneMinusCosine;
    std::optional<double> relativeL2;
    std::optional<double> rmse;
    std::optional<double> snrDecibels;
    std::optional<double> bias;
    /// The share of d > 0 among d != 0.
    std::optional<double> shareAbove;
    std::optional<std::array<double, reportedPercentiles.size()>> percentiles;
    bool percentilesAreApproximate = false;
    /// How many |d| lie in [2^e, 2^(e+1)), by e.
    std::map<int, std::size_t> diffOctaves;

    /// `max(1, median |r|)`: an element's limit is `tolerance * max(floor, |r|)`.
    double floor = 1;
    /// It comes from a sample, and is within `floorUncertainty` of the true one.
    bool floorIsApproximate = false;
    /// The largest `Element::scaledDiff`. Every tolerance above it is met.
    std::optional<double> maxScaledDiff;
    /// The largest |r| at which the relative error is large.
    std::optional<double> maxNoisyReference;
    /// The reference's root mean square and standard deviation.
    double referenceRms = 0;
    double referenceDeviation = 0;
    bool candidateIsConstant = false;
    /// How many |r| are over `ValueSample::significant`, and how many of those are off by a quarter.
    std::size_t significant = 0;
    std::size_t offByQuarter = 0;
    /// The largest difference among the values that are off by half.
    std::optional<Element> grossest;
    /// By scaled difference, worst first; exact matches are left out.
    std::vector<Element> worst;
    std::vector<Element> firstNonFiniteMismatches;
};

constexpr double floorUncertainty = 0.03;

struct MeasureOptions {
    /// Above a million values, the exact floor costs another pass.
    bool needsExactFloor = false;
    /// A sample of the reference, if the caller already has one.
    const ValueSample* sample = nullptr;

    /// Further work in the same pass; see `scanPair`. It may change the block. Its runs are the rows of `width` values,
    /// unless those are short.
    std::function<void(const MeasuredBlock&)> onBlock;
    std::size_t width = 1;
    std::size_t mostParts = SIZE_MAX;
};

/// Widens to float64 before any arithmetic, and reads in blocks on all cores. The thread count changes no digit.
Metrics measure(const TensorPair& pair, const Job& job = {}, const MeasureOptions& options = {});

}  // namespace npuwb
