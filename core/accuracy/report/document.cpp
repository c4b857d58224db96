#include "core/accuracy/report/document.h"

#include <fmt/chrono.h>

#include "core/accuracy/compare.h"
#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/evidence.h"
#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/report/text.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/report/paper.h"

namespace npuwb {
namespace {

/// A model with hundreds of outputs gets a section only for its worst.
constexpr std::size_t mostSections = 24;
constexpr std::size_t metricColumns = 3;
constexpr std::size_t mostTermsOnFirstPage = 3;

FactList comparisonFacts(const CompareResult& result, std::span<const CountedOutput> outputs) {
    std::vector<Message> modes;
    for (const Comparison& one : result.comparisons) {
        const Message mode = one.modeSource == ModeSource::Default    ? msg("{} (assumed)", one.modeName)
                             : one.modeSource == ModeSource::FileName ? msg("{} (by the file name)", one.modeName)
                                                                      : Message::verbatim(one.modeName);
        modes.insert(modes.end(), isAmong(mode, modes) ? 0 : 1, mode);
    }
    const bool isAllEmulated = std::ranges::all_of(result.comparisons, &Comparison::isEmulated);
    return {{{msg("Compared"), msg("{}, against {}", describeSamples(outputs), result.referenceName)},
             {modes.size() == 1 ? msg("Mode") : msg("Modes"), joinMessages(modes, ", ")},
             {msg("Evidence"), isAllEmulated         ? msg("Emulated on CPU: no NPU produced these numbers.")
                               : result.isEmulated() ? msg("Some of the files are emulated on CPU, not from an NPU.")
                                                     : msg("The files do not show which device computed them.")}}};
}

/// Why the worst few do not pass, and the warnings beside a pass.
Blocks openFindings(std::span<const CountedOutput> outputs) {
    constexpr std::size_t mostListed = 3;
    std::vector<Message> lines;
    for (const CountedOutput& output : outputs) {
        const Comparison& one = *output.comparison;
        const bool passes = one.verdict() == Verdict::Pass;
        if (!passes || !one.warnings.empty()) {
            lines.push_back(msg("{}: {}", output.title(), passes ? one.warnings.front() : one.reason));
        }
    }
    if (const std::size_t count = lines.size(); count > mostListed) {
        lines.resize(mostListed);
        lines.push_back(msg("… and {} more.", count - mostListed));
    }
    Blocks blocks(lines.empty() ? 0 : 1, Heading{msg("Open problems"), 2});
    std::ranges::transform(lines, std::back_inserter(blocks), [](const Message& line) { return Paragraph{line}; });
    return blocks;
}

Blocks comparisonFirstPage(const CompareResult& result, std::span<const CountedOutput> outputs,
                           const std::vector<OwnTerm>& terms) {
    Blocks blocks = {withOwnTerms(headline(result), terms, mostTermsOnFirstPage), comparisonFacts(result, outputs)};
    append(blocks, accuracyAtAGlance(outputs));
    append(blocks, openFindings(outputs));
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

Blocks section(const CompareResult& result, const Comparison& comparison, bool drawsHistogram) {
    const TensorPair& tensors = comparison.tensors();
    Blocks blocks = {Heading{msg("{}: {}", result.titleOf(comparison),
                                 verdictCellOnTerms(comparison.verdict(), hasOwnTerms(comparison)).text),
                             1}};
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
    append(blocks, tellingChecks(comparison));
    if (comparison.aligned().words) {
        return blocks;
    }
    ChartRow charts;
    if (drawsHistogram) {
        charts.charts.push_back(errorHistogram(result, {&comparison, 1}));
        charts.charts.front().title = {};
    }
    if (comparison.details->density) {
        charts.charts.push_back(densityChart(comparison));
    }
    blocks.insert(blocks.end(), charts.charts.empty() ? 0 : 1, charts);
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
        Paragraph{msg("Here r is the reference, c is the candidate and d = c − r. Values are converted to float64 "
                      "before any arithmetic and are never broadcast. Metrics cover the pairs in which both values are "
                      "finite; NaN and Inf are counted separately. An element's limit is tolerance × max(1, |r|, "
                      "median |r|). The worst error is the largest |d| / max(1, |r|, median |r|).")},
        Paragraph{
            msg("Further checks judge each row, column and channel on its own scale. They also judge small values "
                "separately from far larger ones, such as a mask. A changed decision is a tie if the reference's "
                "margin is within the rounding noise. If an output has criteria, the criteria replace these checks.")},
        FactList{{{verdictWord(Verdict::Fail),
                   msg("A limit is exceeded, a criterion is not met, a decision changed and is not a tie, or a value "
                       "is NaN or Inf and does not match the other side.")},
                  {verdictWord(Verdict::Suspect),
                   msg("Nothing fails, but a check is doubtful, the reference has NaN, the two sides are identical "
                       "although they should differ, or something was not compared.")},
                  {verdictWord(Verdict::Pass),
                   msg("Every output of the reference was compared or left out on purpose, and every check passes.")}}},
        Paragraph{msg("The tolerances of the modes are defaults, not guarantees: deeper models have larger rounding "
                      "errors. A diagnosis never changes a verdict. Histogram bins are powers of two. For more than a "
                      "million elements, figures marked ≈ are estimated from a histogram and are accurate to 1 %. The "
                      "msaccucmp rows follow that tool's definitions and do not affect the verdict.")},
        Code{msg("To repeat this comparison"), commandLine(result.request)}};
}

CompareResult withDetails(const CompareResult& given, const Job& job) {
    for (const InputPointer& input : given.inputs()) {
        input->requireUnchanged();
    }
    CompareRequest request = given.request;
    request.full = true;
    return compare(request, job, {.previous = &given});
}

Blocks worstSamplesPart(std::span<const CountedOutput> outputs, const Job& job) {
    Blocks blocks = worstSampleSections(outputs, job);
    blocks.insert(blocks.begin(), blocks.empty() ? 0 : 1, Heading{msg("Worst samples")});
    return blocks;
}

/// From the section of each comparison to the appendix.
Blocks detailsPart(const CompareResult& result, std::span<const CountedOutput> outputs,
                   const std::function<bool(const Comparison&)>& drawsHistogram, const Job& job) {
    Blocks blocks;
    std::vector<Comparison> detailed;
    if (outputs.size() > mostSections) {
        blocks.emplace_back(
            Paragraph{msg("The sections below cover the worst {} of the {} comparisons.", mostSections, outputs.size()),
                      Tone::Muted});
    }
    for (const CountedOutput& output : outputs.first(std::min(outputs.size(), mostSections))) {
        const Comparison& one = *output.comparison;
        detailed.push_back(one);
        const bool isReal = !one.isEmulated() && !(result.reference->content && result.reference->content->emulated);
        append(blocks, needingNoStamp(section(result, one, drawsHistogram(one)), isReal));
    }
    for (const Blocks& part : {inputs(result, job), settings(result.comparisons), method(result)}) {
        append(blocks, needingNoStamp(part));
    }
    blocks.emplace_back(Heading{msg("Appendix: checks that pass")});
    append(blocks, passingCheckSections(outputs));
    blocks.emplace_back(Heading{msg("Appendix: all metrics")});
    for (std::size_t first = 0; first < detailed.size(); first += metricColumns) {
        blocks.emplace_back(allMetricsTable(
            result, std::span(detailed).subspan(first, std::min(metricColumns, detailed.size() - first))));
    }
    return blocks;
}

}  // namespace

Document compareReport(const CompareResult& given, const Job& job) {
    constexpr std::size_t mostTerms = 60;
    const CountedResult whole{"", withDetails(given, job)};
    const CompareResult& result = whole.result;
    const std::vector<CountedOutput> outputs = worstCountedFirst({&whole, 1});
    const std::vector<OwnTerm> terms = findOwnTerms({&whole, 1}, job);
    Document document{
        .title = msg("Prediction accuracy report"),
        .subtitle = msg("Reference {} · {} · NPU Workbench {}", result.referenceName,
                        fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr))), productVersion()),
        .stamp = emulationStamp(result),
        .blocks = comparisonFirstPage(result, outputs, terms)};
    const std::vector<CountedOutput> drawn = outputsInFirstHistogram(outputs);

    Blocks rest = worstSamplesPart(outputs, job);
    rest.emplace_back(Heading{msg("All results")});
    std::get<Heading>(rest.front()).endsFirstPage = true;
    if (terms.size() > mostTermsOnFirstPage) {
        rest.emplace_back(Callout{Tone::Warning, msg("Custom settings"), describeOwnTerms(terms, mostTerms)});
    }
    append(rest, summaryTables(result));
    const auto isNotDrawn = [&](const Comparison& one) {
        return std::ranges::count(drawn, &one, &CountedOutput::comparison) == 0;
    };
    append(rest, detailsPart(result, outputs, isNotDrawn, job));
    append(document.blocks, rest);
    return document;
}

