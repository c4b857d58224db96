#include "core/loss/compare.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/loss/checks.h"
#include "core/loss/pairing.h"
#include "core/loss/windows.h"

namespace npuwb {
namespace {

using LossLogPointer = std::shared_ptr<const LossLog>;

LossLogPointer readOrReuseLog(const std::string& path, const LossRequest& request, const Job& job,
                              const LossResult* previous) {
    if (previous != nullptr && previous->request.pattern == request.pattern) {
        for (const LossComparison& comparison : previous->comparisons) {
            for (const LossSide* side : comparison.sides()) {
                if (side->log->path == path && side->log->isUnchanged()) {
                    return side->log;
                }
            }
        }
    }
    return std::make_shared<const LossLog>(readLossLog(path, request.pattern, job));
}

/// In the order of the request's paths.
std::vector<LossSide> readLossSides(const LossRequest& request, const Job& job, const LossResult* previous) {
    const std::vector<std::string> paths = request.paths();
    const std::vector<std::string> names = distinctNames(paths);
    std::vector<LossSide> sides(paths.size());
    std::vector<std::optional<Error>> errors(paths.size());
    parallelFor(paths.size(), [&](std::size_t i) {
        try {
            sides[i] = {names[i], readOrReuseLog(paths[i], request, i == 0 ? job : job.silent(), previous)};
        } catch (const Error& error) {
            errors[i] = error;
        }
    });
    for (const std::optional<Error>& error : errors) {
        if (error) {
            throw Error(*error);
        }
    }
    if (request.pattern &&
        std::ranges::none_of(sides, [](const LossSide& side) { return side.log->isReadByPattern; })) {
        throw Error(
            msg("The pattern {} finds no value in any log. Correct it or leave it out. These logs can be read without "
                "a pattern.",
                inQuotes(*request.pattern)));
    }
    return sides;
}

}  // namespace

const LossComparison& LossResult::worst() const {
    return *std::ranges::max_element(comparisons, {},
                                     [](const LossComparison& one) { return one.assessment.verdict(); });
}

std::vector<const LossSide*> LossResult::runs() const {
    std::vector<const LossSide*> all = worst().sides();
    all.pop_back();
    std::ranges::transform(comparisons, std::back_inserter(all),
                           [](const LossComparison& one) { return &one.candidate; });
    return all;
}

LossResult compareLoss(const LossRequest& request, const Job& job, const LossResult* previous) {
    if (request.tolerance && !request.seeded) {
        throw Error(msg("--tol is the limit for each point, so it needs --seeded."));
    }
    if (request.seeded && !request.moreReferences.empty()) {
        throw Error(msg("Seeded runs are compared point by point with one reference. Give only one reference."));
    }
    const std::vector<LossSide> sides = readLossSides(request, job, previous);
    const auto firstCandidate = sides.begin() + 1 + std::ssize(request.moreReferences);
    LossResult result{.request = request};
    for (auto candidate = firstCandidate; candidate != sides.end(); ++candidate) {
        job.throwIfCancelled();
        LossComparison comparison{.references = {sides.begin(), firstCandidate},
                                  .candidate = *candidate,
                                  .pointLimit = request.seeded
                                                    ? std::optional(request.tolerance.value_or(lossLimits().seeded))
                                                    : std::nullopt,
                                  .isChosen = request.series || request.pattern};
        chooseLossSeries(comparison, request.series);
        pairLossPoints(comparison);
        measureLossWindows(comparison);
        checkLossIsFinite(comparison);
        checkLossValues(comparison, LossStrictness::Main);
        checkLossCoverage(comparison, job);
        checkOtherLosses(comparison);
        const bool isSample =
            std::ranges::any_of(comparison.sides(), [](const LossSide* side) { return side->log->isSample; });
        comparison.assessment.stampAs(Evidence::Synthetic, isSample ? msg("Sample: trained on CPU") : Message());
        result.assessment.include(comparison.assessment, request.moreCandidates.empty() ? "" : candidate->name);
        result.comparisons.push_back(std::move(comparison));
    }
    return result;
}

}  // namespace npuwb
