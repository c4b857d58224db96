#include "core/accuracy/verdict.h"

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/tensor/key_words.h"

namespace npuwb {
namespace {

bool holdsFractions(const Comparison& comparison) {
    return comparison.nature().kind != OutputKind::Ids;
}

bool isIdentical(const Comparison& comparison) {
    const auto isEqual = [](const Metrics& metrics) {
        // Text with the shortest digits of a float32 reads back as another float64.
        return metrics.exactMatches == metrics.finitePairs ||
               (metrics.relativeL2 < 4e-8 && metrics.rmse < 1e-6 * metrics.referenceDeviation);
    };
    return comparison.metrics().nonFiniteMismatches == 0 && isEqual(comparison.metrics()) &&
           std::ranges::all_of(comparison.survey().smallParts, isEqual, &SmallPart::metrics);
}

/// Whether the precision mode must have changed these values by rounding.
bool shouldBeRounded(const Comparison& comparison) {
    const Metrics& metrics = comparison.metrics();
    const PrecisionMode& mode = *comparison.mode;
    const bool rounds = mode.hf32.value_or(mode.tier.id != "fp32" && mode.tier.id != "hf32");
    // Coarse printing can make any two runs equal, and so can an output that is the same everywhere.
    return rounds && holdsFractions(comparison) && comparison.tolerance > 0 && !metrics.reference.isFloat16 &&
           !metrics.reference.isBFloat16 && comparison.aligned().printingError < 1e-3 * mode.tier.tolerance &&
           metrics.referenceDeviation > 1e-5 * metrics.referenceRms;
}

Message doubtOfSameness(std::span<const Comparison> outputs, const CandidateRequest& candidate) {
    // A single output can pass through a model unchanged, so this is suspect only if all outputs are identical.
    std::size_t values = 0;
    for (const Comparison& output : outputs) {
        if (holdsFractions(output) && !isIdentical(output)) {
            return {};
        }
        values += shouldBeRounded(output) ? output.metrics().finitePairs : 0;
    }
    if (values < 100 || candidate.mayBeEqual || outputs.front().isEmulated()) {
        return {};
    }
    return msg(
        "All {} values are equal to the last bit, although {} should round them. The run may have fallen back to the "
        "CPU. If you expect equal values, set the tolerance to 0.",
        formatCount(values), outputs.front().modeName);
}

std::vector<Message> gapsOf(const Comparison& comparison, const CandidateRequest& candidate) {
    const Metrics& metrics = comparison.metrics();
    const AlignedPair& pair = comparison.aligned();
    std::vector<Message> gaps(pair.gaps.begin(),
                              pair.gaps.begin() + std::min<std::ptrdiff_t>(std::ssize(pair.gaps), 5));
    if (pair.isFromOtherOutput) {
        gaps.push_back(msg("The candidate has this output under another key, {}.", inQuotes(pair.candidateKey)));
    }
    if (const std::size_t count = pair.unpaired.size(); count > 0) {
        gaps.push_back(plural(count, "{} file has no matching file in the other folder and is not compared: {}.",
                              "{} files have no matching file in the other folder and are not compared: {}.", count,
                              listOf(pair.unpaired, 5)));
    }
    if (const std::size_t count = metrics.reference.nonFinite.nan; count > 0) {
        gaps.push_back(plural(count, "The reference has {} NaN, so the correct value of that element is unknown.",
                              "The reference has {} NaN values, so the correct values of those elements are unknown.",
                              formatCount(count)));
    } else if (metrics.finitePairs == 0) {
        gaps.push_back(msg("No value is finite on both sides."));
    }
    if (!holdsFractions(comparison) && metrics.reference.maxMagnitude >= 0x1p53 && comparison.tolerance == 0) {
        gaps.push_back(
            msg("Integers above 2^53 are rounded to float64, so a difference in their last digits is not detected."));
    }
    for (const Criterion& criterion : comparison.criteria) {
        if (criterion.measure == Measure::AccuracyDrop &&
            criterion.isMetBy(comparison.classification->referenceAccuracy())) {
            gaps.push_back(msg("The reference's accuracy is only {}, so any candidate meets {}. Check the labels.",
                               formatNumber(comparison.classification->referenceAccuracy(), NumberStyle::Percent),
                               criterion.text()));
        }
    }
    if (candidate.unproven) {
        gaps.push_back(
            msg("The run's log does not show that the NPU computed this result. The adapter can fall back to the CPU "
                "without a warning, and all values then match."));
    }
    if (candidate.doubtful) {
        gaps.push_back(
            msg("Some of your code's files were missing in the run, or the run found a result file from an earlier "
                "run. The run's own report lists these files."));
    }
    return gaps;
}

Message explainPass(const Comparison& comparison) {
    const Metrics& metrics = comparison.metrics();
    const std::optional<DecisionCounts>& decisions = comparison.judgement.decisions;
    if (!comparison.criteria.empty()) {
        return msg("The criteria are met.");
    }
    if (metrics.maxScaledDiff.value_or(0) == 0) {
        return msg("All compared values are equal.");
    }
    return joinMessages({msg("The worst error, {}, is within the tolerance of {}.", *metrics.maxScaledDiff,
                             formatNumber(comparison.tolerance, NumberStyle::Setting)),
                         metrics.maxScaledDiff == metrics.maxDiff
                             ? Message()
                             : msg("For values above 1, the error is measured relative to the value. The largest "
                                   "absolute difference is {}.",
                                   *metrics.maxDiff),
                         decisions && decisions->changed == 0 ? msg("No decision changed.") : Message()});
}

void judgeComparison(Comparison& comparison, std::vector<Message> gaps) {
    comparison.judgement = judgeOutput(*comparison.measured,
                                       {comparison.tolerance, !comparison.toleranceIsUsers || comparison.tolerance == 0,
                                        comparison.criteria, comparison.toleranceHoldsBesideCriteria},
                                       comparison.classification);
    std::vector<OutputCheck> checks = comparison.judgement.checks;
    for (const OutputCheck& one : checks) {
        comparison.assessment.checks.push_back(one.check);
    }
    for (const Message& gap : gaps) {
        comparison.assessment.gaps.push_back({"", gap});
    }
    std::erase_if(checks, std::mem_fn(&OutputCheck::passes));
    std::ranges::stable_sort(checks, std::greater(), [](const OutputCheck& one) { return one.check.outcome; });
    // A large fault breaks many checks, and the first ones say enough.
    std::vector<Message> findings;
    for (const OutputCheck& one : std::span(checks).first(
             comparison.criteria.empty() ? std::min<std::size_t>(checks.size(), 2) : checks.size())) {
        findings.push_back(one.finding);
    }
    comparison.reason = !findings.empty() ? joinMessages(findings)
                        : !gaps.empty()   ? gaps.front()
                                          : explainPass(comparison);
    comparison.warnings.assign(gaps.begin() + (findings.empty() && !gaps.empty() ? 1 : 0), gaps.end());
    if (const double printing = comparison.aligned().printingError;
        comparison.tolerance > 0 && 10 * printing >= comparison.tolerance) {
        comparison.warnings.push_back(
            msg("The text file has so few digits that printing alone can cause an error of {}. The tolerance is not "
                "clearly above this error. Save the values as .npy or .bin.",
                formatNumber(printing, NumberStyle::Setting)));
    }
    if (const std::string& key = comparison.aligned().referenceKey; !checks.empty() && isRunFactKey(key)) {
        comparison.warnings.push_back(msg("If {} only describes the run, leave it out with --exclude.", inQuotes(key)));
    }
}

void judgeRun(std::span<Comparison> outputs, const CandidateRequest& candidate, const Message& sameness) {
    const bool hasFractions = std::ranges::any_of(outputs, holdsFractions);
    for (Comparison& comparison : outputs) {
        comparison.seconds = candidate.seconds;
        comparison.isUnproven = candidate.unproven;
        comparison.isDoubtful = candidate.doubtful;
        std::vector<Message> gaps = gapsOf(comparison, candidate);
        if (!sameness.empty() && holdsFractions(comparison) == hasFractions) {
            gaps.push_back(sameness);
        }
        judgeComparison(comparison, std::move(gaps));
    }
}

}  // namespace

void judgeCandidate(std::span<Comparison> outputs, const CandidateRequest& candidate, const Input& reference) {
    const Input& input = *outputs.front().input;
    const bool isSameInput =
        input.path == reference.path || std::ranges::equal(input.files, reference.files, isSameFile);
    // Each file of a pattern comes from a run of its own.
    const auto runOf = [&](const Comparison& one) {
        return reference.isPattern ? one.output.substr(0, one.output.find('/')) : "";
    };
    for (auto first = outputs.begin(); first != outputs.end();) {
        const auto end =
            std::find_if(first, outputs.end(), [&](const Comparison& one) { return runOf(one) != runOf(*first); });
        judgeRun({first, end}, candidate,
                 isSameInput ? msg("The reference and the candidate are the same file, so this comparison shows "
                                   "nothing about the NPU.")
                             : doubtOfSameness({first, end}, candidate));
        first = end;
    }
}

}  // namespace npuwb
