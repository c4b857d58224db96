#include "core/loss/checks.h"

#include <algorithm>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/loss/statistics.h"
#include "core/loss/words.h"

namespace npuwb {
namespace {

/// The last points are judged together, since one alone can be a hard batch.
constexpr std::size_t endingPoints = 3;

Message overflowAdvice() {
    return msg(
        "Look for an overflow: turn on dynamic loss scaling, and dump the steps before this one to find the first "
        "operator that overflows.");
}

Message driftAdvice(const LossComparison& comparison) {
    return comparison.references.size() > 1
               ? msg("Check batch size and learning rate, then try a more exact precision mode.")
               : msg("Run the reference again with other seeds, and add those runs as references, to see how far "
                     "healthy "
                     "runs lie apart. If the gap stays, check batch size and learning rate, then try a more exact "
                     "precision mode.");
}

LossSide withSeries(LossSide side, const LossSeries* series) {
    if (series->axis != side.series->axis) {
        side.shift = 0;
    }
    side.isCounted = false;
    side.series = series;
    return side;
}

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
                ? msg("The log gives this step again with another value, as after a restart or from another device.")
                : msg("Points that are NaN or Inf: {} of {}.", formatCount(run.nonFinite()), formatCount(run.size())));
        return finding;
    }
    for (const LossSeries* series : run.log->losses()) {
        const LossSide other = withSeries(run, series);
        const std::optional<std::size_t> index = other.firstNonFinite();
        if (index && (series->axis != LossAxis::Point || run.log->nanLine.empty())) {
            return LossFinding{
                .title = msg("{} of {} is {} at {}", series->name, who, series->worstValues()[*index],
                             lossPlace(other.shift != 0 ? comparison.axis : series->axis, other.xAt(*index))),
                .lines = {msg("Points that are NaN or Inf: {} of {}.", formatCount(other.nonFinite()),
                              formatCount(other.size()))}};
        }
    }
    if (!run.log->nanLine.empty()) {
        return LossFinding{.title = msg("{} reports a NaN or Inf", who),
                           .lines = {msg("Its log says: {}", inQuotes(run.log->nanLine))}};
    }
    return std::nullopt;
}

void checkFinite(LossComparison& comparison) {
    const std::string& subject = comparison.candidate.series->name;
    std::vector<const LossSide*> runs = comparison.sides();
    std::ranges::stable_partition(runs, [first = comparison.firstNonFiniteSide()](auto* run) { return run == first; });
    for (const LossSide* run : runs) {
        const bool isCandidate = run == &comparison.candidate;
        const std::optional<LossFinding> found = nonFiniteFinding(comparison, *run);
        LossFinding finding = found.value_or(LossFinding());
        finding.nextStep = isCandidate ? overflowAdvice()
                                       : msg("The reference itself is not finite, so look at the model, its data and "
                                             "its learning rate before the NPU.");
        comparison.addCheck({isCandidate ? "nonfinite" : "reference-nonfinite", subject, failsIf(found.has_value()),
                             std::max<std::size_t>(run->nonFinite(), found ? 1 : 0), 0,
                             subject + (isCandidate ? ":nonfinite" : ":reference-nonfinite")},
                            std::move(finding));
    }
}

/// The zeros of the candidate that neither rounding nor an easy batch explains.
std::vector<std::size_t> deadPoints(const LossSide& reference, const LossSide& candidate) {
    constexpr double fewestDigits = 5;
    constexpr double smallestLoss = 1e-6;
    constexpr double easyBatchShare = 0.05;
    const std::vector<double>& values = candidate.series->y;
    const double floor = std::max(fewestDigits * lastPrintedDigit(values), smallestLoss);
    const std::size_t block = std::max<std::size_t>(reference.size() / lossLimits().windows, 1);
    std::vector<std::size_t> dead;
    std::optional<std::size_t> measuredBlock;
    double smallest = 0;
    double usual = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != 0 || candidate.xAt(i) < reference.firstX()) {
            continue;
        }
        const std::size_t place = reference.indexNearest(candidate.xAt(i)) / block;
        if (std::exchange(measuredBlock, place) != place) {
            std::vector<double> around;
            for (std::size_t j = (std::max<std::size_t>(place, 1) - 1) * block;
                 j < std::min((place + 2) * block, reference.size()); ++j) {
                around.push_back(std::abs(reference.series->y[j]));
            }
            smallest = lossRangeOf(around).low;
            usual = lossMedian(around);
        }
        const bool staysZero = i + 2 < values.size() && values[i + 1] == 0 && values[i + 2] == 0;
        if (smallest > floor && (staysZero || smallest > easyBatchShare * usual)) {
            dead.push_back(i);
        }
    }
    return dead;
}

