#include "core/dumps/read/gather.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <span>

namespace npuwb {
namespace {

std::size_t tilesFor(std::size_t size, std::size_t tile) {
    return size / tile + (size % tile == 0 ? 0 : 1);
}

/// Returns 1 for an axis that a tensor of low rank does not have.
std::size_t sizeOfAxis(const Shape& shape, std::string_view letters, char letter) {
    const std::size_t axis = letters.find(letter);
    return axis == std::string_view::npos ? 1 : shape[axis];
}

Shape stridesOfShape(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;) {
        strides[axis - 1] = strides[axis] * shape[axis];
    }
    return strides;
}

GatherPlan planByLetters(const Shape& original, std::string_view letters, std::map<char, GatherAxis> places,
                         const GatherGroups& groups = {}) {
    GatherPlan plan{.groups = groups};
    for (std::size_t axis = 0; axis < original.size(); ++axis) {
        const char letter = letters[axis];
        // Even a single input channel moves along the diagonal with its group.
        const bool isGrouped = groups.count > 1 && (letter == 'C' || letter == 'N');
        if (isGrouped) {
            (letter == 'C' ? plan.groups.inputAxis : plan.groups.outputAxis) = plan.axes.size();
        }
        if (isGrouped || original[axis] > 1) {
            plan.axes.push_back(places[letter]);
            plan.axes.back().size = original[axis];
        }
    }
    return plan;
}

/// One axis of one pass over the payload.
struct GatherLoop {
    GatherAxis axis;
    /// The place in its tile of the first index.
    std::size_t startInTile = 0;
    std::size_t outStride = 1;
};

template <std::size_t valueSize>
void gatherLoops(std::span<const GatherLoop> loops, const char* from, char* out) {
    constexpr std::size_t usualTile = 16;
    const GatherLoop& loop = loops.front();
    const std::size_t step = loop.axis.stride * valueSize;
    const std::size_t outStep = loop.outStride * valueSize;
    std::size_t start = loop.startInTile;
    std::size_t tileOffset = 0;
    for (std::size_t done = 0; done < loop.axis.size; start = 0, tileOffset += loop.axis.tileStride * valueSize) {
        const std::size_t run = std::min(loop.axis.size - done, loop.axis.tile - start);
        const char* source = from + tileOffset + start * step;
        char* target = out + done * outStep;
        if (loops.size() > 1) {
            for (std::size_t i = 0; i < run; ++i) {
                gatherLoops<valueSize>(loops.subspan(1), source + i * step, target + i * outStep);
            }
        } else if (step == valueSize && run == usualTile) {
            // A copy of a fixed size needs no function call.
            std::memcpy(target, source, usualTile * valueSize);
        } else if (step == valueSize) {
            std::memcpy(target, source, run * valueSize);
        } else {
            for (std::size_t i = 0; i < run; ++i) {
                std::memcpy(target + i * valueSize, source + i * step, valueSize);
            }
        }
        done += run;
    }
}

}  // namespace

std::optional<GatherPlan> planChannelTiles(const DumpTensor& stored, const Shape& original, std::string_view letters) {
    const std::string_view order = stored.layout == Layout::Ndc1hwc0 ? "NDCHW" : "NCHW";
    if (stored.shape.size() != order.size() + 1) {
        return std::nullopt;
    }
    const std::size_t tile = stored.shape.back();
    const Shape strides = stridesOfShape(stored.shape);
    std::map<char, GatherAxis> places;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        const bool isTiled = order[axis] == 'C';
        const std::size_t size = sizeOfAxis(original, letters, order[axis]);
        if (stored.shape[axis] != (isTiled ? tilesFor(size, tile) : size)) {
            return std::nullopt;
        }
        places[order[axis]] = isTiled ? GatherAxis{.stride = 1, .tile = tile, .tileStride = strides[axis]}
                                      : GatherAxis{.stride = strides[axis]};
    }
    return planByLetters(original, letters, places);
}

