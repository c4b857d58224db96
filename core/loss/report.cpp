#include "core/loss/report.h"

#include <fmt/chrono.h>

#include "core/base/version.h"
#include "core/io/sha256.h"
#include "core/loss/words.h"
#include "core/report/chart_thinning.h"

namespace npuwb {
namespace {

Callout lossVerdictBox(const LossComparison& comparison) {
    Callout verdict = lossHeadline(comparison);
    verdict.lines.push_back(lossNextStep(comparison));
    return verdict;
}

Blocks lossFigures(const LossComparison& comparison) {
    FactList figures{{{msg("Paired points"), Message::verbatim(formatCount(comparison.pairs.size()))}}};
    if (!comparison.pairs.empty()) {
        figures.facts.insert(
            figures.facts.end(),
            {{msg("First point"), Message::verbatim(signedPercent(comparison.pairs.front().relative()))},
             {msg("Last window"), Message::verbatim(signedPercent(comparison.windows.back().means.relative()))},
             {msg("Mean gap per point"), Message::verbatim(unsignedPercent(comparison.meanPointDifference))}});
    }
    Blocks blocks = {figures};
    if (const std::vector<Message> notes = lossNotes(comparison); !notes.empty()) {
        blocks.emplace_back(Heading{msg("How the logs were compared"), 2});
        for (const Message& note : notes) {
            blocks.emplace_back(Paragraph{note});
        }
    }
    return blocks;
}

Table lossRunsTable(const LossResult& result) {
    Table table{{{msg("Role"), Align::Left},
                 {msg("Log"), Align::Left},
                 {msg("Read as"), Align::Left},
                 {msg("Series"), Align::Left},
                 {msg("Points")},
                 {msg("First")},
                 {msg("Last")}}};
    for (const LossSide* side : result.runs()) {
        const bool isReference = table.rows.size() < result.worst().references.size();
        table.rows.push_back({Cell::of(isReference ? msg("Reference") : msg("Candidate")), Cell::verbatim(side->name),
                              Cell::of(side->log->form), Cell::verbatim(side->series->name), Cell::count(side->size()),
                              Cell::number(side->series->y.front(), NumberStyle::Value),
                              Cell::number(side->series->y.back(), NumberStyle::Value)});
    }
    return table;
}

/// The verdict and the runs, then for each candidate its own verdict, if there are several, and its `details`.
Blocks lossBlocks(const LossResult& result, const std::function<Blocks(const LossComparison&)>& details) {
    const bool hasSeveral = result.comparisons.size() > 1;
    Blocks blocks = {hasSeveral ? lossHeadline(result) : lossVerdictBox(result.worst()), lossRunsTable(result)};
    for (const LossComparison& comparison : result.comparisons) {
        if (hasSeveral) {
            append(blocks, {Heading{Message::verbatim(comparison.candidate.name)}, lossVerdictBox(comparison)});
        }
        append(blocks, details(comparison));
    }
    return blocks;
}

Table lossFilesTable(const LossResult& result, const Job& job) {
    Table table{{{msg("File"), Align::Left}, {msg("Size")}, {Message::verbatim("SHA-256"), Align::Left}}};
    for (const LossSide* side : result.runs()) {
        for (const auto& [path, stamp] : side->log->files) {
            // If the run is still going, its log has grown since it was read, and a hash would not describe what was
            // compared.
            const bool isSame = stampOf(path) == stamp;
            const Bytes file = isSame ? openFile(path) : nullptr;
            table.rows.push_back(
                {Cell::verbatim(side->name + path.substr(std::min(path.size(), side->log->path.size()))),
                 Cell::verbatim(formatBytes(isSame ? file->size() : stamp.size)),
                 isSame ? Cell{.text = Message::verbatim(sha256(*file, job)), .isCode = true}
                        : Cell::of(msg("Changed since it was read"))});
        }
    }
    return table;
}

Blocks lossMethod(const LossResult& result) {
    const LossLimits& limits = lossLimits();
    const LossComparison& comparison = result.worst();
    const Message band = comparison.references.size() > 2
                             ? msg("The band is widened by the largest of these: {} standard errors, the spread of the "
                                   "references, and {} of the loss.",
                                   limits.standardErrors, lossShareText(limits.levelWithReferences))
                             : msg("The band is widened by {} standard errors or {} of the loss, whichever is more. It "
                                   "is also widened by up to {} of the total decrease of the reference's loss.",
                                   limits.standardErrors, lossShareText(limits.level), lossShareText(limits.descent));
    return {
        Paragraph{comparison.pointLimit
                      ? msg("Randomness was fixed, so points are paired by step, and each must be within {}.",
                            lossShareText(*comparison.pointLimit))
                      : joinMessages({msg("Points are paired by step, and split into up to {} windows. A window's band "
                                          "covers the means that the reference has when the window is moved up to half "
                                          "its width earlier or later. Noise is measured only on the reference.",
                                          limits.windows),
                                      band})},
        Paragraph{msg("A run fails if any loss has a NaN or Inf, or if the loss is exactly 0 or ends far outside the "
                      "reference's range. A run is suspect if it has a spike, a window outside its band, or another "
                      "loss that ends far from the reference. It is also suspect if it crashed, is missing over {} of "
                      "the steps, or has fewer than {} points. Smoothing changes only the charts.",
                      lossShareText(limits.missingShare), fewestLossPoints)},
        Code{msg("To repeat this comparison"), commandLine(result.request)}};
}

ChartRow lossChartsForPaper(ChartData chart) {
    constexpr std::size_t columns = 700;
    if (chart.lines) {
        const ChartSpan span = chart.lines->xSpan.value_or(ChartSpan());
        for (LineSeries& line : chart.lines->series) {
            line = thinned(line, span.from, span.to, columns);
        }
    }
    return {{std::move(chart)}};
}

}  // namespace

Blocks lossFindings(const LossComparison& comparison) {
    Blocks blocks = {lossVerdictBox(comparison)};
    append(blocks, lossFigures(comparison));
    return blocks;
}

Table lossWindowsTable(const LossComparison& comparison) {
    Table table{
        {{msg("From")},
         {msg("To")},
         {msg("Reference"), Align::Right, msg("The mean over the window")},
         {msg("Candidate"), Align::Right, msg("The mean over the window")},
         {msg("Gap"), Align::Right, msg("Candidate minus reference, divided by the reference")},
         {msg("Allowed"), Align::Right, msg("The largest gap that the band allows in the candidate's direction")},
         {msg("Result"), Align::Left}}};
    const auto shareCell = [](double share) {
        return Cell{.text = Message::verbatim(signedPercent(share)), .value = share};
    };
    const auto stepCell = [](double x) { return Cell{.text = Message::verbatim(lossStepText(x)), .value = x}; };
    for (const LossWindow& window : comparison.windows) {
        const double gap = window.means.relative();
        Cell allowed = Cell::number(std::nullopt, NumberStyle::General, msg("not judged"));
        Cell outcome = Cell::of(msg("not judged"), Tone::Muted);
        if (window.differs) {
            allowed = shareCell(LossPair{0, window.means.reference, gap < 0 ? window.low : window.high}.relative());
            outcome = *window.differs ? Cell::of(gap < 0 ? msg("lower") : msg("higher"), Tone::Warning)
                                      : Cell::of(msg("agrees"), Tone::Good);
            outcome.isStatus = true;
        }
        table.rows.push_back({stepCell(window.from), stepCell(window.to), Cell::number(window.means.reference),
                              Cell::number(window.means.candidate), shareCell(gap), allowed, outcome});
    }
    return table;
}

Blocks lossTerminalReport(const LossResult& result) {
    Blocks blocks = lossBlocks(result, [](const LossComparison& comparison) {
        Blocks details = lossFigures(comparison);
        if (!comparison.windows.empty()) {
            details.insert(details.begin(), lossWindowsTable(comparison));
        }
        return details;
    });
    if (!result.assessment.stamp.empty()) {
        blocks.insert(blocks.begin() + 2,
                      Paragraph{msg("Sample: trained on CPU. No NPU produced these numbers."), Tone::Muted});
    }
    std::vector<std::string> others = result.worst().commonSeries();
    std::erase(others, result.worst().reference().series->name);
    if (!others.empty()) {
        blocks.emplace_back(Paragraph{msg("Other series, for --series: {}.", listOf(others)), Tone::Muted});
    }
    return blocks;
}

Document lossReport(const LossResult& result, const LossLook& look, const Job& job) {
    const auto details = [&](const LossComparison& comparison) {
        LossCharts charts = lossCharts(comparison, look);
        Blocks blocks = {lossChartsForPaper(std::move(charts.curves))};
        if (!comparison.pairs.empty()) {
            blocks.emplace_back(lossChartsForPaper(std::move(charts.difference)));
        }
        append(blocks, lossFigures(comparison));
        if (!comparison.windows.empty()) {
            append(blocks,
                   {Heading{msg("Windows"), result.comparisons.size() > 1 ? 2 : 1}, lossWindowsTable(comparison)});
        }
        return blocks;
    };
    Document document{
        .title = msg("Loss curve report"),
        .subtitle = msg("Reference {} · {} · NPU Workbench {}", result.worst().reference().name,
                        fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr))), productVersion()),
        .stamp = result.assessment.stamp,
        .blocks = lossBlocks(result, details)};
    append(document.blocks, {Heading{msg("Inputs")}, lossFilesTable(result, job), Heading{msg("Method")}});
    append(document.blocks, lossMethod(result));
    return document;
}

}  // namespace npuwb
