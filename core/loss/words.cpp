#include "core/loss/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string lossLimitText() {
    return formatNumber(lossLimits().relative * 100) + "\u00A0%";
}

Callout nonFiniteHeadline(const LossResult& result, const LossSide& side) {
    const std::size_t index = side.firstNonFinite.value_or(0);
    const std::string value = formatNumber(side.series->y[index]);
    const Message place = lossPlace(result.axis, side.xAt(index));
    Callout callout{Tone::Bad, &side == &result.candidate ? msg("Fail: the candidate is {} at {}", value, place)
                                                          : msg("Fail: the reference is {} at {}", value, place)};
    if (index > 0) {
        callout.lines.push_back(msg("Its last value before that is {}, at {}.", side.series->y[index - 1],
                                    lossPlace(result.axis, side.xAt(index - 1))));
    }
    callout.lines.push_back(msg("Points that are NaN or Inf: {} in the reference, {} in the candidate.",
                                formatCount(result.reference.nonFinite), formatCount(result.candidate.nonFinite)));
    return callout;
}

std::vector<Message> windowSentences(const LossResult& result) {
    const std::vector<LossWindow> differing = result.differingWindows();
    if (differing.empty()) {
        return {};
    }
    const auto isLower = [](const LossWindow& window) { return window.means.relative() < 0; };
    const auto lower = static_cast<std::size_t>(std::ranges::count_if(differing, isLower));
    const Message from = lossPlace(result.axis, differing.front().from);
    const LossWindow& widest =
        *std::ranges::max_element(differing, {}, [](const LossWindow& one) { return std::abs(one.means.relative()); });
    std::vector<Message> lines = {lower == differing.size() ? msg("The candidate is lower, from {}.", from)
                                  : lower == 0              ? msg("The candidate is higher, from {}.", from)
                                               : msg("From {}, the candidate is lower in {} of them and higher in {}.",
                                                     from, lower, differing.size() - lower),
                                  msg("The widest gap is {}, in the window from {}.",
                                      signedPercent(widest.means.relative()), lossPlace(result.axis, widest.from))};
    if (result.windows.back().differs == false) {
        lines.push_back(msg("They agree again after {}.", lossPlace(result.axis, differing.back().to)));
    }
    return lines;
}

Callout finiteHeadline(const LossResult& result) {
    const std::string pairs = formatCount(result.pairs.size());
    if (result.request.seeded && result.firstOverLimit) {
        const LossPair& first = *result.firstOverLimit;
        return {Tone::Bad,
                msg("Fail: the runs part at {}", lossPlace(result.axis, first.x)),
                {msg("There the candidate is {} and the reference {} ({}).", first.candidate, first.reference,
                     signedPercent(first.relative())),
                 msg("With randomness fixed, each point must be within {}. Points that are not: {} of {}.",
                     lossLimitText(), formatCount(result.pointsOverLimit), pairs)}};
    }
    if (!result.verdict()) {
        return {Tone::Info,
                msg("No verdict: too few points"),
                {msg("It takes {} paired points to tell a difference from noise; these logs have {}.",
                     lossLimits().fewestPoints, pairs)}};
    }
    if (const std::size_t count = result.differingWindows().size(); count > 0) {
        return {Tone::Warning, plural(count, "Suspect: {} of {} windows differs", "Suspect: {} of {} windows differ",
                                      count, result.windows.size())};
    }
    if (result.request.seeded) {
        return {Tone::Good,
                msg("Pass: the curves agree point by point"),
                {msg("Each of the paired points ({}) is within {}.", pairs, lossLimitText())}};
    }
    return {Tone::Good,
            msg("Pass: the curves agree within their noise"),
            {msg("In none of the {} windows are the means apart by more than both {} and {} standard errors.",
                 result.windows.size(), lossLimitText(), lossLimits().standardErrors)}};
}

/// A run that crashed agrees with the other for as long as it lasted, so a pass must not hide that it is short.
std::optional<Message> earlyEndSentence(const LossResult& result) {
    const auto end = [](const LossSide& side) { return side.xAt(side.series->x.size() - 1); };
    const double start = std::max(result.reference.xAt(0), result.candidate.xAt(0));
    const double earlier = std::min(end(result.reference), end(result.candidate));
    const double later = std::max(end(result.reference), end(result.candidate));
    if (later - earlier <= (later - start) / static_cast<double>(lossLimits().windows)) {
        return std::nullopt;
    }
    const Message stop = lossPlace(result.axis, earlier);
    const Message rest = lossPlace(result.axis, later);
    return end(result.candidate) < end(result.reference)
               ? msg("The candidate ends early, at {}; the reference goes on to {}. Check that it did not crash.", stop,
                     rest)
               : msg("The reference ends at {}, so the rest of the candidate, up to {}, is not compared.", stop, rest);
}

}  // namespace

