#include "core/accuracy/metrics/block_kernel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>

#include "core/accuracy/metrics/eigen_kernels.h"
#include "core/base/vectorised.h"

namespace npuwb {
namespace {

/// The bit patterns of magnitudes have the same order as the magnitudes, with NaN largest. An integer maximum
/// vectorises, while a floating-point one would need -ffast-math.
[[gnu::always_inline]] inline std::int64_t bitsOf(double value) {
    return __builtin_bit_cast(std::int64_t, value);
}

[[gnu::always_inline]] inline std::int64_t larger(std::int64_t a, std::int64_t b) {
    return a > b ? a : b;
}

/// The figures that every block needs. They also show whether the block needs a closer look.
struct FirstLook {
    BlockSummary summary;
    double minReference = 0;
    bool hasLargeRelativeErrors = false;
};

NPUWB_VECTORISED FirstLook lookAt(const double* __restrict reference, const double* __restrict candidate,
                                  double* __restrict diff, std::size_t count) {
    std::int64_t maxReference = 0;
    std::int64_t minReference = INT64_MAX;
    std::int64_t maxCandidate = 0;
    std::int64_t above = 0;
    std::int64_t different = 0;
    std::int64_t overRelativeLimit = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double d = candidate[i] - reference[i];
        const double r = std::abs(reference[i]);
        diff[i] = d;
        maxReference = larger(maxReference, bitsOf(r));
        minReference = bitsOf(r) < minReference ? bitsOf(r) : minReference;
        maxCandidate = larger(maxCandidate, bitsOf(std::abs(candidate[i])));
        above += bitsOf(d) > 0 ? 1 : 0;
        different += bitsOf(std::abs(d)) > 0 ? 1 : 0;
        overRelativeLimit |= bitsOf(largeRelativeError * r) - bitsOf(std::abs(d));
    }
    return {{.maxReference = std::bit_cast<double>(maxReference),
             .maxCandidate = std::bit_cast<double>(maxCandidate),
             .above = static_cast<std::size_t>(above),
             .different = static_cast<std::size_t>(different)},
            std::bit_cast<double>(minReference),
            overRelativeLimit < 0};
}

NPUWB_VECTORISED std::pair<std::size_t, std::size_t> countSizesOver(const double* values, std::size_t count, double low,
                                                                    double high) {
    std::size_t overLow = 0;
    std::size_t overHigh = 0;
    for (std::size_t i = 0; i < count; ++i) {
        overLow += bitsOf(std::abs(values[i])) > bitsOf(low) ? 1 : 0;
        overHigh += bitsOf(std::abs(values[i])) > bitsOf(high) ? 1 : 0;
    }
    return {overLow, overHigh};
}

NPUWB_VECTORISED void addRelativeErrors(const double* reference, const double* candidate, const double* diff,
                                        std::size_t count, double significant, BlockSummary& summary) {
    constexpr std::size_t group = 64;
    std::int64_t maxGrossDiff = 0;
    std::int64_t maxNoisyReference = -1;
    std::int64_t offByQuarter = 0;
    for (std::size_t first = 0; first < count; first += group) {
        const std::size_t end = std::min(first + group, count);
        // Most groups have no value over the limit, and testing for that is faster than counting.
        std::int64_t overLimit = 0;
        for (std::size_t i = first; i < end; ++i) {
            overLimit |= bitsOf(largeRelativeError * std::abs(reference[i])) - bitsOf(std::abs(diff[i]));
        }
        for (std::size_t i = overLimit < 0 ? first : end; i < end; ++i) {
            const double r = std::abs(reference[i]);
            const double size = std::abs(diff[i]);
            maxGrossDiff =
                larger(maxGrossDiff, bitsOf(isOffByHalf(r, std::abs(candidate[i]), size, significant) ? size : 0));
            maxNoisyReference =
                larger(maxNoisyReference, bitsOf(size) > bitsOf(largeRelativeError * r) ? bitsOf(r) : -1);
            offByQuarter += ((r > significant) & (size >= r / 4)) ? 1 : 0;
        }
    }
    summary.maxGrossDiff = std::bit_cast<double>(maxGrossDiff);
    summary.maxNoisyReference = maxNoisyReference < 0 ? -1 : std::bit_cast<double>(maxNoisyReference);
    summary.offByQuarter = static_cast<std::size_t>(offByQuarter);
}

NPUWB_VECTORISED ValueBits collectBits(const double* values, std::size_t count) {
    constexpr double stepRounder = 0x1p28;  // Adding it rounds to a multiple of 2^-24.
    std::int64_t all = 0;
    std::int64_t remainder = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double size = std::abs(values[i]);
        all |= bitsOf(size);
        remainder |= bitsOf(size + stepRounder - stepRounder) ^ bitsOf(size);
    }
    return {static_cast<std::uint64_t>(all), remainder != 0};
}

NPUWB_VECTORISED double scaledMaximumOf(const double* reference, const double* diff, std::size_t count, double floor) {
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double r = std::abs(reference[i]);
        largest = larger(largest, bitsOf(std::abs(diff[i]) / (r > floor ? r : floor)));
    }
    return std::bit_cast<double>(largest);
}

