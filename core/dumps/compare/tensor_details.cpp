#include "core/dumps/compare/tensor_details.h"

#include "core/accuracy/report/metric_list.h"

namespace npuwb {
namespace {

Message differenceTitle(const TensorDetails& details) {
    return details.isCompared ? msg("Absolute difference |NPU − reference|") : msg("Magnitude on the NPU");
}

/// Maps an element to its cell along one axis.
struct HeatAxis {
    HeatAxis(const Shape& shape, std::size_t axis, bool isShown) {
        constexpr std::size_t mostCells = 128;
        if (isShown && axis < shape.size()) {
            extent = std::max<std::size_t>(shape[axis], 1);
            stride = elementCount({shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()});
        }
        cells = std::min(extent, mostCells);
    }

    std::size_t cellOf(std::size_t element) const { return element / stride % extent * cells / extent; }

    std::size_t extent = 1;
    std::size_t stride = 1;
    std::size_t cells = 1;
};

/// NaN outranks every number.
void keepWorse(double& kept, double other) {
    kept = std::isnan(kept) || kept >= other ? kept : other;
}

struct HeatCells {
    std::vector<double> worst;

    void merge(const HeatCells& other) {
        worst.resize(std::max(worst.size(), other.worst.size()));
        for (std::size_t i = 0; i < other.worst.size(); ++i) {
            keepWorse(worst[i], other.worst[i]);
        }
    }
};

}  // namespace

TensorDetails measureTensor(const DumpResult& result, std::size_t op, std::size_t tensor, const Job& job) {
    TensorDetails details{openTensor(result, op, tensor),
                          result.operators.at(op).tensors.at(tensor).metrics.has_value()};
    if (!details.isCompared) {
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

HeatAxes defaultHeatAxes(const Shape& shape) {
    HeatAxes axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        axes.x = shape[axis] > 1 ? axis : axes.x;
    }
    axes.y = axes.x;
    for (std::size_t axis = 0; axis < axes.x; ++axis) {
        if (shape[axis] > (axes.y == axes.x ? 1 : shape[axes.y])) {
            axes.y = axis;
        }
    }
    return axes;
}

ChartData errorHeatMap(const TensorDetails& details, HeatAxes axes, const Job& job) {
    const HeatAxis across(details.pair.shape(), axes.x, true);
    const HeatAxis down(details.pair.shape(), axes.y, axes.y != axes.x);
    auto cells =
        scanPair<HeatCells>(details.pair, job, msg("Mapping the error"), [&](HeatCells& part, const PairBlock& block) {
            part.worst.resize(across.cells * down.cells);
            for (std::size_t i = 0; i < block.size(); ++i) {
                const Element element{block.first + i, block.reference[i], block.candidate[i]};
                const double size = element.isFinite()              ? std::abs(element.diff())
                                    : element.isNonFiniteMismatch() ? std::nan("")
                                                                    : 0;
                keepWorse(part.worst[down.cellOf(element.index) * across.cells + across.cellOf(element.index)], size);
            }
        });
    cells.worst.resize(across.cells * down.cells);
    return {.xTitle = msg("Axis {}", axes.x),
            .yTitle = axes.y == axes.x ? Message() : msg("Axis {}", axes.y),
            .heatMap = HeatMap{across.cells, down.cells, across.extent, down.extent, std::move(cells.worst),
                               details.isCompared ? msg("Max diff") : msg("Magnitude")}};
}

}  // namespace npuwb
