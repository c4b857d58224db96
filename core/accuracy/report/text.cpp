#include "core/accuracy/report/text.h"

#include <set>

#include "core/accuracy/report/metric_list.h"
#include "core/accuracy/report/tables.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// Names the candidates whose outputs all pass.
Message tallyCandidates(const CompareResult& result, const Message& word) {
    constexpr std::size_t mostNamed = 5;
    const std::vector<const Comparison*> firsts = result.firstOfEachCandidate();
    std::vector<std::string> passing;
    for (const Comparison* first : firsts) {
        if (result.assessmentOf(first->candidate).verdict() == Verdict::Pass) {
            passing.push_back(result.labelOf(*first));
        }
    }
    return passing.empty() ? msg("{}: none of {} passes", word, msg("{} candidates", firsts.size()))
           : passing.size() == firsts.size()
               ? msg("Pass: {} agree with the reference", listOf(passing, mostNamed))
               : plural(passing.size(), "{}: only {} passes", "{}: only {} pass", word, listOf(passing, mostNamed));
}

Message tally(const CompareResult& result) {
    std::vector<std::string> failing;
    for (const Comparison& one : result.comparisons) {
        failing.insert(failing.end(), one.verdict() == Verdict::Pass ? 0 : 1, one.output);
    }
    const std::size_t total = result.comparisons.size();
    const Verdict verdict = result.verdict();
    const Message word = verdict == Verdict::Fail ? msg("Fail") : msg("Suspect");
    if (failing.empty() && verdict != Verdict::Pass) {
        return msg("Suspect: what was compared passes, but some outputs were not compared");
    }
    if (total == 1) {
        return verdict == Verdict::Pass   ? msg("Pass: the candidate agrees with the reference")
               : verdict == Verdict::Fail ? msg("Fail: the candidate differs from the reference")
                                          : msg("Suspect: the candidate cannot be confirmed");
    }
    if (result.firstOfEachCandidate().size() > 1) {
        return tallyCandidates(result, word);
    }
    const Message all = msg("{} outputs", formatCount(total));
    return failing.empty()           ? msg("Pass: all {} agree with the reference", all)
           : failing.size() == total ? msg("{}: none of {} passes", word, all)
                                     : plural(failing.size(), "{}: of {}, {} does not pass",
                                              "{}: of {}, {} do not pass", word, all, listOf(failing, 3));
}

Message describeSkipped(Omission why, const Message& outputs) {
    switch (why) {
    case Omission::MissingFromCandidate:
        return msg("Not compared, because the candidate does not have them: {}.", outputs);
    case Omission::MissingFromReference:
        return msg("Not compared, because the reference does not have them: {}.", outputs);
    case Omission::Unreadable:
        return msg("Not compared, because they cannot be read or paired: {}. Use --exclude to leave an output out.",
                   outputs);
    case Omission::NoResult:
        return msg("Not judged, because they are single numbers, or only describe the run or its inputs: {}.", outputs);
    case Omission::Excluded: return msg("Excluded by the user: {}.", outputs);
    default: return msg("Not chosen: {}.", outputs);
    }
}

std::vector<Message> describeOmitted(const CompareResult& result, Omission why) {
    constexpr std::size_t mostProblems = 3;
    std::vector<std::string> outputs;
    std::set<std::string> seen;
    std::vector<Message> lines(1);
    for (const NotCompared& entry : result.notCompared) {
        const bool namesCandidate = why <= Omission::MissingFromReference && result.candidates.size() > 1;
        const std::string name = namesCandidate ? entry.output + " (" + entry.candidateName + ")" : entry.output;
        if (entry.why != why || !seen.insert(name).second) {
            continue;
        }
        outputs.push_back(name);
        if (!entry.problem.empty() && lines.size() <= mostProblems && !isAmong(entry.problem, lines)) {
            lines.push_back(entry.problem);
        }
    }
    lines.front() = describeSkipped(why, listOf(outputs));
    if (why == Omission::MissingFromCandidate &&
        std::ranges::any_of(result.notCompared, showsUndecodedBytes, &NotCompared::output)) {
        lines.push_back(encodingAdvice());
    }
    return outputs.empty() ? std::vector<Message>() : lines;
}