void checkDead(LossComparison& comparison, const LossSide& reference, const LossSide& candidate) {
    const std::vector<std::size_t> dead = deadPoints(reference, candidate);
    const std::string& name = candidate.series->name;
    const double x = candidate.xAt(dead.empty() ? 0 : dead.front());
    const bool isMain = candidate.series == comparison.candidate.series;
    comparison.addCheck(
        {"dead", name, failsIf(!dead.empty()), dead.size(), 0, name + ":dead"},
        {.title = msg("{} of the candidate is exactly 0 at {}", name,
                      lossPlace(isMain ? comparison.axis : candidate.series->axis, x)),
         .lines = {msg("The reference is {} there. Points that are 0: {} of {}.",
                       reference.series->y[reference.indexNearest(x)], formatCount(dead.size()),
                       formatCount(candidate.size()))},
         .nextStep = msg("A loss of exactly 0 means that it was not computed, or that it underflowed. Check the input "
                         "data and the loss scale at that step."),
         .x = isMain ? std::optional(x) : std::nullopt,
         .label = msg("First zero")});
}

void checkSpikes(LossComparison& comparison) {
    const LossSide& candidate = comparison.candidate;
    LossRange range;
    for (std::size_t i = 0; i < comparison.references.size(); ++i) {
        const LossRange own = lossRangeOf(comparison.references[i].series->worstValues(), comparison.spikeLimits[i]);
        range.include(own.low);
        range.include(own.high);
    }
    const double margin = std::max(range.spikeMargin(), comparison.pointLimit.value_or(0) * std::abs(range.high));
    if (range.isEmpty() || margin == 0) {
        return;
    }
    const std::vector<double>& values = candidate.series->worstValues();
    const auto excess = [&](double value) {
        return std::isfinite(value) ? std::max({value - range.high, range.low - value, 0.0}) / margin : 0;
    };
    // Before the reference's first point, a higher loss is normal.
    const std::size_t start = std::min(candidate.indexFrom(comparison.reference().firstX()), values.size() - 1);
    const LossValues judged = LossValues(values).subspan(start);
    const double farthest = std::ranges::max(judged, {}, excess);
    const auto first = std::ranges::find_if(judged, [&](double value) { return excess(value) > 1; });
    const double x =
        candidate.xAt(first == judged.end() ? 0 : start + static_cast<std::size_t>(first - judged.begin()));
    const bool staysOut = excess(candidate.series->y.back()) > 1;
    const Message place = lossPlace(comparison.axis, x);
    comparison.addCheck(
        {"spike", candidate.series->name, staysOut ? Verdict::Fail : suspectIf(first != judged.end()), excess(farthest),
         1},
        {.title = staysOut ? msg("the candidate leaves the reference's range at {}", place)
                           : msg("the candidate has a spike at {}", place),
         .lines = {msg("It reaches {}. The reference stays between {} and {}.", farthest, range.low, range.high)},
         .nextStep = first == judged.begin() ? driftAdvice(comparison) : overflowAdvice(),
         .x = x,
         .label = msg("Out of range")});
}

void checkWindows(LossComparison& comparison) {
    const std::vector<LossWindow> differing = comparison.differingWindows();
    double widest = 0;
    for (const LossWindow& window : comparison.windows) {
        const double outside = std::max(window.means.candidate - window.high, window.low - window.means.candidate);
        widest = std::max(widest, window.margin > 0 ? 1 + outside / window.margin : 0);
    }
    const std::size_t count = differing.size();
    comparison.addCheck({"windows", comparison.candidate.series->name, suspectIf(count > 0), widest, 1},
                        {.title = plural(count, "{} of {} windows differs", "{} of {} windows differ", count,
                                         comparison.windows.size()),
                         .lines = lossWindowSentences(comparison),
                         .nextStep = driftAdvice(comparison)});
}

