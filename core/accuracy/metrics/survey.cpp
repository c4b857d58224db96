#include "core/accuracy/metrics/survey.h"

#include <limits>

#include "core/accuracy/metrics/ranking.h"
#include "core/accuracy/metrics/sample.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// NaN wherever the reference reaches `level`, so that the metrics set those pairs aside.
TensorPair valuesBelow(const TensorPair& pair, double level) {
    const auto masked = [&](const Tensor& side) {
        return Tensor(side.shape(), side.dtype(),
                      [side, level, reference = pair.reference](std::size_t first, std::span<double> out) {
                          const std::vector<double> sizes = reference.values(first, out.size());
                          side.read(first, out);
                          for (std::size_t i = 0; i < out.size(); ++i) {
                              out[i] = std::abs(sizes[i]) < level ? out[i] : std::numeric_limits<double>::quiet_NaN();
                          }
                      });
    };
    return {masked(pair.reference), masked(pair.candidate)};
}

SmallPart surveyBelow(const TensorPair& whole, double level, const OutputNature& nature, const Job& job) {
    const TensorPair pair = valuesBelow(whole, level);
    const ValueSample sample(pair.reference);
    SliceMeasurer slices(pair.shape(), sample.floor, sample.significant, nature.kind == OutputKind::Values);
    Metrics metrics = measure(
        pair, job,
        {true, &sample, [&](const MeasuredBlock& block) { slices.add(block); }, slices.width(), slices.mostParts()});
    return {level, std::move(metrics), slices.finish()};
}

}  // namespace

std::optional<double> psnrOf(const Metrics& metrics) {
    if (!metrics.rmse) {
        return std::nullopt;
    }
    return *metrics.rmse == 0 ? HUGE_VAL : 20 * std::log10(metrics.reference.maxMagnitude / *metrics.rmse);
}

std::optional<double> Survey::topFiveOverlap() const {
    const std::size_t places = Ranking::longest * decisions.ranking.total();
    return nature.hasRanking() && places > 0 && places < metrics.count
               ? std::optional(static_cast<double>(decisions.sharedTopFive) / static_cast<double>(places))
               : std::nullopt;
}

Survey surveyPair(const TensorPair& pair, const OutputNature& nature, const Job& job, bool needsExactFloor) {
    ValueSample sample(pair.reference);
    SliceMeasurer slices(pair.shape(), sample.floor, sample.significant, nature.kind == OutputKind::Values);
    const DecisionReader reader(nature, pair.shape());
    const bool sharesThePass = reader.rowsAreInPlace() && (reader.width() == 1 || reader.width() == slices.width());
    std::vector<DecisionFigures> parts(slices.mostParts());
    const auto onBlock = [&](const MeasuredBlock& block) {
        if (sharesThePass) {
            reader.add(block, parts[block.values.part]);
        }
        slices.add(block);
    };
    const MeasureOptions options{needsExactFloor, &sample, onBlock, slices.width(), slices.mostParts()};
    Survey survey{.nature = nature, .metrics = measure(pair, job, options), .slices = slices.finish()};
    for (const DecisionFigures& part : parts) {
        survey.decisions.merge(part);
    }
    if (!sharesThePass) {
        survey.decisions = scanPair<DecisionFigures>(
            {withAxisLast(pair.reference, *nature.classAxis), withAxisLast(pair.candidate, *nature.classAxis)}, job,
            msg("Ranking classes"),
            [&](DecisionFigures& part, const PairBlock& block) {
                reader.add({.values = block, .isFinite = false}, part);
            },
            reader.width(), 64);
    }
    if (nature.rule == DecisionRule::Neighbour) {
        survey.decisions.decisions = findNeighbourFlips(pair, *nature.classAxis, job);
    }
    if (survey.metrics.exactMatches < survey.metrics.finitePairs) {
        // The sample may have missed a few very large values.
        sample.magnitudes.insert(sample.magnitudes.end(), sample.magnitudes.size() < pair.count() ? 1 : 0,
                                 survey.metrics.reference.maxMagnitude);
        for (const double level : levelsInGaps(sample.magnitudes)) {
            survey.smallParts.push_back(surveyBelow(pair, level, nature, job));
        }
    }
    return survey;
}

}  // namespace npuwb
