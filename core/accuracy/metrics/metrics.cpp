#include "core/accuracy/metrics/metrics.h"

#include <atomic>
#include <utility>

#include "core/accuracy/metrics/block_kernel.h"
#include "core/accuracy/metrics/distribution.h"
#include "core/accuracy/metrics/eigen_kernels.h"
#include "core/accuracy/metrics/median.h"
#include "core/accuracy/metrics/metric_totals.h"

namespace npuwb {
namespace {

constexpr std::size_t worstKept = 100;
constexpr std::size_t mismatchesKept = 10;
/// Three arrays of this size stay in the first-level cache through all the sums.
constexpr std::size_t sliceValues = 1024;

/// Long double has the range for the squares of any float64 values.
using Sums = PairSums<long double>;

template <typename Number>
void addSums(Sums& total, const PairSums<Number>& more) {
    total.diff += more.diff;
    total.absDiff += more.absDiff;
    total.diffSquared += more.diffSquared;
    total.reference += more.reference;
    total.referenceSquared += more.referenceSquared;
    total.candidateSquared += more.candidateSquared;
    total.product += more.product;
}

bool squaresFit(double largest) {
    return largest == 0 || (largest > 1e-140 && largest < 1e140);
}

/// Keeps the worst elements that any thread offers. The order is total, so timing cannot change the outcome.
class WorstElements {
public:
    explicit WorstElements(double floor) : floor_(floor) {}

    void offer(const PairBlock& slice, std::span<const double> diff, double maxDiff) {
        if (maxDiff == 0 || maxDiff / floor_ < threshold_) {
            return;
        }
        const double maxScaledDiff = largestScaledDiff(slice.reference, diff, floor_);
        if (maxScaledDiff < threshold_) {
            return;
        }
        const std::scoped_lock lock(mutex_);
        for (std::size_t i = 0; i < slice.size() && isWorthKeeping({-maxScaledDiff, slice.first + i}); ++i) {
            const Element element{slice.first + i, slice.reference[i], slice.candidate[i]};
            if (const Rank rank(-element.scaledDiff(floor_), element.index); rank.first < 0 && isWorthKeeping(rank)) {
                kept_.emplace(rank, element);
                if (kept_.size() > worstKept) {
                    kept_.erase(std::prev(kept_.end()));
                }
                if (kept_.size() == worstKept) {
                    bar_ = kept_.rbegin()->first;
                }
            }
        }
        threshold_ = -bar_.first;
    }

    std::vector<Element> worstFirst() const {
        std::vector<Element> elements;
        elements.reserve(kept_.size());
        for (const auto& [rank, element] : kept_) {
            elements.push_back(element);
        }
        return elements;
    }

private:
    /// The negated scaled difference, then the index: smaller is worse.
    using Rank = std::pair<double, std::size_t>;

    bool isWorthKeeping(const Rank& rank) const { return rank < bar_; }

    double floor_;
    std::mutex mutex_;
    std::map<Rank, Element> kept_;
    Rank bar_;
    std::atomic<double> threshold_ = 0;
};

struct Totals {
    BlockSummary summary;
    ValueBits referenceBits;
    ValueBits candidateBits;
    Sums sums;
    double maxDiff = 0;
    std::size_t maxDiffIndex = 0;
    std::optional<Element> grossest;
    std::size_t nonFinitePairs = 0;
    std::size_t mismatches = 0;
    NonFiniteCounts reference;
    NonFiniteCounts candidate;
    std::vector<Element> firstMismatches;

    void merge(const Totals& later) {
        maxDiffIndex = later.maxDiff > maxDiff ? later.maxDiffIndex : maxDiffIndex;
        maxDiff = std::max(maxDiff, later.maxDiff);
        grossest = later.summary.maxGrossDiff > summary.maxGrossDiff ? later.grossest : grossest;
        summary.merge(later.summary);
        referenceBits.merge(later.referenceBits);
        candidateBits.merge(later.candidateBits);
        addSums(sums, later.sums);
        nonFinitePairs += later.nonFinitePairs;
        mismatches += later.mismatches;
        reference.merge(later.reference);
        candidate.merge(later.candidate);
        firstMismatches.insert(firstMismatches.end(), later.firstMismatches.begin(), later.firstMismatches.end());
        firstMismatches.resize(std::min(firstMismatches.size(), mismatchesKept));
    }
};

class Measurer {
public:
    /// Keeps only the totals.
    Measurer() : worst_(1) {}
    Measurer(std::size_t count, const SummaryLevels& levels)
        : levels_(levels), diffs_(std::in_place, count), worst_(levels.floor) {}

