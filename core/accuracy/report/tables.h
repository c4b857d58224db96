#pragma once

#include <vector>

#include "core/accuracy/compare_result.h"
#include "core/report/document.h"
#include "core/report/table.h"

namespace npuwb {

enum class SummaryField {
    Candidate,
    Output,
    Kind,
    Mode,
    Verdict,
    RunTime,
    Tolerance,
    WorstError,
    /// The worst error, shown only if it differs from the max diff.
    ScaledError,
    Cause,
    MaxDiff,
    MeanDiff,
    Cosine,
    RelativeL2,
    OverLimit,
    NonFinite,
    Exact,
    TopOne,
    Changed,
    Ranking,
    ReferenceAccuracy,
    Accuracy,
    AccuracyChange,
};

Column summaryColumn(SummaryField field);

/// Those of `fields` that have something to show: no accuracy without labels, no output if there is only one.
std::vector<SummaryField> applicableFields(const CompareResult& result, std::vector<SummaryField> fields);

std::vector<Comparison> comparisonsAt(const CompareResult& result, const std::vector<std::size_t>& places);

Table summaryRows(std::span<const Comparison> comparisons, const std::vector<SummaryField>& fields);

/// A row for each comparison, and a column for each applicable field.
Table summaryTable(const CompareResult& result, const std::vector<SummaryField>& fields);

/// At most `most` comparisons, in their original order. The worst ones are kept.
std::vector<Comparison> worstComparisons(const CompareResult& result, std::size_t most);

/// For a terminal or a report: the `summaryTable` of the worst few dozen, and a line on the rest.
Blocks summaryOfWorst(const CompareResult& result, const std::vector<SummaryField>& fields);

/// The verdicts, the accuracy and the metrics, under headings, for a report.
Blocks summaryTables(const CompareResult& result);

/// Every metric of the given comparisons, a row for each metric.
Table allMetricsTable(const CompareResult& result, std::span<const Comparison> comparisons);

/// Every metric, a row for each comparison, for a spreadsheet.
Table exportTable(const CompareResult& result);

/// Here and in `changesTable`, the value of a row's first cell is its element.
Table elementsTable(const Comparison& comparison, std::span<const Element> elements);

/// NaN and Inf mismatches come first, but they always leave room for some finite errors.
std::vector<Element> worstElements(const Comparison& comparison, std::size_t most);

/// These need the comparison's details.
Table worstRowsTable(const Comparison& comparison);
Table worstColumnsTable(const Comparison& comparison);

/// The clearest first, and ties last. Where no decision changed, the changes in the order of the top 5.
Table changesTable(const Comparison& comparison, std::size_t most);
Table checksTable(const Comparison& comparison);
/// The rows and columns that only one side has.
Table unmatchedTable(const Comparison& comparison, std::size_t most);

}  // namespace npuwb
