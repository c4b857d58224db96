#include "core/accuracy/metrics/decisions.h"

#include "core/accuracy/metrics/block_kernel.h"
#include "core/accuracy/metrics/eigen_kernels.h"
#include "core/accuracy/metrics/ranking.h"
#include "core/base/strings.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

using Places = std::span<const std::size_t>;

PairBlock partOf(const PairBlock& block, std::size_t start, std::size_t size) {
    return {block.first + start, block.reference.subspan(start, size), block.candidate.subspan(start, size)};
}

void addPixel(DecisionFigures& figures, double referenceClass, double candidateClass) {
    constexpr double mostClasses = 65536;
    const auto countsOf = [&](double id) -> auto& {
        const auto index = static_cast<std::size_t>(id >= 0 && id < mostClasses ? id : mostClasses);
        figures.pixels.resize(std::max(figures.pixels.size(), index + 1));
        return figures.pixels[index];
    };
    ++countsOf(referenceClass).second;
    ++(referenceClass == candidateClass ? countsOf(referenceClass).first : countsOf(candidateClass).second);
}

void addRowCosine(const PairBlock& row, DecisionFigures& figures) {
    const PairSums<double> sums = eigenKernels().sums(row.reference, row.candidate);
    if (!(sums.diffSquared > 0) || !std::isfinite(sums.diffSquared)) {
        figures.lowestCosine = figures.lowestCosine.value_or(1);
        return;
    }
    const double lengths = std::sqrt(sums.referenceSquared) * std::sqrt(sums.candidateSquared);
    if (const double cosine = lengths > 0 ? std::min(1.0, sums.product / lengths) : 0;
        cosine < figures.lowestCosine.value_or(2)) {
        figures.lowestCosine = cosine;
        figures.lowestCosineAt = row.first;
    }
}

std::pair<Ranking, Ranking> rankBoth(const PairBlock& row, std::size_t wanted, std::optional<double> largestDiff,
                                     std::span<std::uint32_t> scratch) {
    if (row.size() < leaderLanes || !largestDiff) {
        return {Ranking(row.reference, wanted), Ranking(row.candidate, wanted)};
    }
    // No other value can have caught up with the reference's largest.
    const std::span<const std::uint32_t> leaders =
        scratch.first(findLeaders(row.reference, 2.001 * *largestDiff, scratch));
    return {Ranking(row.reference, leaders, wanted), Ranking(row.candidate, leaders, wanted)};
}

/// The largest error among the values that have the same rank on both sides, or are unranked on both.
double calmErrorOf(const PairBlock& row, Places reference, Places candidate,
                   std::optional<double> largestDiff = std::nullopt) {
    std::array<std::size_t, 2 * Ranking::longest> places{};
    std::size_t count = 0;
    for (std::size_t rank = 0; rank < std::min(reference.size(), candidate.size()); ++rank) {
        if (reference[rank] != candidate[rank]) {
            places.at(count++) = reference[rank];
            places.at(count++) = candidate[rank];
        }
    }
    const Places moved(places.data(), count);
    const auto errorAt = [&](std::size_t i) { return std::abs(row.candidate[i] - row.reference[i]); };
    if (largestDiff && std::ranges::none_of(moved, [&](std::size_t i) { return errorAt(i) == *largestDiff; })) {
        return *largestDiff;
    }
    double largest = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const double error = errorAt(i);
        largest =
            std::max(largest, error < HUGE_VAL && (count == 0 || error <= largest || !isAmong(i, moved)) ? error : 0);
    }
    return largest;
}

std::vector<double> similaritiesOf(const Tensor& table, const std::vector<std::size_t>& rows, const Job& job) {
    const std::size_t width = table.shape().back();
    std::vector<std::vector<double>> vectors;
    std::vector<double> similarities(rows.size() * rows.size(), -2);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        job.throwIfCancelled();
        vectors.push_back(table.values(rows[i] * width, width));
        for (std::size_t j = 0; j < i; ++j) {
            const PairSums<double> sums = eigenKernels().sums(vectors[i], vectors[j]);
            const double cosine = sums.product / std::sqrt(sums.referenceSquared) / std::sqrt(sums.candidateSquared);
            similarities[i * rows.size() + j] = similarities[j * rows.size() + i] = std::isfinite(cosine) ? cosine : -1;
        }
    }
    return similarities;
}

}  // namespace

void DecisionFigures::merge(const DecisionFigures& later) {
    decisions.merge(later.decisions);
    ranking.merge(later.ranking);
    otherTopOne += later.otherTopOne;
    sharedTopFive += later.sharedTopFive;
    pixels.resize(std::max(pixels.size(), later.pixels.size()));
    for (std::size_t i = 0; i < later.pixels.size(); ++i) {
        pixels[i] = {pixels[i].first + later.pixels[i].first, pixels[i].second + later.pixels[i].second};
    }
    if (later.lowestCosine.value_or(2) < lowestCosine.value_or(2)) {
        lowestCosine = later.lowestCosine;
        lowestCosineAt = later.lowestCosineAt;
    }
}

