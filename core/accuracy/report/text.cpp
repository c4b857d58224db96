#include "core/accuracy/report/text.h"

#include "core/accuracy/report/tables.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

Message tally(const CompareResult& result) {
    const std::size_t total = result.comparisons.size();
    const auto passing =
        static_cast<std::size_t>(std::ranges::count(result.comparisons, Verdict::Pass, &Comparison::verdict));
    const Verdict verdict = result.verdict();
    if (passing == total && verdict != Verdict::Pass) {
        return msg("Suspect: what was compared passes, but outputs are missing");
    }
    if (total == 1) {
        return verdict == Verdict::Pass   ? msg("Pass: the candidate agrees with the reference")
               : verdict == Verdict::Fail ? msg("Fail: the candidate differs from the reference")
                                          : msg("Suspect: the candidate cannot be confirmed");
    }
    const Message word = verdict == Verdict::Fail ? msg("Fail") : msg("Suspect");
    const Message all = result.hasSeveralOutputs() ? msg("{} comparisons", total) : msg("{} candidates", total);
    if (passing == total) {
        return msg("Pass: all {} agree with the reference", all);
    }
    return passing == 0 ? msg("{}: none of {} passes", word, all)
                        : plural(passing, "{}: only {} of {} passes", "{}: only {} of {} pass", word, passing, all);
}

Message describeSkipped(NotCompared::Why why, const Message& outputs) {
    switch (why) {
    case NotCompared::Why::MissingFromCandidate:
        return msg("Not compared, since the candidate lacks them: {}.", outputs);
    case NotCompared::Why::MissingFromReference:
        return msg("Not compared, since the reference lacks them: {}.", outputs);
    case NotCompared::Why::Excluded: return msg("Excluded by the user: {}.", outputs);
    default: return msg("Also in both files, but not compared: {}.", outputs);
    }
}

Message describeAccuracy(const Classification& classes) {
    return msg("{} for the reference and {} for the candidate, on {} labelled rows: a change of {} points",
               formatNumber(classes.referenceAccuracy(), NumberStyle::Percent),
               formatNumber(classes.candidateAccuracy(), NumberStyle::Percent), formatCount(classes.rows),
               formatNumber(classes.change(), NumberStyle::Points));
}

Message describeTier(const ToleranceTier* tier) {
    if (tier == nullptr) {
        return msg("none");
    }
    std::vector<std::string> names;
    for (const ToleranceTier& other : toleranceTiers()) {
        if (other.tolerance == tier->tolerance) {
            names.push_back(other.name);
        }
    }
    return Message::verbatim(formatNumber(tier->tolerance, NumberStyle::Setting) + " (" + join(names, ", ") + ")");
}

Blocks calloutsOf(const std::vector<Diagnosis>& diagnoses, bool remarks) {
    Blocks blocks;
    for (const Diagnosis& diagnosis : diagnoses) {
        if ((diagnosis.tone == Tone::Info) == remarks) {
            blocks.emplace_back(
                Callout{diagnosis.tone,
                        diagnosis.title,
                        {diagnosis.finding, remarks ? diagnosis.advice : msg("What to try: {}", diagnosis.advice)}});
        }
    }
    return blocks;
}

Blocks detailTables(const Comparison& comparison) {
    Blocks blocks;
    for (const auto& [title, table] : {std::pair(msg("Worst rows"), worstRowsTable(comparison)),
                                       {msg("Worst columns"), worstColumnsTable(comparison)},
                                       {msg("Changed classes"), flippedRowsTable(comparison, 10)}}) {
        if (!table.rows.empty()) {
            append(blocks, {Heading{title, 2}, table});
        }
    }
    return blocks;
}

}  // namespace

Callout headline(const CompareResult& result) {
    using Why = NotCompared::Why;
    Callout callout{toneOf(result.verdict()), tally(result)};
    if (const Comparison* best = result.recommended()) {
        callout.lines.push_back(
            msg("Recommended: {}, the fastest mode that passes ({} s).", best->modeName, *best->seconds));
    } else if (std::ranges::any_of(result.comparisons, &Comparison::isUnproven)) {
        callout.lines.push_back(msg("No mode is recommended without proof that it ran on the NPU."));
    }
    for (const Why why : {Why::MissingFromCandidate, Why::MissingFromReference, Why::Excluded, Why::NotChosen}) {
        std::vector<std::string> outputs;
        for (const NotCompared& entry : result.notCompared) {
            const bool namesCandidate = why <= Why::MissingFromReference && result.candidates.size() > 1;
            const std::string name = namesCandidate ? entry.output + " (" + entry.candidateName + ")" : entry.output;
            if (entry.why == why && (result.candidates.size() == 1 || !isAmong(name, outputs))) {
                outputs.push_back(name);
            }
        }
        if (!outputs.empty()) {
            callout.lines.push_back(describeSkipped(why, listOf(outputs)));
        }
        if (why == Why::MissingFromCandidate &&
            std::ranges::any_of(result.notCompared, showsUndecodedBytes, &NotCompared::output)) {
            callout.lines.push_back(encodingAdvice());
        }
    }
    return callout;
}

