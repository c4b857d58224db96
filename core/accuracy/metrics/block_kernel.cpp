#include "core/accuracy/metrics/block_kernel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/accuracy/metrics/eigen_kernels.h"
#include "core/base/vectorised.h"

namespace npuwb {
namespace {

/// Magnitudes order as their bits do, with NaN on top. Integer maxima vectorise, where floating ones would need
/// -ffast-math.
[[gnu::always_inline]] inline std::int64_t bitsOf(double value) {
    return __builtin_bit_cast(std::int64_t, value);
}

[[gnu::always_inline]] inline std::int64_t larger(std::int64_t a, std::int64_t b) {
    return a > b ? a : b;
}

NPUWB_VECTORISED BlockSummary summarise(const double* __restrict reference, const double* __restrict candidate,
                                        double* __restrict diff, std::size_t count, SummaryLevels levels) {
    constexpr double stepRounder = 0x1p28;  // Adding it rounds to a multiple of 2^-24.
    const double floor = levels.floor;
    std::int64_t maxGrossDiff = 0;
    std::int64_t maxScaledDiff = 0;
    std::int64_t maxReference = 0;
    std::int64_t maxCandidate = 0;
    std::int64_t maxNoisyReference = -1;
    std::int64_t above = 0;
    std::int64_t different = 0;
    std::int64_t aboveMedianLow = 0;
    std::int64_t aboveMedianHigh = 0;
    std::int64_t significant = 0;
    std::int64_t offByQuarter = 0;
    std::int64_t referenceBits = 0;
    std::int64_t candidateBits = 0;
    std::int64_t referenceRemainder = 0;
    std::int64_t candidateRemainder = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double d = candidate[i] - reference[i];
        const double r = std::abs(reference[i]);
        const double c = std::abs(candidate[i]);
        diff[i] = d;
        maxGrossDiff =
            larger(maxGrossDiff, bitsOf(isOffByHalf(r, c, std::abs(d), levels.significant) ? std::abs(d) : 0));
        maxScaledDiff = larger(maxScaledDiff, bitsOf(std::abs(d) / (r > floor ? r : floor)));
        maxReference = larger(maxReference, bitsOf(r));
        maxCandidate = larger(maxCandidate, bitsOf(c));
        maxNoisyReference =
            larger(maxNoisyReference, bitsOf(std::abs(d)) > bitsOf(largeRelativeError * r) ? bitsOf(r) : -1);
        above += bitsOf(d) > 0 ? 1 : 0;
        different += bitsOf(std::abs(d)) > 0 ? 1 : 0;
        aboveMedianLow += bitsOf(r) > bitsOf(levels.medianLow) ? 1 : 0;
        aboveMedianHigh += bitsOf(r) > bitsOf(levels.medianHigh) ? 1 : 0;
        significant += r > levels.significant ? 1 : 0;
        offByQuarter += (r > levels.significant) & (std::abs(d) >= r / 4) ? 1 : 0;
        referenceBits |= bitsOf(r);
        candidateBits |= bitsOf(c);
        referenceRemainder |= bitsOf(r + stepRounder - stepRounder) ^ bitsOf(r);
        candidateRemainder |= bitsOf(c + stepRounder - stepRounder) ^ bitsOf(c);
    }
    return {.maxScaledDiff = std::bit_cast<double>(maxScaledDiff),
            .maxReference = std::bit_cast<double>(maxReference),
            .maxCandidate = std::bit_cast<double>(maxCandidate),
            .maxNoisyReference = maxNoisyReference < 0 ? -1 : std::bit_cast<double>(maxNoisyReference),
            .maxGrossDiff = std::bit_cast<double>(maxGrossDiff),
            .above = static_cast<std::size_t>(above),
            .different = static_cast<std::size_t>(different),
            .aboveMedianLow = static_cast<std::size_t>(aboveMedianLow),
            .aboveMedianHigh = static_cast<std::size_t>(aboveMedianHigh),
            .significant = static_cast<std::size_t>(significant),
            .offByQuarter = static_cast<std::size_t>(offByQuarter),
            .referenceBits = static_cast<std::uint64_t>(referenceBits),
            .candidateBits = static_cast<std::uint64_t>(candidateBits),
            .referenceHasFinerSteps = referenceRemainder != 0,
            .candidateHasFinerSteps = candidateRemainder != 0};
}

/// Several rows at once, so that each total is loaded and stored less often.
template <std::size_t Rows>
[[gnu::always_inline]] inline void addRowsToColumns(const double* __restrict reference,
                                                    const double* __restrict candidate, std::size_t width,
                                                    double* __restrict totals) {
#pragma GCC ivdep
    for (std::size_t column = 0; column < width; ++column) {
        double nonZero = 0;
        double sum = 0;
        double squares = 0;
        double errorSquares = 0;
        std::int64_t largest = bitsOf(totals[3 * width + column]);
        std::int64_t largestError = bitsOf(totals[5 * width + column]);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < Rows; ++row) {
            const double r = reference[row * width + column];
            const double d = candidate[row * width + column] - r;
            nonZero += __builtin_bit_cast(double, r != 0 ? bitsOf(1) : 0);
            sum += r;
            squares += r * r;
            errorSquares += d * d;
            largest = larger(largest, bitsOf(std::abs(r)));
            largestError = larger(largestError, bitsOf(std::abs(d)));
        }
        totals[column] += nonZero;
        totals[width + column] += sum;
        totals[2 * width + column] += squares;
        totals[3 * width + column] = __builtin_bit_cast(double, largest);
        totals[4 * width + column] += errorSquares;
        totals[5 * width + column] = __builtin_bit_cast(double, largestError);
    }
}

