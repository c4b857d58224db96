#include "core/accuracy/checks.h"

#include <utility>

#include "core/accuracy/metrics/failures.h"
#include "core/accuracy/pairing/table_items.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string settingText(double value) {
    return formatNumber(value, NumberStyle::Setting);
}

std::string percentText(double share) {
    return std::isfinite(share) ? formatNumber(std::round(100 * share)) + " %" : formatNumber(share);
}

Message describeSlice(const AlignedPair& pair, const WorstSlice& slice) {
    const Shape& shape = pair.tensors.shape();
    const auto isLong = [](std::size_t size) { return size > 1; };
    const auto last =
        static_cast<std::size_t>(shape.rend() - std::ranges::find_if(shape.rbegin(), shape.rend(), isLong)) - 1;
    if (!slice.axis) {
        return squeezed(shape).size() > 1 && slice.length == shape[last]
                   ? msg("row {}", pair.locateWithout(slice.index, last))
                   : msg("the {} values from {}", formatCount(slice.length), pair.locate(slice.index));
    }
    const std::string label = pair.labelAlong(*slice.axis, slice.index);
    return *slice.axis == last ? shape.size() > 3 ? msg("channel {}", label) : msg("column {}", label)
           : *slice.axis == 0 ? msg("sample {}", label)
                               : msg("index {} of axis {}", label, *slice.axis);
}

/// The checks on the size of errors, for the whole output or for its small values.
class SizeChecker {
public:
    SizeChecker(const AlignedPair& pair, const Metrics& metrics, const SliceFigures& slices, double tolerance)
        : pair_(pair), metrics_(metrics), slices_(slices), tolerance_(tolerance) {}

    OutputCheck elementLimit() const {
        const double worst = metrics_.maxScaledDiff.value_or(0);
        OutputCheck result{
            {"element-limit", "", failsIf(breaksLimit(worst, tolerance_)), metrics_.maxScaledDiff, tolerance_},
            msg("Worst error")};
        if (!result.passes()) {
            result.finding = tolerance_ == 0
                                 ? msg("The values differ by up to {}, but a tolerance of 0 requires equal values.",
                                       *metrics_.maxDiff)
                                 : msg("The worst error, {}, is {} times the tolerance of {}.", worst,
                                       worst / tolerance_, settingText(tolerance_));
        }
        return result;
    }

    OutputCheck relativeL2() const {
        return limited("relative-l2", msg("Relative L2"), metrics_.relativeL2.value_or(0), suspectRelativeL2,
                       Verdict::Suspect, false, [](double figure) {
                           return msg(
                               "The relative L2 error is {}, which is too large compared with the values themselves.",
                               figure);
                       });
    }

    std::vector<OutputCheck> others() const {
        std::vector<OutputCheck> checks = {slice(), sliceSpread()};
        if (slices_.small.figure > 0) {
            checks.push_back(smallSlice());
        }
        // Below this level, the variation in the reference is only rounding noise.
        if (metrics_.finitePairs >= 16 && metrics_.referenceDeviation > 1e-5 * metrics_.referenceRms) {
            checks.push_back(spread());
        }
        if (metrics_.significant >= 16) {
            checks.push_back(share());
        }
        if (metrics_.finitePairs >= 100) {
            checks.push_back(outlier());
        }
        return checks;
    }

    OutputCheck wholeNumbers() const {
        return limited("whole-numbers", msg("Whole numbers"), slices_.whole.figure, 1, Verdict::Fail, true,
                       [&](double figure) {
                           return msg(
                               "Both sides have whole numbers in {}, and they differ by up to {}. If these numbers are "
                               "not ids, use --kind values.",
                               describeSlice(pair_, slices_.whole), figure);
                       });
    }

private:
    template <typename Describe>
    static OutputCheck limited(const char* id, Message title, double figure, double limit, Verdict otherwise,
                               bool isLocal, const Describe& describe) {
        const bool isOver = breaksLimit(figure, limit);
        return {{id, "", isOver ? otherwise : Verdict::Pass, figure, limit},
                std::move(title),
                isOver ? describe(figure) : Message(),
                isLocal};
    }

