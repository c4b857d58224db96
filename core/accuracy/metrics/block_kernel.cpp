#include "core/accuracy/metrics/block_kernel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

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
                                        double* __restrict diff, std::size_t count, double floor) {
    constexpr double stepRounder = 0x1p28;  // Adding it rounds to a multiple of 2^-24.
    std::int64_t maxDiff = 0;
    std::int64_t maxScaledDiff = 0;
    std::int64_t maxReference = 0;
    std::int64_t maxCandidate = 0;
    std::int64_t maxNoisyReference = -1;
    std::int64_t above = 0;
    std::int64_t different = 0;
    std::int64_t referenceAboveOne = 0;
    std::int64_t referenceBits = 0;
    std::int64_t candidateBits = 0;
    std::int64_t referenceRemainder = 0;
    std::int64_t candidateRemainder = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double d = candidate[i] - reference[i];
        const double r = std::abs(reference[i]);
        const double c = std::abs(candidate[i]);
        diff[i] = d;
        maxDiff = larger(maxDiff, bitsOf(std::abs(d)));
        maxScaledDiff = larger(maxScaledDiff, bitsOf(std::abs(d) / (r > floor ? r : floor)));
        maxReference = larger(maxReference, bitsOf(r));
        maxCandidate = larger(maxCandidate, bitsOf(c));
        maxNoisyReference =
            larger(maxNoisyReference, bitsOf(std::abs(d)) > bitsOf(largeRelativeError * r) ? bitsOf(r) : -1);
        above += bitsOf(d) > 0 ? 1 : 0;
        different += bitsOf(std::abs(d)) > 0 ? 1 : 0;
        referenceAboveOne += bitsOf(r) > bitsOf(1) ? 1 : 0;
        referenceBits |= bitsOf(r);
        candidateBits |= bitsOf(c);
        referenceRemainder |= bitsOf(r + stepRounder - stepRounder) ^ bitsOf(r);
        candidateRemainder |= bitsOf(c + stepRounder - stepRounder) ^ bitsOf(c);
    }
    return {.maxDiff = std::bit_cast<double>(maxDiff),
            .maxScaledDiff = std::bit_cast<double>(maxScaledDiff),
            .maxReference = std::bit_cast<double>(maxReference),
            .maxCandidate = std::bit_cast<double>(maxCandidate),
            .maxNoisyReference = maxNoisyReference < 0 ? -1 : std::bit_cast<double>(maxNoisyReference),
            .above = static_cast<std::size_t>(above),
            .different = static_cast<std::size_t>(different),
            .referenceAboveOne = static_cast<std::size_t>(referenceAboveOne),
            .referenceBits = static_cast<std::uint64_t>(referenceBits),
            .candidateBits = static_cast<std::uint64_t>(candidateBits),
            .referenceHasFinerSteps = referenceRemainder != 0,
            .candidateHasFinerSteps = candidateRemainder != 0};
}

/// The compiler may not reorder a sum, so the four lanes are spelt out.
NPUWB_VECTORISED std::array<double, 6> sumInLanes(const double* reference, const double* candidate, std::size_t count) {
    constexpr std::size_t width = 4;
    using Lanes = double __attribute__((vector_size(width * sizeof(double))));
    using LaneBits = std::int64_t __attribute__((vector_size(sizeof(Lanes))));
    std::array<Lanes, 6> sums{};
    const auto add = [&](std::size_t first, std::size_t size) __attribute__((always_inline)) {
        Lanes r{};
        Lanes c{};
        std::memcpy(&r, reference + first, size * sizeof(double));
        std::memcpy(&c, candidate + first, size * sizeof(double));
        const Lanes d = c - r;
        sums[0] += d;
        sums[1] += __builtin_bit_cast(Lanes, __builtin_bit_cast(LaneBits, d) & INT64_MAX);
        sums[2] += d * d;
        sums[3] += r * r;
        sums[4] += c * c;
        sums[5] += r * c;
    };
    for (std::size_t first = 0; first + width <= count; first += width) {
        add(first, width);
    }
    if (count % width != 0) {
        add(count - count % width, count % width);
    }
    std::array<double, 6> totals{};
    for (std::size_t i = 0; i < totals.size(); ++i) {
        totals[i] = (sums[i][0] + sums[i][1]) + (sums[i][2] + sums[i][3]);
    }
    return totals;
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

std::array<double, 6> sumBlock(std::span<const double> reference, std::span<const double> candidate) {
    return sumInLanes(reference.data(), candidate.data(), reference.size());
}

MagnitudeCounts keepMagnitudesBetween(std::span<double> values, std::uint64_t low, std::uint64_t high) {
    return keepBetween(values.data(), values.size(), static_cast<std::int64_t>(low), static_cast<std::int64_t>(high));
}

void BlockSummary::merge(const BlockSummary& other) {
    maxDiff = std::max(maxDiff, other.maxDiff);
    maxScaledDiff = std::max(maxScaledDiff, other.maxScaledDiff);
    maxReference = std::max(maxReference, other.maxReference);
    maxCandidate = std::max(maxCandidate, other.maxCandidate);
    maxNoisyReference = std::max(maxNoisyReference, other.maxNoisyReference);
    above += other.above;
    different += other.different;
    referenceAboveOne += other.referenceAboveOne;
    referenceBits |= other.referenceBits;
    candidateBits |= other.candidateBits;
    referenceHasFinerSteps |= other.referenceHasFinerSteps;
    candidateHasFinerSteps |= other.candidateHasFinerSteps;
}

BlockSummary summariseBlock(std::span<const double> reference, std::span<const double> candidate, double floor,
                            std::span<double> diff) {
    return summarise(reference.data(), candidate.data(), diff.data(), reference.size(), floor);
}

}  // namespace npuwb