    void addBlock(Totals& totals, const PairBlock& block, const MeasureOptions& options = {}) {
        constexpr std::size_t shortestRun = 32;
        const std::size_t runLength = options.width >= shortestRun ? options.width : sliceValues;
        const std::size_t nonFiniteBefore = totals.nonFinitePairs;
        std::vector<SliceSums> runs((block.size() + runLength - 1) / runLength);
        alignas(64) std::array<double, blockValues / 2> diffs;
        std::size_t held = 0;
        for (std::size_t start = 0, size = 0; start < block.size(); start += size) {
            size = std::min({sliceValues, runLength - start % runLength, block.size() - start});
            const PairBlock slice{block.first + start, block.reference.subspan(start, size),
                                  block.candidate.subspan(start, size)};
            held += addSlice(totals, slice, {diffs.data() + held, size}, runs[start / runLength]);
            if (held + sliceValues > diffs.size() || start + size == block.size()) {
                if (diffs_) {
                    diffs_->add({diffs.data(), held});
                }
                held = 0;
            }
        }
        if (options.onBlock) {
            options.onBlock({block, runs, runLength, totals.nonFinitePairs == nonFiniteBefore});
        }
    }

    std::optional<Distribution>& diffs() { return diffs_; }
    const WorstElements& worst() const { return worst_; }

private:
    /// Leaves the differences of the finite pairs at the front of `diff`, and returns their number.
    std::size_t addSlice(Totals& totals, const PairBlock& slice, std::span<double> diff, SliceSums& run) {
        const BlockSummary summary = summariseBlock(slice.reference, slice.candidate, levels_, diff);
        if (std::isfinite(summary.maxReference) && std::isfinite(summary.maxCandidate)) {
            run.merge(addFinite(totals, slice, diff, summary));
            return slice.size();
        }
        std::vector<double> reference(slice.reference.begin(), slice.reference.end());
        std::vector<double> candidate(slice.candidate.begin(), slice.candidate.end());
        const PairBlock copy{slice.first, reference, candidate};
        const std::size_t setAside = setNonFiniteAside(totals, copy);
        run.merge(addFinite(totals, copy, diff, summariseBlock(reference, candidate, levels_, diff)));
        run.count -= static_cast<double>(setAside);
        // Each pair that was set aside left a zero. Remove that many zeros; it does not matter which ones.
        std::fill(std::remove(diff.begin(), diff.end(), 0.0), diff.end(), 0.0);
        return slice.size() - setAside;
    }

    SliceSums addFinite(Totals& totals, const PairBlock& slice, std::span<const double> diff,
                        const BlockSummary& summary) {
        const PairSums<double> plain = eigen_.sums(slice.reference, slice.candidate);
        const double maxDiff = plain.maxDiff;
        if (maxDiff > totals.maxDiff) {
            const auto largest = std::ranges::find(diff, maxDiff, [](double d) { return std::abs(d); });
            totals.maxDiff = maxDiff;
            totals.maxDiffIndex = slice.first + static_cast<std::size_t>(largest - diff.begin());
        }
        for (std::size_t i = 0; summary.maxGrossDiff > totals.summary.maxGrossDiff && i < slice.size(); ++i) {
            if (std::abs(diff[i]) == summary.maxGrossDiff &&
                isOffByHalf(std::abs(slice.reference[i]), std::abs(slice.candidate[i]), summary.maxGrossDiff,
                            levels_.significant)) {
                totals.grossest = {slice.first + i, slice.reference[i], slice.candidate[i]};
                break;
            }
        }
        if (diffs_) {
            worst_.offer(slice, diff, maxDiff);
        }
        for (const auto& [bits, values] :
             {std::pair(&totals.referenceBits, slice.reference), {&totals.candidateBits, slice.candidate}}) {
            if (bits->fractionBits() <= 10) {
                bits->merge(bitsOfValues(values));
            }
        }
        totals.summary.merge(summary);
        const auto add = [&](const auto& sums) {
            addSums(totals.sums, sums);
            return SliceSums{static_cast<double>(slice.size()),
                             static_cast<double>(summary.nonZero),
                             static_cast<double>(sums.reference),
                             static_cast<double>(sums.referenceSquared),
                             summary.maxReference,
                             static_cast<double>(sums.diffSquared),
                             maxDiff};
        };
        return squaresFit(summary.maxReference) && squaresFit(summary.maxCandidate) && squaresFit(maxDiff)
                   ? add(plain)
                   : add(eigen_.wideSums(slice.reference, slice.candidate));
    }

