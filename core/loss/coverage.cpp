// The gaps of a loss comparison.

#include <algorithm>

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/io/sha256.h"
#include "core/loss/checks.h"
#include "core/loss/read/names.h"
#include "core/loss/statistics.h"
#include "core/loss/windows.h"
#include "core/loss/words.h"

namespace npuwb {
namespace {

double usualSpacing(const LossSide& side) {
    std::vector<double> spacings;
    for (std::size_t i = 1; i < side.size(); ++i) {
        spacings.push_back(side.xAt(i) - side.xAt(i - 1));
    }
    return spacings.empty() ? 0 : lossMedian(std::move(spacings));
}

struct MissingStretch {
    double from = 0;
    double to = 0;
};

/// Where `other` has points and `side` has none, beyond what logging less often explains.
std::vector<MissingStretch> missingStretches(const LossSide& side, const LossSide& other) {
    constexpr double mostSpacings = 3;
    const double spacing = usualSpacing(side);
    const double slack = std::max(0.0, spacing - usualSpacing(other));
    std::vector<MissingStretch> missing = {{other.firstX(), side.firstX() - slack},
                                           {side.lastX() + slack, other.lastX()}};
    const auto spacingAt = [&](std::size_t i) { return i > 0 && i < side.size() ? side.xAt(i) - side.xAt(i - 1) : 0; };
    for (std::size_t i = 1; i < side.size(); ++i) {
        const double usual = std::max(spacing, std::min(spacingAt(i - 1), spacingAt(i + 1)));
        if (spacingAt(i) > (slack > 0 ? mostSpacings : 1.5) * usual) {
            const MissingStretch hole{side.xAt(i - 1) + usual / 2, side.xAt(i) - usual / 2};
            if (other.indexFrom(hole.to) > other.indexFrom(hole.from)) {
                missing.push_back(hole);
            }
        }
    }
    std::erase_if(missing, [](const MissingStretch& stretch) { return stretch.to <= stretch.from; });
    return missing;
}

void checkLength(LossComparison& comparison, const LossSide& side, const LossSide& other) {
    const std::vector<MissingStretch> missing = missingStretches(side, other);
    double sum = 0;
    for (const MissingStretch& stretch : missing) {
        sum += stretch.to - stretch.from;
    }
    if (sum <= lossLimits().missingShare * (other.lastX() - other.firstX())) {
        return;
    }
    const MissingStretch longest = std::ranges::max(missing, {}, [](const auto& one) { return one.to - one.from; });
    const auto place = [&](double x) { return lossPlace(comparison.axis, x); };
    const Message who = lossSideTitle(comparison, side);
    LossFinding finding{.nextStep = msg("Give logs that cover the same steps. If a run stopped, check why.")};
    if (longest.from >= side.lastX()) {
        finding.title = msg("{} ends early", who);
        finding.lines = {msg("{} ends at {}, but {} continues to {}.", side.name, place(side.lastX()), other.name,
                             place(other.lastX()))};
    } else if (longest.to <= side.firstX()) {
        finding.title = msg("{} starts late", who);
        finding.lines = {
            msg("{} starts at {}, and {} at {}.", side.name, place(side.firstX()), other.name, place(other.firstX()))};
    } else {
        const std::size_t after = side.indexFrom(longest.to);
        finding.title = msg("{} is missing a part of the run", who);
        finding.lines = {
            msg("{} has no point between {} and {}.", side.name, place(side.xAt(after - 1)), place(side.xAt(after)))};
    }
    comparison.addGap(&side == &comparison.candidate ? "short" : "reference-short", std::move(finding));
}

void checkLog(LossComparison& comparison, const LossSide& side) {
    const Message who = lossSideTitle(comparison, side);
    const std::string role = &side == &comparison.candidate ? "" : "reference-";
    if (!side.log->crashLine.empty()) {
        comparison.addGap(
            role + "crash",
            {.title = msg("{} ends in a crash", who),
             .lines = {msg("After its last point, {} says: {}", side.name, inQuotes(side.log->crashLine))},
             .nextStep = msg("To find the cause, run: npuwb doctor {}", shellWord(side.log->path))});
    }
    for (const Message& gap : side.log->gaps) {
        comparison.addGap(role + "unread", {.title = msg("the log of {} is not complete", who),
                                            .lines = {msg("{}: {}", side.name, gap)},
                                            .nextStep = msg("Look at that part of the log, or run again.")});
    }
    const LossSeries& series = *side.series;
    if (series.x.back() - series.lastLogged > lossLimits().missingShare * (series.x.back() - series.x.front())) {
        comparison.addGap(role + "restart",
                          {.title = msg("{} was restarted and did not finish", who),
                           .lines = {msg("{} ends at {}. Its later points come from an earlier attempt.", side.name,
                                         lossPlace(series.axis, series.lastLogged))},
                           .nextStep = msg("Give the log of one whole run.")});
    }
    if (series.replaced > 0) {
        comparison.assessment.leftOut.push_back(side.name + ":replaced");
    }
}

bool isSameLog(const LossLog& first, const LossLog& second, bool mayBeEqual, const Job& job) {
    if (first.path == second.path || isSameFile(first.path, second.path)) {
        return true;
    }
    const auto isCopy = [&](const auto& one, const auto& other) {
        return one.second.size == other.second.size && one.second.size > 0 &&
               sha256(*openFile(one.first), job) == sha256(*openFile(other.first), job);
    };
    return !mayBeEqual && std::ranges::equal(first.series, second.series, {}, &LossSeries::y, &LossSeries::y) &&
           std::ranges::equal(first.files, second.files, isCopy);
}

void checkRunsDiffer(LossComparison& comparison, const Job& job) {
    const std::vector<const LossSide*> sides = comparison.sides();
    for (std::size_t i = 1; i < sides.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (isSameLog(*sides[i]->log, *sides[j]->log, comparison.pointLimit.has_value(), job)) {
                comparison.addGap("same",
                                  {.title = msg("the same log was given twice"),
                                   .lines = {msg("{} and {} are the same file, or one is a copy of the other.",
                                                 sides[j]->name, sides[i]->name)},
                                   .nextStep = msg("Give the logs of different runs. If the logs are equal because "
                                                   "randomness was fixed, compare them as seeded runs.")});
                return;
            }
        }
    }
}

void checkSeriesMatch(LossComparison& comparison) {
    const std::string& name = comparison.candidate.series->name;
    const Message advice = msg("Choose the series by its name, or give a pattern that finds the loss.");
    if (!comparison.isChosen && !namesALoss(name)) {
        comparison.addGap("series",
                          {.title = msg("no loss was found"),
                           .lines = {msg("{} was compared, but its name does not suggest a loss.", inQuotes(name))},
                           .nextStep = advice});
        return;
    }
    const auto isWhole = [](const std::string& series) {
        const LossRole role = lossRoleOf(series);
        return role >= LossRole::Training || (role <= LossRole::Unnamed && role != LossRole::None);
    };
    for (const LossSide& reference : comparison.references) {
        const std::string& other = reference.series->name;
        const bool isSameName = wordsOf(consoleName(other)) == wordsOf(consoleName(name));
        const bool areOnlyLosses =
            reference.log->losses().size() == 1 && comparison.candidate.log->losses().size() == 1 &&
            (lossRoleOf(other) == LossRole::Evaluation) == (lossRoleOf(name) == LossRole::Evaluation);
        if (!isSameName && !areOnlyLosses && !(isWhole(other) && isWhole(name))) {
            comparison.addGap("series", {.title = msg("the logs have no main loss in common"),
                                         .lines = {msg("{} was compared with {}, which may be a different loss.",
                                                       inQuotes(name), inQuotes(other))},
                                         .nextStep = advice});
            return;
        }
    }
}

/// A broken reference would let any candidate pass.
void checkReference(LossComparison& comparison, const LossSide& reference) {
    constexpr double mostGrowth = 10;
    const LossValues values = reference.series->y;
    const LossRange early = lossRangeOf(values.first((values.size() + 1) / 2));
    const double scale = std::max(std::abs(early.low), std::abs(early.high));
    const bool isAllZero = std::ranges::all_of(values, [](double value) { return value == 0; });
    if (isAllZero || (std::isfinite(values.back()) && values.back() > mostGrowth * scale)) {
        comparison.addGap(
            "reference-broken",
            {.title = msg("the reference itself does not train"),
             .lines = {msg("{} starts at {} and ends at {}.", reference.name, values.front(), values.back())},
             .nextStep = msg("Check that the logs are not swapped, and that the reference run is healthy.")});
    }
}

void checkBand(LossComparison& comparison) {
    constexpr double widestNoiseShare = 0.5;
    constexpr double widestSpreadShare = 0.25;
    constexpr std::size_t longWindow = 10;
    const LossWindow& last = comparison.windows.back();
    const double level = std::abs(last.means.reference);
    const double descent = lossDescent(comparison.windows);
    const double noise = lossLimits().standardErrors * last.standardError;
    if (last.points < longWindow && noise > std::max(widestNoiseShare * level, lossLimits().level * descent)) {
        comparison.addGap("noisy", {.title = msg("there are too few points for this much noise"),
                                    .lines = {msg("At the end, the reference is about {}, and its noise could hide a "
                                                  "difference of {}.",
                                                  last.means.reference, noise)},
                                    .nextStep = msg("Log the loss more often, or log its mean over many steps.")});
    }
    if (last.spread > std::max({widestSpreadShare * descent, 2 * noise, 2 * lossLimits().level * level})) {
        comparison.addGap("references-differ",
                          {.title = msg("the references do not agree with each other"),
                           .lines = {msg("In the last window, their mean is {} and they differ by {}.",
                                         last.means.reference, last.spread)},
                           .nextStep = msg("Give only healthy runs with the same settings as references.")});
    }
}

}  // namespace

