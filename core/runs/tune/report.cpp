#include "core/runs/report.h"

#include <cmath>
#include <set>

#include "core/accuracy/compare.h"
#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/document.h"
#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/report/tables.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/runs/tune/delivery.h"

namespace npuwb {
namespace {

Message tuneTitle(const TuneResult& result) {
    const Verdict verdict = result.verdict();
    const Message word = verdict == Verdict::Pass   ? msg("Pass")
                         : verdict == Verdict::Fail ? msg("Fail")
                                                    : msg("Suspect");
    if (!result.summary || !result.judged || !result.summary->problem.empty() ||
        (!result.summary->kept && !result.summary->isComplete)) {
        return msg("{}: the search gave no result", word);
    }
    const TuneSummary& summary = *result.summary;
    if (summary.hasFailedOnDevice) {
        return msg("{}: the model did not run on the device in {}", word, summary.mode);
    }
    if (summary.isHopeless()) {
        return msg("{}: in {}, the model passes only when it runs in float32", word, summary.mode);
    }
    if (!summary.kept) {
        return summary.reachedLimit ? msg("{}: no tuning of {} passed within the trial limit", word, summary.mode)
                                    : msg("{}: no tuning of {} passed", word, summary.mode);
    }
    return summary.kept->empty()
               ? msg("{}: {} needs no operator in float32", word, summary.mode)
               : plural(summary.kept->size(), "{}: {} with {} operator kept in float32",
                        "{}: {} with {} operators kept in float32", word, summary.mode, summary.kept->size());
}

std::vector<Message> describeSearch(const TuneSummary& summary, const std::vector<KeptOperator>& kept) {
    const std::string share = formatNumber(summary.share, NumberStyle::Percent);
    std::vector<Message> lines = {
        summary.hasMatrixWork ? msg("{} of the matrix work stays in 16 bits.", share)
                              : msg("The model has no matrix operator. {} of its work runs in 16 bits.", share)};
    const auto onDevice = std::ranges::count(summary.trials, true, &Trial::isOnDevice);
    if (onDevice > 1) {
        lines.push_back(msg("The first trial on the device failed, so the search continued on the device."));
    }
    if (!kept.empty() && summary.isMinimal) {
        lines.push_back(
            onDevice == 1
                ? msg("The set is minimal in the emulation: it fails there if any one operator is removed from it. The "
                      "search took {} trials.",
                      summary.trials.size())
                : msg("The set is minimal: it fails if any one operator is removed from it. The search took {} trials.",
                      summary.trials.size()));
    } else if (summary.reachedLimit) {
        lines.push_back(msg(
            "The search stopped at the trial limit, so fewer operators may be enough. Raise the limit with --trials."));
    }
    const TuneSamples& samples = summary.samples;
    if (!kept.empty() && summary.isComplete && samples.heldBack > 0) {
        lines.push_back(msg("The result was checked on all {} samples, including {} that the search did not use.",
                            samples.count, samples.heldBack));
        if (samples.heldBack < samples.firstHeldBack) {
            lines.push_back(
                msg("An earlier result failed that check, so with more inputs, more operators may need float32."));
        }
    }
    return lines;
}

Callout tuneHeadline(const TuneResult& result) {
    Callout callout{toneOf(result.verdict()), tuneTitle(result)};
    if (!result.summary) {
        return callout;
    }
    const TuneSummary& summary = *result.summary;
    if (summary.kept && !summary.isFloat32()) {
        callout.lines = describeSearch(summary, *summary.kept);
    }
    if (const TriedMode* other = summary.bestOtherMode()) {
        callout.lines.push_back(msg("The fastest other mode that passes in the emulation is {}.", other->name));
    } else if (summary.isComplete && !summary.otherModes.empty()) {
        callout.lines.push_back(msg(
            "No other mode passes either, not even float32. Check the criteria, and that the model is not random."));
    }
    std::ranges::copy(result.gaps(), std::back_inserter(callout.lines));
    if (result.judged && summary.kept) {
        std::ranges::transform(result.judged->assessment.gaps, std::back_inserter(callout.lines),
                               &Assessment::Gap::what);
    }
    if (!summary.problem.empty()) {
        callout.lines.push_back(Message::verbatim(summary.problem));
    }
    callout.lines.push_back(
        result.isFromDevice()
            ? msg("The host's NPU computed the result. Reasons and shares come from the emulation.")
            : msg("This estimate for {} was emulated on CPU and has not been checked against a device.",
                  summary.chip.name));
    return callout;
}

Blocks tuneProblems(const TuneResult& result) {
    const std::optional<Callout> mistake = modelMistake(result.folder());
    Blocks blocks = mistake ? Blocks{*mistake} : runProblems(result.run);
    if (result.summary && result.summary->hasFailedOnDevice) {
        Callout callout{Tone::Bad, msg("The trial on the device ended with an error")};
        callout.lines = explainLog(result.run, result.folder() + "/check.log");
        blocks.emplace_back(callout);
    }
    if (result.judged) {
        blocks.insert(blocks.end(), result.judged->proofGaps.begin(), result.judged->proofGaps.end());
    }
    append(blocks, modelNotes(result.folder()));
    return blocks;
}

Message reasonWord(KeepReason reason) {
    return std::array{msg("Overflow"), msg("Underflow"), msg("Cancellation"), msg("Accumulation"), msg("Device")}.at(
        static_cast<std::size_t>(reason));
}

Message reasonMeaning(KeepReason reason) {
    return std::array{msg("Overflow: a value is too large for 16 bits."),
                      msg("Underflow: a value is too small for 16 bits."),
                      msg("Cancellation: a small result depends on the last digits of large values."),
                      msg("Accumulation: ordinary rounding errors add up, and this operator contributes a large part."),
                      msg("Device: only the trials on the device showed that this operator needs float32.")}
        .at(static_cast<std::size_t>(reason));
}

Blocks keptOperatorBlocks(const std::vector<KeptOperator>& kept) {
    Table table{{{msg("Operator"), Align::Left},
                 {msg("Type"), Align::Left},
                 {msg("Reason"), Align::Left},
                 {msg("Size of the values")}}};
    const bool hasFollowers = std::ranges::any_of(kept, [](const KeptOperator& one) { return one.followers > 0; });
    std::set<KeepReason> reasons;
    for (const KeptOperator& one : kept) {
        Cell reason = Cell::of(reasonWord(one.reason));
        reason.hint = msg("Measured at {}", one.causeAt);
        table.rows.push_back({Cell::verbatim(one.name), Cell::verbatim(one.type), reason, Cell::number(one.size)});
        if (hasFollowers) {
            table.rows.back().push_back(Cell::count(one.followers));
        }
        reasons.insert(one.reason);
    }
    std::vector<Message> legend;
    std::ranges::transform(reasons, std::back_inserter(legend), reasonMeaning);
    if (hasFollowers) {
        table.columns.push_back({msg("Followers")});
        legend.push_back(msg("Followers are the later operators that also run in float32 when this operator is kept."));
    }
    return {Heading{msg("Kept in float32")}, table, Paragraph{joinMessages(legend), Tone::Muted}};
}

ChartData trialChart(const std::vector<Trial>& trials) {
    LineSeries failing{.name = msg("Trial that does not pass"), .style = 4, .stroke = LineSeries::Stroke::Dots};
    LineSeries passing{.name = msg("Trial that passes"), .style = 0, .stroke = LineSeries::Stroke::Dots};
    LineSeries best{.name = msg("Best set so far"), .style = 0};
    Lines lines{.isLogarithmic = true, .levels = {{msg("Limit"), 1}}};
    bool hasPassed = false;
    for (std::size_t index = 0; index < trials.size(); ++index) {
        const Trial& trial = trials[index];
        const auto number = static_cast<double>(index + 1);
        const double error = trial.errorOverLimit.value_or(std::nan(""));
        const bool startsDevice = trial.isOnDevice && (index == 0 || !trials[index - 1].isOnDevice);
        if (startsDevice) {
            lines.bands.push_back({number - 0.5, static_cast<double>(trials.size()) + 0.5, msg("On the device")});
        }
        hasPassed = trial.passes || (hasPassed && !startsDevice);
        LineSeries& dots = trial.passes ? passing : failing;
        dots.x.push_back(number);
        dots.y.push_back(error);
        const bool isBest = trial.passes || index == 0 || startsDevice || (!hasPassed && !(best.y.back() < error));
        best.x.push_back(number);
        best.y.push_back(isBest ? error : best.y.back());
    }
    lines.series = {best, failing, passing};
    std::erase_if(lines.series, [](const LineSeries& series) { return series.x.empty(); });
    lines.xSpan = {0.5, static_cast<double>(trials.size()) + 0.5};
    return {.title = msg("Error by trial. After a pass, the search tries to keep fewer operators"),
            .xTitle = msg("Trial"),
            .yTitle = msg("Error divided by its limit"),
            .lines = lines};
}

/// Of the output that was worst before. Nothing unless both ran on the same inputs.
std::optional<ChartData> beforeAndAfter(const TuneResult& result, const CompareResult& after, const Job& job) {
    const std::map<std::string, TrialOutputs>& saved = result.summary.value().saved;
    const auto before = saved.find("untuned");
    if (before == saved.end() || saved.at(result.judgedName).rows) {
        return std::nullopt;
    }
    const bool isTuned = result.summary->kept && !result.summary->kept->empty();
    CompareRequest request = after.request;
    if (isTuned) {
        request.candidates.insert(request.candidates.begin(),
                                  {.path = filesOfTrial(result, "untuned").candidate, .mode = result.summary->mode});
        for (const std::string& output : before->second.changed) {
            request.outputs[output].excluded = true;
        }
    }
    if (std::ranges::all_of(after.comparisons,
                            [&](const Comparison& one) { return request.outputs[one.output].excluded; })) {
        return std::nullopt;
    }
    std::erase_if(request.outputs, [](const auto& rule) { return rule.second == OutputRule(); });
    const CompareResult both = compare(request, job, {.previous = &after});
    const std::string output = worstComparisons(both, 1).front().output;
    std::vector<Comparison> shown = both.comparisons;
    std::erase_if(shown, [&](const Comparison& one) { return one.output != output; });
    ChartData chart = errorHistogram(both, shown);
    chart.title = isTuned ? msg("{}, before and after", output) : Message::verbatim(output);
    for (std::size_t index = 0; isTuned && chart.histogram && index < chart.histogram->series.size(); ++index) {
        ChartSeries& series = chart.histogram->series[index];
        series.name = index == 0              ? msg("Before (emulated)")
                      : result.isFromDevice() ? msg("After (device)")
                                              : msg("After (emulated)");
        series.style = index == 0 ? 4 : 0;
    }
    return chart;
}

Blocks tuneErrors(const TuneResult& result, const TuneSummary& summary, const Job& job) {
    Blocks blocks = {Heading{msg("Errors")}};
    if (result.judged && result.judged->compared) {
        using Field = SummaryField;
        const CompareResult& compared = *result.judged->compared;
        if (!summary.kept) {
            blocks.emplace_back(Paragraph{result.isFromDevice()
                                              ? msg("These are the errors of the first trial on the device.")
                                              : msg("These are the errors with no operator kept in float32."),
                                          Tone::Muted});
        }
        blocks.emplace_back(summaryTable(
            compared, {Field::Mode, Field::Output, Field::Verdict, Field::Tolerance, Field::WorstError, Field::Cosine,
                       Field::NonFinite, Field::Changed, Field::Accuracy, Field::AccuracyChange}));
        if (const std::optional<ChartData> chart = beforeAndAfter(result, compared, job)) {
            blocks.emplace_back(ChartRow{{*chart}});
        }
    }
    if (summary.trials.size() > 1) {
        blocks.emplace_back(ChartRow{{trialChart(summary.trials)}});
    }
    return blocks.size() > 1 ? blocks : Blocks();
}

Blocks otherModeBlocks(const TuneSummary& summary) {
    Table table{{{msg("Mode"), Align::Left}, {msg("Verdict"), Align::Left}, {msg("Error divided by its limit")}}};
    for (const TriedMode& mode : summary.otherModes) {
        table.rows.push_back({Cell::verbatim(mode.name), Cell::status(failsIf(!mode.passes)),
                              Cell::number(mode.errorOverLimit, NumberStyle::General, msg("NaN or Inf"))});
    }
    return {Heading{msg("Other modes")},
            Paragraph{msg("These modes were emulated with no operator kept in float32, and judged by the limits of {}. "
                          "The fastest is listed first.",
                          summary.mode),
                      Tone::Muted},
            table};
}

Blocks tuneFacts(const TuneSummary& summary) {
    const auto onDevice = static_cast<std::size_t>(std::ranges::count(summary.trials, true, &Trial::isOnDevice));
    FactList list{
        {{msg("Chip family"), Message::verbatim(summary.chip.name)},
         {msg("Lists"), describeLists(summary.lists)},
         {msg("Operators emulated"), msg("{}, of which {} run in 16 bits without tuning",
                                         formatCount(summary.operators), formatCount(summary.loweredOperators))},
         {msg("Trials"), msg("{} in the emulation, {} on the device", summary.trials.size() - onDevice, onDevice)}}};
    if (!summary.unemulatedTypes.empty()) {
        list.facts.push_back({msg("Not emulated"), listOf(summary.unemulatedTypes)});
    }
    return {Heading{msg("The search")}, list};
}

Blocks tuneBlocks(const TuneResult& result, const Job& job) {
    Blocks blocks = {tuneHeadline(result)};
    append(blocks, tuneProblems(result));
    if (!result.summary) {
        return blocks;
    }
    const TuneSummary& summary = *result.summary;
    const bool hasSettings = summary.kept && !summary.kept->empty() && !summary.isFloat32();
    if (hasSettings) {
        append(blocks, keptOperatorBlocks(*summary.kept));
    }
    append(blocks, tuneErrors(result, summary, job));
    if (!summary.otherModes.empty()) {
        append(blocks, otherModeBlocks(summary));
    }
    if (hasSettings) {
        append(blocks, deliveryBlocks(result, summary));
    }
    append(blocks, tuneFacts(summary));
    return blocks;
}

Document tuneDocument(const TuneResult& result, Blocks blocks, const Job& job) {
    Document document{
        .title = msg("Precision tuning"),
        .subtitle = msg("{} · {} · NPU Workbench {}", result.run.title, tunedModeOf(result.request), productVersion()),
        .stamp = result.assessment().stamp,
        .blocks = std::move(blocks)};
    append(document.blocks, {Heading{msg("The run")}, runFacts(result.run),
                             Code{msg("To repeat this search"), maskedCommandLine(result.run)}});
    if (result.judged && result.judged->compared) {
        const std::string worst = worstComparisons(*result.judged->compared, 1).front().output;
        addOwnTerms(document.blocks, *result.judged->compared, job);
        append(document.blocks, outputOfRun(*result.judged->compared, worst, job));
    }
    return document;
}

}  // namespace

RunOutcome assessTune(const RunRecord& run, const Job& job) {
    const auto result = std::make_shared<const TuneResult>(readTune(run, job));
    const Blocks blocks = tuneBlocks(*result, job);
    const bool canOpen = result->judged && result->judged->compared && !result->judged->scratch;
    return {.assessment = result->assessment(),
            .blocks = blocks,
            .comparison = canOpen ? std::optional(result->judged->compared->request) : std::nullopt,
            .json = [result] { return toJson(*result); },
            .document = [result, blocks](const Job& reportJob) { return tuneDocument(*result, blocks, reportJob); }};
}

}  // namespace npuwb
