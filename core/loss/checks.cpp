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

std::size_t startingPoints(std::size_t count) {
    return std::max<std::size_t>(count / 100, 1);
}

Message driftAdvice(const LossComparison& comparison) {
    return comparison.references.size() > 1
               ? msg("Check the batch size and the learning rate, then try a more exact precision mode.")
               : msg("Run the reference again with other seeds, and add those runs as references. This shows how much "
                     "healthy runs differ from each other. If the difference remains, check the batch size and the "
                     "learning rate, then try a more exact precision mode.");
}

/// The zeros of the candidate that neither rounding nor an easy batch explains.
std::vector<std::size_t> deadPoints(const LossSide& reference, const LossSide& candidate) {
    constexpr double fewestDigits = 5;
    constexpr double smallestLoss = 1e-6;
    constexpr double easyBatchShare = 0.05;
    const std::vector<double>& values = candidate.series->worstValues();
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

void checkDead(LossComparison& comparison) {
    const LossSide& reference = comparison.reference();
    const LossSide& candidate = comparison.candidate;
    const std::vector<std::size_t> dead = deadPoints(reference, candidate);
    const std::string& name = candidate.series->name;
    const double x = candidate.xAt(dead.empty() ? 0 : dead.front());
    comparison.addCheck({"dead", name, failsIf(!dead.empty()), dead.size(), 0, name + ":dead"},
                        {.title = msg("the candidate is exactly 0 at {}", lossPlace(comparison.axis, x)),
                         .lines = {msg("The reference is {} there. Points that are 0: {} of {}.",
                                       reference.series->y[reference.indexNearest(x)], formatCount(dead.size()),
                                       formatCount(candidate.size()))},
                         .nextStep = msg("A loss of exactly 0 means that it was not computed, or that it underflowed. "
                                         "Check the input data and the loss scale at that step."),
                         .x = x,
                         .label = msg("First zero")});
}

/// A huge first loss would allow a spike of any size, so the limit for later points ignores the start of the
/// references.
double laterSpikeLimit(const LossComparison& comparison) {
    constexpr double mostRanges = 10;
    LossRange rest;
    for (const LossSide& reference : comparison.references) {
        const LossRange own =
            lossRangeOf(LossValues(reference.series->worstValues()).subspan(startingPoints(reference.size())));
        rest.include(own.low);
        rest.include(own.high);
    }
    const double scale = std::max(rest.width(), std::abs(rest.high));
    return rest.isEmpty() || scale == 0 ? INFINITY : rest.high + mostRanges * scale;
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
    const double laterLimit = laterSpikeLimit(comparison);
    // Before the reference's first point, a higher loss is normal.
    const std::size_t start = std::min(candidate.indexFrom(comparison.reference().firstX()), values.size() - 1);
    // Over 1 for a spike.
    const auto excess = [&](double value, std::size_t index) {
        const bool isLater = index > start + 2 * startingPoints(values.size());
        return !std::isfinite(value) ? 0
                                     : std::max({(value - range.high) / margin, (range.low - value) / margin, 0.0,
                                                 isLater ? (value - range.low) / (laterLimit - range.low) : 0});
    };
    std::size_t farthest = start;
    double widest = 0;
    std::optional<std::size_t> first;
    std::size_t spikes = 0;
    for (std::size_t i = start; i < values.size(); ++i) {
        const double own = excess(values[i], i);
        spikes += own > 1 ? 1 : 0;
        if (own > widest) {
            farthest = i;
            widest = own;
            first = !first && own > 1 ? i : first;
        }
    }
    const double x = candidate.xAt(first.value_or(0));
    const bool staysOut = excess(candidate.series->y.back(), values.size() - 1) > 1;
    const Message place = lossPlace(comparison.axis, x);
    comparison.addCheck(
        {"spike", candidate.series->name, staysOut ? Verdict::Fail : suspectIf(first.has_value()), widest, 1, "",
         spikes},
        {.title = staysOut ? msg("the candidate leaves the reference's range at {}", place)
                           : msg("the candidate has a spike at {}", place),
         .lines = {msg("It reaches {} at {}, where the reference is {}.", values[farthest],
                       lossPlace(comparison.axis, candidate.xAt(farthest)),
                       comparison.reference().series->y[comparison.reference().indexNearest(candidate.xAt(farthest))])},
         .nextStep = first == start ? driftAdvice(comparison) : lossOverflowAdvice(),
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
    std::size_t points = 0;
    for (const LossWindow& window : differing) {
        points += window.points;
    }
    comparison.addCheck({"windows", comparison.candidate.series->name, suspectIf(count > 0), widest, 1, "", points},
                        {.title = plural(count, "{} of {} windows differs", "{} of {} windows differ", count,
                                         comparison.windows.size()),
                         .lines = lossWindowSentences(comparison),
                         .nextStep = driftAdvice(comparison)});
}

/// A loss that falls by little can stay inside the band without learning at all.
void checkLearning(LossComparison& comparison) {
    constexpr double smallestShare = 0.5;
    const LossWindow& first = comparison.windows.front();
    const LossWindow& last = comparison.windows.back();
    const double fall = first.means.reference - last.means.reference;
    const double noise = lossLimits().standardErrors * (first.standardError + last.standardError);
    if (!(fall > std::max(noise, 2 * last.spread)) || !comparison.differingWindows().empty()) {
        return;
    }
    const double share = (first.means.candidate - last.means.candidate) / fall;
    const bool isBehind = last.means.candidate - last.means.reference > fall / 2;
    comparison.addCheck(
        {"learning", comparison.candidate.series->name, suspectIf(share < smallestShare && isBehind),
         isBehind ? 1 - share : 0, 1 - smallestShare},
        {.title = msg("the candidate learns too little"),
         .lines = {msg("The reference's loss falls from {} to {}, but the candidate's goes from {} to {}.",
                       Message::verbatim(formatNumber(first.means.reference, NumberStyle::Value)),
                       Message::verbatim(formatNumber(last.means.reference, NumberStyle::Value)),
                       Message::verbatim(formatNumber(first.means.candidate, NumberStyle::Value)),
                       Message::verbatim(formatNumber(last.means.candidate, NumberStyle::Value)))},
         .nextStep =
             msg("Check that the weights are updated. If the loss scale causes an overflow, every step is skipped.")});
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
    comparison.addCheck({"frozen", name, suspectIf(isFrozen), isFrozen ? repeats : 0, 0},
                        {.title = msg("the candidate's loss stops changing"),
                         .lines = {msg("It stays at {} until the end of the run, while the reference keeps changing.",
                                       candidate.back())},
                         .nextStep = msg("Check that new batches arrive, and that the weights are updated.")});
    const double allowed = std::max({mostNoiseRatio * lossNoise(reference), lastPrintedDigit(reference),
                                     lossLimits().level * std::abs(lossMedian(reference))});
    const double noise = lossNoise(candidate);
    comparison.addCheck(
        {"noise", name, suspectIf(noise > allowed), allowed > 0 ? noise / allowed : 0, 1},
        {.title = msg("the candidate is much noisier than the reference"),
         .lines = {msg("In the second half of the run, the candidate's noise is {} and the reference's is {}.", noise,
                       lossNoise(reference))},
         .nextStep = msg("Check that both runs use the same batch size, and that they log the same thing: either a "
                         "mean, or the loss of a single batch.")});
}

void checkPoints(LossComparison& comparison, double limit) {
    double widest = 0;
    for (const LossPair& pair : comparison.pairs) {
        widest = std::max(widest, std::isfinite(pair.relative()) ? std::abs(pair.relative()) : 0);
    }
    const LossPair first = comparison.firstOverLimit.value_or(LossPair());
    comparison.addCheck(
        {"points", comparison.candidate.series->name, failsIf(comparison.firstOverLimit.has_value()), widest, limit, "",
         comparison.pointsOverLimit},
        {.title = msg("the runs start to differ at {}", lossPlace(comparison.axis, first.x)),
         .lines = {msg("There the candidate is {} and the reference {} ({}).", first.candidate, first.reference,
                       signedPercent(first.relative())),
                   msg("With randomness fixed, each point must be within {} of the reference. Points outside this "
                       "limit: {} of {}.",
                       lossShareText(limit), formatCount(comparison.pointsOverLimit),
                       formatCount(comparison.pairs.size()))},
         .nextStep = first.x == comparison.pairs.front().x
                         ? msg("The runs differ from the first point. Check that both start from the same weights and "
                               "data, then compare the operator dumps of that step.")
                         : msg("Compare the operator dumps of that step, or run again in a more exact precision mode."),
         .x = first.x,
         .label = msg("Runs start to differ")});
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

/// Checks the last points against a wide limit, including values that a later one for the same step replaced.
void checkEnding(LossComparison& comparison) {
    const std::vector<LossSide>& references = comparison.references;
    const LossSide& candidate = comparison.candidate;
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
    comparison.addCheck(
        {"ending", name, suspectIf(outside > margin), margin > 0 ? outside / margin : 0, 1},
        {.title = isHigh ? msg("the candidate ends too high") : msg("the candidate ends too low"),
         .lines = {msg("It ends at {}, where the reference is between {} and {}.", ending, near.low, near.high)},
         .nextStep = driftAdvice(comparison)});
}

/// Healthy runs can have a wild `val_loss` at the start, and in a single later epoch.
void widenWindows(LossComparison& comparison) {
    const double share = lossLimits().otherSeries;
    for (LossWindow& window : comparison.windows) {
        window.high += share * std::abs(window.high);
        window.low -= share / (1 + share) * std::abs(window.low);
        window.margin += share * std::abs(window.means.reference);
        const bool isEarly = &window - comparison.windows.data() < 2;
        window.differs = !isEarly && (window.means.candidate < window.low || window.means.candidate > window.high);
    }
}

}  // namespace

void checkLossValues(LossComparison& comparison, LossStrictness strictness) {
    measurePoints(comparison);
    checkDead(comparison);
    const bool isMain = strictness == LossStrictness::Main;
    const bool hasEnough = comparison.pairs.size() >= fewestLossPoints;
    if (comparison.pointLimit && !comparison.pairs.empty()) {
        checkPoints(comparison, *comparison.pointLimit);
    }
    if (hasEnough && isMain) {
        checkSpikes(comparison);
    }
    if (hasEnough && isMain && !comparison.pointLimit) {
        checkWindows(comparison);
        checkLearning(comparison);
        checkMovement(comparison);
    } else if (hasEnough && !comparison.pointLimit) {
        widenWindows(comparison);
        if (comparison.differingWindows().size() > 1) {
            checkWindows(comparison);
        }
    }
    if (comparison.findings.empty() && (hasEnough || !isMain)) {
        checkEnding(comparison);
    }
}

}  // namespace npuwb
