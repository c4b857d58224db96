#include "core/accuracy/samples/error_map.h"

#include "core/accuracy/samples/samples.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

// Few enough that a cell is a few pixels wide and high.
constexpr std::size_t mostMapRows = 64;
constexpr std::size_t mostMapColumns = 200;

struct MapAxis {
    Message title;
    std::size_t extent = 1;
    std::function<std::string(std::size_t)> nameOf;
};

struct MapLayout {
    MapAxis rows;
    MapAxis columns;
    std::function<Samples::Place(std::size_t element)> placeOf;
};

MapLayout layoutOfSamples(const Comparison& comparison) {
    const auto samples = std::make_shared<const Samples>(comparison);
    return {{msg("Samples"), samples->count(), [samples](std::size_t sample) { return samples->nameOf(sample); }},
            {comparison.nature().hasRanking() ? msg("Classes") : msg("Place in the sample"), samples->width(),
             [samples](std::size_t column) {
                 return samples->areItems() ? std::to_string(column) : samples->columnNameOf({0, column});
             }},
            [samples](std::size_t element) { return samples->placeOf(element); }};
}

/// Lays the map out by sample and channel. If the output has no such axis, an axis of the image is used instead.
MapLayout layoutOfImages(const Comparison& comparison, const ImageAxes& image) {
    const Shape& shape = comparison.tensors().shape();
    const bool hasSamples = image.height > 0 && image.channel != 0 && shape.front() > 1;
    const bool hasChannels = hasSamples && image.channel && shape[*image.channel] > 1;
    const std::size_t rowAxis = hasSamples ? 0 : image.height;
    const std::size_t columnAxis = hasChannels ? *image.channel : image.width;
    const auto axisOf = [&](std::size_t axis, Message title) {
        return MapAxis{std::move(title), shape[axis], [pair = comparison.measured->aligned, axis](std::size_t index) {
                           return pair->labelAlong(axis, index);
                       }};
    };
    return {axisOf(rowAxis, hasSamples ? msg("Samples") : Message::verbatim("y")),
            axisOf(columnAxis, hasChannels ? msg("Channels") : Message::verbatim("x")),
            [rowStride = strideOf(shape, rowAxis), rows = shape[rowAxis], columnStride = strideOf(shape, columnAxis),
             columns = shape[columnAxis]](std::size_t element) {
                return Samples::Place{element / rowStride % rows, element / columnStride % columns};
            }};
}

struct WorstByCell {
    std::vector<double> shares;
    std::vector<std::size_t> elements;

    void add(std::size_t cell, double share, std::size_t element) {
        if (isWorseShare(share, shares[cell])) {
            shares[cell] = share;
            elements[cell] = element;
        }
    }

    void resize(std::size_t cells) {
        shares.resize(cells, -1);
        elements.resize(cells);
    }

    void merge(const WorstByCell& later) {
        resize(later.shares.size());
        for (std::size_t cell = 0; cell < shares.size(); ++cell) {
            add(cell, later.shares[cell], later.elements[cell]);
        }
    }
};

/// None where cells are pooled, or where the names are only the numbers.
std::vector<std::string> namesOfCells(const MapAxis& axis, std::size_t cells) {
    std::vector<std::string> names;
    for (std::size_t cell = 0; cells == axis.extent && cell < cells; ++cell) {
        names.push_back(axis.nameOf(cell));
    }
    return names.empty() || names.back() == std::to_string(cells - 1) ? std::vector<std::string>() : names;
}

}  // namespace

ErrorMap mapErrors(const Comparison& comparison, const Job& job) {
    const std::optional<ImageAxes>& image = comparison.nature().image;
    const MapLayout layout = image ? layoutOfImages(comparison, *image) : layoutOfSamples(comparison);
    const ElementLimit limit = elementLimitOf(comparison);
    HeatMap map{.columns = std::min(layout.columns.extent, mostMapColumns),
                .rows = std::min(layout.rows.extent, mostMapRows),
                .xExtent = layout.columns.extent,
                .yExtent = layout.rows.extent,
                .valueTitle = limit.isApplied ? msg("Error ÷ limit") : msg("Error ÷ the mode's limit"),
                .isOverLimit = true};
    const auto addBlock = [&](WorstByCell& part, const PairBlock& block) {
        part.resize(map.rows * map.columns);
        for (std::size_t i = 0; i < block.size(); ++i) {
            const Element element{block.first + i, block.reference[i], block.candidate[i]};
            const auto [row, column] = layout.placeOf(element.index);
            part.add(row * map.rows / map.yExtent * map.columns + column * map.columns / map.xExtent,
                     limit.shareOf(element), element.index);
        }
    };
    auto worst = scanPair<WorstByCell>(comparison.tensors(), job, msg("Mapping the errors"), addBlock, 1, 64);
    comparison.input->requireUnchanged();

    const auto top = std::ranges::min_element(worst.shares, isWorseShare);
    const Message title =
        top == worst.shares.end() || *top == 0
            ? msg("No element differs.")
            : msg("The worst is at {}",
                  comparison.aligned().locate(worst.elements[static_cast<std::size_t>(top - worst.shares.begin())]));
    map.values = std::move(worst.shares);
    std::ranges::replace(map.values, -1.0, 0.0);
    map.rowNames = namesOfCells(layout.rows, map.rows);
    map.columnNames = namesOfCells(layout.columns, map.columns);
    return {{.title = title, .xTitle = layout.columns.title, .yTitle = layout.rows.title, .heatMap = std::move(map)},
            std::move(worst.elements)};
}

}  // namespace npuwb
