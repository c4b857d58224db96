#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/dumps/read/dump_file.h"

namespace npuwb {

/// Where the indices of one of the framework's axes lie in a payload: index `i` is at
/// `i / tile * tileStride + i % tile * stride` elements.
struct GatherAxis {
    std::size_t size = 1;
    std::size_t stride = 0;
    /// 0 for an axis that is not cut into tiles.
    std::size_t tile = 0;
    std::size_t tileStride = 0;

    bool operator==(const GatherAxis&) const = default;
};

/// A grouped filter keeps `perPack` groups on the diagonal of each pack of tiles.
struct GatherGroups {
    std::size_t count = 1;
    std::size_t perPack = 1;
    std::size_t packStride = 0;
    /// Places in `GatherPlan::axes`.
    std::optional<std::size_t> inputAxis;
    std::optional<std::size_t> outputAxis;

    bool operator==(const GatherGroups&) const = default;
};

/// How to collect the framework's elements, in C order. Axes of size 1 are left out, so equal plans compare equal.
struct GatherPlan {
    std::vector<GatherAxis> axes;
    GatherGroups groups;

    bool operator==(const GatherPlan&) const = default;
};

/// `letters` names the axes of `original`, as "HWCN" does. Nothing if that would not give the stored shape, whose
/// element count must be above zero and must not overflow. A plan reads nothing outside the stored shape.
std::optional<GatherPlan> planChannelTiles(const DumpTensor& stored, const Shape& original, std::string_view letters);
std::optional<GatherPlan> planFractalZ(const DumpTensor& stored, const Shape& original, std::string_view letters);
std::optional<GatherPlan> planFractalNz(const DumpTensor& stored, const Shape& original);
std::optional<GatherPlan> planTransposition(const DumpTensor& stored, const Shape& original, std::string_view letters);

/// `valueSize` is 1, 2, 4 or 8.
void gather(const GatherPlan& plan, std::size_t valueSize, const char* payload, char* out);

}  // namespace npuwb
