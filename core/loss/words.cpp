#include "core/loss/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

Callout passingHeadline(const LossComparison& comparison) {
    if (comparison.pointLimit) {
        return {Tone::Good,
                msg("Pass: the curves agree point by point"),
                {msg("Each of the paired points ({}) is within {}.", formatCount(comparison.pairs.size()),
                     lossShareText(*comparison.pointLimit))}};
    }
    return {Tone::Good,
            msg("Pass: the curves agree within their noise"),
            {comparison.references.size() > 1
                 ? msg("In each of the {} windows, the candidate's mean is inside the band of the {} references.",
                       comparison.windows.size(), comparison.references.size())
                 : msg("In each of the {} windows, the candidate's mean is inside the reference's band.",
                       comparison.windows.size())}};
}

Message withVerdictWord(Verdict verdict, const Message& title) {
    return verdict == Verdict::Fail ? msg("Fail: {}", title) : msg("Suspect: {}", title);
}

}  // namespace

std::string lossStepText(double x) {
    const double shown = std::round(x * 1000) / 1000;
    return formatNumber(shown, shown >= 0 && shown == std::floor(shown) ? NumberStyle::Count : NumberStyle::Value);
}

std::string lossShareText(double share) {
    return formatNumber(share * 100) + "\u00A0%";
}

Message lossPlace(LossAxis axis, double x) {
    const std::string number = lossStepText(x);
    return axis == LossAxis::Step    ? msg("step {}", number)
           : axis == LossAxis::Epoch ? msg("epoch {}", number)
                                     : msg("point {}", number);
}

Message lossAxisTitle(LossAxis axis) {
    return axis == LossAxis::Step ? msg("Training step") : axis == LossAxis::Epoch ? msg("Epoch") : msg("Point");
}

std::string signedPercent(double share) {
    return (share > 0 ? "+" : share < 0 ? "−" : "") + unsignedPercent(share);
}

std::string unsignedPercent(double share) {
    const double percent = std::abs(share) * 100;
    if (!std::isfinite(percent)) {
        return formatNumber(percent);
    }
    return (percent >= 0.0005 && percent < 1e5 ? fmt::format("{:.{}f}", percent, percent < 0.05 ? 3 : 1)
                                               : formatNumber(percent)) +
           "\u00A0%";
}

Message lossSideTitle(const LossComparison& comparison, const LossSide& side) {
    return &side == &comparison.candidate      ? msg("the candidate")
           : comparison.references.size() == 1 ? msg("the reference")
                                               : Message::verbatim(side.name);
}

std::vector<Message> lossWindowSentences(const LossComparison& comparison) {
    const std::vector<LossWindow> differing = comparison.differingWindows();
    if (differing.empty()) {
        return {};
    }
    const auto isLower = [](const LossWindow& window) { return window.means.relative() < 0; };
    const auto lower = static_cast<std::size_t>(std::ranges::count_if(differing, isLower));
    const Message from = lossPlace(comparison.axis, differing.front().from);
    const LossWindow& widest =
        *std::ranges::max_element(differing, {}, [](const LossWindow& one) { return std::abs(one.means.relative()); });
    std::vector<Message> lines = {
        lower == differing.size() ? msg("The candidate is lower, starting at {}.", from)
        : lower == 0              ? msg("The candidate is higher, starting at {}.", from)
                     : msg("Starting at {}, the candidate is lower in {} of these windows and higher in {}.", from,
                           lower, differing.size() - lower),
        msg("The widest gap is {}, in the window that starts at {}.", signedPercent(widest.means.relative()),
            lossPlace(comparison.axis, widest.from))};
    if (comparison.windows.back().differs == false) {
        lines.push_back(msg("They agree again after {}.", lossPlace(comparison.axis, differing.back().to)));
    }
    return lines;
}