void checkLossLengths(LossComparison& comparison) {
    checkLength(comparison, comparison.candidate, comparison.reference());
    for (const LossSide& reference : comparison.references) {
        checkLength(comparison, reference, comparison.candidate);
    }
}

void checkLossCoverage(LossComparison& comparison, const Job& job) {
    for (const LossSide* side : comparison.sides()) {
        checkLog(comparison, *side);
    }
    checkRunsDiffer(comparison, job);
    checkSeriesMatch(comparison);
    checkLossLengths(comparison);
    for (const LossSide& reference : comparison.references) {
        checkReference(comparison, reference);
    }
    const std::size_t pairs = comparison.pairs.size();
    if (pairs < fewestLossPoints) {
        comparison.addGap("few-points", {.title = msg("too few points"),
                                         .lines = {msg("A verdict needs {} paired points; these logs have {}.",
                                                       fewestLossPoints, formatCount(pairs))},
                                         .nextStep = msg("Train for longer, or log the loss more often.")});
    } else if (!comparison.pointLimit) {
        checkBand(comparison);
    } else if (2 * (pairs + comparison.nonFinitePairs) <
                   std::min(comparison.reference().size(), comparison.candidate.size()) &&
               comparison.assessment.gaps.empty()) {
        comparison.addGap("unpaired", {.title = msg("the logs have few steps in common"),
                                       .lines = {msg("Steps that both logs have: {}.", formatCount(pairs))},
                                       .nextStep = msg("Log both runs at the same steps.")});
    }
}

}  // namespace npuwb
