#include "core/accuracy/report/evidence.h"

#include <set>
#include <utility>

#include "core/accuracy/report/charts.h"
#include "core/accuracy/report/metric_list.h"
#include "core/accuracy/report/own_terms.h"
#include "core/accuracy/report/sample_pictures.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/samples/samples.h"
#include "core/base/strings.h"
#include "core/report/paper.h"

namespace npuwb {
namespace {

std::size_t samplesComparedIn(const Comparison& one) {
    const Shape& shape = one.tensors().shape();
    const OutputNature& nature = one.nature();
    if (!one.aligned().segments.empty()) {
        return one.aligned().segments.size();
    }
    if (const Samples samples(one); samples.areItems()) {
        return samples.count();
    }
    const bool isOneImage = nature.image && (nature.image->height == 0 || nature.image->channel == 0U);
    return shape.empty() || nature.classAxis == 0U || isOneImage ? 1 : shape.front();
}

bool isCriterionCheck(const OutputCheck& one) {
    return one.check.id.starts_with("criterion:");
}

/// The rows of `checksTable` for the checks that `isWanted`.
Table checksWhere(const Comparison& comparison, const std::function<bool(const OutputCheck&)>& isWanted) {
    const Table all = checksTable(comparison);
    Table table{all.columns};
    for (std::size_t row = 0; row < all.rows.size(); ++row) {
        if (isWanted(comparison.judgement.checks.at(row))) {
            table.rows.push_back(all.rows[row]);
        }
    }
    return table;
}

/// The criteria or the tolerance, and the first other check that does not pass.
std::vector<OutputCheck> decisiveChecks(const Comparison& comparison) {
    std::vector<OutputCheck> checks;
    for (const OutputCheck& one : comparison.judgement.checks) {
        if (isCriterionCheck(one) || one.check.id == (comparison.mustBeEqual() ? "decisions" : "element-limit")) {
            checks.push_back(one);
        }
    }
    const auto other = std::ranges::max_element(comparison.judgement.checks, {},
                                                [](const OutputCheck& one) { return one.check.outcome; });
    if (checks.empty() || (!other->passes() && std::ranges::all_of(checks, &OutputCheck::passes))) {
        checks.push_back(*other);
    }
    std::ranges::stable_sort(checks, std::greater(), [](const OutputCheck& one) { return one.check.outcome; });
    return checks;
}

std::vector<Cell> checkCells(const OutputCheck& one) {
    Cell figure = figureCell(one);
    figure.tone = one.passes() ? figure.tone : toneOf(one.check.outcome);
    return {Cell::of(one.title), figure, Cell::number(one.check.limit, NumberStyle::Setting)};
}

Paragraph countOfTheRest(std::span<const CountedOutput> outputs, std::size_t shown) {
    const auto count = [&](Verdict verdict) {
        return std::ranges::count(outputs.subspan(shown), verdict,
                                  [](const CountedOutput& one) { return one.comparison->verdict(); });
    };
    return {msg("These are the worst {} of {} results. Of the others, {} fail, {} are suspect and {} pass.", shown,
                formatCount(outputs.size()), count(Verdict::Fail), count(Verdict::Suspect), count(Verdict::Pass)),
            Tone::Muted};
}

Blocks figuresAtAGlance(std::span<const CountedOutput> outputs) {
    constexpr std::size_t mostRows = 8;
    Table table{{{msg("Result"), Align::Left},
                 {msg("Mode"), Align::Left},
                 {msg("Verdict"), Align::Left},
                 {msg("Judged by"), Align::Left},
                 {msg("Figure")},
                 {msg("Limit")},
                 {msg("Cosine")},
                 {msg("Changed")}}};
    const bool isOneMode = std::ranges::all_of(outputs, [&](const CountedOutput& output) {
        return output.comparison->modeName == outputs.front().comparison->modeName;
    });
    const Cell blank = Cell::verbatim(" ");
    std::size_t shown = 0;
    for (; shown < outputs.size(); ++shown) {
        const Comparison& one = *outputs[shown].comparison;
        const std::vector<OutputCheck> checks = decisiveChecks(one);
        if (shown > 0 && table.rows.size() + checks.size() > mostRows) {
            break;
        }
        std::vector<Cell> row = {
            Cell::verbatim(outputs[shown].title()), isOneMode ? blank : Cell::verbatim(one.modeName),
            verdictCellOnTerms(one.verdict(), hasOwnTerms(one)),
            one.aligned().words ? Cell() : cosineCell(one.metrics().cosine), changedCell(one.judgement.decisions)};
        for (const OutputCheck& check : checks) {
            const std::vector<Cell> cells = checkCells(check);
            row.insert(row.begin() + 3, cells.begin(), cells.end());
            table.rows.push_back(std::exchange(row, std::vector(5, blank)));
        }
    }
    Blocks blocks = {withoutEmptyColumns(std::move(table))};
    if (shown < outputs.size()) {
        blocks.emplace_back(countOfTheRest(outputs, shown));
    }
    return blocks;
}

/// The number of rows in `changesTable`: changed decisions or, if there are none, changes in the top 5.
std::size_t listedChangesOf(const Judgement& judgement) {
    const std::size_t changed = judgement.decisions ? judgement.decisions->changed : 0;
    return changed == 0 && judgement.ranking ? judgement.ranking->changed : changed;
}

Blocks decisionsAtAGlance(std::span<const CountedOutput> outputs) {
    constexpr std::size_t mostListed = 4;
    DecisionCounts all;
    std::size_t reordered = 0;
    std::vector<CountedOutput> changing;
    for (const CountedOutput& output : outputs) {
        const Judgement& judgement = output.comparison->judgement;
        if (const std::optional<DecisionCounts>& own = judgement.decisions) {
            all = {all.total + own->total, all.changed + own->changed, all.ties + own->ties};
        }
        reordered += judgement.ranking ? judgement.ranking->changed : 0;
        changing.insert(changing.end(), listedChangesOf(judgement) > 0 ? 1 : 0, output);
    }
    if (all.total == 0) {
        return {Paragraph{msg("These outputs contain no decisions, such as classes or labels."), Tone::Muted}};
    }
    const Message counts =
        joinMessages({msg("Decisions: {}.", describeDecisions(all)),
                      reordered == 0 ? Message()
                                     : plural(reordered, "The order of the top 5 changed in {} row.",
                                              "The order of the top 5 changed in {} rows.", formatCount(reordered))});
    if (changing.empty()) {
        return {Paragraph{counts}};
    }
    changing.resize(std::min(changing.size(), mostListed));
    Table table{{{msg("The clearest changes"), Align::Left}, {msg("Result"), Align::Left}}};
    for (std::size_t index = 0; index < changing.size(); ++index) {
        const Comparison& one = *changing[index].comparison;
        const std::size_t left = changing.size() - index;
        const std::size_t share = (mostListed - table.rows.size() + left - 1) / left;
        for (const std::vector<Cell>& row : changesTable(one, std::min(share, listedChangesOf(one.judgement))).rows) {
            table.rows.push_back({row.front(), Cell::verbatim(outputs.size() > 1 ? changing[index].title() : "")});
        }
    }
    return {Paragraph{counts}, withoutEmptyColumns(std::move(table))};
}

bool hasNumbers(const CountedOutput& output) {
    return !output.comparison->aligned().words;
}

Blocks histogramAtAGlance(std::span<const CountedOutput> outputs) {
    const std::vector<CountedOutput> chosen = outputsInFirstHistogram(outputs);
    if (chosen.empty()) {
        return {};
    }
    std::vector<Comparison> drawn;
    std::ranges::transform(chosen, std::back_inserter(drawn), [](const CountedOutput& one) { return *one.comparison; });
    const CountedResult& source = *chosen.front().source;
    ChartData chart = errorHistogram(source.result, drawn);
    const auto drawable = std::ranges::count_if(outputs, hasNumbers);
    const Message subject = drawn.size() == 1 ? Message::verbatim(chosen.front().title())
                                              : joinMessages({Message::verbatim(source.name), chart.title}, " · ");
    chart.title =
        joinMessages({std::ssize(drawn) < drawable ? msg("Errors of {} of the {} results", drawn.size(), drawable)
                                                   : msg("Distribution of errors"),
                      subject},
                     ": ");
    return {ChartRow{{chart}}};
}

}  // namespace

std::vector<CountedOutput> outputsInFirstHistogram(std::span<const CountedOutput> outputs) {
    constexpr std::size_t mostSeries = 5;
    std::vector<CountedOutput> chosen;
    for (const CountedOutput& output : outputs) {
        const CountedOutput& worst = chosen.empty() ? output : chosen.front();
        const bool isOfModes = worst.source->result.candidates.size() > 1;
        if (output.source == worst.source && hasNumbers(output) && chosen.size() < mostSeries &&
            (!isOfModes || output.comparison->output == worst.comparison->output)) {
            chosen.push_back(output);
        }
    }
    std::ranges::sort(chosen, {}, &CountedOutput::comparison);
    return chosen;
}

Blocks accuracyAtAGlance(std::span<const CountedOutput> outputs) {
    if (outputs.empty()) {
        return {};
    }
    Blocks blocks = figuresAtAGlance(outputs);
    append(blocks, decisionsAtAGlance(outputs));
    append(blocks, histogramAtAGlance(outputs));
    return blocks;
}

Message describeSamples(std::span<const CountedOutput> outputs) {
    std::set<std::size_t> counts;
    std::set<std::pair<const CountedResult*, std::string>> names;
    std::size_t values = 0;
    for (const CountedOutput& output : outputs) {
        counts.insert(samplesComparedIn(*output.comparison));
        values +=
            names.emplace(output.source, output.comparison->output).second ? output.comparison->tensors().count() : 0;
    }
    const std::size_t most = *counts.rbegin();
    return joinMessages({counts.size() == 1 ? plural(most, "{} sample", "{} samples", formatCount(most))
                                            : msg("{} to {} samples", formatCount(*counts.begin()), formatCount(most)),
                         plural(names.size(), "{} output", "{} outputs", formatCount(names.size())),
                         plural(values, "{} value", "{} values", formatCount(values))},
                        ", ");
}

Blocks worstSampleSections(std::span<const CountedOutput> outputs, const Job& job) {
    constexpr std::size_t mostOutputs = 4;
    std::set<std::pair<const CountedResult*, std::string>> seen;
    std::vector<CountedOutput> chosen;
    for (const CountedOutput& output : outputs) {
        const Metrics& metrics = output.comparison->metrics();
        if (chosen.size() < mostOutputs && (metrics.maxDiff > 0 || metrics.nonFiniteMismatches > 0) &&
            seen.emplace(output.source, output.comparison->output).second) {
            chosen.push_back(output);
        }
    }
    Blocks blocks;
    for (const CountedOutput& output : chosen) {
        const Blocks pictures =
            worstSamplePictures(output.source->result, *output.comparison, chosen.size() == 1 ? 3 : 2, job);
        if (!pictures.empty()) {
            blocks.emplace_back(Heading{Message::verbatim(output.title()), 2});
            append(blocks, pictures);
        }
    }
    return blocks;
}

Blocks passingCheckSections(std::span<const CountedOutput> outputs) {
    constexpr std::size_t mostListed = 24;
    Blocks blocks;
    for (const CountedOutput& output : outputs.first(std::min(outputs.size(), mostListed))) {
        if (const Table table = checksWhere(*output.comparison, &OutputCheck::passes); !table.rows.empty()) {
            append(blocks, {Heading{Message::verbatim(output.title()), 2}, table});
        }
    }
    if (outputs.size() > mostListed) {
        blocks.emplace_back(countOfTheRest(outputs, mostListed));
    }
    return blocks;
}

Blocks tellingChecks(const Comparison& comparison) {
    const Table table =
        checksWhere(comparison, [](const OutputCheck& one) { return !one.passes() || isCriterionCheck(one); });
    return table.rows.empty() ? Blocks() : Blocks{table};
}

}  // namespace npuwb