Callout lossHeadline(const LossComparison& comparison) {
    if (comparison.findings.empty()) {
        return passingHeadline(comparison);
    }
    const LossFinding& worst = comparison.findings.front();
    Callout callout{toneOf(worst.outcome), withVerdictWord(worst.outcome, worst.title), worst.lines};
    for (const LossFinding& finding : std::span(comparison.findings).subspan(1)) {
        callout.lines.push_back(joinMessages({msg("Also, {}.", finding.title), joinMessages(finding.lines)}));
    }
    return callout;
}

Callout lossHeadline(const LossResult& result) {
    const std::size_t count = result.comparisons.size();
    if (count == 1) {
        return lossHeadline(result.comparisons.front());
    }
    Callout callout{toneOf(result.verdict())};
    for (const LossComparison& comparison : result.comparisons) {
        if (!comparison.findings.empty()) {
            callout.lines.push_back(msg("{}: {}", comparison.candidate.name, comparison.findings.front().title));
        }
    }
    const std::size_t failing = callout.lines.size();
    callout.title = failing == 0
                        ? msg("Pass: all {} candidates agree with the reference", count)
                        : withVerdictWord(result.verdict(), plural(failing, "{} of {} candidates does not pass",
                                                                   "{} of {} candidates do not pass", failing, count));
    return callout;
}

Message lossOverflowAdvice() {
    return msg(
        "Look for an overflow: turn on dynamic loss scaling, and dump the steps before this one to find the first "
        "operator that overflows.");
}

Message lossNextStep(const LossComparison& comparison) {
    return comparison.findings.empty() ? msg("Compare the predictions of the trained models too.")
                                       : comparison.findings.front().nextStep;
}

std::vector<Message> lossNotes(const LossComparison& comparison) {
    std::vector<Message> lines;
    const LossSide& reference = comparison.reference();
    if (reference.log->find(comparison.candidate.series->name) != reference.series) {
        lines.push_back(msg("The series have different names: {} and {}.", reference.series->name,
                            comparison.candidate.series->name));
    }
    if (comparison.isPairedByNearest) {
        lines.push_back(
            msg("The logs have different steps, so each point was paired with the nearest point of the other log."));
    }
    if (comparison.axis == LossAxis::Point) {
        lines.push_back(msg("At least one log has no step numbers, so the values were paired in order."));
    }
    for (std::size_t i = 0; i < comparison.references.size(); ++i) {
        if (std::isfinite(comparison.spikeLimits[i])) {
            lines.push_back(msg("{} has a spike above {}, which was left out of its band.",
                                comparison.references[i].name, comparison.spikeLimits[i]));
        }
    }
    std::vector<std::string> unmatched;
    for (const LossSeries* series : reference.log->losses()) {
        if (isAmong(series->name, comparison.assessment.leftOut)) {
            unmatched.push_back(series->name);
        }
    }
    if (!unmatched.empty() && !comparison.isChosen) {
        lines.push_back(msg("Losses that only the reference has: {}.", listOf(unmatched)));
    }
    for (const LossSide* side : comparison.sides()) {
        if (const std::size_t paired = comparison.pairs.size() + comparison.nonFinitePairs; paired < side->size()) {
            lines.push_back(msg("Points of {} that could not be paired: {} of {}.", side->name,
                                formatCount(side->size() - paired), formatCount(side->size())));
        }
        if (side->shift != 0) {
            lines.push_back(msg("{} counts epochs from 0; they are shown from 1.", side->name));
        }
        if (side->series->isCountedOn) {
            lines.push_back(
                msg("The step numbers of {} restart in each epoch, so they were renumbered through the whole run.",
                    side->name));
        }
        if (side->series->replaced > 0) {
            lines.push_back(msg("Values of {} that were replaced by a later value for the same step: {}.", side->name,
                                formatCount(side->series->replaced)));
        }
        for (const Message& remark : side->log->remarks) {
            lines.push_back(msg("{}: {}", side->name, remark));
        }
    }
    return lines;
}

}  // namespace npuwb
