// The check for NaN and Inf, in every loss of every run.

#include <algorithm>
#include <cmath>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/loss/checks.h"
#include "core/loss/words.h"

namespace npuwb {
namespace {

std::optional<LossFinding> nonFiniteFinding(const LossComparison& comparison, const LossSide& run) {
    const Message who = lossSideTitle(comparison, run);
    if (const std::optional<std::size_t> index = run.firstNonFinite()) {
        LossFinding finding{.title = msg("{} is {} at {}", who, run.series->worstValues()[*index],
                                         lossPlace(comparison.axis, run.xAt(*index))),
                            .x = run.xAt(*index),
                            .label = msg("First NaN or Inf")};
        if (*index > 0) {
            finding.lines.push_back(msg("Its last value before that is {}, at {}.", run.series->y[*index - 1],
                                        lossPlace(comparison.axis, run.xAt(*index - 1))));
        }
        finding.lines.push_back(
            std::isfinite(run.series->y[*index])
                ? msg("The log has this step again with a different value. This happens after a restart, or when "
                      "several devices write to one log.")
                : msg("Points that are NaN or Inf: {} of {}.", formatCount(run.nonFinite()), formatCount(run.size())));
        return finding;
    }
    for (const LossSeries* series : run.log->losses()) {
        const LossSide other = run.withSeries(series);
        const std::optional<std::size_t> index = other.firstNonFinite();
        if (index && (series->axis != LossAxis::Point || run.log->nanLine.empty())) {
            return LossFinding{
                .title = msg("{} of {} is {} at {}", series->name, who, series->worstValues()[*index],
                             lossPlace(other.shift != 0 ? comparison.axis : series->axis, other.xAt(*index))),
                .lines = {msg("Points that are NaN or Inf: {} of {}.", formatCount(other.nonFinite()),
                              formatCount(other.size()))}};
        }
    }
    // A gradient's norm can overflow for a few steps, but nothing healthy ends as NaN.
    for (const LossSeries& series : run.log->series) {
        const LossSeries* healthy = comparison.reference().log->find(series.name);
        if (std::isnan(series.y.back()) && healthy != nullptr && std::isfinite(healthy->y.back()) &&
            series.y.size() > 1 && std::isnan(series.y[series.y.size() - 2])) {
            return LossFinding{.title = msg("{} of {} ends as NaN", series.name, who)};
        }
    }
    if (!run.log->nanLine.empty()) {
        return LossFinding{.title = msg("{} reports a NaN or Inf", who),
                           .lines = {msg("Its log says: {}", inQuotes(run.log->nanLine))}};
    }
    return std::nullopt;
}

}  // namespace

void checkLossIsFinite(LossComparison& comparison) {
    const std::string& subject = comparison.candidate.series->name;
    std::vector<const LossSide*> runs = comparison.sides();
    std::ranges::stable_partition(runs, [first = comparison.firstNonFiniteSide()](auto* run) { return run == first; });
    for (const LossSide* run : runs) {
        const bool isCandidate = run == &comparison.candidate;
        const std::optional<LossFinding> found = nonFiniteFinding(comparison, *run);
        LossFinding finding = found.value_or(LossFinding());
        finding.nextStep = isCandidate ? lossOverflowAdvice()
                                       : msg("The reference itself has NaN or Inf, so check the model, its data and "
                                             "its learning rate before you suspect the NPU.");
        comparison.addCheck({isCandidate ? "nonfinite" : "reference-nonfinite", subject, failsIf(found.has_value()),
                             std::max<std::size_t>(run->nonFinite(), found ? 1 : 0), 0,
                             subject + (isCandidate ? ":nonfinite" : ":reference-nonfinite")},
                            std::move(finding));
    }
}

}  // namespace npuwb