std::optional<GatherPlan> planFractalZ(const DumpTensor& stored, const Shape& original, std::string_view letters) {
    const auto size = [&](char letter) { return sizeOfAxis(original, letters, letter); };
    const std::size_t groups = stored.groups;
    const std::size_t count = checkedByteCount(original, 1).value_or(0);
    if (stored.shape.size() != 4 || count == 0 || count > elementCount(stored.shape) || size('N') % groups != 0 ||
        (groups > 1 && original.size() != 4)) {
        return std::nullopt;
    }
    const std::size_t outputTile = stored.shape[2];
    const std::size_t inputTile = stored.shape[3];
    const std::size_t inputs = size('C');
    const std::size_t outputs = size('N') / groups;
    const std::size_t perPack =
        std::min(groups, std::lcm(inputTile / std::gcd(inputs, inputTile), outputTile / std::gcd(outputs, outputTile)));
    const std::size_t rowsInPack = tilesFor(perPack * inputs, inputTile) * size('H') * size('W');
    if (checkedByteCount({tilesFor(groups, perPack)}, rowsInPack) != stored.shape[0] ||
        stored.shape[1] != tilesFor(perPack * outputs, outputTile)) {
        return std::nullopt;
    }
    const std::size_t row = stridesOfShape(stored.shape).front();
    return planByLetters(original, letters,
                         {{'C', {.stride = 1, .tile = inputTile, .tileStride = size('H') * size('W') * row}},
                          {'H', {.stride = size('W') * row}},
                          {'W', {.stride = row}},
                          {'N', {.stride = inputTile}}},
                         {.count = groups, .perPack = perPack, .packStride = rowsInPack * row});
}

std::optional<GatherPlan> planFractalNz(const DumpTensor& stored, const Shape& original) {
    Shape batch = original;
    batch.insert(batch.begin(), 2 - std::min<std::size_t>(original.size(), 2), 1);
    const std::size_t columns = batch.back();
    const std::size_t rows = batch[batch.size() - 2];
    batch.resize(batch.size() - 2);
    if (stored.shape.size() < 4) {
        return std::nullopt;
    }
    const std::span<const std::size_t> tiles = std::span(stored.shape).last(4);
    if (squeezed(batch) != squeezed({stored.shape.begin(), stored.shape.end() - 4}) ||
        tiles[0] != tilesFor(columns, tiles[3]) || tiles[1] != tilesFor(rows, tiles[2])) {
        return std::nullopt;
    }
    const std::size_t band = tiles[1] * tiles[2] * tiles[3];
    return planByLetters({elementCount(batch), rows, columns}, "BMN",
                         {{'B', {.stride = tiles[0] * band}},
                          {'M', {.stride = tiles[3]}},
                          {'N', {.stride = 1, .tile = tiles[3], .tileStride = band}}});
}

std::optional<GatherPlan> planTransposition(const DumpTensor& stored, const Shape& original, std::string_view letters) {
    const std::string order = layoutName(stored.layout);
    if (stored.shape.size() != order.size() || original.size() != order.size() ||
        !std::ranges::is_permutation(order, letters)) {
        return std::nullopt;
    }
    const Shape strides = stridesOfShape(stored.shape);
    std::map<char, GatherAxis> places;
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        if (stored.shape[axis] != sizeOfAxis(original, letters, order[axis])) {
            return std::nullopt;
        }
        places[order[axis]] = {.stride = strides[axis]};
    }
    return planByLetters(original, letters, places);
}

void gather(const GatherPlan& plan, std::size_t valueSize, const char* payload, char* out) {
    std::vector<GatherLoop> loops(std::max<std::size_t>(plan.axes.size(), 1), {.axis = {.tile = 1}});
    for (std::size_t axis = plan.axes.size(), outStride = 1; axis-- > 0; outStride *= plan.axes[axis].size) {
        loops[axis] = {.axis = plan.axes[axis], .outStride = outStride};
        loops[axis].axis.tile = plan.axes[axis].tile == 0 ? plan.axes[axis].size : plan.axes[axis].tile;
    }
    const auto copy = valueSize == 1   ? gatherLoops<1>
                      : valueSize == 2 ? gatherLoops<2>
                      : valueSize == 4 ? gatherLoops<4>
                                       : gatherLoops<8>;
    const GatherGroups& groups = plan.groups;
    if (!groups.inputAxis || !groups.outputAxis) {
        copy(loops, payload, out);
        return;
    }
    GatherLoop& inputs = loops[*groups.inputAxis];
    GatherLoop& outputs = loops[*groups.outputAxis];
    outputs.axis.size /= groups.count;
    for (std::size_t group = 0; group < groups.count; ++group) {
        const std::size_t slot = group % groups.perPack;
        const std::size_t firstInput = slot * inputs.axis.size;
        inputs.startInTile = firstInput % inputs.axis.tile;
        const std::size_t from = group / groups.perPack * groups.packStride +
                                 firstInput / inputs.axis.tile * inputs.axis.tileStride +
                                 slot * outputs.axis.size * outputs.axis.stride;
        copy(loops, payload + from * valueSize, out + group * outputs.axis.size * outputs.outStride * valueSize);
    }
}

}  // namespace npuwb
