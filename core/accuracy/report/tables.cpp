#include "core/accuracy/report/tables.h"

#include <set>

#include "core/accuracy/report/metric_list.h"

namespace npuwb {
namespace {

using Field = SummaryField;

Cell causeCell(const Comparison& comparison) {
    if (comparison.isDoubtful && comparison.verdict() == Verdict::Suspect) {
        return Cell::of(msg("Its run had missing files or an old result"));
    }
    if (!comparison.diagnoses.empty() && comparison.diagnoses.front().tone != Tone::Info) {
        return Cell::of(comparison.diagnoses.front().title);
    }
    if (comparison.isUnproven) {
        return Cell::of(msg("No proof that it ran on the NPU"));
    }
    if (!comparison.aligned().unpaired.empty()) {
        return Cell::of(msg("Some files were not compared"));
    }
    if (comparison.verdict() != Verdict::Pass) {
        const bool missesCriteria = !comparison.criteria.empty() && comparison.verdict() == Verdict::Fail;
        return {.text = missesCriteria ? msg("A criterion is not met") : msg("Some data could not be compared"),
                .hint = comparison.reason};
    }
    if (!comparison.criteria.empty()) {
        return Cell::of(msg("The criteria are met"), Tone::Muted);
    }
    return Cell::of(
        comparison.warnings.empty() ? msg("Within the tolerance") : msg("Within the tolerance, with a warning"),
        Tone::Muted);
}

Cell accuracyCell(const std::optional<Classification>& classes, Field field) {
    if (!classes) {
        return Cell::number(std::nullopt, NumberStyle::Percent, msg("The labels do not fit this output"));
    }
    if (field == Field::AccuracyChange) {
        return Cell::number(classes->change(), NumberStyle::Points);
    }
    Cell cell = Cell::number(field == Field::Accuracy ? classes->candidateAccuracy() : classes->referenceAccuracy(),
                             NumberStyle::Percent);
    cell.hint = msg("Of {} rows, {} are correct in the reference and {} in the candidate", classes->rows,
                    classes->referenceCorrect, classes->candidateCorrect);
    return cell;
}

Cell rankingCell(const std::optional<DecisionCounts>& ranking) {
    if (!ranking) {
        return changedCell(ranking);
    }
    return {.text = ranking->changed + ranking->ties == 0 ? msg("same")
                    : ranking->changed == 0
                        ? plural(ranking->ties, "same, {} tie", "same, {} ties", formatCount(ranking->ties))
                        : msg("{} of {} changed", formatCount(ranking->changed), formatCount(ranking->total)),
            .value = static_cast<double>(ranking->changed),
            .tone = ranking->changed == 0 ? Tone::Plain : Tone::Warning,
            .hint = describeDecisions(*ranking)};
}

Cell cellOf(const Comparison& comparison, Field field) {
    const Metrics& metrics = comparison.metrics();
    if (comparison.aligned().words && field >= Field::WorstError && field <= Field::RelativeL2 &&
        field != Field::Cause) {
        return Cell::number(std::nullopt, NumberStyle::General, msg("This output is text"));
    }
    switch (field) {
    case Field::Candidate:
        return {.text = Message::verbatim(comparison.name),
                .series = comparison.style,
                .hint = Message::verbatim(comparison.input->path)};
    case Field::Output: return Cell::verbatim(comparison.output);
    case Field::Kind:
        return {.text = Message::verbatim(outputKindId(comparison.nature().kind)), .hint = comparison.nature().reason};
    case Field::Changed: return changedCell(comparison.judgement.decisions);
    case Field::Ranking: return rankingCell(comparison.judgement.ranking);
    case Field::Mode:
        return {.text = comparison.modeSource == ModeSource::Default ? msg("{} (assumed)", comparison.modeName)
                                                                     : Message::verbatim(comparison.modeName),
                .hint = comparison.mode->summary};
    case Field::Verdict: {
        Cell cell = Cell::status(comparison.verdict());
        cell.hint = comparison.reason;
        return cell;
    }
    case Field::RunTime: return Cell::number(comparison.seconds);
    case Field::Tolerance:
        if (!comparison.criteria.empty()) {
            return {.text = msg("criteria"), .hint = describeCriteria(comparison)};
        }
        return {.value = comparison.tolerance, .style = NumberStyle::Setting, .hint = comparison.toleranceSource()};
    case Field::ScaledError:
    case Field::WorstError: {
        Cell cell = finiteMetric(metrics.maxScaledDiff);
        cell.tone = comparison.criteria.empty() && breaksLimit(metrics.maxScaledDiff.value_or(0), comparison.tolerance)
                        ? Tone::Bad
                        : cell.tone;
        return cell;
    }
    case Field::Cause: return causeCell(comparison);
    case Field::MaxDiff: return finiteMetric(metrics.maxDiff);
    case Field::MeanDiff: return finiteMetric(metrics.meanDiff);
    case Field::Cosine: return cosineCell(metrics.cosine);
    case Field::RelativeL2: return finiteMetric(metrics.relativeL2);
    case Field::OverLimit: return overLimitCell(comparison);
    case Field::NonFinite: return Cell::count(metrics.nonFiniteMismatches, Tone::Bad);
    case Field::Exact: return Cell::count(metrics.exactMatches);
    case Field::TopOne: return topOneCell(comparison);
    default: return accuracyCell(comparison.classification, field);
    }
}

Cell gapCell(const NotCompared& gap, Field field) {
    switch (field) {
    case Field::Candidate: return Cell::verbatim(gap.candidateName);
    case Field::Output: return Cell::verbatim(gap.output);
    case Field::Verdict: return Cell::status(Verdict::Suspect);
    case Field::Cause:
        return Cell::of(gap.problem.empty() ? msg("The candidate does not have the output {}.", gap.output)
                                            : gap.problem);
    default: return {};
    }
}

}  // namespace

Column summaryColumn(SummaryField field) {
    switch (field) {
    case Field::Candidate: return {msg("Candidate"), Align::Left};
    case Field::Output: return {msg("Output"), Align::Left};
    case Field::Kind:
        return {msg("Kind"), Align::Left,
                msg("What the output contains; this determines how decisions are read from it")};
    case Field::Mode: return {msg("Mode"), Align::Left, msg("The precision mode of the run, which sets the tolerance")};
    case Field::Verdict: return {msg("Verdict"), Align::Left};
    case Field::RunTime: return {msg("Run time (s)")};
    case Field::Tolerance: return {msg("Tolerance")};
    case Field::ScaledError:
    case Field::WorstError:
        return {msg("Worst error"), Align::Right,
                msg("The largest |d| / max(1, |r|, median |r|). The tolerance applies to this value")};
    case Field::Cause: return {msg("Finding"), Align::Left};
    case Field::MaxDiff: return {msg("Max diff"), Align::Right, msg("The largest |candidate − reference|")};
    case Field::MeanDiff: return {msg("Mean diff"), Align::Right, msg("The mean of |candidate − reference|")};
    case Field::Cosine: return {msg("Cosine")};
    case Field::RelativeL2: return {msg("Relative L2")};
    case Field::OverLimit: return {msg("Over limit"), Align::Right, msg("Finite elements at or over their limit")};
    case Field::NonFinite:
        return {msg("NaN/Inf"), Align::Right, msg("Elements that are NaN or Inf and do not match the other side")};
    case Field::Exact: return {msg("Exact"), Align::Right, msg("Elements that are equal")};
    case Field::TopOne:
        return {msg("Top-1"), Align::Right, msg("The share of rows in which both sides choose the same class")};
    case Field::Changed: return {msg("Changed"), Align::Right, msg("Decisions that changed, not counting ties")};
    case Field::Ranking:
        return {msg("Ranking"), Align::Left,
                msg("Whether the five largest scores of each row kept their order, apart from ties")};
    case Field::ReferenceAccuracy: return {msg("Ref. accuracy")};
    case Field::Accuracy:
        return {msg("Accuracy"), Align::Right, msg("The candidate's share of rows that match the labels")};
    case Field::AccuracyChange:
        return {msg("Change (points)"), Align::Right,
                msg("The candidate's accuracy minus the reference's, in percentage points")};
    }
    return {};
}

std::vector<SummaryField> applicableFields(const CompareResult& result, std::vector<SummaryField> fields) {
    const bool hasAgreement = std::ranges::any_of(
        result.comparisons, [](const Comparison& comparison) { return comparison.judgement.decisions.has_value(); });
    const bool hasRanking = std::ranges::any_of(
        result.comparisons, [](const Comparison& one) { return one.judgement.ranking.has_value(); });
    const bool isScaled = std::ranges::any_of(result.comparisons, [](const Comparison& comparison) {
        return comparison.metrics().maxScaledDiff != comparison.metrics().maxDiff;
    });
    const bool isTimed =
        std::ranges::any_of(result.comparisons, [](const Comparison& one) { return one.seconds.has_value(); });
    std::erase_if(fields, [&](Field field) {
        return (field == Field::RunTime && !isTimed) || (field == Field::ScaledError && !isScaled) ||
               (field == Field::Output && !result.hasSeveralOutputs()) ||
               ((field == Field::TopOne || field == Field::Changed) && !hasAgreement) ||
               (field == Field::Ranking && !hasRanking) || (field >= Field::ReferenceAccuracy && !result.labels);
    });
    return fields;
}

Table summaryRows(std::span<const Comparison> comparisons, const std::vector<Field>& fields) {
    Table table;
    table.rows.resize(comparisons.size());
    for (const Field field : fields) {
        table.columns.push_back(summaryColumn(field));
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            table.rows[row].push_back(cellOf(comparisons[row], field));
        }
    }
    return table;
}