NPUWB_VECTORISED void addToColumns(const double* reference, const double* candidate, std::size_t count,
                                   std::size_t width, double* totals) {
    std::size_t first = 0;
    for (; first + 4 * width <= count; first += 4 * width) {
        addRowsToColumns<4>(reference + first, candidate + first, width, totals);
    }
    for (; first < count; first += width) {
        addRowsToColumns<1>(reference + first, candidate + first, width, totals);
    }
}

NPUWB_VECTORISED Crossings crossingsOf(const double* reference, const double* candidate, std::size_t count,
                                       double threshold) {
    std::int64_t crossed = 0;
    std::int64_t bothAbove = 0;
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const std::int64_t referenceIsAbove = reference[i] > threshold ? 1 : 0;
        const std::int64_t candidateIsAbove = candidate[i] > threshold ? 1 : 0;
        const std::int64_t diff = bitsOf(std::abs(candidate[i] - reference[i]));
        crossed += referenceIsAbove ^ candidateIsAbove;
        bothAbove += referenceIsAbove & candidateIsAbove;
        largest =
            larger(largest, diff & ((referenceIsAbove ^ candidateIsAbove) - 1) & ((diff - bitsOf(HUGE_VAL)) >> 63));
    }
    return {static_cast<std::size_t>(crossed), static_cast<std::size_t>(bothAbove), std::bit_cast<double>(largest)};
}

NPUWB_VECTORISED double largestDiffOf(const double* reference, const double* candidate, std::size_t count) {
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        largest = larger(largest, bitsOf(std::abs(candidate[i] - reference[i])));
    }
    return std::bit_cast<double>(largest);
}

/// The fifth of the maxima of sixteen lanes. Neither loop has a branch that depends on the values.
NPUWB_VECTORISED double fifthOfLanes(const double* values, std::size_t count) {
    constexpr std::size_t width = 16;
    std::array<double, width> lanes{};
    std::memcpy(lanes.data(), values, sizeof(lanes));
    for (std::size_t first = width; first + width <= count; first += width) {
#pragma GCC unroll 1
        for (std::size_t lane = 0; lane < width; ++lane) {
            lanes[lane] = values[first + lane] > lanes[lane] ? values[first + lane] : lanes[lane];
        }
    }
    double fifth = -HUGE_VAL;
    for (const double lane : lanes) {
        std::int64_t reaching = 0;
#pragma GCC unroll 1
        for (const double other : lanes) {
            reaching += other >= lane ? 1 : 0;
        }
        fifth = std::max(fifth, reaching >= 5 ? lane : -HUGE_VAL);
    }
    return fifth;
}

