#include "core/accuracy/metrics/details.h"

#include <limits>
#include <utility>

#include "core/accuracy/metrics/distribution.h"
#include "core/accuracy/metrics/failures.h"

namespace npuwb {
namespace {

constexpr std::size_t slicesKept = 10;
constexpr std::size_t mostColumns = 1'000'000;

RelativeError measureRelativeError(const TensorPair& pair, const Metrics& metrics, const Job& job) {
    struct Part {
        std::size_t count = 0;
        double sum = 0;
        double max = 0;
        void merge(const Part& other) { *this = {count + other.count, sum + other.sum, std::max(max, other.max)}; }
    };
    const double smallest = 1e-3 * metrics.reference.maxMagnitude;
    const auto total = scanPair<Part>(pair, job, {}, [&](Part& part, const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (const double size = std::abs(block.reference[i]); block.isFinite(i) && size >= smallest && size > 0) {
                const double error = std::abs(block.candidate[i] - block.reference[i]) / size;
                part.merge({1, error, error});
            }
        }
    });
    if (total.count == 0) {
        return {.leftOut = metrics.finitePairs};
    }
    return {total.sum / static_cast<double>(total.count), total.max, metrics.finitePairs - total.count};
}

UlpDistance measureUlpDistance(const TensorPair& pair, DType format, const Job& job) {
    struct Part {
        double max = 0;
        void merge(const Part& other) { max = std::max(max, other.max); }
    };
    Distribution distribution(pair.count());
    const auto total = scanPair<Part>(pair, job, {}, [&](Part& part, const PairBlock& block) {
        std::vector<double> distances;
        distances.reserve(block.size());
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (!block.isFinite(i)) {
                continue;
            }
            distances.push_back(static_cast<double>(
                std::abs(floatOrdinal(block.candidate[i], format) - floatOrdinal(block.reference[i], format))));
            part.merge({distances.back()});
        }
        distribution.add(distances);
    });
    return {format, distribution.percentile(50), total.max};
}

struct RankedSlice {
    Slice slice;
    double product = 0;
    double referenceSquared = 0;
    double candidateSquared = 0;

    void add(const Element& element, bool failing) {
        if (!element.isFinite()) {
            slice.worstElement =
                slice.nonFiniteMismatches == 0 && (failing || !slice.maxDiff) ? element.index : slice.worstElement;
            slice.nonFiniteMismatches += failing ? 1 : 0;
            return;
        }
        if (slice.nonFiniteMismatches == 0 && std::abs(element.diff()) > slice.maxDiff.value_or(-1)) {
            slice.worstElement = element.index;
        }
        slice.overLimit += failing ? 1 : 0;
        slice.maxDiff = std::max(slice.maxDiff.value_or(0), std::abs(element.diff()));
        product += element.reference * element.candidate;
        referenceSquared += element.reference * element.reference;
        candidateSquared += element.candidate * element.candidate;
    }

    /// Adds it to `worst` if it belongs there. Indexes must rise, so that ties keep the first.
    void rankInto(std::vector<Slice>& worst, std::size_t index) const {
        const auto badness = [](const Slice& other) {
            return std::pair(other.nonFiniteMismatches, other.maxDiff.value_or(0));
        };
        if (worst.size() == slicesKept && badness(slice) <= badness(worst.back())) {
            return;
        }
        Slice& added = *worst.insert(std::ranges::upper_bound(worst, badness(slice), std::greater(), badness), slice);
        added.index = index;
        if (slice.maxDiff == 0) {
            added.cosine = 1;
        } else if (referenceSquared > 0 && candidateSquared > 0) {
            added.cosine = std::clamp(product / std::sqrt(referenceSquared) / std::sqrt(candidateSquared), -1.0, 1.0);
        }
        worst.resize(std::min(worst.size(), slicesKept));
    }
};

void measureSlices(Details& details, const TensorPair& pair, double floor, double tolerance, const Job& job) {
    const Shape axes = squeezed(pair.shape());
    const std::size_t rowSize = pair.count() / rowCount(axes);
    std::vector<RankedSlice> columns(axes.size() > 1 && axes.back() <= mostColumns ? axes.back() : 0);
    RankedSlice row;
    std::size_t inRow = 0;
    std::size_t column = 0;
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            const Element element{block.first + i, block.reference[i], block.candidate[i]};
            const bool failing = fails(element, floor, tolerance);
            row.add(element, failing);
            if (++inRow == rowSize) {
                std::exchange(row, {}).rankInto(details.worstRows, element.index / rowSize);
                inRow = 0;
            }
            if (!columns.empty()) {
                columns[column].add(element, failing);
                column = column + 1 == columns.size() ? 0 : column + 1;
            }
        }
        return true;
    });
    for (std::size_t index = 0; index < columns.size(); ++index) {
        columns[index].rankInto(details.worstColumns, index);
    }
}

std::optional<Density> measureDensity(const TensorPair& pair, const Job& job) {
    struct Range {
        double low = std::numeric_limits<double>::infinity();
        double high = -low;
        void merge(const Range& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
    };
    const auto range = scanPair<Range>(pair, job, {}, [](Range& part, const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (block.isFinite(i)) {
                part.merge({std::min(block.reference[i], block.candidate[i]),
                            std::max(block.reference[i], block.candidate[i])});
            }
        }
    });
    const double padding = range.high > range.low ? 0 : std::max(0.5, std::abs(range.low) / 2);
    Density density{.low = range.low - padding, .high = range.high + padding, .side = 80};
    const double cellsPerUnit = static_cast<double>(density.side) / (density.high - density.low);
    if (!std::isnormal(cellsPerUnit)) {
        return std::nullopt;
    }
    const auto cellOf = [&](double value) {
        return static_cast<std::size_t>(
            std::clamp((value - density.low) * cellsPerUnit, 0.0, static_cast<double>(density.side - 1)));
    };
    density.counts.resize(density.side * density.side);
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); ++i) {
            if (block.isFinite(i)) {
                ++density.counts[cellOf(block.candidate[i]) * density.side + cellOf(block.reference[i])];
            }
        }
        return true;
    });
    return density;
}

}  // namespace

Details measureDetails(const TensorPair& pair, const Metrics& metrics, double tolerance, const Job& job) {
    const Job step = job.silent();
    Details details;
    std::vector<std::function<void()>> steps = {
        [&] { measureSlices(details, pair, metrics.floor, tolerance, step); },
        [&] { details.peerView = measurePeerView(pair, step); },
        [&] { details.relativeError = measureRelativeError(pair, metrics, step); },
    };
    if (metrics.finitePairs > 0) {
        steps.emplace_back([&] { details.density = measureDensity(pair, step); });
        details.ulpDistances = {{DType::Float32}, {DType::Float16}, {DType::BFloat16}};
        for (UlpDistance& distance : details.ulpDistances) {
            steps.emplace_back([&] { distance = measureUlpDistance(pair, distance.format, step); });
        }
    }
    Progress progress(job, msg("Computing all metrics"), steps.size());
    parallelFor(steps.size(), [&](std::size_t index) {
        steps[index]();
        progress.advance(1);
    });
    return details;
}

}  // namespace npuwb