Message lossPlace(LossAxis axis, double x) {
    const std::string number = formatNumber(x, x >= 0 && x == std::floor(x) ? NumberStyle::Count : NumberStyle::Value);
    return axis == LossAxis::Step    ? msg("step {}", number)
           : axis == LossAxis::Epoch ? msg("epoch {}", number)
                                     : msg("point {}", number);
}

Message lossAxisTitle(LossAxis axis) {
    return axis == LossAxis::Step ? msg("Training step") : axis == LossAxis::Epoch ? msg("Epoch") : msg("Point");
}

std::string signedPercent(double share) {
    if (!std::isfinite(share)) {
        return formatNumber(share);
    }
    const double percent = std::abs(share) * 100;
    return (share > 0   ? "+"
            : share < 0 ? "−"
                        : "") +
           (percent >= 0.0005 && percent < 1e5 ? fmt::format("{:.{}f}", percent, percent < 0.05 ? 3 : 1)
                                               : formatNumber(percent)) +
           "\u00A0%";
}

Callout lossHeadline(const LossResult& result) {
    const LossSide* broken = result.firstNonFiniteSide();
    Callout callout = broken != nullptr ? nonFiniteHeadline(result, *broken) : finiteHeadline(result);
    std::ranges::copy(windowSentences(result), std::back_inserter(callout.lines));
    if (const std::optional<Message> earlyEnd = earlyEndSentence(result); earlyEnd && broken == nullptr) {
        callout.lines.push_back(*earlyEnd);
    }
    return callout;
}

Message lossNextStep(const LossResult& result) {
    if (const LossSide* broken = result.firstNonFiniteSide()) {
        return broken == &result.reference
                   ? msg("The reference itself is not finite, so look at the model, its data and its learning rate "
                         "before the NPU.")
                   : msg("Look for an overflow: turn on dynamic loss scaling, and dump the steps before this one to "
                         "find the first operator that overflows.");
    }
    if (!result.verdict()) {
        return msg("Log the loss more often, or compare point by point if randomness was fixed in both runs.");
    }
    if (result.verdict() == Verdict::Pass) {
        return msg("Compare the predictions of the trained models too.");
    }
    if (result.request.seeded && result.firstOverLimit) {
        return result.firstOverLimit->x == result.pairs.front().x
                   ? msg("They differ from the first point: check that both runs start from the same weights and "
                         "data, then compare the operator dumps of that step.")
                   : msg("Compare the operator dumps of that step, or run again in a more exact precision mode.");
    }
    return msg(
        "Run the reference again with another seed, to see how far two healthy runs lie apart. If the gap is "
        "larger, check batch size and learning rate, then try a more exact precision mode.");
}

std::vector<Message> lossCaveats(const LossResult& result) {
    std::vector<Message> lines;
    if (result.reference.log->find(result.candidate.series->name) != result.reference.series) {
        lines.push_back(msg("The series have different names: {} and {}.", result.reference.series->name,
                            result.candidate.series->name));
    }
    if (const std::string name = lowerCase(result.candidate.series->name);
        !result.request.series && !result.request.pattern && !contains(name, "loss") && name != "value") {
        lines.push_back(msg("{} is compared, though it is not named as a loss. Check that this is what you want.",
                            inQuotes(result.candidate.series->name)));
    }
    if (result.isPairedByNearest) {
        lines.push_back(msg("The logs share few steps, so each point was paired with the nearest of the other log."));
    }
    if (result.axis == LossAxis::Point) {
        lines.push_back(msg("The logs give no step, so their values were paired in order."));
    }
    if (result.nonFinitePairs > 0) {
        lines.push_back(msg("Pairs left out for a NaN or Inf: {}.", formatCount(result.nonFinitePairs)));
    }
    for (const LossSide* side : {&result.reference, &result.candidate}) {
        const LossSide& other = side == &result.reference ? result.candidate : result.reference;
        const std::size_t points = side->series->x.size();
        const double otherEnd = other.xAt(other.series->x.size() - 1);
        if (const std::size_t paired = result.pairs.size() + result.nonFinitePairs; paired < points) {
            lines.push_back(msg("Points of {} without a partner: {} of {}.", side->name, formatCount(points - paired),
                                formatCount(points)));
            if (side->xAt(points - 1) > otherEnd) {
                lines.back() =
                    joinMessages({lines.back(), msg("The other run ends at {}.", lossPlace(result.axis, otherEnd))});
            }
        }
        if (side->shift != 0) {
            lines.push_back(msg("{} counts epochs from 0; they are shown from 1.", side->name));
        }
        if (side->series->replaced > 0) {
            lines.push_back(msg("Values of {} that a later one for the same step replaced: {}.", side->name,
                                formatCount(side->series->replaced)));
        }
        for (const Message& remark : side->log->remarks) {
            lines.push_back(msg("{}: {}", side->name, remark));
        }
    }
    return lines;
}

}  // namespace npuwb