std::optional<double> DecisionFigures::topOneShare() const {
    const auto [flips, total] =
        ranking.total() > 0 ? std::pair(otherTopOne, ranking.total()) : std::pair(decisions.flips(), decisions.total());
    return total == 0 ? std::nullopt : std::optional(static_cast<double>(total - flips) / static_cast<double>(total));
}

std::optional<double> DecisionFigures::topFiveOrderShare() const {
    const std::size_t total = ranking.total();
    return total == 0 ? std::nullopt
                      : std::optional(static_cast<double>(total - ranking.flips()) / static_cast<double>(total));
}

std::optional<double> DecisionFigures::intersectionOverUnion() const {
    double sum = 0;
    double classes = 0;
    for (const auto& [both, either] : pixels) {
        sum += either == 0 ? 0 : static_cast<double>(both) / static_cast<double>(either);
        classes += either == 0 ? 0 : 1;
    }
    return pixels.empty() ? std::nullopt : std::optional(classes == 0 ? 1 : sum / classes);
}

DecisionReader::DecisionReader(const OutputNature& nature, const Shape& shape)
    : nature_(nature), width_(nature.widthIn(shape)) {
    if (nature.classAxis) {
        stride_ = strideOf(shape, *nature.classAxis);
    }
}

DecisionReader::DecisionReader(const OutputNature& nature, std::span<const std::size_t> places)
    : nature_(nature), width_(places.size()), places_(places) {}

std::size_t DecisionReader::indexOf(std::size_t place) const {
    if (!places_.empty()) {
        return places_[place];
    }
    const std::size_t row = place / width_;
    return (row / stride_ * width_ + place % width_) * stride_ + row % stride_;
}

double DecisionReader::scaleOf(double value) const {
    return decisionScale(value, nature_.isProbability);
}

void DecisionReader::add(const MeasuredBlock& measured, DecisionFigures& figures) const {
    const PairBlock& block = measured.values;
    if (nature_.rule == DecisionRule::Equality) {
        addEqualities(block, figures);
    } else if (nature_.rule == DecisionRule::Threshold) {
        addCrossings(measured, figures);
    }
    // The classes of a long table have no axis, and `rankGroups` reads them.
    const bool isRanked = (nature_.rule == DecisionRule::Largest && nature_.classAxis) || nature_.hasRanking();
    std::vector<std::uint32_t> scratch(isRanked ? width_ + 1 : 0);
    const bool rowsAreRuns = measured.isFinite && measured.runLength == width_;
    for (std::size_t start = 0; (isRanked || nature_.rule == DecisionRule::Neighbour) && start < block.size();
         start += width_) {
        if (isRanked) {
            addRanks(partOf(block, start, width_),
                     rowsAreRuns ? std::optional(measured.largestDiffAround(start)) : std::nullopt, scratch, figures);
        } else {
            addRowCosine(partOf(block, start, width_), figures);
        }
    }
}

void DecisionReader::addEqualities(const PairBlock& block, DecisionFigures& figures) const {
    figures.decisions.addDecisions(block.size());
    for (std::size_t i = 0; i < block.size(); ++i) {
        const double reference = block.reference[i];
        const double candidate = block.candidate[i];
        if (reference != candidate && !std::isnan(reference)) {
            figures.decisions.addFlip({block.first + i, block.first + i, reference, candidate, HUGE_VAL}, false);
        }
        if (nature_.image) {
            addPixel(figures, reference, candidate);
        }
    }
}

void DecisionReader::addCrossings(const MeasuredBlock& measured, DecisionFigures& figures) const {
    const PairBlock& block = measured.values;
    const std::size_t group = measured.isFinite ? measured.runLength : 1024;
    const double threshold = nature_.threshold;
    figures.decisions.addDecisions(block.size());
    for (std::size_t start = 0; start < block.size(); start += group) {
        const PairBlock part = partOf(block, start, std::min(group, block.size() - start));
        if (measured.isFinite && !nature_.image && !hasCrossings(part.reference, part.candidate, threshold)) {
            figures.decisions.addCalmError(measured.largestDiffAround(start));
            continue;
        }
        const Crossings crossings = countCrossings(part.reference, part.candidate, threshold);
        figures.decisions.addCalmError(crossings.largestOtherDiff);
        if (nature_.image) {
            figures.pixels.resize(1);
            figures.pixels[0].first += crossings.bothAbove;
            figures.pixels[0].second += crossings.bothAbove + crossings.crossed;
        }
        for (std::size_t i = 0, left = crossings.crossed; left > 0; ++i) {
            const double reference = part.reference[i];
            if ((reference > threshold) == (part.candidate[i] > threshold)) {
                continue;
            }
            --left;
            const std::size_t index = indexOf(part.first + i);
            const double margin = part.isFinite(i) ? std::abs(reference - threshold) : HUGE_VAL;
            figures.decisions.addFlip({index, index, reference, part.candidate[i], margin, scaleOf(threshold), 0,
                                       reference > threshold ? 0U : 1U},
                                      nature_.isProbability);
        }
    }
}

