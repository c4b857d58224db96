#include "core/dumps/read/layouts.h"

#include <array>
#include <bit>
#include <memory>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/dumps/read/gather.h"

namespace npuwb {
namespace {

using AxisOrders = std::vector<std::string>;

bool isPlainLayout(Layout layout) {
    return isAnyOf(layoutName(layout),
                   {"ND", "NCHW", "NHWC", "HWCN", "CHWN", "NDHWC", "NCDHW", "DHWCN", "DHWNC", "NC", "CN", "NCL", "MD"});
}

/// The origin formats that a layout can come from, TensorFlow's default first.
AxisOrders possibleOrders(const DumpTensor& stored) {
    if (stored.layout == Layout::FractalZ) {
        return {"HWCN", "NCHW", "NHWC", "CHWN"};
    }
    if (stored.layout == Layout::Ndc1hwc0 || (isPlainLayout(stored.layout) && stored.shape.size() == 5)) {
        return {"NDHWC", "NCDHW", "DHWCN"};
    }
    return {"NHWC", "NCHW", "HWCN", "CHWN"};
}

/// The origin format that graph or header states, if the layout can come from it; else empty.
std::string statedOrder(const DumpTensor& stored, const LayoutHints& hints) {
    const AxisOrders orders = possibleOrders(stored);
    const std::optional<Layout> fromGraph = parseLayout(hints.originFormat);
    if (fromGraph && isAmong(layoutName(*fromGraph), orders)) {
        return layoutName(*fromGraph);
    }
    return stored.origin && isAmong(layoutName(stored.origin->layout), orders) ? layoutName(stored.origin->layout) : "";
}

/// An empty shape in the header or the graph may just mean that the shape is unknown.
std::optional<Shape> statedShape(const DumpTensor& stored, const LayoutHints& hints) {
    if (!stored.originalShape.empty()) {
        return stored.originalShape;
    }
    return hints.originShape && !hints.originShape->empty() ? hints.originShape : std::nullopt;
}

/// The possible axis names for a tensor that may have only some of the axes in `order`.
AxisOrders axisAssignments(const std::string& order, std::size_t rank) {
    if (rank == 1) {
        return {"C"};
    }
    AxisOrders assignments;
    for (unsigned kept = 0; kept < 1U << order.size(); ++kept) {
        if (static_cast<std::size_t>(std::popcount(kept)) != rank) {
            continue;
        }
        std::string& letters = assignments.emplace_back();
        for (std::size_t axis = 0; axis < order.size(); ++axis) {
            letters.append((kept >> axis) & 1U, order[axis]);
        }
    }
    return assignments;
}

struct LayoutReading {
    std::string letters;
    GatherPlan plan;
};

/// The readings that give the stored shape, without duplicates that have the same effect.
std::vector<LayoutReading> readingsOf(const DumpTensor& stored, const Shape& original, const AxisOrders& orders) {
    const auto planFor = isPlainLayout(stored.layout)        ? planTransposition
                         : stored.layout == Layout::FractalZ ? planFractalZ
                                                             : planChannelTiles;
    std::vector<LayoutReading> readings;
    for (const std::string& order : orders) {
        for (const std::string& letters : axisAssignments(order, original.size())) {
            const std::optional<GatherPlan> plan = planFor(stored, original, letters);
            if (plan && std::ranges::find(readings, *plan, &LayoutReading::plan) == readings.end()) {
                readings.push_back({letters, *plan});
            }
        }
    }
    return readings;
}

Tensor gathered(const ByteSource& file, const DumpTensor& stored, DType dtype, const Shape& shape,
                const GatherPlan& plan) {
    const std::size_t valueSize = dtypeSize(dtype);
    const std::size_t payloadSize = elementCount(stored.shape) * valueSize;
    if (payloadSize > 64 * mebibyte) {
        requireMemory(file.name(), 2 * payloadSize);
    }
    // Neither buffer is cleared, since each is filled at once.
    const auto allocate = [](std::size_t size) {
        return std::shared_ptr<char>(std::allocator<char>().allocate(size),
                                     [size](char* bytes) { std::allocator<char>().deallocate(bytes, size); });
    };
    const std::shared_ptr<char> payload = allocate(payloadSize);
    file.read(stored.offset, {payload.get(), payloadSize});
    const std::shared_ptr<char> values = allocate(elementCount(shape) * valueSize);
    gather(plan, valueSize, payload.get(), values.get());
    return {shape, dtype, [values, dtype, valueSize](std::size_t first, std::span<double> out) {
                widen(dtype, values.get() + first * valueSize, out);
            }};
}

DecodedTensor shapesDisagree(const DumpTensor& stored, const Shape& original) {
    return {.reason = msg("Its stored shape {} does not match the layout {} for a tensor of shape {}.",
                          formatShape(stored.shape), layoutName(stored.layout), formatShape(original))};
}

DecodedTensor decodedBy(const std::vector<LayoutReading>& readings, const ByteSource& file, const DumpTensor& stored,
                        DType dtype, const Shape& original) {
    if (readings.empty()) {
        return shapesDisagree(stored, original);
    }
    DecodedTensor decoded;
    if (readings.size() > 1) {
        if (original.size() < possibleOrders(stored).front().size()) {
            return {.reason = msg("The axes of its shape {} could be {} or {}, and the layout {} stores these two "
                                  "orders differently.",
                                  formatShape(original), readings[0].letters, readings[1].letters,
                                  layoutName(stored.layout))};
        }
        decoded.assumption = msg("Its shape {} fits both {} and {}. The first is assumed. Give the graph to be sure.",
                                 formatShape(original), readings[0].letters, readings[1].letters);
    } else if (stored.layout == Layout::Nc1hwc0C04) {
        decoded.assumption = msg("The layout NC1HWC0_C04 is assumed to have the same order as NC1HWC0.");
    }
    decoded.tensor = gathered(file, stored, dtype, original, readings.front().plan);
    return decoded;
}

Shape transposedShape(const DumpTensor& stored, const std::string& order) {
    const std::string storedOrder = layoutName(stored.layout);
    Shape shape = stored.shape;
    if (shape.size() == order.size() && std::ranges::is_permutation(order, storedOrder)) {
        std::ranges::transform(order, shape.begin(),
                               [&](char letter) { return stored.shape[storedOrder.find(letter)]; });
    }
    return shape;
}

DecodedTensor decodePlain(const ByteSource& file, const DumpTensor& stored, const Tensor& asStored,
                          const LayoutHints& hints) {
    const std::optional<Shape> stated = statedShape(stored, hints);
    const std::string order = statedOrder(stored, hints);
    const bool hasNamedAxes = stored.shape.size() >= 4 && layoutName(stored.layout).size() == stored.shape.size();
    if (hasNamedAxes && order != layoutName(stored.layout)) {
        const Shape transposed = transposedShape(stored, order);
        // A missing format is read as NCHW, so a reference whose shape already fits is trusted more than the format.
        const bool goesByReference = order.empty() || hints.referenceShape == stored.shape;
        const Shape original =
            stated.value_or(goesByReference ? hints.referenceShape.value_or(transposed) : transposed);
        std::vector<LayoutReading> readings;
        if (!order.empty()) {
            readings = readingsOf(stored, original, {order});
        } else if (original != stored.shape) {
            readings = readingsOf(stored, original, possibleOrders(stored));
        }
        if (!readings.empty()) {
            return decodedBy(readings, file, stored, asStored.dtype(), original);
        }
    }
    if (!stated) {
        return {.tensor = asStored};
    }
    const bool isReordered =
        hasNamedAxes && stated->size() == stored.shape.size() && squeezed(*stated) != squeezed(stored.shape);
    if (isReordered || checkedByteCount(*stated, 1) != asStored.count()) {
        return shapesDisagree(stored, *stated);
    }
    return {.tensor = asStored.reshaped(*stated)};
}

DecodedTensor decodeTiled(const ByteSource& file, const DumpTensor& stored, DType dtype, const Shape& original,
                          const LayoutHints& hints) {
    if (stored.layout == Layout::FractalNz) {
        const std::optional<GatherPlan> plan = planFractalNz(stored, original);
        return plan ? DecodedTensor{.tensor = gathered(file, stored, dtype, original, *plan)}
                    : shapesDisagree(stored, original);
    }
    const std::string order = statedOrder(stored, hints);
    std::vector<LayoutReading> readings =
        readingsOf(stored, original, order.empty() ? possibleOrders(stored) : AxisOrders{order});
    // NCHW in a header may just mean that the field is missing.
    if (readings.empty() && order == "NCHW" && parseLayout(hints.originFormat) != Layout::Nchw) {
        readings = readingsOf(stored, original, possibleOrders(stored));
    }
    if (readings.empty() && stored.layout == Layout::FractalZ && original.size() == 4 && original[2] == stored.groups) {
        const Shape grouped = {original[0], original[1], 1, checkedByteCount({original[2]}, original[3]).value_or(0)};
        if (const std::optional<GatherPlan> plan = planFractalZ(stored, grouped, "HWCN")) {
            return {.tensor = gathered(file, stored, dtype, original, *plan),
                    .assumption = msg("It is assumed to be a depthwise filter, with one group for each channel.")};
        }
    }
    return decodedBy(readings, file, stored, dtype, original);
}

}  // namespace

DecodedTensor storedTensor(const Bytes& file, const DumpTensor& stored) {
    if (!stored.dtype) {
        return {.reason = msg("Its {} bytes are of type {}, which cannot be compared.", stored.size, stored.typeName)};
    }
    if (!stored.hasPayload) {
        return {.reason = msg("Its address on the device is null, so its values were not dumped.")};
    }
    const std::optional<std::size_t> needed = checkedByteCount(stored.shape, dtypeSize(*stored.dtype));
    if (!needed || *needed > stored.size) {
        return {.reason = msg("Its {} bytes are too few for {} values of shape {}.", stored.size, stored.typeName,
                              formatShape(stored.shape))};
    }
    if (stored.offset > file->size() || *needed > file->size() - stored.offset) {
        return {.reason = msg("Its file has become shorter since its header was read.")};
    }
    return {.tensor = Tensor::fromBytes(stored.shape, *stored.dtype, withoutPrefix(file, stored.offset))};
}

DecodedTensor decodeTensor(const Bytes& file, const DumpTensor& stored, const LayoutHints& hints) {
    DecodedTensor asStored = storedTensor(file, stored);
    if (!asStored.tensor) {
        return asStored;
    }
    const std::optional<Shape> stated = statedShape(stored, hints);
    if (asStored.tensor->count() == 0) {
        return stated && checkedByteCount(*stated, 1) == 0 ? DecodedTensor{.tensor = asStored.tensor->reshaped(*stated)}
                                                           : asStored;
    }
    if (isPlainLayout(stored.layout)) {
        return decodePlain(*file, stored, *asStored.tensor, hints);
    }
    constexpr std::array tiled = {Layout::Nc1hwc0, Layout::Nc1hwc0C04, Layout::Ndc1hwc0, Layout::FractalZ,
                                  Layout::FractalNz};
    if (!isAmong(stored.layout, tiled)) {
        return {.reason = msg("The layout {} cannot be decoded.", layoutName(stored.layout))};
    }
    const std::optional<Shape> original = stated ? stated : hints.referenceShape;
    if (!original) {
        return {.reason = msg("Its shape before conversion to the layout {} is not known, so its values cannot be "
                              "separated from the padding. Give the graph.",
                              layoutName(stored.layout))};
    }
    return decodeTiled(*file, stored, asStored.tensor->dtype(), *original, hints);
}

}  // namespace npuwb
