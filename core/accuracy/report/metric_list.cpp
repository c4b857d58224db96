#include "core/accuracy/report/metric_list.h"

#include <fmt/core.h>

#include "core/accuracy/samples/samples.h"

namespace npuwb {
namespace {

Cell notYetComputed() {
    return Cell::number(std::nullopt, NumberStyle::General, msg("Not computed yet"));
}

Cell nonFiniteCell(const NonFiniteCounts& counts) {
    return Cell::verbatim(fmt::format("{} / {} / {}", formatCount(counts.nan), formatCount(counts.positiveInfinity),
                                      formatCount(counts.negativeInfinity)));
}

Cell approximately(Cell cell, bool isApproximate) {
    if (isApproximate && cell.value) {
        cell.style = NumberStyle::Approximate;
    }
    return cell;
}

std::vector<NamedMetric> listDecisions(const Comparison& comparison) {
    const Survey& survey = comparison.survey();
    const std::optional<DecisionCounts>& decisions = comparison.judgement.decisions;
    const Message otherKind = msg("This metric does not apply to this kind of output");
    return {
        {msg("Changed decisions"), changedCell(decisions)},
        {msg("Ties"), decisions ? Cell::count(decisions->ties) : changedCell(decisions)},
        {msg("Top-1 agreement"), topOneCell(comparison)},
        {msg("Top-5 in the same order"),
         Cell::number(survey.decisions.topFiveOrderShare(), NumberStyle::Percent, otherKind)},
        {msg("Top-5 overlap"),
         Cell::number(survey.topFiveOverlap(), NumberStyle::Percent, msg("Needs more than five classes"))},
        {msg("Lowest cosine of a row"), Cell::number(survey.decisions.lowestCosine, NumberStyle::Cosine, otherKind)},
        {msg("IoU"), Cell::number(survey.decisions.intersectionOverUnion(), NumberStyle::Cosine, otherKind)},
        {msg("PSNR (dB)"), Cell::number(survey.nature.kind == OutputKind::Image ? psnrOf(survey.metrics) : std::nullopt,
                                        NumberStyle::General, otherKind)}};
}

std::vector<NamedMetric> listDetails(const Comparison& comparison) {
    const Details details = comparison.details ? *comparison.details : Details();
    std::vector<NamedMetric> list = {
        {msg("Relative error, mean"), finiteMetric(details.relativeError.mean)},
        {msg("Relative error, max"), finiteMetric(details.relativeError.max)},
        {msg("Relative error, left out near zero"), Cell::count(details.relativeError.leftOut)},
    };
    for (const DType format : {DType::Float32, DType::Float16, DType::BFloat16}) {
        const auto distance = std::ranges::find(details.ulpDistances, format, &UlpDistance::format);
        const bool isKnown = distance != details.ulpDistances.end();
        list.push_back({msg("ULP distance in {}, median", dtypeName(format)),
                        approximately(finiteMetric(isKnown ? std::optional(distance->median) : std::nullopt),
                                      comparison.metrics().percentilesAreApproximate)});
        list.push_back({msg("ULP distance in {}, max", dtypeName(format)),
                        finiteMetric(isKnown ? std::optional(distance->max) : std::nullopt)});
    }
    for (const auto& [name, value] : details.peerView.figures()) {
        list.push_back({Message::verbatim("msaccucmp " + name),
                        Cell::number(value, name == "CosineSimilarity" ? NumberStyle::Cosine : NumberStyle::General)});
    }
    list.push_back(
        {Message::verbatim("msaccucmp StandardDeviation"), Cell::verbatim(details.peerView.standardDeviation)});
    for (NamedMetric& metric : list) {
        metric.value = comparison.details ? metric.value : notYetComputed();
    }
    return list;
}

}  // namespace

Cell finiteMetric(std::optional<double> value, NumberStyle style) {
    return Cell::number(value, style, msg("There are no values to compute it from"));
}

Cell cosineCell(std::optional<double> cosine) {
    return Cell::number(cosine, NumberStyle::Cosine, msg("Undefined: one side is all zero, or no pair is finite"));
}

Cell overLimitCell(const Comparison& comparison) {
    return comparison.failures ? overLimitCell(comparison, comparison.failures->overLimit) : notYetComputed();
}

Cell overLimitCell(const Comparison& comparison, std::size_t count) {
    const ElementLimit limit = elementLimitOf(comparison);
    return limit.isApplied && !limit.isAbsolute
               ? Cell::count(count, Tone::Bad)
               : Cell::number(std::nullopt, NumberStyle::General, msg("Criteria replace the mode's limit"));
}

Cell figureCell(const OutputCheck& one) {
    const bool isNearOne = one.check.figure > 0.99 && one.check.figure < 1 && one.check.limit > 0.9;
    return Cell::number(one.check.figure, isNearOne ? NumberStyle::Cosine : NumberStyle::General);
}

Cell topOneCell(const Comparison& comparison) {
    return Cell::number(comparison.survey().decisions.topOneShare(), NumberStyle::Percent,
                        msg("This output contains no class scores"));
}

Cell changedCell(const std::optional<DecisionCounts>& decisions) {
    if (!decisions) {
        return Cell::number(std::nullopt, NumberStyle::General, msg("This output contains no class scores"));
    }
    Cell cell = Cell::count(decisions->changed, Tone::Bad);
    cell.hint = describeDecisions(*decisions);
    return cell;
}

Message describeDecisions(const DecisionCounts& decisions) {
    const Message changed = msg("{} of {} changed", formatCount(decisions.changed), formatCount(decisions.total));
    return decisions.ties == 0
               ? changed
               : plural(decisions.ties, "{}, and {} tie", "{}, and {} ties", changed, formatCount(decisions.ties));
}

std::vector<NamedMetric> listMetrics(const Comparison& comparison, bool withDetails) {
    const Metrics& metrics = comparison.metrics();
    std::vector<NamedMetric> list = {
        {msg("Elements"), Cell::count(metrics.count)},
        {msg("Exact matches"), Cell::count(metrics.exactMatches)},
        {msg("Over limit"), overLimitCell(comparison)},
        {msg("NaN/Inf mismatches"), Cell::count(metrics.nonFiniteMismatches, Tone::Bad)},
        {msg("Reference NaN / +Inf / -Inf"), nonFiniteCell(metrics.reference.nonFinite)},
        {msg("Candidate NaN / +Inf / -Inf"), nonFiniteCell(metrics.candidate.nonFinite)},
        {msg("Worst error"), finiteMetric(metrics.maxScaledDiff)},
        {msg("Max diff"), finiteMetric(metrics.maxDiff)},
        {msg("Max diff at"), metrics.maxDiffIndex ? Cell::verbatim(comparison.aligned().locate(*metrics.maxDiffIndex))
                                                  : finiteMetric(std::nullopt)},
        {msg("Mean diff"), finiteMetric(metrics.meanDiff)},
    };
    for (std::size_t i = 0; i < reportedPercentiles.size(); ++i) {
        const Cell value = finiteMetric(metrics.percentiles ? std::optional(metrics.percentiles->at(i)) : std::nullopt);
        list.push_back({msg("Percentile {} of |d|", formatNumber(reportedPercentiles.at(i), NumberStyle::Exact)),
                        approximately(value, metrics.percentilesAreApproximate)});
    }
    list.insert(list.end(), {
                                {msg("Cosine"), cosineCell(metrics.cosine)},
                                {msg("1 − cosine"), finiteMetric(metrics.oneMinusCosine)},
                                {msg("Relative L2"), finiteMetric(metrics.relativeL2)},
                                {msg("RMSE"), finiteMetric(metrics.rmse)},
                                {msg("SNR (dB)"), finiteMetric(metrics.snrDecibels)},
                                {msg("Bias (mean d)"), finiteMetric(metrics.bias)},
                                {msg("Share of d above zero"), finiteMetric(metrics.shareAbove, NumberStyle::Percent)},
                            });
    std::ranges::move(listDecisions(comparison), std::back_inserter(list));
    if (withDetails) {
        std::ranges::move(listDetails(comparison), std::back_inserter(list));
    }
    return list;
}

Message describeCriteria(const Comparison& comparison) {
    std::vector<std::string> texts;
    std::ranges::transform(comparison.criteria, std::back_inserter(texts), &Criterion::text);
    return comparison.toleranceHoldsBesideCriteria ? msg("{}, and your tolerance of {}", listOf(texts),
                                                         formatNumber(comparison.tolerance, NumberStyle::Setting))
                                                   : listOf(texts);
}

}  // namespace npuwb