NPUWB_VECTORISED std::size_t pickReaching(const double* values, std::size_t count, double bound,
                                          std::uint32_t* indexes) {
    constexpr std::size_t group = 64;
    std::size_t found = 0;
    for (std::size_t first = 0; first < count; first += group) {
        std::uint64_t marks = 0;
        for (std::size_t i = 0, size = std::min(group, count - first); i < size; ++i) {
            marks |= static_cast<std::uint64_t>(values[first + i] >= bound) << i;
        }
        for (; marks != 0; marks &= marks - 1) {
            indexes[found++] = static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(std::countr_zero(marks));
        }
    }
    return found;
}

/// Few values are between, so they are marked in a vectorised loop and then picked by their bits.
NPUWB_VECTORISED MagnitudeCounts keepBetween(double* values, std::size_t count, std::int64_t low, std::int64_t high) {
    constexpr std::size_t group = 64;
    const std::int64_t infinity = bitsOf(HUGE_VAL);
    MagnitudeCounts counts;
    for (std::size_t first = 0; first < count; first += group) {
        std::uint64_t marks = 0;
        for (std::size_t i = 0, size = std::min(group, count - first); i < size; ++i) {
            const std::int64_t bits = bitsOf(std::abs(values[first + i]));
            counts.below += bits < low ? 1 : 0;
            counts.finite += bits < infinity ? 1 : 0;
            marks |= static_cast<std::uint64_t>(static_cast<std::uint64_t>(bits - low) <=
                                                static_cast<std::uint64_t>(high - low))
                     << i;
        }
        for (; marks != 0; marks &= marks - 1) {
            values[counts.between++] = std::abs(values[first + static_cast<std::size_t>(std::countr_zero(marks))]);
        }
    }
    return counts;
}

}  // namespace

const EigenKernels& eigenKernels() {
#if defined(__x86_64__)
    static const bool hasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    static const bool hasAvx512 = hasAvx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return *(hasAvx512 ? eigenKernelsAvx512() : hasAvx2 ? eigenKernelsAvx2() : eigenKernelsBaseline());
#else
    return *eigenKernelsBaseline();
#endif
}

void addColumnTotals(std::span<const double> reference, std::span<const double> candidate, std::span<double> totals) {
    addToColumns(reference.data(), candidate.data(), reference.size(), totals.size() / columnTotalCount, totals.data());
}

Crossings countCrossings(std::span<const double> reference, std::span<const double> candidate, double threshold) {
    return crossingsOf(reference.data(), candidate.data(), reference.size(), threshold);
}

double largestDiffOrNan(std::span<const double> reference, std::span<const double> candidate) {
    return largestDiffOf(reference.data(), candidate.data(), reference.size());
}

double boundOfTopFive(std::span<const double> values) {
    return fifthOfLanes(values.data(), values.size());
}

std::size_t indexesReaching(std::span<const double> values, double bound, std::span<std::uint32_t> indexes) {
    return pickReaching(values.data(), values.size(), bound, indexes.data());
}

MagnitudeCounts keepMagnitudesBetween(std::span<double> values, std::uint64_t low, std::uint64_t high) {
    return keepBetween(values.data(), values.size(), static_cast<std::int64_t>(low), static_cast<std::int64_t>(high));
}

void BlockSummary::merge(const BlockSummary& other) {
    maxGrossDiff = std::max(maxGrossDiff, other.maxGrossDiff);
    maxScaledDiff = std::max(maxScaledDiff, other.maxScaledDiff);
    maxReference = std::max(maxReference, other.maxReference);
    maxCandidate = std::max(maxCandidate, other.maxCandidate);
    maxNoisyReference = std::max(maxNoisyReference, other.maxNoisyReference);
    above += other.above;
    different += other.different;
    aboveMedianLow += other.aboveMedianLow;
    aboveMedianHigh += other.aboveMedianHigh;
    significant += other.significant;
    offByQuarter += other.offByQuarter;
    referenceBits |= other.referenceBits;
    candidateBits |= other.candidateBits;
    referenceHasFinerSteps |= other.referenceHasFinerSteps;
    candidateHasFinerSteps |= other.candidateHasFinerSteps;
}

BlockSummary summariseBlock(std::span<const double> reference, std::span<const double> candidate,
                            const SummaryLevels& levels, std::span<double> diff) {
    return summarise(reference.data(), candidate.data(), diff.data(), reference.size(), levels);
}

}  // namespace npuwb
