// The losses beside the main one.

#include <algorithm>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/loss/checks.h"
#include "core/loss/pairing.h"
#include "core/loss/read/names.h"
#include "core/loss/windows.h"

namespace npuwb {
namespace {

/// Throws `Error` if its points cannot be paired.
LossComparison compareOtherLoss(const LossComparison& main, const std::string& name) {
    LossComparison other{.candidate = {main.candidate.name, main.candidate.log}, .pointLimit = main.pointLimit};
    for (const LossSide& reference : main.references) {
        if (reference.log->find(name) != nullptr) {
            other.references.push_back({reference.name, reference.log});
        }
    }
    chooseLossSeries(other, name);
    pairLossPoints(other);
    measureLossWindows(other);
    checkLossValues(other, LossStrictness::Other);
    // A short run is short in all its losses, so that gap is reported only once.
    if (main.assessment.gaps.empty() && other.reference().size() >= fewestLossPoints) {
        checkLossLengths(other);
    }
    return other;
}

void addOtherLoss(LossComparison& main, const LossComparison& other, const std::string& name) {
    std::ranges::copy(other.assessment.checks, std::back_inserter(main.assessment.checks));
    std::ranges::copy(other.assessment.gaps, std::back_inserter(main.assessment.gaps));
    for (const LossFinding& finding : other.findings) {
        main.findings.push_back({finding.outcome, msg("in {}, {}", name, finding.title), finding.lines,
                                 msg("Choose the series {} to see its curves.", inQuotes(name))});
    }
    std::ranges::stable_sort(main.findings, std::greater(), &LossFinding::outcome);
}

bool isValidationCurve(const LossSeries* series) {
    return lossRoleOf(series->name) == LossRole::Evaluation && series->x.size() >= fewestLossPoints;
}

}  // namespace

void checkOtherLosses(LossComparison& comparison) {
    const bool hasValidation = std::ranges::any_of(comparison.candidate.log->losses(), isValidationCurve);
    for (const LossSeries* series : comparison.reference().log->losses()) {
        const std::string& name = series->name;
        const LossSeries* own = comparison.candidate.log->find(name);
        const auto addGap = [&](const Message& why) {
            comparison.addGap(
                "without:" + name,
                {.title = msg("{} could not be compared", name),
                 .lines = {why},
                 .nextStep =
                     msg("Log this loss in the same way in both runs. To judge only one loss, choose its series.")});
        };
        if (series == comparison.reference().series) {
            continue;
        }
        if (!comparison.isChosen && own == nullptr && isValidationCurve(series) && !hasValidation) {
            addGap(msg("{} has no validation loss.", comparison.candidate.name));
        } else if (comparison.isChosen || own == nullptr || own == comparison.candidate.series) {
            comparison.assessment.leftOut.push_back(name);
        } else {
            try {
                addOtherLoss(comparison, compareOtherLoss(comparison, name), name);
            } catch (const Error& error) {
                addGap(error.message());
            }
        }
    }
}

}  // namespace npuwb
