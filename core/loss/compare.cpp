#include "core/loss/compare.h"

#include <array>
#include <cmath>
#include <span>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/parallel.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

using LossLogPointer = std::shared_ptr<const LossLog>;

LossLogPointer readOrReuseLog(const std::string& path, const LossRequest& request, const Job& job,
                              const LossResult* previous) {
    if (previous != nullptr && previous->request.pattern == request.pattern) {
        for (const LossLogPointer& log : {previous->reference.log, previous->candidate.log}) {
            if (log->path == path && log->isUnchanged()) {
                return log;
            }
        }
    }
    return std::make_shared<const LossLog>(readLossLog(path, request.pattern, job));
}

void chooseLossSeries(LossResult& result) {
    const std::optional<std::string>& name = result.request.series;
    LossSide& reference = result.reference;
    LossSide& candidate = result.candidate;
    for (LossSide* side : {&reference, &candidate}) {
        side->series = name ? side->log->find(*name) : side->log->mainLoss();
        if (side->series == nullptr) {
            const std::vector<std::string> common = result.commonSeries();
            const Message names = listOf(side->log->names(), 20);
            throw Error::in(side->log->path,
                            name ? msg("there is no series {}. It has: {}.", inQuotes(*name), names)
                                 : msg("no series is named as a loss. Choose one with --series: {}.", names),
                            common.empty() ? std::nullopt : std::optional(Choice{"--series", common}));
        }
    }
    // Like is compared with like where both logs have it.
    const auto mayReplace = [&](const LossSeries* series, const LossSide& side) {
        return !name && series != nullptr && series->axis == side.series->axis;
    };
    if (const LossSeries* same = candidate.log->find(reference.series->name); mayReplace(same, candidate)) {
        candidate.series = same;
    } else if (const LossSeries* other = reference.log->find(candidate.series->name); mayReplace(other, reference)) {
        reference.series = other;
    }
}

void alignLossAxes(LossResult& result) {
    result.axis = result.reference.series->axis;
    if (result.axis == result.candidate.series->axis) {
        return;
    }
    for (const auto& [side, other] :
         {std::pair(&result.reference, &result.candidate), std::pair(&result.candidate, &result.reference)}) {
        if (other->series->axis == LossAxis::Epoch && side->series->axis == LossAxis::Step &&
            contains(side->series->name, "epoch_")) {
            side->shift = 1;
            result.axis = LossAxis::Epoch;
            return;
        }
    }
    throw Error(
        msg("{} counts by {} and {} by {}, so their points cannot be paired. Log both runs in the same way, or "
            "give a pattern that finds the step.",
            result.reference.name, axisId(result.axis), result.candidate.name, axisId(result.candidate.series->axis)));
}

void findNonFiniteLoss(LossSide& side) {
    for (std::size_t i = 0; i < side.series->y.size(); ++i) {
        if (!std::isfinite(side.series->y[i])) {
            side.firstNonFinite = side.firstNonFinite.value_or(i);
            ++side.nonFinite;
        }
    }
}

std::size_t lossPointsWithin(const LossSide& side, double from, double to) {
    return static_cast<std::size_t>(std::ranges::count_if(
        side.series->x, [&](double x) { return x + side.shift >= from && x + side.shift <= to; }));
}

void pairLossPoints(LossResult& result) {
    const LossSide& reference = result.reference;
    const LossSide& candidate = result.candidate;
    const auto last = [](const LossSide& side) { return side.xAt(side.series->x.size() - 1); };
    const double from = std::max(reference.xAt(0), candidate.xAt(0));
    const double to = std::min(last(reference), last(candidate));
    if (from > to) {
        const auto count = [](double x) { return formatNumber(x, NumberStyle::Count); };
        throw Error(
            msg("The runs have no stretch in common: {} goes from {} to {}, and {} from {} to {}. Give logs of "
                "the same part of the training.",
                reference.name, count(reference.xAt(0)), count(last(reference)), candidate.name,
                count(candidate.xAt(0)), count(last(candidate))));
    }
    const std::size_t ofReference = lossPointsWithin(reference, from, to);
    const std::size_t ofCandidate = lossPointsWithin(candidate, from, to);
    const bool referenceLeads = ofCandidate == 0 || (ofReference > 0 && ofReference <= ofCandidate);
    const LossSide& sparse = referenceLeads ? reference : candidate;
    const LossSide& dense = referenceLeads ? candidate : reference;
    const auto pairUp = [&] {
        result.pairs.clear();
        result.nonFinitePairs = 0;
        for (std::size_t i = 0, near = 0; i < sparse.series->x.size() && sparse.xAt(i) <= to; ++i) {
            const double x = sparse.xAt(i);
            while (near + 1 < dense.series->x.size() && dense.xAt(near + 1) - x < x - dense.xAt(near)) {
                ++near;
            }
            if (x < from || (dense.xAt(near) != x && !result.isPairedByNearest)) {
                continue;
            }
            const double own = sparse.series->y[i];
            const double other = dense.series->y[near];
            if (std::isfinite(own) && std::isfinite(other)) {
                result.pairs.push_back({x, referenceLeads ? own : other, referenceLeads ? other : own});
            } else {
                ++result.nonFinitePairs;
            }
        }
        return result.pairs.size() + result.nonFinitePairs;
    };
    const std::size_t exact = pairUp();
    if (result.request.seeded && exact == 0) {
        throw Error(
            msg("The logs have no step in common, so they cannot be compared point by point. Log both runs at "
                "the same steps, or compare them as runs whose randomness was not fixed."));
    }
    if (!result.request.seeded && 2 * exact < (referenceLeads ? ofReference : ofCandidate)) {
        result.isPairedByNearest = true;
        pairUp();
    }
}