Message emulationStamp(const CompareResult& result) {
    return result.isEmulated() ? msg("Emulated on CPU") : Message();
}

Blocks findings(const Comparison& comparison) {
    Blocks blocks = {Paragraph{comparison.reason}};
    append(blocks, calloutsOf(comparison.diagnoses, false));
    if (!comparison.warnings.empty()) {
        blocks.emplace_back(Callout{Tone::Warning, msg("Warning"), comparison.warnings});
    }
    return blocks;
}

Blocks remarks(const Comparison& comparison) {
    return calloutsOf(comparison.diagnoses, true);
}

Message nextStep(const CompareResult& result) {
    const Comparison& worst = *std::ranges::max_element(result.comparisons, {}, &Comparison::verdict);
    if (result.verdict() == Verdict::Pass) {
        return msg("Export the PDF and send it on.");
    }
    if (worst.isUnproven && worst.verdict() == Verdict::Suspect) {
        return msg("Find out why the run did not reach the NPU.");
    }
    if (worst.diagnoses.empty() || worst.diagnoses.front().tone != Tone::Bad) {
        return msg("Look into what was not compared.");
    }
    return msg("{}: {}", result.titleOf(worst), worst.diagnoses.front().advice);
}

FactList circumstances(const Comparison& comparison) {
    FactList list;
    if (comparison.classification) {
        list.facts.push_back({msg("Accuracy"), describeAccuracy(*comparison.classification)});
    }
    list.facts.push_back({msg("Tolerance"), msg("{}, {}", formatNumber(comparison.tolerance, NumberStyle::Setting),
                                                comparison.toleranceSource())});
    list.facts.push_back({msg("Strictest tier passed"), describeTier(strictestPassingTier(comparison.metrics()))});
    if (!comparison.aligned().notes.empty()) {
        list.facts.push_back({msg("Notes"), joinMessages(comparison.aligned().notes)});
    }
    return list;
}

Blocks modeSettings(const PrecisionMode& mode) {
    const Message caution =
        mode.hf32 ? msg("The adapter rejects \"{}\" as an option value, so use these settings.", mode.name) : Message();
    return {Paragraph{joinMessages({mode.summary, caution})}, Code{msg("TensorFlow 2 (npu_device)"), tf2Settings(mode)},
            Code{msg("TensorFlow 1 (npu_bridge)"), tf1Settings(mode)}};
}

Blocks terminalReport(const CompareResult& result) {
    using Field = SummaryField;
    const Comparison& first = result.comparisons.front();
    Callout verdict = headline(result);
    const std::string array = (first.output.empty() ? "" : first.output + " ") + formatShape(first.tensors().shape());
    verdict.lines.insert(
        verdict.lines.begin(),
        msg("Reference: {}", result.hasSeveralOutputs() ? result.referenceName : result.referenceName + ", " + array));
    if (result.isEmulated()) {
        verdict.lines.push_back(msg("Emulated on CPU: no NPU produced these numbers."));
    }
    Blocks blocks = {verdict,
                     summaryTable(result, {Field::Candidate, Field::Output, Field::Mode, Field::Verdict, Field::RunTime,
                                           Field::Tolerance, Field::ScaledError, Field::MaxDiff, Field::MeanDiff,
                                           Field::Cosine, Field::RelativeL2, Field::NonFinite, Field::TopOne,
                                           Field::ReferenceAccuracy, Field::Accuracy, Field::AccuracyChange})};
    for (const Comparison& comparison : result.comparisons) {
        blocks.emplace_back(Heading{msg("{}: {}", result.titleOf(comparison), verdictWord(comparison.verdict()))});
        append(blocks, findings(comparison));
        if (result.request.full || result.comparisons.size() == 1) {
            append(blocks, remarks(comparison));
        }
        blocks.emplace_back(circumstances(comparison));
        const std::vector<Element> worst = worstElements(comparison, result.request.full ? 10 : 5);
        if (!worst.empty() && (result.request.full || comparison.verdict() != Verdict::Pass)) {
            append(blocks, {Heading{msg("Worst elements"), 2}, elementsTable(comparison, worst)});
        }
        if (comparison.details && result.request.full) {
            append(blocks, detailTables(comparison));
        }
    }
    if (result.request.full) {
        append(blocks, {Heading{msg("All metrics")}, allMetricsTable(result, result.comparisons)});
    }
    return blocks;
}

}  // namespace npuwb
