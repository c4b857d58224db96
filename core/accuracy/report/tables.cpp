#include "core/accuracy/report/tables.h"

#include "core/accuracy/report/metric_list.h"

namespace npuwb {
namespace {

using Field = SummaryField;

Column columnOf(Field field) {
    switch (field) {
    case Field::Candidate: return {msg("Candidate"), Align::Left};
    case Field::Output: return {msg("Output"), Align::Left};
    case Field::Mode: return {msg("Mode"), Align::Left, msg("The precision mode of the run, which sets the tolerance")};
    case Field::Verdict: return {msg("Verdict"), Align::Left};
    case Field::RunTime: return {msg("Run time (s)")};
    case Field::Tolerance: return {msg("Tolerance")};
    case Field::ScaledError:
    case Field::WorstError:
        return {msg("Worst error"), Align::Right,
                msg("The largest |d| / max(1, |r|, median |r|), which is what the tolerance limits")};
    case Field::Cause: return {msg("Finding"), Align::Left};
    case Field::MaxDiff: return {msg("Max diff"), Align::Right, msg("The largest |candidate − reference|")};
    case Field::MeanDiff: return {msg("Mean diff"), Align::Right, msg("The mean of |candidate − reference|")};
    case Field::Cosine: return {msg("Cosine")};
    case Field::RelativeL2: return {msg("Relative L2")};
    case Field::OverLimit: return {msg("Over limit"), Align::Right, msg("Finite elements at or over their limit")};
    case Field::NonFinite:
        return {msg("NaN/Inf"), Align::Right, msg("Places with NaN or Inf where the other side is not the same")};
    case Field::Exact: return {msg("Exact"), Align::Right, msg("Elements that are equal")};
    case Field::TopOne:
        return {msg("Top-1"), Align::Right, msg("The share of rows in which both sides choose the same class")};
    case Field::ReferenceAccuracy: return {msg("Ref. accuracy")};
    case Field::Accuracy:
        return {msg("Accuracy"), Align::Right, msg("The candidate's share of rows that match the labels")};
    case Field::AccuracyChange:
        return {msg("Change (points)"), Align::Right,
                msg("The candidate's accuracy minus the reference's, in percentage points")};
    }
    return {};
}

Cell causeCell(const Comparison& comparison) {
    if (comparison.isDoubtful && comparison.verdict() == Verdict::Suspect) {
        return Cell::of(msg("Its run had missing or earlier files"));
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
        return {.tone = Tone::Muted};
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
    cell.hint = msg("Correct rows of {}: {} for the reference, {} for the candidate", classes->rows,
                    classes->referenceCorrect, classes->candidateCorrect);
    return cell;
}

Cell cellOf(const Comparison& comparison, Field field) {
    const Metrics& metrics = comparison.metrics();
    switch (field) {
    case Field::Candidate:
        return {.text = Message::verbatim(comparison.name),
                .series = comparison.style,
                .hint = Message::verbatim(comparison.input->path)};
    case Field::Output: return Cell::verbatim(comparison.output);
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
        return {.value = comparison.tolerance, .style = NumberStyle::Setting, .hint = comparison.toleranceSource()};
    case Field::ScaledError:
    case Field::WorstError: {
        Cell cell = finiteMetric(metrics.maxScaledDiff);
        cell.tone = breaksLimit(metrics.maxScaledDiff.value_or(0), comparison.tolerance) ? Tone::Bad : cell.tone;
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

Table slicesTable(const Message& title, const std::vector<Slice>& slices,
                  const std::function<std::string(std::size_t)>& nameOf) {
    Table table{{{title, Align::Left},
                 columnOf(Field::MaxDiff),
                 columnOf(Field::Cosine),
                 columnOf(Field::OverLimit),
                 columnOf(Field::NonFinite)}};
    for (const Slice& slice : slices) {
        table.rows.push_back(
            {{.text = Message::verbatim(nameOf(slice.index)), .value = static_cast<double>(slice.index)},
             finiteMetric(slice.maxDiff),
             cosineCell(slice.cosine),
             Cell::count(slice.overLimit, Tone::Bad),
             Cell::count(slice.nonFiniteMismatches, Tone::Bad)});
    }
    return table;
}

}  // namespace

std::vector<SummaryField> applicableFields(const CompareResult& result, std::vector<SummaryField> fields) {
    const bool hasAgreement = std::ranges::any_of(result.comparisons, [](const Comparison& comparison) {
        return comparison.details && comparison.details->agreement;
    });
    const bool isScaled = std::ranges::any_of(result.comparisons, [](const Comparison& comparison) {
        return comparison.metrics().maxScaledDiff != comparison.metrics().maxDiff;
    });
    const bool isTimed =
        std::ranges::any_of(result.comparisons, [](const Comparison& one) { return one.seconds.has_value(); });
    std::erase_if(fields, [&](Field field) {
        return (field == Field::RunTime && !isTimed) || (field == Field::ScaledError && !isScaled) ||
               (field == Field::Output && !result.hasSeveralOutputs()) || (field == Field::TopOne && !hasAgreement) ||
               (field >= Field::ReferenceAccuracy && !result.labels);
    });
    return fields;
}

Table summaryTable(const CompareResult& result, const std::vector<SummaryField>& fields) {
    Table table;
    table.rows.resize(result.comparisons.size());
    for (const Field field : applicableFields(result, fields)) {
        table.columns.push_back(columnOf(field));
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            table.rows[row].push_back(cellOf(result.comparisons[row], field));
        }
    }
    return table;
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
    Table table = summaryTable(
        result, {Field::Candidate, Field::Output, Field::Mode, Field::Verdict, Field::RunTime, Field::Tolerance,
                 Field::Cause, Field::ReferenceAccuracy, Field::Accuracy, Field::AccuracyChange});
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
    return table;
}

Table elementsTable(const Comparison& comparison, std::span<const Element> elements) {
    Table table{{{msg("Index"), Align::Left},
                 {msg("Reference")},
                 {msg("Candidate")},
                 {msg("Difference")},
                 {msg("Limit")},
                 {msg("Times the limit")}}};
    const double floor = comparison.metrics().floor;
    for (const Element& element : elements) {
        const Tone tone = fails(element, floor, comparison.tolerance) ? Tone::Bad : Tone::Plain;
        const double limit = comparison.tolerance * std::max(floor, std::abs(element.reference));
        const bool hasShare = element.isFinite() && limit > 0;
        table.rows.push_back({{.text = Message::verbatim(comparison.aligned().locate(element.index)),
                               .value = static_cast<double>(element.index)},
                              Cell::number(element.reference, NumberStyle::Value),
                              Cell::number(element.candidate, NumberStyle::Value),
                              {.value = element.diff(), .tone = tone},
                              Cell::number(limit),
                              hasShare ? Cell{.value = std::abs(element.diff()) / limit, .tone = tone}
                                       : Cell{.tone = Tone::Muted, .hint = msg("No finite difference, or no limit")}});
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
    return slicesTable(msg("Row"), comparison.details->worstRows,
                       [&](std::size_t row) { return comparison.aligned().rowName(row); });
}

Table worstColumnsTable(const Comparison& comparison) {
    return slicesTable(msg("Column"), comparison.details->worstColumns,
                       [](std::size_t column) { return std::to_string(column); });
}

Table flippedRowsTable(const Comparison& comparison, std::size_t most) {
    Table table{{{msg("Row"), Align::Left},
                 {msg("Reference class")},
                 {msg("Candidate class")},
                 {msg("Reference's margin"), Align::Right,
                  msg("How far ahead the reference's first choice was. A flip with a tiny margin is harmless.")}}};
    const std::optional<Agreement>& agreement = comparison.details->agreement;
    for (std::size_t i = 0; agreement && i < std::min(most, agreement->flips.size()); ++i) {
        const FlippedRow& flip = agreement->flips[i];
        const bool rowsAreFirstAxis = agreement->rows == rowCount(comparison.tensors().shape());
        const std::string name =
            rowsAreFirstAxis ? comparison.aligned().rowName(flip.row)
                             : comparison.aligned().locate(flip.row * (comparison.metrics().count / agreement->rows));
        const auto classCell = [](std::optional<double> chosen) {
            return chosen ? Cell::number(chosen, NumberStyle::Value) : Cell::verbatim("NaN");
        };
        table.rows.push_back({{.text = Message::verbatim(name), .value = static_cast<double>(flip.row)},
                              classCell(flip.referenceClass),
                              classCell(flip.candidateClass),
                              Cell::number(flip.referenceGap, NumberStyle::General, msg("There is no second choice"))});
    }
    return table;
}

}  // namespace npuwb