std::vector<Comparison> comparisonsAt(const CompareResult& result, const std::vector<std::size_t>& places) {
    std::vector<Comparison> chosen;
    std::ranges::transform(places, std::back_inserter(chosen),
                           [&](std::size_t place) { return result.comparisons[place]; });
    return chosen;
}

Table summaryTable(const CompareResult& result, const std::vector<SummaryField>& fields) {
    return summaryRows(result.comparisons, applicableFields(result, fields));
}

std::vector<Comparison> worstComparisons(const CompareResult& result, std::size_t most) {
    std::vector<std::tuple<Verdict, double, const Comparison*>> ranked;
    for (const Comparison& one : result.comparisons) {
        ranked.emplace_back(one.verdict(), one.metrics().maxScaledDiff.value_or(0), &one);
    }
    std::ranges::sort(ranked, std::greater());
    std::set<const Comparison*> order;
    for (std::size_t i = 0; i < std::min(ranked.size(), most); ++i) {
        order.insert(std::get<const Comparison*>(ranked[i]));
    }
    std::vector<Comparison> worst;
    std::ranges::transform(order, std::back_inserter(worst), [](const Comparison* one) { return *one; });
    return worst;
}

Blocks summaryOfWorst(const CompareResult& result, const std::vector<SummaryField>& fields) {
    constexpr std::size_t mostRows = 60;
    Blocks blocks = {summaryRows(worstComparisons(result, mostRows), applicableFields(result, fields))};
    if (result.comparisons.size() > mostRows) {
        blocks.emplace_back(Paragraph{msg("These are the worst {} of {} comparisons. --csv saves them all.", mostRows,
                                          formatCount(result.comparisons.size())),
                                      Tone::Muted});
    }
    return blocks;
}