    /// Values this small may simply have underflowed in float16, so they are only suspect.
    Verdict grossOutcome() const { return metrics_.reference.maxMagnitude > 1e-4 ? Verdict::Fail : Verdict::Suspect; }

    OutputCheck slice() const {
        return limited("slice", msg("Worst row or column"), slices_.relative.figure, 0.25, grossOutcome(), true,
                       [&](double figure) {
                           return msg("In {}, the error is {} of the size of the values.",
                                      describeSlice(pair_, slices_.relative), percentText(figure));
                       });
    }

    OutputCheck sliceSpread() const {
        const WorstSlice& worst = tolerance_ > 1e-2 ? slices_.coarseSpread : slices_.spread;
        return limited("slice-spread", msg("Variation in a row or column"), worst.figure, 0.5, Verdict::Suspect, true,
                       [&](double figure) {
                           return msg("In {}, the error is {} of the variation in the reference.",
                                      describeSlice(pair_, worst), percentText(figure));
                       });
    }

    OutputCheck smallSlice() const {
        return limited("small-slice", msg("Small row or column"), slices_.small.figure, tolerance_, Verdict::Fail,
                       false, [&](double figure) {
                           return msg(
                               "The values in {} are far smaller than the rest. Measured on their own scale, the worst "
                               "error is {}, which is over the tolerance of {}.",
                               describeSlice(pair_, slices_.small), figure, settingText(tolerance_));
                       });
    }

    OutputCheck spread() const {
        return limited("spread", msg("Variation"), *metrics_.rmse / metrics_.referenceDeviation, 0.1, Verdict::Suspect,
                       false, [](double figure) {
                           return msg("The error is {} of the variation in the reference.", percentText(figure));
                       });
    }

    OutputCheck share() const {
        const double share = static_cast<double>(metrics_.offByQuarter) / static_cast<double>(metrics_.significant);
        return limited("share", msg("Values off by a quarter"), share, 0.25, grossOutcome(), true, [](double figure) {
            return msg("{} of the larger values differ from the reference by a quarter or more.", percentText(figure));
        });
    }

    /// The 99th percentile of the errors. If nearly all errors are zero, a typical non-zero error.
    double usualError() const {
        const std::size_t differing = metrics_.finitePairs - metrics_.exactMatches;
        double median = 0;
        for (std::size_t seen = 0; const auto& [octave, count] : metrics_.diffOctaves) {
            median =
                differing >= 16 && 2 * std::exchange(seen, seen + count) < differing ? std::ldexp(1.5, octave) : median;
        }
        // With only about a hundred values, the outlier itself would raise the 99th percentile.
        const double percentile = metrics_.finitePairs < 200 && metrics_.worst.size() > 1
                                      ? std::min(metrics_.percentiles->at(2), 3 * metrics_.percentiles->at(1))
                                      : metrics_.percentiles->at(2);
        return std::max({percentile, median, 1e-7 * metrics_.referenceRms});
    }

    OutputCheck outlier() const {
        const std::optional<Element>& element = metrics_.grossest;
        // In bfloat16 a small probability can be off by half, so there only the largest error can stand out.
        const bool counts = element && (tolerance_ <= 1e-2 || std::abs(element->diff()) == metrics_.maxDiff);
        return limited(
            "outlier", msg("Outlier"), counts ? std::abs(element->diff()) / usualError() : 0, 100, Verdict::Suspect,
            true, [&](double) {
                return msg(
                    "At {}, the candidate is {} and the reference is {}. This error is far larger than the others.",
                    pair_.locate(element->index), element->candidate, element->reference);
            });
    }

    const AlignedPair& pair_;
    const Metrics& metrics_;
    const SliceFigures& slices_;
    double tolerance_;
};

/// One check for a group of small values: the first of its size checks with the worst outcome.
OutputCheck checkSmallPart(const AlignedPair& pair, const SmallPart& part, double tolerance) {
    const SizeChecker checker(pair, part.metrics, part.slices, tolerance);
    OutputCheck worst = checker.elementLimit();
    for (const OutputCheck& other : checker.others()) {
        worst = other.check.outcome > worst.check.outcome ? other : worst;
    }
    worst.check.id = "mask";
    worst.title = msg("Values under {}", part.below);
    if (!worst.passes()) {
        worst.finding = msg(
            "The values under {} are judged separately, because the other values are far larger, as with a mask. {}",
            part.below, worst.finding);
    }
    return worst;
}

