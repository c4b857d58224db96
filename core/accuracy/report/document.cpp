#include "core/accuracy/report/document.h"

#include <fmt/chrono.h>

#include "core/accuracy/compare.h"
#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/base/strings.h"
#include "core/base/version.h"

namespace npuwb {
namespace {

/// A model with hundreds of outputs gets a section only for its worst.
constexpr std::size_t mostSections = 24;
constexpr std::size_t metricColumns = 3;

Blocks summary(const CompareResult& result) {
    Callout verdict = headline(result);
    std::vector<std::string> passingModes;
    std::vector<std::string> otherModes;
    for (std::size_t candidate = 0; candidate < result.candidates.size(); ++candidate) {
        const auto found = std::ranges::find(result.comparisons, candidate, &Comparison::candidate);
        if (found == result.comparisons.end()) {
            continue;
        }
        const Comparison& one = *found;
        std::vector<std::string>& modes =
            result.assessmentOf(candidate).verdict() == Verdict::Pass ? passingModes : otherModes;
        modes.insert(modes.end(), one.modeSource == ModeSource::Default || isAmong(one.modeName, modes) ? 0 : 1,
                     one.modeName);
    }
    std::erase_if(passingModes, [&](const std::string& mode) {
        return std::ranges::any_of(
            otherModes, [&](const std::string& other) { return &precisionMode(other) == &precisionMode(mode); });
    });
    if (result.comparisons.size() == 1) {
        verdict.lines.insert(verdict.lines.begin(), result.comparisons.front().reason);
    } else if (!passingModes.empty()) {
        verdict.lines.insert(verdict.lines.begin(), msg("Modes that pass: {}.", listOf(passingModes)));
    }
    if (result.isEmulated()) {
        verdict.lines.push_back(msg("Emulated on CPU: no NPU produced these numbers."));
    }
    Blocks blocks = {verdict};
    append(blocks, summaryTables(result));
    if (result.comparisons.size() > 1 && result.comparisons.size() <= mostOverlaid) {
        append(blocks,
               {Heading{msg("Distribution of errors")}, ChartRow{{errorHistogram(result, result.comparisons)}}});
    }
    return blocks;
}

Blocks inputs(const CompareResult& result, const Job& job) {
    const std::vector<InputPointer> all = result.inputs();
    std::vector<std::string> digests(all.size());
    parallelFor(all.size(), [&](std::size_t i) { digests[i] = sha256(*all[i], job); });
    const std::vector<std::string> names = distinctNames(result.request.paths());
    Table table{{{msg("Role"), Align::Left},
                 {msg("File"), Align::Left},
                 {msg("Size")},
                 {Message::verbatim("SHA-256"), Align::Left}}};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Message name = all[i]->hasSeveralFiles() ? plural(all[i]->files.size(), "{} ({} file)", "{} ({} files)",
                                                                names[i], all[i]->files.size())
                                                       : Message::verbatim(names[i]);
        table.rows.push_back({Cell::of(i == 0                          ? msg("Reference")
                                       : i <= result.candidates.size() ? msg("Candidate")
                                                                       : msg("Labels")),
                              Cell::of(name),
                              Cell::verbatim(formatBytes(all[i]->bytes)),
                              {.text = Message::verbatim(digests[i]), .isCode = true}});
    }
    return {Heading{msg("Inputs")}, table};
}

Blocks section(const CompareResult& result, const Comparison& comparison) {
    const TensorPair& tensors = comparison.tensors();
    Blocks blocks = {Heading{msg("{}: {}", result.titleOf(comparison), verdictWord(comparison.verdict())), 1}};
    append(blocks, findings(comparison));
    if (comparison.verdict() != Verdict::Pass || result.comparisons.size() == 1) {
        append(blocks, remarks(comparison));
    }
    FactList facts = circumstances(comparison);
    facts.facts.insert(
        facts.facts.begin(),
        {msg("Array"), msg("{}, read as {} (reference) and {} (candidate)",
                           (comparison.output.empty() ? "" : comparison.output + " ") + formatShape(tensors.shape()),
                           dtypeName(tensors.reference.dtype()), dtypeName(tensors.candidate.dtype()))});
    blocks.emplace_back(facts);
    append(blocks, changes(comparison, 12));
    append(blocks, {Heading{msg("Checks"), 2}, checksTable(comparison)});
    if (comparison.aligned().words) {
        return blocks;
    }
    ChartRow charts{{errorHistogram(result, {&comparison, 1})}};
    charts.charts.front().title = {};
    if (comparison.details->density) {
        charts.charts.push_back(densityChart(comparison));
    }
    blocks.emplace_back(charts);
    if (const std::vector<Element> worst = worstElements(comparison, comparison.verdict() == Verdict::Pass ? 3 : 8);
        !worst.empty()) {
        append(blocks, {Heading{msg("Worst elements"), 2}, elementsTable(comparison, worst)});
    }
    return blocks;
}

Blocks settings(const std::vector<Comparison>& comparisons) {
    Blocks blocks;
    std::vector<const PrecisionMode*> shown;
    for (const Comparison& comparison : comparisons) {
        if (comparison.modeSource == ModeSource::Default || isAmong(comparison.mode, shown)) {
            continue;
        }
        if (shown.empty()) {
            blocks.emplace_back(Heading{msg("Adapter settings of each mode")});
        }
        shown.push_back(comparison.mode);
        blocks.emplace_back(Heading{Message::verbatim(comparison.mode->name), 2});
        append(blocks, modeSettings(*comparison.mode));
    }
    return blocks;
}

Blocks method(const CompareResult& result) {
    return {
        Heading{msg("Method")},
        Paragraph{msg("With r the reference, c the candidate and d = c − r, values are widened to float64 before any "
                      "arithmetic and are never broadcast. Metrics cover the pairs in which both values are finite; "
                      "NaN and Inf are counted apart. An element's limit is tolerance × max(1, |r|, median |r|), and "
                      "the worst error is the largest |d| on that scale.")},
        Paragraph{msg("Further checks judge each row, column and channel on its own scale, and small values apart from "
                      "a mask. A changed decision is a tie if the reference's margin is within the rounding noise. An "
                      "output with criteria is judged by those in place of these checks.")},
        FactList{
            {{verdictWord(Verdict::Fail), msg("A limit or a criterion is broken, a decision changed that is no tie, or "
                                              "a value is NaN or Inf where the other side is not the same.")},
             {verdictWord(Verdict::Suspect),
              msg("Nothing fails, but a check raises doubt, the reference has NaN, the two sides are "
                  "identical where they should not be, or something was not compared.")},
             {verdictWord(Verdict::Pass),
              msg("Every output of the reference was compared or left out on purpose, and every check passes.")}}},
        Paragraph{msg("The modes' tolerances are defaults, not guarantees: deeper models drift further. A diagnosis "
                      "never changes a verdict. Histogram bins are powers of two. Above a million elements, figures "
                      "marked ≈ come from a histogram and are within 1\u00A0%. The msaccucmp rows follow that tool's "
                      "definitions and play no part in the verdict.")},
        Code{msg("To repeat this comparison"), commandLine(result.request)}};
}

}  // namespace