/// Several rows at once, so that each total is loaded and stored less often.
template <std::size_t Rows>
[[gnu::always_inline]] inline void addRowsToColumns(const double* __restrict reference,
                                                    const double* __restrict candidate, std::size_t width,
                                                    double* __restrict totals) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (std::size_t column = 0; column < width; ++column) {
        double nonZero = 0;
        double sum = 0;
        double squares = 0;
        double errorSquares = 0;
        std::int64_t largest = bitsOf(totals[3 * width + column]);
        std::int64_t largestError = bitsOf(totals[5 * width + column]);
#pragma GCC unroll 8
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
    for (; first + 8 * width <= count; first += 8 * width) {
        addRowsToColumns<8>(reference + first, candidate + first, width, totals);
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

NPUWB_VECTORISED bool signsDiffer(const double* reference, const double* candidate, std::size_t count,
                                  double threshold) {
    std::int64_t differing = 0;
    for (std::size_t i = 0; i < count; ++i) {
        differing |= bitsOf(threshold - reference[i]) ^ bitsOf(threshold - candidate[i]);
    }
    return differing < 0;
}

/// Each lane covers every 64th value. The fifth largest maximum among 16 groups of lanes is a lower bound for the top
/// five, and few lanes reach it.
NPUWB_VECTORISED std::size_t pickLeaders(const double* values, std::size_t count, double slack,
                                         std::uint32_t* indexes) {
    constexpr std::size_t groups = 16;
    constexpr double lowest = -HUGE_VAL;
    std::array<double, leaderLanes> lanes;
    std::array<double, groups> tops;
    tops.fill(lowest);
    const std::size_t whole = count / leaderLanes * leaderLanes;
    for (std::size_t offset = 0; offset < leaderLanes; offset += groups) {
        std::array<double, groups> largest;
        std::memcpy(largest.data(), values + offset, sizeof(largest));
        for (std::size_t first = offset + leaderLanes; first < whole; first += leaderLanes) {
#pragma GCC unroll 4
            for (std::size_t i = 0; i < groups; ++i) {
                largest[i] = values[first + i] > largest[i] ? values[first + i] : largest[i];
            }
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < groups; ++i) {
            lanes[offset + i] = largest[i];
            tops[i] = largest[i] > tops[i] ? largest[i] : tops[i];
        }
    }
    std::array<std::int64_t, groups> reaching{};
    for (const double other : tops) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < groups; ++i) {
            reaching[i] += other >= tops[i] ? 1 : 0;
        }
    }
    double bound = lowest;
    for (std::size_t i = 0; i < groups; ++i) {
        bound = std::max(bound, reaching[i] >= 5 ? tops[i] : lowest);
    }
    bound -= slack;
    std::uint64_t marks = 0;
    for (std::size_t lane = 0; lane < leaderLanes; ++lane) {
        marks |= static_cast<std::uint64_t>(lanes[lane] >= bound) << lane;
    }
    // Without branches, which the processor could not predict.
    std::size_t found = 0;
    const auto offer = [&](std::size_t index) __attribute__((always_inline)) {
        indexes[found] = static_cast<std::uint32_t>(index);
        found += values[index] >= bound ? 1 : 0;
    };
    for (; marks != 0; marks &= marks - 1) {
        for (auto index = static_cast<std::size_t>(std::countr_zero(marks)); index < whole; index += leaderLanes) {
            offer(index);
        }
    }
    for (std::size_t index = whole; index < count; ++index) {
        offer(index);
    }
    return found;
}

/// Few values are in the range, so a vectorised loop marks them in a bit mask, and only the marked ones are moved.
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

bool hasCrossings(std::span<const double> reference, std::span<const double> candidate, double threshold) {
    return signsDiffer(reference.data(), candidate.data(), reference.size(), threshold + 0.0);
}

std::size_t findLeaders(std::span<const double> values, double slack, std::span<std::uint32_t> indexes) {
    return pickLeaders(values.data(), values.size(), slack, indexes.data());
}

ValueBits bitsOfValues(std::span<const double> values) {
    return collectBits(values.data(), values.size());
}

double largestScaledDiff(std::span<const double> reference, std::span<const double> diff, double floor) {
    return scaledMaximumOf(reference.data(), diff.data(), reference.size(), floor);
}

MagnitudeCounts keepMagnitudesBetween(std::span<double> values, std::uint64_t low, std::uint64_t high) {
    return keepBetween(values.data(), values.size(), static_cast<std::int64_t>(low), static_cast<std::int64_t>(high));
}

void BlockSummary::merge(const BlockSummary& other) {
    maxGrossDiff = std::max(maxGrossDiff, other.maxGrossDiff);
    maxReference = std::max(maxReference, other.maxReference);
    maxCandidate = std::max(maxCandidate, other.maxCandidate);
    maxNoisyReference = std::max(maxNoisyReference, other.maxNoisyReference);
    above += other.above;
    different += other.different;
    aboveMedianLow += other.aboveMedianLow;
    aboveMedianHigh += other.aboveMedianHigh;
    nonZero += other.nonZero;
    significant += other.significant;
    offByQuarter += other.offByQuarter;
}

BlockSummary summariseBlock(std::span<const double> reference, std::span<const double> candidate,
                            const SummaryLevels& levels, std::span<double> diff) {
    const std::size_t count = reference.size();
    const FirstLook look = lookAt(reference.data(), candidate.data(), diff.data(), count);
    BlockSummary summary = look.summary;
    const auto countOver = [&](double low, double high) {
        return look.minReference > high      ? std::pair(count, count)
               : summary.maxReference <= low ? std::pair<std::size_t, std::size_t>()
                                             : countSizesOver(reference.data(), count, low, high);
    };
    std::tie(summary.aboveMedianLow, summary.aboveMedianHigh) = countOver(levels.medianLow, levels.medianHigh);
    std::tie(summary.nonZero, summary.significant) = countOver(0, levels.significant);
    if (look.hasLargeRelativeErrors) {
        addRelativeErrors(reference.data(), candidate.data(), diff.data(), count, levels.significant, summary);
    }
    return summary;
}

}  // namespace npuwb