/// A loss that falls by little can stay inside the band without learning at all.
void checkLearning(LossComparison& comparison) {
    constexpr double smallestShare = 0.25;
    const LossWindow& first = comparison.windows.front();
    const LossWindow& last = comparison.windows.back();
    const double fall = first.means.reference - last.means.reference;
    const double noise = lossLimits().standardErrors * (first.standardError + last.standardError);
    if (!(fall > std::max(noise, 2 * last.spread)) || !comparison.differingWindows().empty()) {
        return;
    }
    const double share = (first.means.candidate - last.means.candidate) / fall;
    const bool isBehind = last.means.candidate - last.means.reference > fall / 2;
    comparison.addCheck({"learning", comparison.candidate.series->name, suspectIf(share < smallestShare && isBehind),
                         isBehind ? 1 - share : 0, 1 - smallestShare},
                        {.title = msg("the candidate does not learn"),
                         .lines = {msg("The reference falls from {} to {}, and the candidate goes from {} to {}.",
                                       Message::verbatim(formatNumber(first.means.reference, NumberStyle::Value)),
                                       Message::verbatim(formatNumber(last.means.reference, NumberStyle::Value)),
                                       Message::verbatim(formatNumber(first.means.candidate, NumberStyle::Value)),
                                       Message::verbatim(formatNumber(last.means.candidate, NumberStyle::Value)))},
                         .nextStep = msg("Check that the weights are updated. With a loss scale that overflows, every "
                                         "step is skipped.")});
}

/// The means can agree while the candidate repeats one value, or jumps about.
void checkMovement(LossComparison& comparison) {
    constexpr std::size_t fewestPoints = 10;
    constexpr double mostNoiseRatio = 4;
    constexpr double fewestDigits = 10;
    std::vector<double> reference;
    std::vector<double> candidate;
    for (const LossPair& pair : std::span(comparison.pairs).subspan(comparison.pairs.size() / 2)) {
        reference.push_back(pair.reference);
        candidate.push_back(pair.candidate);
    }
    if (candidate.size() < fewestPoints) {
        return;
    }
    const std::string& name = comparison.candidate.series->name;
    const auto repeats = static_cast<std::size_t>(
        std::find_if(candidate.rbegin(), candidate.rend(), [&](double value) { return value != candidate.back(); }) -
        candidate.rbegin());
    const bool isFrozen = repeats >= fewestPoints && candidate.back() != 0 &&
                          lossRangeOf(LossValues(reference).last(repeats)).width() >
                              std::max(fewestDigits * lastPrintedDigit(candidate), 1e-3 * std::abs(candidate.back()));
    comparison.addCheck(
        {"frozen", name, suspectIf(isFrozen), isFrozen ? repeats : 0, 0},
        {.title = msg("the candidate's loss stops changing"),
         .lines = {msg("It repeats {} to the end of the run, while the reference goes on changing.", candidate.back())},
         .nextStep = msg("Check that new batches arrive, and that the weights are updated.")});
    const double allowed = std::max({mostNoiseRatio * lossNoise(reference), lastPrintedDigit(reference),
                                     lossLimits().level * std::abs(lossMedian(reference))});
    const double noise = lossNoise(candidate);
    comparison.addCheck(
        {"noise", name, suspectIf(noise > allowed), allowed > 0 ? noise / allowed : 0, 1},
        {.title = msg("the candidate is much noisier than the reference"),
         .lines = {msg("In the second half, its points scatter by {}, and those of the reference by {}.", noise,
                       lossNoise(reference))},
         .nextStep = msg("Check that both runs use the same batch size, and that both log a mean or both a single "
                         "batch.")});
}

void checkPoints(LossComparison& comparison, double limit) {
    double widest = 0;
    for (const LossPair& pair : comparison.pairs) {
        widest = std::max(widest, std::isfinite(pair.relative()) ? std::abs(pair.relative()) : 0);
    }
    const LossPair first = comparison.firstOverLimit.value_or(LossPair());
    comparison.addCheck(
        {"points", comparison.candidate.series->name, failsIf(comparison.firstOverLimit.has_value()), widest, limit},
        {.title = msg("the runs part at {}", lossPlace(comparison.axis, first.x)),
         .lines = {msg("There the candidate is {} and the reference {} ({}).", first.candidate, first.reference,
                       signedPercent(first.relative())),
                   msg("With randomness fixed, each point must be within {}. Points that are not: {} of {}.",
                       lossShareText(limit), formatCount(comparison.pointsOverLimit),
                       formatCount(comparison.pairs.size()))},
         .nextStep = first.x == comparison.pairs.front().x
                         ? msg("They differ from the first point: check that both runs start from the same weights and "
                               "data, then compare the operator dumps of that step.")
                         : msg("Compare the operator dumps of that step, or run again in a more exact precision mode."),
         .x = first.x,
         .label = msg("The runs part")});
}