Blocks summaryTables(const CompareResult& result) {
    Blocks blocks = summaryOfWorst(result, {Field::Candidate, Field::Output, Field::Mode, Field::Verdict,
                                            Field::RunTime, Field::Tolerance, Field::WorstError, Field::Cause});
    if (result.labels) {
        blocks.emplace_back(Heading{msg("Classification accuracy")});
        append(blocks, summaryOfWorst(result, {Field::Candidate, Field::Output, Field::ReferenceAccuracy,
                                               Field::Accuracy, Field::AccuracyChange}));
    }
    blocks.emplace_back(Heading{msg("Metrics")});
    append(blocks,
           summaryOfWorst(result, {Field::Candidate, Field::Output, Field::MaxDiff, Field::MeanDiff, Field::Cosine,
                                   Field::RelativeL2, Field::NonFinite, Field::Changed, Field::Ranking}));
    return blocks;
}

Table allMetricsTable(const CompareResult& result, std::span<const Comparison> comparisons) {
    Table table{{{msg("Metric"), Align::Left}}};
    for (const Comparison& comparison : comparisons) {
        table.columns.push_back({Message::verbatim(result.titleOf(comparison))});
        const std::vector<NamedMetric> metrics = listMetrics(comparison, result.request.full);
        table.rows.resize(metrics.size());
        for (std::size_t row = 0; row < metrics.size(); ++row) {
            if (table.rows[row].empty()) {
                table.rows[row].push_back(Cell::of(metrics[row].name));
            }
            table.rows[row].push_back(metrics[row].value);
        }
    }
    return table;
}

Table exportTable(const CompareResult& result) {
    const std::vector<Field> fields =
        applicableFields(result, {Field::Candidate, Field::Output, Field::Mode, Field::Verdict, Field::RunTime,
                                  Field::Tolerance, Field::Cause, Field::ReferenceAccuracy, Field::Accuracy,
                                  Field::AccuracyChange, Field::Kind, Field::Ranking});
    Table table = summaryRows(result.comparisons, fields);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        const Comparison& comparison = result.comparisons[row];
        std::vector<NamedMetric> metrics = listMetrics(comparison, result.request.full);
        if (result.isEmulated()) {
            metrics.push_back({msg("Data"), comparison.isEmulated() ? Cell::of(msg("Emulated on CPU")) : Cell()});
        }
        for (const NamedMetric& metric : metrics) {
            if (row == 0) {
                table.columns.push_back({metric.name});
            }
            table.rows[row].push_back(metric.value);
        }
    }
    for (const NotCompared& gap : result.notCompared) {
        if (gap.why <= Omission::Unreadable) {
            std::ranges::transform(fields, std::back_inserter(table.rows.emplace_back()),
                                   [&](Field field) { return gapCell(gap, field); });
            table.rows.back().resize(table.columns.size());
        }
    }
    return table;
}

}  // namespace npuwb