Message describeKind(const OutputNature& nature) {
    const Message kind = msg("{}: {}", outputKindId(nature.kind), nature.reason);
    return nature.rule == DecisionRule::Threshold
               ? msg("{}; the threshold is {}", kind, formatNumber(nature.threshold, NumberStyle::Setting))
               : kind;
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
                                       {msg("Checks"), checksTable(comparison)}}) {
        if (!table.rows.empty()) {
            append(blocks, {Heading{title, 2}, table});
        }
    }
    return blocks;
}

Blocks terminalSection(const CompareResult& result, const Comparison& comparison) {
    const bool isFull = result.request.full;
    Blocks blocks = findings(comparison);
    if (isFull || result.comparisons.size() == 1) {
        append(blocks, remarks(comparison));
    }
    blocks.emplace_back(circumstances(comparison));
    append(blocks, changes(comparison, isFull ? 20 : 5));
    const std::vector<Element> worst = worstElements(comparison, isFull ? 10 : 5);
    if (!worst.empty() && !comparison.mustBeEqual() &&
        (isFull || !std::ranges::all_of(comparison.judgement.checks, &OutputCheck::passes))) {
        append(blocks, {Heading{msg("Worst elements"), 2}, elementsTable(comparison, worst)});
    }
    if (comparison.details && isFull) {
        append(blocks, detailTables(comparison));
    }
    return blocks;
}

}  // namespace

Blocks changes(const Comparison& comparison, std::size_t most) {
    const Judgement& judgement = comparison.judgement;
    Blocks blocks;
    if (judgement.decisions && judgement.decisions->changed > 0) {
        blocks = {Heading{msg("Changed decisions"), 2}, changesTable(comparison, most)};
    } else if (judgement.ranking && judgement.ranking->changed > 0) {
        blocks = {Heading{msg("Changes in the order of the top 5"), 2}, changesTable(comparison, most)};
    }
    // The finding itself names the first five.
    if (const Table names = unmatchedTable(comparison, most); !names.rows.empty() && most > 5) {
        append(blocks, {Heading{msg("Names on one side only"), 2}, names});
    }
    return blocks;
}

Callout headline(const CompareResult& result) {
    Callout callout{toneOf(result.verdict()), tally(result)};
    if (const Comparison* best = result.recommended()) {
        callout.lines.push_back(
            msg("Recommended: {}, the fastest mode that passes ({} s).", best->modeName, *best->seconds));
    } else if (std::ranges::any_of(result.comparisons, &Comparison::isUnproven)) {
        callout.lines.push_back(msg("No mode is recommended without proof that it ran on the NPU."));
    }
    for (const Omission why : {Omission::MissingFromCandidate, Omission::Unreadable, Omission::MissingFromReference,
                               Omission::Excluded, Omission::NotChosen, Omission::NoResult}) {
        std::ranges::move(describeOmitted(result, why), std::back_inserter(callout.lines));
    }
    return callout;
}

Message emulationStamp(const CompareResult& result) {
    return result.isEmulated() ? msg("Emulated on CPU") : Message();
}

Blocks findings(const Comparison& comparison) {
    Blocks blocks = calloutsOf(comparison.diagnoses, false);
    blocks.emplace_back(Paragraph{comparison.reason});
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
        return msg("Export the PDF and share it.");
    }
    if (worst.isUnproven && worst.verdict() == Verdict::Suspect) {
        return msg("Find out why the run did not use the NPU.");
    }
    if (worst.diagnoses.empty() || worst.diagnoses.front().tone != Tone::Bad) {
        return worst.verdict() == Verdict::Fail ? msg("{}: {}", result.titleOf(worst), worst.reason)
                                                : msg("Check what was not compared.");
    }
    return msg("{}: {}", result.titleOf(worst), worst.diagnoses.front().advice);
}

