#include "core/loss/report.h"

#include <fmt/chrono.h>

#include "core/base/version.h"
#include "core/io/sha256.h"
#include "core/loss/words.h"
#include "core/report/chart_thinning.h"

namespace npuwb {
namespace {

Callout lossVerdictBox(const LossResult& result) {
    Callout verdict = lossHeadline(result);
    verdict.lines.push_back(lossNextStep(result));
    return verdict;
}

Blocks lossFigures(const LossResult& result) {
    FactList figures{{{msg("Paired points"), Message::verbatim(formatCount(result.pairs.size()))}}};
    if (!result.pairs.empty()) {
        figures.facts.insert(
            figures.facts.end(),
            {{msg("First point"), Message::verbatim(signedPercent(result.pairs.front().relative()))},
             {msg("Last window"), Message::verbatim(signedPercent(result.windows.back().means.relative()))},
             {msg("Mean gap of a point"),
              Message::verbatim(formatNumber(result.meanPointDifference, NumberStyle::Percent))}});
    }
    Blocks blocks = {figures};
    if (const std::vector<Message> caveats = lossCaveats(result); !caveats.empty()) {
        blocks.emplace_back(Heading{msg("Not compared, or assumed"), 2});
        for (const Message& caveat : caveats) {
            blocks.emplace_back(Paragraph{caveat});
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
    for (const LossSide* side : {&result.reference, &result.candidate}) {
        table.rows.push_back({Cell::of(side == &result.reference ? msg("Reference") : msg("Candidate")),
                              Cell::verbatim(side->name), Cell::of(side->log->form), Cell::verbatim(side->series->name),
                              Cell::count(side->series->x.size()),
                              Cell::number(side->series->y.front(), NumberStyle::Value),
                              Cell::number(side->series->y.back(), NumberStyle::Value)});
    }
    return table;
}

Table lossFilesTable(const LossResult& result, const Job& job) {
    Table table{{{msg("File"), Align::Left}, {msg("Size")}, {Message::verbatim("SHA-256"), Align::Left}}};
    for (const LossSide* side : {&result.reference, &result.candidate}) {
        for (const auto& [path, stamp] : side->log->files) {
            // A log of a run that goes on has grown since; its hash would be of something else.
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

Blocks lossFindings(const LossResult& result) {
    Blocks blocks = {lossVerdictBox(result)};
    append(blocks, lossFigures(result));
    return blocks;
}

Table lossWindowsTable(const LossResult& result) {
    Table table{{{msg("From")},
                 {msg("To")},
                 {msg("Reference"), Align::Right, msg("The mean over the window")},
                 {msg("Candidate"), Align::Right, msg("The mean over the window")},
                 {msg("Gap"), Align::Right, msg("Candidate less reference, as a share of the reference")},
                 {msg("Noise"), Align::Right,
                  msg("The gap that noise can explain: {} standard errors", lossLimits().standardErrors)},
                 {msg("Result"), Align::Left}}};
    for (const LossWindow& window : result.windows) {
        const double gap = window.means.relative();
        Cell noise = Cell::number(std::nullopt, NumberStyle::General, msg("One point shows no noise"));
        if (window.standardError && window.means.reference != 0) {
            const double share = lossLimits().standardErrors * *window.standardError / std::abs(window.means.reference);
            noise = {.text = Message::verbatim("±" + signedPercent(share).substr(share > 0 ? 1 : 0)), .value = share};
        }
        Cell outcome = Cell::of(msg("not judged"), Tone::Muted);
        if (window.differs) {
            outcome = *window.differs ? Cell::of(gap < 0 ? msg("lower") : msg("higher"), Tone::Warning)
                                      : Cell::of(msg("agrees"), Tone::Good);
            outcome.isStatus = true;
        }
        table.rows.push_back({Cell::number(window.from, NumberStyle::Count),
                              Cell::number(window.to, NumberStyle::Count),
                              Cell::number(window.means.reference),
                              Cell::number(window.means.candidate),
                              {.text = Message::verbatim(signedPercent(gap)), .value = gap},
                              noise,
                              outcome});
    }
    return table;
}

Blocks lossTerminalReport(const LossResult& result) {
    Blocks blocks = {lossVerdictBox(result), lossRunsTable(result)};
    if (!result.assessment.stamp.empty()) {
        blocks.emplace_back(Paragraph{msg("Sample: trained on CPU. No NPU produced these numbers."), Tone::Muted});
    }
    if (!result.windows.empty()) {
        blocks.emplace_back(lossWindowsTable(result));
    }
    append(blocks, lossFigures(result));
    std::vector<std::string> others = result.commonSeries();
    std::erase(others, result.reference.series->name);
    if (!others.empty()) {
        blocks.emplace_back(Paragraph{msg("Other series, for --series: {}.", listOf(others)), Tone::Muted});
    }
    return blocks;
}

Document lossReport(const LossResult& result, const LossLook& look, const Job& job) {
    LossCharts charts = lossCharts(result, look);
    Document document{
        .title = msg("Loss curve report"),
        .subtitle = msg("Reference {} · {} · NPU Workbench {}", result.reference.name,
                        fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr))), productVersion()),
        .stamp = result.assessment.stamp,
        .blocks = {lossVerdictBox(result), lossRunsTable(result), lossChartsForPaper(std::move(charts.curves))}};
    if (!result.pairs.empty()) {
        document.blocks.emplace_back(lossChartsForPaper(std::move(charts.difference)));
    }
    append(document.blocks, lossFigures(result));
    if (!result.windows.empty()) {
        append(document.blocks, {Heading{msg("Windows")}, lossWindowsTable(result)});
    }
    const LossLimits& limits = lossLimits();
    append(
        document.blocks,
        {Heading{msg("Inputs")}, lossFilesTable(result, job), Heading{msg("Method")},
         Paragraph{msg("Points are paired by step over the stretch that both runs cover, and split into {} windows "
                       "of equal count. A window differs when its two means are apart by more than both {}\u00A0% "
                       "and {} standard errors. The standard error comes from the differences between successive "
                       "points, so a falling loss adds little to it.",
                       limits.windows, limits.relative * 100, limits.standardErrors)},
         Paragraph{msg("A NaN or Inf fails, and a window that differs is suspect. Under {} points there is no "
                       "verdict. If randomness was fixed, any point that is more than {}\u00A0% off fails. Smoothing "
                       "changes only the charts.",
                       limits.fewestPoints, limits.relative * 100)},
         Code{msg("To repeat this comparison"), commandLine(result.request)}});
    return document;
}

}  // namespace npuwb