Document compareReport(const CompareResult& given, const Job& job, const std::optional<std::string>& onlyOutput) {
    for (const InputPointer& input : given.inputs()) {
        input->requireUnchanged();
    }
    CompareRequest request = given.request;
    request.full = true;
    CompareResult result = compare(request, job, {.previous = &given});
    std::erase_if(result.comparisons, [&](const Comparison& one) { return onlyOutput && one.output != *onlyOutput; });

    Document document{
        .title = msg("Prediction accuracy report"),
        .subtitle = msg("Reference {} · {} · NPU Workbench {}", result.referenceName,
                        fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr))), productVersion()),
        .stamp = emulationStamp(result),
        .blocks = summary(result)};
    append(document.blocks, inputs(result, job));

    std::vector<Comparison> detailed = worstComparisons(result, mostSections);
    std::ranges::stable_sort(detailed, std::greater(), &Comparison::verdict);
    if (result.comparisons.size() > mostSections) {
        document.blocks.emplace_back(Paragraph{msg("The sections below cover the worst {} of the {} comparisons.",
                                                   mostSections, result.comparisons.size()),
                                               Tone::Muted});
    }
    for (const Comparison& comparison : detailed) {
        append(document.blocks, section(result, comparison));
    }
    append(document.blocks, settings(result.comparisons));
    append(document.blocks, method(result));
    document.blocks.emplace_back(Heading{msg("All metrics")});
    for (std::size_t first = 0; first < detailed.size(); first += metricColumns) {
        document.blocks.emplace_back(allMetricsTable(
            result, std::span(detailed).subspan(first, std::min(metricColumns, detailed.size() - first))));
    }

    return document;
}

}  // namespace npuwb