FactList circumstances(const Comparison& comparison) {
    const Survey& survey = comparison.survey();
    const Judgement& judgement = comparison.judgement;
    FactList list{{{msg("Kind"), describeKind(survey.nature)}}};
    if (judgement.decisions) {
        list.facts.push_back(
            {survey.nature.rule == DecisionRule::Neighbour ? msg("Nearest neighbours") : msg("Decisions"),
             describeDecisions(*judgement.decisions)});
    }
    if (judgement.ranking) {
        list.facts.push_back({msg("Order of the top 5"), describeDecisions(*judgement.ranking)});
    }
    const auto addFigure = [&](const Message& name, std::optional<double> figure, NumberStyle style) {
        if (figure) {
            list.facts.push_back({name, Message::verbatim(formatNumber(*figure, style))});
        }
    };
    const std::optional<double> overlap = survey.decisions.intersectionOverUnion();
    addFigure(msg("Pixel agreement"), overlap ? survey.decisions.topOneShare() : std::nullopt, NumberStyle::Percent);
    addFigure(msg("IoU"), overlap, NumberStyle::Cosine);
    addFigure(
        msg("PSNR (dB)"),
        survey.nature.kind == OutputKind::Image && !survey.nature.classAxis ? psnrOf(survey.metrics) : std::nullopt,
        NumberStyle::General);
    addFigure(msg("Lowest cosine of a row"), survey.decisions.lowestCosine, NumberStyle::Cosine);
    if (comparison.classification) {
        list.facts.push_back({msg("Accuracy"), describeAccuracy(*comparison.classification)});
    }
    if (!comparison.criteria.empty()) {
        list.facts.push_back({msg("Criteria"), describeCriteria(comparison)});
    } else {
        // Without the numbers, Chinese would take it for a list.
        list.facts.push_back(
            {msg("Tolerance"),
             msg("{0}, {1}", formatNumber(comparison.tolerance, NumberStyle::Setting), comparison.toleranceSource())});
    }
    if (!comparison.mustBeEqual()) {
        list.facts.push_back({msg("Strictest tolerance met"), describeTier(comparison.strictestPassingTier())});
    }
    if (!comparison.aligned().notes.empty()) {
        list.facts.push_back({msg("Notes"), joinMessages(comparison.aligned().notes)});
    }
    return list;
}

Blocks modeSettings(const PrecisionMode& mode) {
    const Message caution =
        mode.hf32 ? msg("The adapter does not support \"{}\" as an option value, so use these settings.", mode.name)
                  : Message();
    return {Paragraph{joinMessages({mode.summary, caution})}, Code{msg("TensorFlow 2 (npu_device)"), tf2Settings(mode)},
            Code{msg("TensorFlow 1 (npu_bridge)"), tf1Settings(mode)}};
}

Blocks terminalReport(const CompareResult& result) {
    using Field = SummaryField;
    const Comparison& first = result.comparisons.front();
    Callout verdict = headline(result);
    const std::string array = (first.output.empty() ? "" : first.output + " ") + formatShape(first.tensors().shape());
    // With one candidate, the table's width goes to its outputs.
    const bool isOfOutputs = result.hasSeveralOutputs() && result.candidates.size() == 1;
    verdict.lines.insert(verdict.lines.begin(), isOfOutputs ? 1 : 0, msg("Candidate: {}", first.name));
    verdict.lines.insert(
        verdict.lines.begin(),
        msg("Reference: {}", result.hasSeveralOutputs() ? result.referenceName : result.referenceName + ", " + array));
    if (result.isEmulated()) {
        verdict.lines.push_back(msg("Emulated on CPU: no NPU produced these numbers."));
    }
    std::vector<Field> fields = {Field::Output,    Field::Mode,
                                 Field::Verdict,   Field::RunTime,
                                 Field::Tolerance, Field::ScaledError,
                                 Field::MaxDiff,   Field::MeanDiff,
                                 Field::Cosine,    Field::RelativeL2,
                                 Field::NonFinite, Field::Changed,
                                 Field::Ranking,   Field::ReferenceAccuracy,
                                 Field::Accuracy,  Field::AccuracyChange};
    fields.insert(fields.begin(), isOfOutputs ? 0 : 1, Field::Candidate);
    Blocks blocks = {verdict};
    append(blocks, summaryOfWorst(result, fields));
    const std::vector<Comparison> told = worstComparisons(result, 12);
    for (const Comparison& comparison : told) {
        const std::string title =
            isOfOutputs && !comparison.output.empty() ? comparison.output : result.titleOf(comparison);
        blocks.emplace_back(Heading{msg("{}: {}", title, verdictWord(comparison.verdict()))});
        append(blocks, terminalSection(result, comparison));
    }
    if (result.request.full) {
        append(blocks, {Heading{msg("All metrics")}, allMetricsTable(result, told)});
    }
    return blocks;
}

}  // namespace npuwb
