#include "core/runs/report.h"

#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/document.h"
#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/report/tables.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/runs/preview/result.h"

namespace npuwb {
namespace {

constexpr std::size_t mostRangeRows = 15;

Message previewStamp() {
    return msg("Emulated on CPU, not checked against a device");
}

Callout previewHeadline(const PreviewResult& result) {
    std::vector<std::string> passing;
    for (const EmulatedMode& mode : result.modes) {
        if (result.verdictOf(mode) == Verdict::Pass) {
            passing.push_back(mode.name);
        }
    }
    const Message word = result.verdict() == Verdict::Pass   ? msg("Pass")
                         : result.verdict() == Verdict::Fail ? msg("Fail")
                                                             : msg("Suspect");
    Callout callout{toneOf(result.verdict()), result.modes.empty() ? msg("Fail: the preview gave no result")
                                                                   : msg("{}: {} of {} emulated modes within tolerance",
                                                                         word, passing.size(), result.modes.size())};
    if (!passing.empty()) {
        callout.lines.push_back(msg("Modes within their tolerance: {}.", listOf(passing)));
    }
    std::ranges::copy(result.doubts(), std::back_inserter(callout.lines));
    for (const std::string& mode : result.lackingModes) {
        callout.lines.push_back(whyChipLacks(result.chip, mode));
    }
    callout.lines.push_back(
        msg("This estimate for {} was emulated on CPU and has not been checked against a device.", result.chip.name));
    return callout;
}

Table previewModeTable(const PreviewResult& result) {
    Table table{{{msg("Mode"), Align::Left},
                 {msg("Verdict"), Align::Left},
                 {msg("Operators rounded")},
                 {result.chip.clipsOverflow ? msg("First clipped at") : msg("First overflow at"), Align::Left}}};
    for (const EmulatedMode& mode : result.modes) {
        table.rows.push_back({Cell::verbatim(mode.name), Cell::status(result.verdictOf(mode)),
                              Cell::count(mode.rewritten),
                              mode.overflowed.empty() ? Cell() : Cell::verbatim(mode.overflowed.front())});
    }
    return table;
}

Blocks previewVerdicts(const PreviewResult& result) {
    Blocks blocks = {previewHeadline(result)};
    const std::string folder = result.run.outputOf(previewStep);
    const std::optional<Callout> mistake = modelMistake(folder);
    append(blocks, mistake ? Blocks{*mistake} : runProblems(result.run));
    if (!result.modes.empty()) {
        blocks.emplace_back(previewModeTable(result));
    }
    for (const EmulatedMode& mode : result.modes) {
        if (!mode.error.empty()) {
            blocks.emplace_back(
                Callout{Tone::Bad, msg("{} could not be emulated", mode.name), {Message::verbatim(mode.error)}});
        }
    }
    append(blocks, modelNotes(folder));
    if (!result.unpairedOutputs.empty()) {
        blocks.emplace_back(Callout{
            Tone::Warning,
            msg("Some outputs were not compared"),
            {msg("These are empty, or change their shape with the mode: {}.", listOf(result.unpairedOutputs))}});
    }
    if (!result.blocklistWarnings.empty()) {
        blocks.emplace_back(
            Callout{Tone::Warning, msg("Part of the blocklist has no effect here"), result.blocklistWarnings});
    }
    return blocks;
}

Cell rangeCell(RangeFinding::Kind kind) {
    Cell cell = kind == RangeFinding::Kind::Exceeds      ? Cell::of(msg("Exceeds"), Tone::Bad)
                : kind == RangeFinding::Kind::Approaches ? Cell::of(msg("Approaches"), Tone::Warning)
                                                         : Cell::of(msg("Underflows"), Tone::Warning);
    cell.isStatus = true;
    return cell;
}

Blocks previewAdvice(const PreviewResult& result) {
    const std::string command = result.tuneCommand();
    if (command.empty()) {
        return {};
    }
    Blocks blocks = {Heading{msg("What to do next")},
                     Paragraph{msg("This command searches for the operators to keep in float32 so that the mode passes "
                                   "at the lowest cost. It also writes the code that marks them.")},
                     Code{{}, command}};
    if (const Json& blocklist = result.advisedBlocklist; !blocklist.is_null()) {
        append(blocks, {Paragraph{msg("A blocklist is less selective, because it applies to every operator of a type. "
                                      "With this blocklist, mixed_float16 passes in the emulation. Save it as "
                                      "ops_info.json, and set the adapter's modify_mixlist to its path.")},
                        Code{Message::verbatim("ops_info.json"), toText(blocklist, -1)}});
    }
    return blocks;
}

Blocks previewRanges(const PreviewResult& result) {
    Blocks blocks = {Heading{msg("Range of float16")}};
    if (result.ranges.empty()) {
        blocks.emplace_back(
            Paragraph{msg("On these inputs, no emulated operator comes near the limits of float16's range.")});
        return blocks;
    }
    std::vector<RangeFinding> shown = result.ranges;
    std::ranges::stable_sort(shown, {}, [](const RangeFinding& one) { return std::pair(one.kind, one.isConstant); });
    shown.resize(std::min(shown.size(), mostRangeRows));
    Table table{{{msg("Operator"), Align::Left},
                 {msg("Type"), Align::Left},
                 {msg("Range"), Align::Left},
                 {msg("Tensor"), Align::Left},
                 {msg("Largest value")}}};
    for (const RangeFinding& finding : shown) {
        table.rows.push_back({Cell::verbatim(finding.name), Cell::verbatim(finding.type), rangeCell(finding.kind),
                              Cell::of(finding.isConstant ? msg("Constant")
                                       : finding.isOutput ? msg("Output")
                                                          : msg("Input")),
                              Cell::number(finding.peak)});
    }
    append(blocks, {Paragraph{msg("Measured in float32 on these inputs. A tensor exceeds the range if it has a value "
                                  "above 65504, and approaches the range if it has a value above a quarter of that. It "
                                  "underflows if all its values are under 6.1e-05."),
                              Tone::Muted},
                    table});
    if (shown.size() < result.ranges.size()) {
        blocks.emplace_back(Paragraph{msg("These are the first {} of {} operators. The JSON output lists all of them.",
                                          shown.size(), result.ranges.size()),
                                      Tone::Muted});
    }
    return blocks;
}

Blocks previewCoverage(const PreviewResult& result) {
    std::vector<std::string> types;
    types.reserve(result.unemulated.size());
    for (const auto& [type, count] : result.unemulated) {
        types.push_back(join({type, " × ", formatCount(count)}, ""));
    }
    FactList list{{{msg("Chip family"), Message::verbatim(result.chip.name)},
                   {msg("Mixed-precision lists"), describeLists(result.lists)},
                   {msg("Float16 overflow"), result.chip.clipsOverflow ? msg("Clipped to ±65504") : msg("Becomes Inf")},
                   {msg("Operators emulated"), Message::verbatim(formatCount(result.emulatedOperators))},
                   {msg("Not emulated"),
                    types.empty() ? Message::verbatim("0") : msg("{} ({})", result.unemulatedCount(), listOf(types))}}};
    if (!result.request.blocklist.empty()) {
        list.facts.push_back({msg("Blocklist applied"), Message::verbatim(result.request.blocklist)});
    }
    if (!result.request.keep.empty()) {
        list.facts.push_back({msg("Kept in float32"), listOf(result.request.keep)});
    }
    return {Heading{msg("What was emulated")}, list,
            Paragraph{msg("The preview rounds each operator's inputs and outputs, and computes in float32. A device "
                          "also fuses operators, sums in another order and approximates functions. The preview does "
                          "not show those effects."),
                      Tone::Muted}};
}

std::vector<Comparison> worstEmulatedFirst(const CompareResult& compared) {
    std::vector<Comparison> sorted = compared.comparisons;
    std::ranges::stable_sort(sorted, std::greater(), [](const Comparison& comparison) {
        return std::pair(comparison.verdict(), comparison.metrics().maxScaledDiff);
    });
    return sorted;
}

/// One chart for each of the worst few outputs.
Blocks previewErrors(const CompareResult& compared) {
    using Field = SummaryField;
    constexpr std::size_t mostCharts = 4;
    Blocks blocks = {Heading{msg("Errors")},
                     summaryTable(compared, {Field::Mode, Field::Output, Field::Verdict, Field::Tolerance,
                                             Field::WorstError, Field::Cosine, Field::NonFinite, Field::Changed,
                                             Field::Accuracy, Field::AccuracyChange})};
    std::vector<std::string> charted;
    for (const Comparison& leader : worstEmulatedFirst(compared)) {
        if (charted.size() == mostCharts || isAmong(leader.output, charted)) {
            continue;
        }
        charted.push_back(leader.output);
        std::vector<Comparison> ofOutput = compared.comparisons;
        std::erase_if(ofOutput, [&](const Comparison& other) { return other.output != leader.output; });
        for (Comparison& comparison : ofOutput) {
            comparison.style = comparison.mode->style;
        }
        ChartData chart = errorHistogram(compared, ofOutput);
        chart.title = Message::verbatim(leader.output);
        blocks.emplace_back(ChartRow{{chart}});
    }
    return blocks;
}

Blocks previewBlocks(const PreviewResult& result) {
    Blocks blocks = previewVerdicts(result);
    append(blocks, previewAdvice(result));
    if (result.compared) {
        append(blocks, previewErrors(*result.compared));
    }
    if (!result.modes.empty()) {
        append(blocks, previewRanges(result));
        append(blocks, previewCoverage(result));
    }
    return blocks;
}

Document previewDocument(const PreviewResult& result, const Job& job) {
    Document document{
        .title = msg("Precision preview"),
        .subtitle = msg("{} · {} · NPU Workbench {}", result.run.title, result.chip.name, productVersion()),
        .stamp = previewStamp(),
        .blocks = previewBlocks(result)};
    append(document.blocks, {Heading{msg("The run")}, runFacts(result.run),
                             Code{msg("To repeat this preview"), maskedCommandLine(result.run)}});
    if (result.compared) {
        // Every output in full would take dozens of pages; the Predictions page exports that.
        const std::string worst = worstEmulatedFirst(*result.compared).front().output;
        addOwnTerms(document.blocks, *result.compared, job);
        append(document.blocks, outputOfRun(*result.compared, worst, job));
    }
    return document;
}

}  // namespace

RunOutcome assessPreview(const RunRecord& run, const Job& job) {
    const auto result = std::make_shared<const PreviewResult>(readPreview(run, job));
    Assessment assessment = result->assessment();
    assessment.stamp = previewStamp();
    return {.assessment = assessment,
            .blocks = previewBlocks(*result),
            .comparison = result->compared ? std::optional(result->compared->request) : std::nullopt,
            .json = [result] { return toJson(*result); },
            .document = [result](const Job& reportJob) { return previewDocument(*result, reportJob); }};
}

}  // namespace npuwb