    /// Counts the pairs that are not finite and zeroes them, so that they add nothing to any sum.
    static std::size_t setNonFiniteAside(Totals& totals, const PairBlock& slice) {
        std::size_t count = 0;
        for (std::size_t i = 0; i < slice.size(); ++i) {
            const Element element{slice.first + i, slice.reference[i], slice.candidate[i]};
            if (element.isFinite()) {
                continue;
            }
            ++count;
            totals.reference.add(element.reference);
            totals.candidate.add(element.candidate);
            if (element.isNonFiniteMismatch() && totals.mismatches++ < mismatchesKept) {
                totals.firstMismatches.push_back(element);
            }
            slice.reference[i] = slice.candidate[i] = 0;
        }
        totals.nonFinitePairs += count;
        return count;
    }

    SummaryLevels levels_;
    std::optional<Distribution> diffs_;
    WorstElements worst_;
    const EigenKernels& eigen_ = eigenKernels();
};

SideMetrics sideMetrics(const NonFiniteCounts& nonFinite, double maxMagnitude, const ValueBits& bits) {
    return {nonFinite, maxMagnitude, bits.fractionBits() <= 10 && !bits.hasFinerSteps && maxMagnitude <= 65504,
            bits.fractionBits() <= 7};
}

void addNorms(Metrics& metrics, const Sums& sums) {
    const auto pairs = static_cast<long double>(metrics.finitePairs);
    const long double referenceNorm = std::sqrt(sums.referenceSquared);
    const long double candidateNorm = std::sqrt(sums.candidateSquared);
    metrics.meanDiff = static_cast<double>(sums.absDiff / pairs);
    metrics.bias = static_cast<double>(sums.diff / pairs);
    const long double mean = sums.reference / pairs;
    metrics.referenceRms = static_cast<double>(referenceNorm / std::sqrt(pairs));
    metrics.referenceDeviation =
        static_cast<double>(std::sqrt(std::max(sums.referenceSquared / pairs - mean * mean, 0.0L)));
    const long double candidateSum = sums.reference + sums.diff;
    metrics.candidateIsConstant =
        sums.candidateSquared - candidateSum * candidateSum / pairs <= 1e-14L * sums.candidateSquared ||
        sums.candidateSquared == 0;
    metrics.rmse = static_cast<double>(std::sqrt(sums.diffSquared / pairs));
    metrics.relativeL2 = sums.diffSquared == 0 ? 0 : static_cast<double>(std::sqrt(sums.diffSquared) / referenceNorm);
    metrics.snrDecibels = -20 * std::log10(*metrics.relativeL2);
    if (sums.diffSquared == 0) {
        metrics.cosine = 1;
        metrics.oneMinusCosine = 0;
    } else if (referenceNorm > 0 && candidateNorm > 0) {
        const long double cosine = std::clamp(sums.product / referenceNorm / candidateNorm, -1.0L, 1.0L);
        const long double normGap = candidateNorm - referenceNorm;
        const long double fromDiff = (sums.diffSquared - normGap * normGap) / (2 * referenceNorm) / candidateNorm;
        const long double complement = *metrics.relativeL2 < 0.1 ? std::max(fromDiff, 0.0L) : 1 - cosine;
        metrics.cosine = static_cast<double>(1 - complement);
        metrics.oneMinusCosine = static_cast<double>(complement);
    }
}

void addDistribution(Metrics& metrics, Distribution& diffs) {
    metrics.diffOctaves = diffs.octaves();
    if ((metrics.diffOctaves[Distribution::zeroOctave] -= metrics.exactMatches) == 0) {
        metrics.diffOctaves.erase(Distribution::zeroOctave);
    }
    metrics.percentilesAreApproximate = !diffs.isExact();
    std::ranges::transform(reportedPercentiles, metrics.percentiles.emplace().begin(),
                           [&](double percent) { return diffs.percentile(percent); });
}

Metrics toMetrics(std::size_t count, double floor, const Totals& totals, Measurer& measurer) {
    const BlockSummary& summary = totals.summary;
    Metrics metrics{.count = count,
                    .finitePairs = count - totals.nonFinitePairs,
                    .exactMatches = count - totals.nonFinitePairs - summary.different,
                    .nonFiniteMismatches = totals.mismatches,
                    .reference = sideMetrics(totals.reference, summary.maxReference, totals.referenceBits),
                    .candidate = sideMetrics(totals.candidate, summary.maxCandidate, totals.candidateBits),
                    .floor = floor,
                    .firstNonFiniteMismatches = totals.firstMismatches};
    if (metrics.finitePairs == 0) {
        return metrics;
    }
    metrics.maxDiff = totals.maxDiff;
    metrics.significant = summary.significant;
    metrics.offByQuarter = summary.offByQuarter;
    metrics.grossest = totals.grossest;
    if (summary.different > 0) {
        metrics.maxDiffIndex = totals.maxDiffIndex;
        metrics.shareAbove = static_cast<double>(summary.above) / static_cast<double>(summary.different);
    }
    if (summary.maxNoisyReference >= 0) {
        metrics.maxNoisyReference = summary.maxNoisyReference;
    }
    addNorms(metrics, totals.sums);
    if (std::optional<Distribution>& diffs = measurer.diffs()) {
        metrics.worst = measurer.worst().worstFirst();
        metrics.maxScaledDiff = metrics.worst.empty() ? 0 : metrics.worst.front().scaledDiff(floor);
        addDistribution(metrics, *diffs);
    }
    return metrics;
}

}  // namespace

void NonFiniteCounts::add(double value) {
    nan += std::isnan(value) ? 1 : 0;
    positiveInfinity += std::isinf(value) && value > 0 ? 1 : 0;
    negativeInfinity += std::isinf(value) && value < 0 ? 1 : 0;
}

void NonFiniteCounts::merge(const NonFiniteCounts& other) {
    nan += other.nan;
    positiveInfinity += other.positiveInfinity;
    negativeInfinity += other.negativeInfinity;
}

Metrics measureTotals(const TensorPair& pair, const Job& job) {
    Measurer measurer;
    const auto totals = scanPair<Totals>(pair, job, msg("Comparing"),
                                         [&](Totals& part, const PairBlock& block) { measurer.addBlock(part, block); });
    return toMetrics(pair.count(), 1, totals, measurer);
}

Metrics measure(const TensorPair& pair, const Job& job, const MeasureOptions& options) {
    std::optional<ValueSample> ownSample;
    const ValueSample& sample = options.sample != nullptr ? *options.sample : ownSample.emplace(pair.reference);
    // The median matters only above 1, and finding it takes another pass. So start with the median of a sample, and let
    // this pass confirm it.
    SummaryLevels levels{.floor = sample.floor, .significant = sample.significant};
    bool isExact = sample.magnitudes.size() == pair.count();
    if (!isExact && levels.floor > 1 && (options.needsExactFloor || pair.count() <= Distribution::mostExact)) {
        levels.floor = std::max(1.0, medianMagnitude(pair.reference, job));
        isExact = true;
    }
    if (levels.floor > 1) {
        levels.medianLow = levels.floor * (1 - floorUncertainty);
        levels.medianHigh = levels.floor * (1 + floorUncertainty);
    }
    for (MeasureOptions pass = options;; pass.onBlock = nullptr) {
        Measurer measurer(pair.count(), levels);
        const auto visit = [&](Totals& part, const PairBlock& block) { measurer.addBlock(part, block, pass); };
        const auto totals = scanPair<Totals>(pair, job, msg("Comparing"), visit, options.width, options.mostParts);
        const std::size_t finiteReferences = pair.count() - totals.reference.total();
        const std::size_t unseen = totals.nonFinitePairs - totals.reference.total();
        const bool isConfirmed = 2 * (totals.summary.aboveMedianHigh + unseen) < finiteReferences &&
                                 (levels.floor == 1 || 2 * totals.summary.aboveMedianLow > finiteReferences);
        if (!isExact && !isConfirmed) {
            isExact = true;
            const double assumed = std::exchange(levels.floor, std::max(1.0, medianMagnitude(pair.reference, job)));
            if (levels.floor != assumed) {
                continue;
            }
        }
        Metrics metrics = toMetrics(pair.count(), levels.floor, totals, measurer);
        metrics.floorIsApproximate = !isExact && levels.floor > 1;
        return metrics;
    }
}

}  // namespace npuwb