Blocks comparisonOfRun(const Message& title, const CompareResult& given, const Job& job) {
    Blocks blocks = compareReport(given, job).blocks;
    for (Block& block : blocks) {
        if (auto* heading = std::get_if<Heading>(&block)) {
            heading->endsFirstPage = false;
        } else if (auto* list = std::get_if<FactList>(&block)) {
            // Remove this fact, since the run's own summary says where it ran.
            std::erase_if(list->facts, [](const Fact& fact) { return fact.name == msg("Evidence"); });
        }
    }
    blocks.insert(blocks.begin(), Heading{title});
    return blocks;
}

Blocks outputOfRun(const CompareResult& given, const std::string& output, const Job& job) {
    const CountedResult whole{"", withDetails(given, job)};
    const CompareResult& result = whole.result;
    std::vector<CountedOutput> outputs = worstCountedFirst({&whole, 1});
    std::erase_if(outputs, [&](const CountedOutput& one) { return one.comparison->output != output; });
    Blocks blocks = {Heading{msg("The output with the largest error: {}", output)}};
    append(blocks, worstSampleSections(outputs, job));
    append(blocks, detailsPart(
                       result, outputs, [](const Comparison& /*unused*/) { return false; }, job));
    // The report of the run has one stamp for all of its parts, so these blocks need none.
    return needingNoStamp(std::move(blocks), false);
}

}  // namespace npuwb
