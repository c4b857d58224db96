#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace npuwb {

/// What one vectorised loop finds in a block. All of it is exact, so it is the same on every processor.
struct BlockSummary {
    double maxDiff = 0;
    /// Of `|d| / max(floor, |r|)`.
    double maxScaledDiff = 0;
    /// NaN or infinite if the block holds a value that is; the rest then means nothing.
    double maxReference = 0;
    double maxCandidate = 0;
    /// The largest `|r|` among elements whose relative error is over `largeRelativeError`; -1 if there is none.
    double maxNoisyReference = -1;
    std::size_t above = 0;
    std::size_t different = 0;
    std::size_t referenceAboveOne = 0;
    /// The OR of all bit patterns, whose trailing zeros give the width of the fraction.
    std::uint64_t referenceBits = 0;
    std::uint64_t candidateBits = 0;
    /// Some value is not a multiple of float16's least step, 2^-24.
    bool referenceHasFinerSteps = false;
    bool candidateHasFinerSteps = false;

    void merge(const BlockSummary& other);
};

constexpr double largeRelativeError = 0.1;

/// Also writes `candidate - reference` to `diff`.
BlockSummary summariseBlock(std::span<const double> reference, std::span<const double> candidate, double floor,
                            std::span<double> diff);

/// Of `d`, `|d|`, `d²`, `r²`, `c²` and `r·c`. The order of adding is fixed, so they are the same on every processor.
std::array<double, 6> sumBlock(std::span<const double> reference, std::span<const double> candidate);

struct MagnitudeCounts {
    std::size_t below = 0;
    std::size_t between = 0;
    std::size_t finite = 0;
};

/// Moves the magnitudes whose bits lie from `low` to `high` to the front of `values`.
MagnitudeCounts keepMagnitudesBetween(std::span<double> values, std::uint64_t low, std::uint64_t high);

}  // namespace npuwb