LossWindow measureLossWindow(std::span<const LossPair> pairs, bool isJudged) {
    LossWindow window{.from = pairs.front().x, .to = pairs.back().x, .points = pairs.size()};
    const auto count = static_cast<double>(pairs.size());
    double squares = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        window.means.reference += pairs[i].reference / count;
        window.means.candidate += pairs[i].candidate / count;
        if (i > 0) {
            squares += std::pow(pairs[i].reference - pairs[i - 1].reference, 2) +
                       std::pow(pairs[i].candidate - pairs[i - 1].candidate, 2);
        }
    }
    if (pairs.size() > 1) {
        window.standardError = std::sqrt(squares / (count - 1) / (2 * count));
    }
    if (isJudged) {
        window.differs = std::abs(window.means.relative()) > lossLimits().relative &&
                         std::abs(window.means.candidate - window.means.reference) >
                             lossLimits().standardErrors * window.standardError.value_or(0);
    }
    return window;
}

void judgeLoss(LossResult& result) {
    const std::size_t count = result.pairs.size();
    const bool hasEnough = count >= lossLimits().fewestPoints;
    const std::size_t windows = std::min(lossLimits().windows, count);
    for (std::size_t i = 0; i < windows; ++i) {
        const std::size_t first = count * i / windows;
        result.windows.push_back(
            measureLossWindow(std::span(result.pairs).subspan(first, count * (i + 1) / windows - first), hasEnough));
    }
    std::size_t measurable = 0;
    for (const LossPair& pair : result.pairs) {
        const double apart = std::abs(pair.relative());
        if (std::isfinite(apart)) {
            result.meanPointDifference += apart;
            ++measurable;
        }
        if (apart > lossLimits().relative) {
            result.firstOverLimit = result.firstOverLimit.value_or(pair);
            ++result.pointsOverLimit;
        }
    }
    result.meanPointDifference = measurable > 0 ? result.meanPointDifference / static_cast<double>(measurable) : NAN;
    const std::string& series = result.candidate.series->name;
    std::vector<Assessment::Check>& checks = result.assessment.checks;
    if (const LossSide* broken = result.firstNonFiniteSide()) {
        checks.push_back({"nonfinite", series, Verdict::Fail, broken->nonFinite, 0,
                          series + (broken == &result.reference ? ":reference-nonfinite" : ":nonfinite")});
    } else if (hasEnough || result.request.seeded) {
        const std::size_t differing = result.differingWindows().size();
        checks.push_back({"differing-windows", series, suspectIf(differing > 0), differing, 0});
        if (result.request.seeded) {
            checks.push_back(
                {"points-over-limit", series, failsIf(result.pointsOverLimit > 0), result.pointsOverLimit, 0});
        }
    }
    const bool isSample = result.reference.log->isSample || result.candidate.log->isSample;
    result.assessment.stampAs(Evidence::Synthetic, isSample ? msg("Sample: trained on CPU") : Message());
}

}  // namespace

const LossLimits& lossLimits() {
    static const LossLimits limits = [] {
        const Json facts = loadFacts("loss_curves.json");
        const auto value = [&](const char* name) { return facts.at(name).at("value"); };
        return LossLimits{value("relative_limit"), value("standard_errors"), value("windows"), value("fewest_points")};
    }();
    return limits;
}

double LossPair::relative() const {
    return candidate == reference ? 0 : (candidate - reference) / std::abs(reference);
}

std::vector<LossWindow> LossResult::differingWindows() const {
    std::vector<LossWindow> found;
    std::ranges::copy_if(windows, std::back_inserter(found), [](const LossWindow& one) { return one.differs == true; });
    return found;
}

const LossSide* LossResult::firstNonFiniteSide() const {
    if (!reference.firstNonFinite || !candidate.firstNonFinite) {
        return candidate.firstNonFinite ? &candidate : reference.firstNonFinite ? &reference : nullptr;
    }
    return reference.xAt(*reference.firstNonFinite) <= candidate.xAt(*candidate.firstNonFinite) ? &reference
                                                                                                : &candidate;
}

std::vector<std::string> LossResult::commonSeries() const {
    std::vector<std::string> names = reference.log->names();
    std::erase_if(names, [&](const std::string& name) { return candidate.log->find(name) == nullptr; });
    return names;
}

LossResult compareLoss(const LossRequest& request, const Job& job, const LossResult* previous) {
    const std::vector<std::string> paths = request.paths();
    std::array<LossLogPointer, 2> logs;
    std::array<std::optional<Error>, 2> errors;
    parallelFor(logs.size(), [&](std::size_t i) {
        try {
            logs[i] = readOrReuseLog(paths[i], request, i == 0 ? job : job.silent(), previous);
        } catch (const Error& error) {
            errors[i] = error;
        }
    });
    for (const std::optional<Error>& error : errors) {
        if (error) {
            throw Error(*error);
        }
    }
    if (request.pattern && !logs[0]->isReadByPattern && !logs[1]->isReadByPattern) {
        throw Error(
            msg("The pattern {} finds no value in either log. Correct it, or leave it out: both can be read "
                "without one.",
                inQuotes(*request.pattern)));
    }
    const std::vector<std::string> names = distinctNames(paths);
    LossResult result{.request = request,
                      .reference = {.name = names[0], .log = logs[0]},
                      .candidate = {.name = names[1], .log = logs[1]}};
    chooseLossSeries(result);
    alignLossAxes(result);
    findNonFiniteLoss(result.reference);
    findNonFiniteLoss(result.candidate);
    pairLossPoints(result);
    judgeLoss(result);
    return result;
}

}  // namespace npuwb
