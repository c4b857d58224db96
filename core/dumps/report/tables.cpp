#include <array>

#include "core/dumps/report/report.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

Message whyMissing(const std::optional<Skip>& skip) {
    return skip ? skip->detail : Message();
}

Cell dumpErrorCell(std::optional<double> error, const std::optional<Skip>& skip) {
    Cell cell = Cell::number(error, NumberStyle::General, whyMissing(skip));
    cell.tone = error >= dumpErrorLimit ? Tone::Warning : Tone::Plain;
    return cell;
}

/// "12 NaN, 3 Inf, ±65504".
Cell signsCell(const OverflowSigns& signs) {
    const std::size_t infinities = signs.nonFinite.positiveInfinity + signs.nonFinite.negativeInfinity;
    const Message text =
        joinMessages({Message::verbatim(signs.nonFinite.nan > 0 ? formatCount(signs.nonFinite.nan) + " NaN" : ""),
                      Message::verbatim(infinities > 0 ? formatCount(infinities) + " Inf" : ""),
                      Message::verbatim(signs.isSaturated ? "±65504" : "")},
                     ", ");
    Cell cell = signs.any() ? Cell::of(text, Tone::Bad) : Cell::of(msg("none"), Tone::Muted);
    cell.value = static_cast<double>(signs.nonFinite.total()) + (signs.isSaturated ? 0.5 : 0);
    return cell;
}

Cell outputSignsCell(const ComparedOperator& op) {
    std::optional<OverflowSigns> all;
    for (const ComparedTensor& tensor : op.tensors) {
        if (tensor.isOutput && tensor.signs) {
            all = all.value_or(OverflowSigns());
            all->nonFinite.merge(tensor.signs->nonFinite);
            all->isSaturated |= tensor.signs->isSaturated;
        }
    }
    return all ? signsCell(*all) : Cell::number(std::nullopt, NumberStyle::General, whyMissing(op.skip));
}

std::optional<double> largestOutput(const ComparedOperator& op) {
    std::optional<double> largest;
    for (const ComparedTensor& tensor : op.tensors) {
        largest = tensor.isOutput ? std::max(largest, tensor.maxMagnitude) : largest;
    }
    return largest;
}

Cell roleCell(const ComparedOperator& op) {
    // Sorting puts the cause first.
    constexpr std::array<double, 6> rankOfRole = {0, 5, 2, 3, 4, 1};
    Cell cell = Cell::of(roleWord(op.role), toneOf(op.role));
    cell.isStatus = true;
    cell.value = rankOfRole.at(static_cast<std::size_t>(op.role));
    cell.hint = whyMissing(op.skip);
    return cell;
}

Column errorColumn() {
    return {msg("Error"), Align::Right, msg("The relative L2 error: ‖NPU − reference‖ / ‖reference‖")};
}

/// A magnitude on the chart; a gap where the output holds NaN or Inf.
std::optional<double> plottedValue(const DumpResult& result, const ComparedOperator& op) {
    const bool hasNonFinite = std::ranges::any_of(op.tensors, [](const ComparedTensor& tensor) {
        return tensor.isOutput && tensor.signs && tensor.signs->nonFinite.total() > 0;
    });
    return op.overflows && hasNonFinite ? std::nan("") : result.hasReference() ? op.error : largestOutput(op);
}

}  // namespace

Message roleWord(OperatorRole role) {
    return std::array{msg("fine"),   msg("cause"),         msg("inherits"),
                      msg("drifts"), msg("further cause"), msg("not compared")}
        .at(static_cast<std::size_t>(role));
}

Tone toneOf(OperatorRole role) {
    return std::array{Tone::Good, Tone::Bad, Tone::Info, Tone::Warning, Tone::Warning, Tone::Muted}.at(
        static_cast<std::size_t>(role));
}

