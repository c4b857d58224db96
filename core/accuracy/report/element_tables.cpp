// The tables that look into one comparison.

#include "core/accuracy/report/metric_list.h"
#include "core/accuracy/report/tables.h"
#include "core/accuracy/samples/samples.h"

namespace npuwb {
namespace {

Table slicesTable(const Comparison& comparison, const Message& title, const std::vector<Slice>& slices,
                  const std::function<std::string(std::size_t)>& nameOf) {
    Table table{{{title, Align::Left},
                 summaryColumn(SummaryField::MaxDiff),
                 summaryColumn(SummaryField::Cosine),
                 summaryColumn(SummaryField::OverLimit),
                 summaryColumn(SummaryField::NonFinite)}};
    for (const Slice& slice : slices) {
        table.rows.push_back(
            {{.text = Message::verbatim(nameOf(slice.index)), .value = static_cast<double>(slice.index)},
             finiteMetric(slice.maxDiff),
             cosineCell(slice.cosine),
             overLimitCell(comparison, slice.overLimit),
             Cell::count(slice.nonFiniteMismatches, Tone::Bad)});
    }
    return table;
}

}  // namespace

Table elementsTable(const Comparison& comparison, std::span<const Element> elements) {
    Table table{{{msg("Index"), Align::Left},
                 {msg("Reference")},
                 {msg("Candidate")},
                 {msg("Difference")},
                 {msg("Limit")},
                 {msg("Times the limit")}}};
    const ElementLimit limits = elementLimitOf(comparison);
    const auto valueCell = [&](double value) {
        return comparison.aligned().words ? Cell::verbatim(comparison.aligned().valueText(value))
                                          : Cell::number(value, NumberStyle::Value);
    };
    for (const Element& element : elements) {
        const Tone tone = limits.isBrokenBy(element) ? Tone::Bad : Tone::Plain;
        const double limit = limits.at(element.reference);
        const bool hasShare = element.isFinite() && limit > 0 && limits.isApplied;
        table.rows.push_back(
            {{.text = Message::verbatim(comparison.aligned().locate(element.index)),
              .value = static_cast<double>(element.index)},
             valueCell(element.reference),
             valueCell(element.candidate),
             {.value = comparison.aligned().words ? std::nullopt : std::optional(element.diff()), .tone = tone},
             Cell::number(limits.isApplied ? std::optional(limit) : std::nullopt, NumberStyle::General,
                          msg("The criteria set no limit for single elements")),
             hasShare ? Cell{.value = std::abs(element.diff()) / limit, .tone = tone}
                      : Cell{.tone = Tone::Muted, .hint = msg("The difference is not finite, or there is no limit")}});
    }
    return table;
}

std::vector<Element> worstElements(const Comparison& comparison, std::size_t most) {
    const Metrics& metrics = comparison.metrics();
    std::vector<Element> elements = metrics.firstNonFiniteMismatches;
    elements.resize(std::min(elements.size(), metrics.worst.empty() ? most : most / 2));
    elements.insert(elements.end(), metrics.worst.begin(), metrics.worst.end());
    elements.resize(std::min(elements.size(), most));
    return elements;
}

Table worstRowsTable(const Comparison& comparison) {
    return slicesTable(comparison, msg("Row"), comparison.details->worstRows,
                       [&](std::size_t row) { return comparison.aligned().rowName(row); });
}

Table worstColumnsTable(const Comparison& comparison) {
    return slicesTable(comparison, msg("Column"), comparison.details->worstColumns, [&](std::size_t column) {
        return comparison.aligned().labelAlong(comparison.tensors().shape().size() - 1, column);
    });
}

Table changesTable(const Comparison& comparison, std::size_t most) {
    const Judgement& judgement = comparison.judgement;
    const bool isOfRanking = judgement.ranking && judgement.ranking->changed > 0 &&
                             (!judgement.decisions || judgement.decisions->changed == 0);
    const std::optional<DecisionCounts>& decisions = isOfRanking ? judgement.ranking : judgement.decisions;
    const bool hasMargins = comparison.nature().rule != DecisionRule::Equality;
    Table table{{{msg("Change"), Align::Left}}};
    if (hasMargins) {
        table.columns.push_back({msg("Reference's margin"), Align::Right,
                                 msg("How close the reference was to making the candidate's decision")});
        table.columns.push_back(
            {msg("Tie"), Align::Left, msg("The margin is within the rounding noise, so the change does not count")});
    }
    for (std::size_t i = 0; decisions && i < std::min(most, decisions->changes.size()); ++i) {
        const Flip& flip = decisions->changes[i];
        table.rows.push_back({{.text = describeFlip(*comparison.measured, flip, isOfRanking),
                               .value = static_cast<double>(flip.index),
                               .tone = flip.isTie ? Tone::Muted : Tone::Plain}});
        if (hasMargins) {
            table.rows.back().push_back(
                Cell::number(std::isfinite(flip.margin) ? std::optional(flip.margin) : std::nullopt));
            table.rows.back().push_back(flip.isTie ? Cell::of(msg("yes"), Tone::Muted)
                                                   : Cell::of(msg("no"), Tone::Bad));
        }
    }
    return table;
}

Table checksTable(const Comparison& comparison) {
    Table table{{{msg("Check"), Align::Left}, {msg("Verdict"), Align::Left}, {msg("Figure")}, {msg("Limit")}}};
    for (const OutputCheck& one : comparison.judgement.checks) {
        table.rows.push_back({{.text = one.title, .hint = one.passes() ? Message() : one.finding},
                              Cell::status(one.check.outcome),
                              figureCell(one),
                              Cell::number(one.check.limit, NumberStyle::Setting)});
    }
    return table;
}

Table unmatchedTable(const Comparison& comparison, std::size_t most) {
    const AlignedPair& pair = comparison.aligned();
    Table table{{{msg("In the candidate"), Align::Left}, {msg("Name"), Align::Left}}};
    for (const auto& [what, names] : {std::pair(msg("Missing row"), &pair.rows.lost),
                                      {msg("Extra row"), &pair.rows.added},
                                      {msg("Missing column"), &pair.columns.lost},
                                      {msg("Extra column"), &pair.columns.added}}) {
        for (const std::string& name : std::span(*names).first(std::min(most, names->size()))) {
            table.rows.push_back({Cell::of(what), Cell::verbatim(name)});
        }
    }
    return table;
}

}  // namespace npuwb
