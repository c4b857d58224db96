#include "core/loss/pairing.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/loss/read/names.h"
#include "core/loss/words.h"

namespace npuwb {
namespace {

/// Prefers series with the same name in both logs, unless that would replace a total loss by one of its terms.
void preferSameName(LossSide& side, const LossSide& other) {
    const LossSeries* same = side.log->find(other.series->name);
    const auto isWhole = [](const LossSeries& series) { return lossRoleOf(series.name) >= LossRole::Training; };
    if (same != nullptr && same->axis == side.series->axis && (isWhole(*same) || !isWhole(*side.series))) {
        side.series = same;
    }
}

void alignLossAxes(LossComparison& comparison, const std::vector<LossSide*>& sides) {
    const auto anyOn = [&](LossAxis axis) {
        return std::ranges::any_of(sides, [&](const LossSide* side) { return side->series->axis == axis; });
    };
    comparison.axis = anyOn(LossAxis::Point)   ? LossAxis::Point
                      : anyOn(LossAxis::Epoch) ? LossAxis::Epoch
                                               : LossAxis::Step;
    for (LossSide* side : sides) {
        if (side->series->axis == comparison.axis) {
            continue;
        }
        if (comparison.axis == LossAxis::Point) {
            side->isCounted = true;
        } else if (contains(side->series->name, "epoch_")) {
            side->shift = 1;
        } else {
            const LossSide& other =
                **std::ranges::find(sides, LossAxis::Epoch, [](auto* one) { return one->series->axis; });
            throw Error(
                msg("{} counts by {} and {} by {}, so their points cannot be paired. Log both runs in the same way, or "
                    "give a pattern that finds the step.",
                    side->name, axisId(LossAxis::Step), other.name, axisId(LossAxis::Epoch)));
        }
    }
}

}  // namespace

void chooseLossSeries(LossComparison& comparison, const std::optional<std::string>& name) {
    std::vector<LossSide*> sides;
    std::ranges::transform(comparison.references, std::back_inserter(sides), [](LossSide& side) { return &side; });
    sides.push_back(&comparison.candidate);
    for (LossSide* side : sides) {
        side->series = name ? side->log->find(*name) : side->log->mainLoss();
        if (side->series == nullptr) {
            const std::vector<std::string> common = comparison.commonSeries();
            const Message names = listOf(side->log->names(), 20);
            throw Error::in(
                side->log->path,
                name ? msg("there is no series {}. The series are: {}.", inQuotes(*name), names)
                     : msg("no series has a name that suggests a loss. Choose one with --series: {}.", names),
                common.empty() ? std::nullopt : std::optional(Choice{"--series", common}));
        }
    }
    if (!name) {
        preferSameName(comparison.candidate, *sides.front());
        for (LossSide& reference : comparison.references) {
            preferSameName(reference, comparison.candidate);
        }
    }
    alignLossAxes(comparison, sides);
}

void pairLossPoints(LossComparison& comparison) {
    const LossSide& reference = comparison.reference();
    const LossSide& candidate = comparison.candidate;
    const double from = std::max(reference.firstX(), candidate.firstX());
    const double to = std::min(reference.lastX(), candidate.lastX());
    const auto pointsWithin = [&](const LossSide& side) {
        return from > to ? 0 : side.indexFrom(std::nextafter(to, INFINITY)) - side.indexFrom(from);
    };
    const std::size_t ofReference = pointsWithin(reference);
    const std::size_t ofCandidate = pointsWithin(candidate);
    const bool referenceLeads = ofCandidate == 0 || (ofReference > 0 && ofReference <= ofCandidate);
    const LossSide& sparse = referenceLeads ? reference : candidate;
    const LossSide& dense = referenceLeads ? candidate : reference;
    const auto pairUp = [&] {
        comparison.pairs.clear();
        comparison.nonFinitePairs = 0;
        for (std::size_t i = sparse.indexFrom(from), near = 0; i < sparse.size() && sparse.xAt(i) <= to; ++i) {
            const double x = sparse.xAt(i);
            while (near + 1 < dense.size() && dense.xAt(near + 1) - x < x - dense.xAt(near)) {
                ++near;
            }
            if (dense.xAt(near) != x && !comparison.isPairedByNearest) {
                continue;
            }
            const double own = sparse.series->y[i];
            const double other = dense.series->y[near];
            if (std::isfinite(own) && std::isfinite(other)) {
                comparison.pairs.push_back({x, referenceLeads ? own : other, referenceLeads ? other : own});
            } else {
                ++comparison.nonFinitePairs;
            }
        }
        return comparison.pairs.size() + comparison.nonFinitePairs;
    };
    const std::size_t exact = pairUp();
    // A run that broke before the other run's first point still gets a verdict.
    const bool hasBroken = comparison.firstNonFiniteSide() != nullptr || !candidate.log->nanLine.empty() ||
                           !candidate.log->crashLine.empty();
    if (from > to && !hasBroken) {
        throw Error(
            msg("The runs do not overlap: {} goes from {} to {}, and {} from {} to {}. Give logs of the same part of "
                "the training.",
                reference.name, lossStepText(reference.firstX()), lossStepText(reference.lastX()), candidate.name,
                lossStepText(candidate.firstX()), lossStepText(candidate.lastX())));
    }
    if (comparison.pointLimit && exact == 0 && !hasBroken) {
        throw Error(
            msg("The logs have no step in common, so they cannot be compared point by point. Log both runs at "
                "the same steps, or compare them as runs whose randomness was not fixed."));
    }
    const std::size_t available = referenceLeads ? ofReference : ofCandidate;
    if (!comparison.pointLimit && 10 * exact < 9 * available) {
        comparison.isPairedByNearest = true;
        pairUp();
    }
}

}  // namespace npuwb