OutputCheck checkDecisions(const MeasuredPair& measured, const DecisionCounts& decisions, bool isOfRanking) {
    const bool isFirm = !isOfRanking && measured.survey.nature.rule != DecisionRule::Neighbour;
    OutputCheck result{
        {isOfRanking ? "top5-order" : "decisions", "",
         isFirm ? failsIf(decisions.changed > 0) : suspectIf(decisions.changed > 0), decisions.changed, 0},
        isOfRanking ? msg("Order of the top 5") : msg("Changed decisions")};
    if (decisions.changed > 0) {
        const Message first = describeFlip(measured, decisions.changes.front(), isOfRanking);
        const std::string changed = formatCount(decisions.changed);
        result.finding = isOfRanking
                             ? msg("The order of the top 5 changed in {} of {} rows: {}.", changed,
                                   formatCount(decisions.total), first)
                             : msg("{} of {} decisions changed: {}.", changed, formatCount(decisions.total), first);
    }
    return result;
}

void addSizeChecks(const MeasuredPair& measured, const Limits& limits, std::vector<OutputCheck>& checks) {
    const Survey& survey = measured.survey;
    const SizeChecker checker(*measured.aligned, survey.metrics, survey.slices, limits.tolerance);
    checks.push_back(checker.elementLimit());
    if (survey.metrics.finitePairs == 0) {
        return;
    }
    for (const SmallPart& part : survey.smallParts) {
        checks.push_back(checkSmallPart(*measured.aligned, part, limits.tolerance));
    }
    if (!isAmong(survey.nature.kind, std::array{OutputKind::Ids, OutputKind::Image}) && !survey.nature.isSetByUser &&
        survey.slices.whole.figure > 0) {
        checks.push_back(checker.wholeNumbers());
    }
    std::ranges::move(checker.others(), std::back_inserter(checks));
    checks.push_back(checker.relativeL2());
    if (const std::optional<double> cosine = survey.decisions.lowestCosine) {
        constexpr double least = 0.99;
        const std::string row =
            measured.aligned->locateWithout(survey.decisions.lowestCosineAt, survey.nature.classAxis);
        checks.push_back({{"row-cosine", "", failsIf(cosine < least), cosine, least},
                          msg("Lowest cosine of a row"),
                          msg("Row {} has a cosine similarity of only {} with the same row of the reference.", row,
                              formatNumber(*cosine, NumberStyle::Cosine)),
                          true});
    }
}

/// An output that was never written can still be within any limit, so criteria never replace this check.
OutputCheck checkConstant(const MeasuredPair& measured, double tolerance) {
    const Metrics& metrics = measured.survey.metrics;
    const bool referenceVaries =
        metrics.finitePairs >= 4 &&
        metrics.referenceDeviation > std::clamp(tolerance / 10, 1e-5, 5e-3) * metrics.referenceRms;
    return {
        {"constant", "",
         suspectIf(metrics.candidateIsConstant && referenceVaries && measured.survey.nature.kind != OutputKind::Ids)},
        msg("The candidate is constant"),
        msg("All values of the candidate are the same, but those of the reference vary."),
        true};
}

/// A mask's huge values would hide the errors of the others, so each group of small values must meet the criterion too.
std::optional<double> worstOfParts(const Survey& survey,
                                   const std::function<std::optional<double>(const Metrics&)>& figure,
                                   bool isBetterHigher) {
    std::optional<double> worst = figure(survey.metrics);
    for (const SmallPart& part : survey.smallParts) {
        const std::optional<double> own = part.metrics.finitePairs >= 4 ? figure(part.metrics) : worst;
        worst = isBetterHigher ? std::min(worst, own) : std::max(worst, own);
    }
    return worst;
}