void measurePoints(LossComparison& comparison) {
    const double limit = comparison.pointLimit.value_or(lossLimits().seeded);
    // Values that are almost equal can be printed one last digit apart.
    const double rounding = limit == 0 ? 0
                                       : 1.001 * std::max(lastPrintedDigit(comparison.reference().series->y),
                                                          lastPrintedDigit(comparison.candidate.series->y));
    double sum = 0;
    std::size_t measurable = 0;
    for (const LossPair& pair : comparison.pairs) {
        const double apart = std::abs(pair.relative());
        sum += std::isfinite(apart) ? apart : 0;
        measurable += std::isfinite(apart) ? 1 : 0;
        if (apart > limit && std::abs(pair.candidate - pair.reference) > rounding) {
            comparison.firstOverLimit = comparison.firstOverLimit.value_or(pair);
            ++comparison.pointsOverLimit;
        }
    }
    comparison.meanPointDifference = measurable > 0 ? sum / static_cast<double>(measurable) : NAN;
}

/// A wide limit for the end of a series: the last points of the compared one, with those that others replaced, and
/// losses such as `val_loss`, which differ more between healthy runs.
void checkEnding(LossComparison& comparison, const std::vector<LossSide>& references, const LossSide& candidate) {
    const double end = std::min(candidate.lastX(), references.front().lastX());
    LossRange near;
    LossRange whole;
    for (const LossSide& reference : references) {
        const LossValues values = LossValues(reference.series->worstValues()).first(reference.indexNearest(end) + 1);
        const std::size_t count = std::max(endingPoints, values.size() / lossLimits().windows);
        for (std::size_t i = 0; i < values.size(); ++i) {
            whole.include(values[i]);
            near.include(i + count >= values.size() ? values[i] : NAN);
        }
    }
    const LossValues values = LossValues(candidate.series->worstValues()).first(candidate.indexNearest(end) + 1);
    const LossValues last = values.last(std::min(endingPoints, values.size()));
    const bool hasExploded = last.back() > whole.high + whole.spikeMargin();
    const double ending = hasExploded ? last.back() : lossMedian({last.begin(), last.end()});
    if (near.isEmpty() || !std::isfinite(ending)) {
        return;
    }
    const double share = lossLimits().otherSeries;
    const bool isHigh = ending > near.high;
    const double margin =
        std::max({isHigh ? share * std::abs(near.high) : share / (1 + share) * std::abs(near.low), near.width(),
                  lossLimits().descent * whole.width(), comparison.pointLimit.value_or(0) * std::abs(near.high),
                  lastPrintedDigit(references.front().series->y)});
    const double outside = std::max({ending - near.high, near.low - ending, 0.0});
    const std::string& name = candidate.series->name;
    const bool isMain = candidate.series == comparison.candidate.series;
    comparison.addCheck(
        {"ending", name, suspectIf(outside > margin), margin > 0 ? outside / margin : 0, 1},
        {.title =
             isHigh ? msg("{} of the candidate ends too high", name) : msg("{} of the candidate ends too low", name),
         .lines = {msg("It ends at {}. There the reference is between {} and {}.", ending, near.low, near.high)},
         .nextStep =
             isMain ? driftAdvice(comparison) : msg("Choose the series {} to see its curves.", inQuotes(name))});
}

void checkOtherLosses(LossComparison& comparison) {
    for (const LossSeries* series : comparison.reference().log->losses()) {
        const LossSeries* own = comparison.candidate.log->find(series->name);
        if (series == comparison.reference().series) {
            continue;
        }
        std::vector<LossSide> references;
        for (const LossSide& reference : comparison.references) {
            if (const LossSeries* same = reference.log->find(series->name)) {
                references.push_back(withSeries(reference, same));
            }
        }
        if (comparison.isChosen || own == nullptr || own == comparison.candidate.series) {
            comparison.assessment.leftOut.push_back(series->name);
            continue;
        }
        const LossSide candidate = withSeries(comparison.candidate, own);
        checkDead(comparison, references.front(), candidate);
        checkEnding(comparison, references, candidate);
    }
}

}  // namespace

void checkLossValues(LossComparison& comparison) {
    measurePoints(comparison);
    checkFinite(comparison);
    checkDead(comparison, comparison.reference(), comparison.candidate);
    if (comparison.pointLimit && !comparison.pairs.empty()) {
        checkPoints(comparison, *comparison.pointLimit);
    }
    if (comparison.pairs.size() < fewestLossPoints) {
        return;
    }
    checkSpikes(comparison);
    if (!comparison.pointLimit) {
        checkWindows(comparison);
        checkLearning(comparison);
        checkMovement(comparison);
    }
    if (comparison.findings.empty()) {
        checkEnding(comparison, comparison.references, comparison.candidate);
    }
    checkOtherLosses(comparison);
}

}  // namespace npuwb
