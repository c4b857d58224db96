#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

// The loops that count and compare. They are exact, so they give the same on every processor.
namespace npuwb {

/// The levels that the counts of a `BlockSummary` refer to.
struct SummaryLevels {
    double floor = 1;
    /// The median of `|r|` is expected between these.
    double medianLow = 1;
    double medianHigh = 1;
    /// Smaller values are too near zero for their relative error to mean much.
    double significant = 0;
};

struct BlockSummary {
    /// NaN or infinite if the block contains such a value. The other members are then meaningless.
    double maxReference = 0;
    double maxCandidate = 0;
    /// The largest `|r|` among elements whose relative error is over `largeRelativeError`; -1 if there is none.
    double maxNoisyReference = -1;
    /// The largest `|d|` for which `isOffByHalf` is true.
    double maxGrossDiff = 0;
    std::size_t above = 0;
    std::size_t different = 0;
    std::size_t aboveMedianLow = 0;
    std::size_t aboveMedianHigh = 0;
    std::size_t nonZero = 0;
    std::size_t significant = 0;
    /// Counted among the significant values only.
    std::size_t offByQuarter = 0;

    void merge(const BlockSummary& other);
};

/// Which number formats can hold some values.
struct ValueBits {
    /// The OR of all bit patterns, whose trailing zeros give the width of the fraction.
    std::uint64_t all = 0;
    /// Some value is not a multiple of float16's least step, 2^-24.
    bool hasFinerSteps = false;

    int fractionBits() const { return 52 - std::countr_zero(all); }
    void merge(const ValueBits& other) { *this = {all | other.all, hasFinerSteps || other.hasFinerSteps}; }
};

ValueBits bitsOfValues(std::span<const double> values);

/// The largest `|d| / max(floor, |r|)`.
double largestScaledDiff(std::span<const double> reference, std::span<const double> diff, double floor);

constexpr double largeRelativeError = 0.1;

/// A little under half, so that rounding cannot hide a value that was halved.
[[gnu::always_inline]] inline bool isOffByHalf(double referenceSize, double candidateSize, double diffSize,
                                               double significant) {
    return (diffSize >= 0.45 * referenceSize) & ((referenceSize > significant) | (candidateSize > significant));
}

/// Also writes `candidate - reference` to `diff`.
BlockSummary summariseBlock(std::span<const double> reference, std::span<const double> candidate,
                            const SummaryLevels& levels, std::span<double> diff);

/// `totals` has this many values for each column, one after the other: the members of `SliceSums` from `nonZero` on.
constexpr std::size_t columnTotalCount = 6;
void addColumnTotals(std::span<const double> reference, std::span<const double> candidate, std::span<double> totals);

struct Crossings {
    std::size_t crossed = 0;
    std::size_t bothAbove = 0;
    /// The largest finite `|d|` of the others.
    double largestOtherDiff = 0;
};

/// Counts the pairs whose two values are on opposite sides of the threshold.
Crossings countCrossings(std::span<const double> reference, std::span<const double> candidate, double threshold);

/// A quicker look, for finite values: whether `countCrossings` would find any.
bool hasCrossings(std::span<const double> reference, std::span<const double> candidate, double threshold);

constexpr std::size_t leaderLanes = 64;

/// Writes the indexes of the five largest values, of all values within `slack` of them, and possibly of a few others.
/// Returns the number of indexes. Needs at least `leaderLanes` values, all finite, and room for one more index than
/// there are values.
std::size_t findLeaders(std::span<const double> values, double slack, std::span<std::uint32_t> indexes);

struct MagnitudeCounts {
    std::size_t below = 0;
    std::size_t between = 0;
    std::size_t finite = 0;
};

/// Moves the magnitudes whose bits lie from `low` to `high` to the front of `values`.
MagnitudeCounts keepMagnitudesBetween(std::span<double> values, std::uint64_t low, std::uint64_t high);

}  // namespace npuwb