std::optional<double> figureOf(Measure measure, const Survey& survey, const Judgement& judgement,
                               const std::optional<Classification>& accuracy) {
    switch (measure) {
    case Measure::MaxDiff: return survey.metrics.maxDiff;
    case Measure::MeanDiff: return worstOfParts(survey, &Metrics::meanDiff, false);
    case Measure::Cosine: return worstOfParts(survey, &Metrics::cosine, true);
    case Measure::RelativeL2: return worstOfParts(survey, &Metrics::relativeL2, false);
    case Measure::Changed: return judgement.decisions->changed;
    case Measure::TopOne: return survey.decisions.topOneShare();
    case Measure::TopFiveOrder: return survey.decisions.topFiveOrderShare();
    case Measure::AccuracyDrop: return 0 - accuracy->change();
    case Measure::Psnr: return worstOfParts(survey, psnrOf, true);
    case Measure::Iou: return survey.decisions.intersectionOverUnion();
    }
    return std::nullopt;
}

OutputCheck checkCriterion(Criterion criterion, std::optional<double> figure) {
    criterion.key.clear();
    const std::string shown =
        !figure
            ? "–"
            : formatNumber(*figure, criterion.measure == Measure::Cosine ? NumberStyle::Cosine : NumberStyle::Value);
    return {{"criterion:" + std::string(measureId(criterion.measure)), "",
             failsIf(!figure || !criterion.isMetBy(*figure)), figure, criterion.limit},
            Message::verbatim(criterion.text()),
            msg("The criterion {} is not met: the measured value is {}.", criterion.text(), shown)};
}

}  // namespace

MeasuredPair measureOutput(std::shared_ptr<const AlignedPair> pair, const OutputNature& nature, const Job& job,
                           bool needsExactFloor) {
    Survey survey = surveyPair(pair->tensors, nature, job, needsExactFloor);
    if (nature.items) {
        rankGroups(pair->tensors, nature.items->rows, nature, survey.decisions);
    }
    return {std::move(pair), std::move(survey)};
}

bool hasFigure(const MeasuredPair& measured, Measure measure, bool hasLabels) {
    const Survey& survey = measured.survey;
    switch (measure) {
    case Measure::Changed: return survey.decisions.decisions.total() > 0;
    case Measure::TopOne: return survey.decisions.topOneShare().has_value();
    case Measure::TopFiveOrder: return survey.nature.hasRanking() || survey.nature.items != nullptr;
    case Measure::AccuracyDrop: return hasLabels;
    case Measure::Iou: return !survey.decisions.pixels.empty();
    default: return !measured.aligned->words;
    }
}