void DecisionReader::addRanks(const PairBlock& row, std::optional<double> largestDiff, std::span<std::uint32_t> scratch,
                              DecisionFigures& figures) const {
    const auto [referenceRanking, candidateRanking] =
        rankBoth(row, nature_.hasRanking() ? std::min(width_, Ranking::longest) : 1, largestDiff, scratch);
    const Places reference = referenceRanking.top();
    const Places candidate = candidateRanking.top();
    if (reference.empty()) {
        return;
    }
    const auto flipAt = [&](std::size_t rank) {
        const std::size_t wanted = reference[rank];
        const std::size_t chosen = candidate.empty() ? wanted : candidate[rank];
        const double margin = std::abs(row.reference[wanted] - row.reference[chosen]);
        return Flip{indexOf(row.first + wanted),
                    indexOf(row.first + chosen),
                    row.reference[wanted],
                    row.candidate[wanted],
                    candidate.empty()    ? HUGE_VAL
                    : std::isnan(margin) ? 0
                                         : margin,
                    2 * scaleOf(row.reference[wanted]),
                    rank,
                    static_cast<std::uint32_t>(chosen)};
    };
    const bool isSame = std::ranges::equal(reference, candidate);
    const bool hasSameFirst = !candidate.empty() && reference[0] == candidate[0];
    const double calmError = calmErrorOf(row, reference, candidate, largestDiff);
    if (nature_.rule == DecisionRule::Largest) {
        figures.decisions.addDecisions(1);
        figures.decisions.addCalmError(calmError);
        if (!hasSameFirst) {
            figures.decisions.addFlip(flipAt(0), nature_.isProbability);
        }
        if (nature_.image) {
            addPixel(figures, static_cast<double>(reference[0]),
                     candidate.empty() ? -1 : static_cast<double>(candidate[0]));
        }
    }
    if (!nature_.hasRanking()) {
        return;
    }
    figures.ranking.addDecisions(1);
    figures.ranking.addCalmError(calmError);
    figures.otherTopOne += hasSameFirst ? 0 : 1;
    std::optional<Flip> clearest;
    for (std::size_t rank = 0; rank < reference.size(); ++rank) {
        figures.sharedTopFive += isSame || isAmong(reference[rank], candidate) ? 1 : 0;
        if (candidate.empty() || reference[rank] != candidate[rank]) {
            const Flip flip = flipAt(rank);
            clearest = !clearest || flip.margin / flip.scale > clearest->margin / clearest->scale ? flip : *clearest;
        }
    }
    if (clearest) {
        figures.ranking.addFlip(*clearest, nature_.isProbability);
    }
}

void rankGroups(const TensorPair& pair, const std::vector<std::vector<std::size_t>>& groups, const OutputNature& nature,
                DecisionFigures& figures) {
    const OutputNature scores{.kind = OutputKind::MultiLabel,
                              .rule = nature.rule == DecisionRule::Largest ? nature.rule : DecisionRule::None,
                              .classAxis = 0,
                              .isProbability = nature.isProbability};
    const std::vector<double> references = pair.reference.values(0, pair.count());
    const std::vector<double> candidates = pair.candidate.values(0, pair.count());
    for (const std::vector<std::size_t>& group : groups) {
        if (group.size() < 2) {
            continue;
        }
        std::vector<double> reference;
        std::vector<double> candidate;
        for (const std::size_t place : group) {
            reference.push_back(references[place]);
            candidate.push_back(candidates[place]);
        }
        DecisionReader(scores, std::span(group)).add({.values = {0, reference, candidate}, .isFinite = false}, figures);
    }
}

FlipTally findNeighbourFlips(const TensorPair& pair, std::size_t classAxis, const Job& job) {
    const std::size_t width = pair.shape()[classAxis];
    const std::size_t rowTotal = pair.count() / width;
    std::vector<std::size_t> rows(std::min({rowTotal, std::size_t{256}, (std::size_t{1} << 19) / width}));
    FlipTally flips;
    if (rows.size() < 3) {
        return flips;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = i * rowTotal / rows.size();
    }
    std::vector<double> reference = similaritiesOf(withAxisLast(pair.reference, classAxis), rows, job);
    std::vector<double> candidate = similaritiesOf(withAxisLast(pair.candidate, classAxis), rows, job);
    flips.addDecisions(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const PairBlock row = partOf({0, reference, candidate}, i * rows.size(), rows.size());
        const std::array wanted = {Ranking(row.reference, 1).top()[0]};
        const std::array chosen = {Ranking(row.candidate, 1).top()[0]};
        flips.addCalmError(calmErrorOf(row, wanted, chosen));
        if (wanted != chosen) {
            flips.addFlip({rows[i] * width, rows[chosen[0]] * width, row.reference[wanted[0]], row.candidate[wanted[0]],
                           row.reference[wanted[0]] - row.reference[chosen[0]], 2, rows[wanted[0]],
                           static_cast<std::uint32_t>(chosen[0])},
                          false);
        }
    }
    return flips;
}

}  // namespace npuwb
