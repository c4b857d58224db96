#include "tests/support/dump_writer.h"

#include <cmath>
#include <map>
#include <numeric>

#include "core/dumps/read/dump_tree.h"

namespace npuwb::test {
namespace {

constexpr std::uint64_t firstDumpMicros = 1'700'000'000'000'000;

std::string varintBytes(std::uint64_t value) {
    std::string bytes;
    for (; value > 0x7F; value >>= 7U) {
        bytes += static_cast<char>(value | 0x80U);
    }
    return bytes + static_cast<char>(value);
}

std::string shapeMessage(const Shape& shape) {
    std::string packed;
    for (const std::size_t size : shape) {
        packed += varintBytes(size);
    }
    return shape.empty() ? "" : protoBytes(1, packed);
}

std::size_t wholeTiles(std::size_t size, std::size_t tile) {
    return (size + tile - 1) / tile;
}

struct StoredPlace {
    Shape shape;
    Shape index;
};

/// The stored shape, and the coordinates in it of the element at `at`.
StoredPlace storedPlace(const MadeTensor& tensor, const Shape& at) {
    const auto of = [&](const Shape& values, char letter, std::size_t absent) {
        const std::size_t axis = tensor.axes.find(letter);
        return axis < values.size() ? values[axis] : absent;
    };
    const auto size = [&](char letter) { return of(tensor.shape, letter, 1); };
    const auto i = [&](char letter) { return of(at, letter, 0); };
    const std::size_t tile = tensor.tile;
    switch (tensor.layout) {
    case Layout::Nc1hwc0:
    case Layout::Nc1hwc0C04:
        return {{size('N'), wholeTiles(size('C'), tile), size('H'), size('W'), tile},
                {i('N'), i('C') / tile, i('H'), i('W'), i('C') % tile}};
    case Layout::Ndc1hwc0:
        return {{size('N'), size('D'), wholeTiles(size('C'), tile), size('H'), size('W'), tile},
                {i('N'), i('D'), i('C') / tile, i('H'), i('W'), i('C') % tile}};
    case Layout::FractalNz: {
        StoredPlace place{tensor.shape, at};
        if (at.size() == 1) {
            place = {{1, tensor.shape[0]}, {0, at[0]}};
        }
        const std::size_t m = place.shape.size() - 2;
        const Shape tiles = {wholeTiles(place.shape[m + 1], tile), wholeTiles(place.shape[m], 16), 16, tile};
        const Shape inTiles = {place.index[m + 1] / tile, place.index[m] / 16, place.index[m] % 16,
                               place.index[m + 1] % tile};
        place.shape.resize(m);
        place.index.resize(m);
        place.shape.insert(place.shape.end(), tiles.begin(), tiles.end());
        place.index.insert(place.index.end(), inTiles.begin(), inTiles.end());
        return place;
    }
    case Layout::FractalZ: {
        const std::size_t in = size('C');
        const std::size_t out = size('N') / tensor.groups;
        const std::size_t packed = std::min(tensor.groups, std::lcm(std::lcm(in, tile) / in, std::lcm(out, 16) / out));
        const std::size_t c1 = wholeTiles(packed * in, tile);
        const std::size_t group = i('N') / out;
        const std::size_t ci = group % packed * in + i('C');
        const std::size_t co = group % packed * out + i('N') % out;
        return {
            {wholeTiles(tensor.groups, packed) * c1 * size('H') * size('W'), wholeTiles(packed * out, 16), 16, tile},
            {((group / packed * c1 + ci / tile) * size('H') + i('H')) * size('W') + i('W'), co / 16, co % 16,
             ci % tile}};
    }
    default: break;
    }
    const std::string order = layoutName(tensor.layout);
    if (at.size() != order.size() || !std::ranges::is_permutation(order, tensor.axes)) {
        return {tensor.shape, at};
    }
    StoredPlace place;
    for (const char letter : order) {
        place.shape.push_back(size(letter));
        place.index.push_back(i(letter));
    }
    return place;
}

Shape storedShapeOf(const MadeTensor& tensor) {
    return storedPlace(tensor, Shape(tensor.shape.size())).shape;
}

double halfBits(double value, DType format) {
    const double infinity = format == DType::Float16 ? 0x7C00 : 0x7F80;
    const double magnitude = std::isfinite(value) ? static_cast<double>(floatOrdinal(std::abs(value), format))
                                                  : infinity + (std::isnan(value) ? 0x40 : 0);
    return magnitude + (value < 0 ? 0x8000 : 0);
}

std::string payloadOf(const MadeTensor& tensor) {
    Values stored(elementCount(storedShapeOf(tensor)), tensor.padding);
    for (std::size_t element = 0; element < tensor.values.size(); ++element) {
        const StoredPlace place = storedPlace(tensor, unravel(element, tensor.shape));
        std::size_t offset = 0;
        for (std::size_t axis = 0; axis < place.shape.size(); ++axis) {
            offset = offset * place.shape[axis] + place.index[axis];
        }
        stored.at(offset) = tensor.values[element];
    }
    switch (tensor.dtype) {
    case DType::Float32: return rawBytes<float>(stored);
    case DType::Float64: return rawBytes<double>(stored);
    case DType::Float16:
    case DType::BFloat16:
        return rawBytes<std::uint16_t>(mapped(stored, [&](double value) { return halfBits(value, tensor.dtype); }));
    default: break;
    }
    std::string bytes;
    for (const double value : stored) {
        bytes += rawBytes<std::int64_t>({value}).substr(0, dtypeSize(tensor.dtype));
    }
    return bytes;
}

std::string tensorMessage(const MadeTensor& tensor, std::size_t size, bool isOutput) {
    const std::map<DType, std::uint64_t> codes = {
        {DType::Float32, 1}, {DType::Float16, 2},  {DType::Int8, 3},     {DType::UInt8, 4},  {DType::Int16, 5},
        {DType::UInt16, 6},  {DType::Int32, 7},    {DType::Int64, 8},    {DType::UInt32, 9}, {DType::UInt64, 10},
        {DType::Bool, 11},   {DType::Float64, 12}, {DType::BFloat16, 27}};
    const unsigned sizeField = isOutput ? 6 : 5;
    std::string message = protoNumber(1, tensor.typeCode.value_or(codes.at(tensor.dtype))) +
                          protoNumber(2, static_cast<std::uint64_t>(tensor.layout)) +
                          protoBytes(3, shapeMessage(tensor.claimedShape.value_or(storedShapeOf(tensor))));
    if (isOutput && !tensor.originName.empty()) {
        const Layout origin = tensor.layout == Layout::Nd ? Layout::Nd : parseLayout(tensor.axes).value_or(Layout::Nd);
        message += protoBytes(4, protoBytes(1, tensor.originName) + protoNumber(2, tensor.originOutput) +
                                     protoNumber(4, static_cast<std::uint64_t>(origin)));
    }
    return message + protoNumber(sizeField, tensor.claimedSize.value_or(size)) +
           (tensor.hasOriginalShape ? protoBytes(sizeField + 1, shapeMessage(tensor.shape)) : "") +
           protoNumber(sizeField + 2, tensor.groups > 1 ? tensor.groups : 0) +
           protoNumber(sizeField + 3, tensor.address);
}

}  // namespace

std::string protoNumber(unsigned field, std::uint64_t value) {
    return value == 0 ? "" : varintBytes(field << 3U) + varintBytes(value);
}

std::string protoBytes(unsigned field, const std::string& content) {
    return varintBytes(field << 3U | 2U) + varintBytes(content.size()) + content;
}

std::string dumpBytes(const MadeDump& dump) {
    std::string header = protoBytes(1, "2.0") + protoNumber(2, firstDumpMicros + 1000 * dump.task);
    std::string payloads;
    for (const bool isOutput : {true, false}) {
        std::string side;
        for (const MadeTensor& tensor : isOutput ? dump.outputs : dump.inputs) {
            const std::string payload = payloadOf(tensor);
            header += protoBytes(isOutput ? 3 : 4, tensorMessage(tensor, payload.size(), isOutput));
            side += tensor.hasPayload ? payload : "";
        }
        payloads.insert(0, side);
    }
    header += protoBytes(6, dump.name) + dump.moreHeader;
    return rawBytes<std::uint64_t>({static_cast<double>(header.size())}) + header + payloads;
}

std::string dumpFileName(const MadeDump& dump) {
    return dump.type + "." + flattenedName(dump.name) + "." + std::to_string(dump.task) + "." +
           std::to_string(dump.stream) + "." + std::to_string(firstDumpMicros + 1000 * dump.task);
}

std::string writeDump(const Scratch& scratch, const std::string& folder, const MadeDump& dump) {
    return scratch.write(folder + "/" + dumpFileName(dump), dumpBytes(dump));
}

std::string writeReference(const Scratch& scratch, const std::string& folder, const std::string& node,
                           const Shape& shape, const Values& values, std::size_t output) {
    std::string name = node;
    std::ranges::replace(name, '/', '_');
    return scratch.write(
        folder + "/" + name + "." + std::to_string(output) + "." + std::to_string(firstDumpMicros) + ".npy",
        npyBytes(shape, values));
}

MadeDump overflowRecord(std::uint64_t task, std::uint64_t status, bool tagged) {
    const Values blamed = {1, 2, static_cast<double>(task)};
    const std::string statusWord = rawBytes<std::uint64_t>({static_cast<double>(status)});
    std::string bytes = tagged
                            ? rawBytes<std::uint32_t>({0x5A5A5A5A, 0, 1, 0, 0, 88}) + rawBytes<std::uint64_t>(blamed) +
                                  rawBytes<std::uint64_t>({0, 65535, 65535, 0, 0, 0, 0})
                            : std::string(256, '\0') + rawBytes<std::uint64_t>(blamed) + std::string(760, '\0');
    bytes += statusWord;
    bytes.resize(2048);
    Values values;
    for (const char byte : bytes) {
        values.push_back(static_cast<unsigned char>(byte));
    }
    return {.type = "Opdebug", .name = "Node_OpDebug", .outputs = {{{2048}, values, DType::UInt8}}};
}

}  // namespace npuwb::test
