#include "core/dumps/compare/tensor_details.h"

#include "core/accuracy/report/metric_list.h"

namespace npuwb {
namespace {

Message differenceTitle(const TensorDetails& details) {
    return details.isCompared ? msg("Absolute difference |NPU − reference|") : msg("Magnitude on the NPU");
}

InputPointer stampedFile(const std::string& path) {
    return std::make_shared<const Input>(Input{path, TensorFile(), {path}, {stampOf(path)}});
}

}  // namespace

TensorDetails measureTensor(const DumpResult& result, std::size_t op, std::size_t tensor, const Job& job) {
    TensorDetails details{openTensor(result, op, tensor),
                          result.operators.at(op).tensors.at(tensor).metrics.has_value()};
    details.inputs = {stampedFile(result.operators[op].file)};
    if (details.isCompared) {
        details.inputs.push_back(stampedFile(result.operators[op].tensors[tensor].referenceFile));
    } else {
        details.pair.reference =
            Tensor(details.pair.shape(), details.pair.candidate.dtype(),
                   [](std::size_t /*first*/, std::span<double> out) { std::ranges::fill(out, 0); });
    }
    details.metrics = measure(details.pair, job);
    return details;
}

ChartData tensorHistogram(const TensorDetails& details) {
    constexpr int fewestOctaves = 12;
    constexpr int mostOctaves = 48;
    const std::map<int, std::size_t>& octaves = details.metrics.diffOctaves;
    const int last = std::clamp(octaves.empty() ? 0 : octaves.rbegin()->first, -900, 900);
    const int smallest = octaves.empty() ? last : octaves.begin()->first;
    const int first = std::clamp(smallest, last - mostOctaves, last - fewestOctaves);
    Histogram histogram{.openBelow = smallest < first,
                        .labelBefore = details.isCompared ? msg("exact") : msg("zero"),
                        .labelAfter = msg("NaN/Inf")};
    for (int octave = first; octave <= last + 1; ++octave) {
        histogram.edges.push_back(std::ldexp(1.0, octave));
    }
    ChartSeries series{Message::verbatim("NPU"), 0, std::vector<double>(histogram.edges.size() - 1),
                       static_cast<double>(details.metrics.exactMatches),
                       static_cast<double>(details.metrics.nonFiniteMismatches)};
    for (const auto& [octave, count] : octaves) {
        series.counts[static_cast<std::size_t>(std::clamp(octave, first, last) - first)] += static_cast<double>(count);
    }
    histogram.series.push_back(std::move(series));
    return {.xTitle = differenceTitle(details), .yTitle = msg("Elements"), .histogram = histogram};
}

Table worstElementsTable(const TensorDetails& details) {
    Table table{{{msg("Index"), Align::Left}, {Message::verbatim("NPU")}}};
    if (details.isCompared) {
        table.columns.insert(table.columns.end(), {{msg("Reference")}, {msg("Difference")}});
    }
    for (const std::vector<Element>* elements : {&details.metrics.firstNonFiniteMismatches, &details.metrics.worst}) {
        for (const Element& element : *elements) {
            Cell index = Cell::verbatim(formatIndex(unravel(element.index, details.pair.shape())));
            index.value = static_cast<double>(element.index);
            std::vector<Cell> row = {index, Cell::number(element.candidate, NumberStyle::Value),
                                     Cell::number(element.reference, NumberStyle::Value), Cell::number(element.diff())};
            row[1].tone = element.isFinite() ? Tone::Plain : Tone::Bad;
            row.resize(table.columns.size());
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

FactList tensorFacts(const TensorDetails& details) {
    const Metrics& metrics = details.metrics;
    const auto shown = [](const Cell& cell) { return Message::verbatim(cell.display()); };
    FactList list{{{msg("Shape"), Message::verbatim(formatShape(details.pair.shape()))},
                   {msg("Largest magnitude on the NPU"), toArgument(metrics.candidate.maxMagnitude)},
                   {msg("NaN/Inf"), Message::verbatim(formatCount(metrics.candidate.nonFinite.total()))}}};
    if (details.isCompared) {
        list.facts.insert(list.facts.end(), {{msg("Relative L2"), shown(finiteMetric(metrics.relativeL2))},
                                             {msg("Cosine"), shown(cosineCell(metrics.cosine))},
                                             {msg("Max diff"), shown(finiteMetric(metrics.maxDiff))},
                                             {msg("Mean diff"), shown(finiteMetric(metrics.meanDiff))}});
    }
    return list;
}

Tensor differenceOf(const TensorDetails& details) {
    return {details.pair.shape(), DType::Float32, [pair = details.pair](std::size_t first, std::span<double> out) {
                pair.candidate.read(first, out);
                std::ranges::transform(out, pair.reference.values(first, out.size()), out.begin(), std::minus());
            }};
}

ImagePair tensorImages(const TensorDetails& details) {
    ImagePair images = asImages(details.pair, guessImageAxes(details.pair.shape()));
    images.hasReference = details.isCompared;
    images.candidateTitle = Message::verbatim("NPU");
    images.tolerance = isFloating(details.pair.candidate.dtype()) ? dumpErrorLimit : 0;
    images.floor = details.metrics.referenceRms > 0 ? details.metrics.referenceRms : 1;
    images.addSuspects(details.metrics);
    images.inputs = details.inputs;
    return images;
}

}  // namespace npuwb