Judgement judgeOutput(const MeasuredPair& measured, const Limits& limits,
                      const std::optional<Classification>& accuracy) {
    const Survey& survey = measured.survey;
    const Metrics& metrics = survey.metrics;
    const double floor = survey.smallParts.empty() ? metrics.floor : survey.smallParts.front().metrics.floor;
    Judgement judgement;
    if (survey.decisions.decisions.total() > 0) {
        judgement.decisions = survey.decisions.decisions.judge(
            limits.tolerance, survey.nature.rule == DecisionRule::Neighbour ? 1 : floor);
    }
    if (survey.decisions.ranking.total() > 0) {
        judgement.ranking = survey.decisions.ranking.judge(limits.tolerance, floor);
    }
    std::vector<OutputCheck>& usual = judgement.usualChecks;
    const bool areIds = survey.nature.kind == OutputKind::Ids;
    if (judgement.decisions && (!areIds || limits.wantsEqualIds)) {
        usual.push_back(checkDecisions(measured, *judgement.decisions, false));
    }
    if (!areIds || !limits.wantsEqualIds) {
        addSizeChecks(measured, limits, usual);
    }
    if (judgement.ranking) {
        usual.push_back(checkDecisions(measured, *judgement.ranking, true));
    }
    if (accuracy) {
        const auto lost =
            static_cast<double>(accuracy->referenceCorrect) - static_cast<double>(accuracy->candidateCorrect);
        const auto ties = static_cast<double>((judgement.decisions ? judgement.decisions->ties : 0) +
                                              (judgement.ranking ? judgement.ranking->ties : 0));
        usual.push_back(
            {{"accuracy", "", failsIf(lost > ties), lost, ties},
             msg("Right answers lost"),
             msg("Accuracy fell from {} to {}.", formatNumber(accuracy->referenceAccuracy(), NumberStyle::Percent),
                 formatNumber(accuracy->candidateAccuracy(), NumberStyle::Percent))});
    }

    const std::size_t mismatches = metrics.nonFiniteMismatches;
    judgement.checks = {{{"nonfinite", "", failsIf(mismatches > 0), mismatches, 0, "nonfinite"},
                         msg("NaN/Inf mismatches"),
                         plural(mismatches, "{} value is NaN or Inf and does not match the other side.",
                                "{} values are NaN or Inf and do not match the other side.", formatCount(mismatches))}};
    if (const OutputCheck constant = checkConstant(measured, limits.tolerance); !constant.passes()) {
        judgement.checks.push_back(constant);
    }
    for (const Criterion& criterion : limits.criteria) {
        judgement.checks.push_back(checkCriterion(criterion, figureOf(criterion.measure, survey, judgement, accuracy)));
    }
    // Whole numbers are ids, and limits on the size of errors do not apply to ids.
    std::ranges::copy_if(usual, std::back_inserter(judgement.checks), [&](const OutputCheck& one) {
        return limits.criteria.empty() || one.check.id == "whole-numbers" ||
               (limits.toleranceHoldsBesideCriteria &&
                (one.check.id == "element-limit" || (areIds && limits.wantsEqualIds)));
    });
    return judgement;
}

Message describeFlip(const MeasuredPair& measured, const Flip& flip, bool isOfRanking) {
    const AlignedPair& pair = *measured.aligned;
    const OutputNature& nature = measured.survey.nature;
    const Shape& shape = pair.tensors.shape();
    const std::string row = pair.locateWithout(flip.index, nature.classAxis);
    if (const TableItems* items = nature.items.get(); items && (isOfRanking || nature.rule == DecisionRule::Largest)) {
        return flip.index == flip.otherIndex
                   ? msg("{} has NaN", items->names[items->itemOfRow[flip.index]])
                   : msg("{} is in place {}, instead of {}", items->nameOfRow(flip.otherIndex), flip.rank + 1,
                         items->nameOfRow(flip.index));
    }
    const Message place = shape.size() == (nature.classAxis ? 1 : 0) ? msg("the output")
                          : isAllDigits(row)                         ? msg("row {}", row)
                                                                     : Message::verbatim(row);
    const auto classOf = [&](std::size_t index) {
        const std::size_t number = unravel(index, shape)[*nature.classAxis];
        const std::optional<std::string> name = pair.nameAlong(*nature.classAxis, number);
        return name ? Message::verbatim(inQuotes(*name)) : msg("class {}", number);
    };
    if (isOfRanking || nature.rule == DecisionRule::Largest) {
        return flip.index == flip.otherIndex ? msg("{} has NaN", place)
               : flip.rank == 0 ? msg("{} changes from {} to {}", place, classOf(flip.index), classOf(flip.otherIndex))
                                : msg("{} has {} in place {}, instead of {}", place, classOf(flip.otherIndex),
                                      flip.rank + 1, classOf(flip.index));
    }
    if (nature.rule == DecisionRule::Neighbour) {
        const std::size_t width = nature.widthIn(shape);
        return msg("{} is nearest to {} instead of {}", place, pair.locateWithout(flip.otherIndex, nature.classAxis),
                   pair.locateWithout(flip.rank * width, nature.classAxis));
    }
    if (nature.rule == DecisionRule::Equality) {
        return msg("{} changes from {} to {}", place, pair.valueText(flip.reference), pair.valueText(flip.candidate));
    }
    const Message label = nature.classAxis ? classOf(flip.index) : msg("its label");
    return flip.reference > nature.threshold
               ? msg("{} loses {}, {} to {}", place, label, flip.reference, flip.candidate)
               : msg("{} gains {}, {} to {}", place, label, flip.reference, flip.candidate);
}

}  // namespace npuwb