Table operatorTable(const DumpResult& result) {
    Table table{{{Message::verbatim("#")},
                 {msg("Operator"), Align::Left},
                 {msg("Type"), Align::Left},
                 {msg("Finding"), Align::Left}}};
    if (result.hasReference()) {
        table.columns.insert(
            table.columns.end(),
            {errorColumn(),
             {msg("Input error"), Align::Right, msg("The largest error that reaches the operator")},
             {msg("Growth"), Align::Right,
              msg("The error divided by the input error, or by the error of one rounding if that is larger")}});
    } else {
        table.columns.push_back({msg("Largest magnitude")});
    }
    table.columns.push_back({msg("Overflow")});
    for (const ComparedOperator& op : result.operators) {
        std::vector<Cell> row = {Cell::count(table.rows.size() + 1), Cell::verbatim(op.name), Cell::verbatim(op.type),
                                 roleCell(op)};
        row[1].tone = op.isInserted ? Tone::Muted : Tone::Plain;
        if (result.hasReference()) {
            Cell growth = Cell::number(op.growth, NumberStyle::General, whyMissing(op.skip));
            growth.tone = op.growth >= dumpGrowthLimit && op.error >= dumpErrorLimit ? Tone::Bad : Tone::Plain;
            row.insert(row.end(), {dumpErrorCell(op.error, op.skip), Cell::number(op.inputError), growth});
        } else {
            row.push_back(Cell::number(largestOutput(op), NumberStyle::General, whyMissing(op.skip)));
        }
        row.push_back(outputSignsCell(op));
        table.rows.push_back(std::move(row));
    }
    return table;
}

Table tensorTable(const DumpResult& result, std::size_t op) {
    Table table{{{msg("Tensor"), Align::Left},
                 {msg("Shape"), Align::Left},
                 {msg("On the device"), Align::Left},
                 result.hasReference() ? errorColumn() : Column{msg("Largest magnitude")},
                 {msg("Overflow")},
                 {result.hasReference() ? msg("Compared with") : msg("Note"), Align::Left}}};
    for (const ComparedTensor& tensor : result.operators.at(op).tensors) {
        Cell reference = tensor.skip ? Cell::of(skipReasonText(tensor.skip->reason), Tone::Muted)
                                     : Cell::verbatim(tensor.referenceName);
        reference.hint = tensor.skip ? tensor.skip->detail : Message::verbatim(tensor.referenceFile);
        table.rows.push_back(
            {Cell::of(tensor.title()), Cell::verbatim(formatShape(tensor.shape)),
             Cell::verbatim(tensor.dtype + " " + tensor.layout),
             result.hasReference() ? dumpErrorCell(tensor.error, tensor.skip) : Cell::number(tensor.maxMagnitude),
             tensor.signs ? signsCell(*tensor.signs) : Cell::number(std::nullopt), reference});
    }
    return table;
}

FactList operatorFacts(const DumpResult& result, std::size_t op) {
    const ComparedOperator& shown = result.operators.at(op);
    FactList list{{{msg("Operator"), Message::verbatim(shown.name)}, {msg("Type"), Message::verbatim(shown.type)}}};
    if (shown.isInserted) {
        list.facts.push_back({msg("Corresponds to"), msg("Nothing in TensorFlow: the compiler inserted it")});
    } else if (!shown.originNames.empty() && shown.originNames != std::vector{shown.name}) {
        list.facts.push_back({msg("Corresponds to"), listOf(shown.originNames)});
    }
    list.facts.push_back({msg("File"), Message::verbatim(fileName(shown.file))});
    return list;
}

ChartData errorChart(const DumpResult& result) {
    const Message title = result.hasReference() ? msg("Relative L2 error") : msg("Largest magnitude");
    LineSeries curve{title};
    LineSeries causes{roleWord(OperatorRole::Cause), -1, LineSeries::Stroke::Dots};
    Lines lines{.isLogarithmic = true};
    for (std::size_t i = 0; i < result.operators.size(); ++i) {
        const ComparedOperator& op = result.operators[i];
        const auto x = static_cast<double>(i + 1);
        if (op.role == OperatorRole::Cause) {
            lines.markers.push_back({msg("cause: {}", op.type), x});
        }
        if (const std::optional<double> y = plottedValue(result, op)) {
            curve.x.push_back(x);
            curve.y.push_back(*y);
            if (op.role == OperatorRole::Cause || op.role == OperatorRole::FurtherCause) {
                causes.x.push_back(x);
                causes.y.push_back(*y);
            }
        }
    }
    lines.series.push_back(std::move(curve));
    if (!causes.x.empty()) {
        lines.series.push_back(std::move(causes));
    }
    constexpr double float16Limit = 65504;
    lines.levels.push_back(
        result.hasReference()
            ? ChartMarker{msg("limit {}", formatNumber(dumpErrorLimit, NumberStyle::Exact)), dumpErrorLimit}
            : ChartMarker{msg("float16's limit"), float16Limit});
    return {.xTitle = msg("Operator, in execution order"), .yTitle = title, .lines = std::move(lines)};
}

}  // namespace npuwb
