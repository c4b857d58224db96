#include "core/tensor/dtype.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/vectorised.h"

namespace npuwb {
namespace {

static_assert(std::endian::native == std::endian::little);

struct DTypeInfo {
    std::string_view name;
    std::size_t size;
    std::array<std::string_view, 2> aliases;
};

constexpr std::array<DTypeInfo, 13> dtypes = {{
    {"float32", 4, {"fp32", "float"}},
    {"float16", 2, {"fp16", "half"}},
    {"bfloat16", 2, {"bf16"}},
    {"float64", 8, {"fp64", "double"}},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"bool", 1},
}};

/// Without branches, so that it vectorises, and without subnormal arithmetic, which is slow.
inline float fromFloat16(std::uint16_t half) {
    const std::uint32_t magnitude = half & 0x7FFFU;
    const std::uint32_t subnormalMask = 0U - static_cast<std::uint32_t>(magnitude < 0x400U);
    const std::uint32_t specialMask = 0U - static_cast<std::uint32_t>(magnitude >= 0x7C00U);
    const std::uint32_t normal = ((magnitude << 13U) + (112U << 23U)) | (specialMask & 0x7F800000U);
    const auto subnormal =
        std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F);
    return std::bit_cast<float>((subnormal & subnormalMask) | (normal & ~subnormalMask) | (half & 0x8000U) << 16U);
}

inline float fromBFloat16(std::uint16_t half) {
    return std::bit_cast<float>(std::uint32_t{half} << 16U);
}

template <typename Stored, typename Decode = std::identity>
[[gnu::always_inline]] inline void widenEach(const char* __restrict bytes, std::span<double> out, Decode decode = {}) {
    double* __restrict values = out.data();
    for (std::size_t i = 0; i < out.size(); ++i) {
        Stored stored;
        std::memcpy(&stored, bytes + i * sizeof(Stored), sizeof(Stored));
        values[i] = static_cast<double>(decode(stored));
    }
}

NPUWB_VECTORISED void widenAny(DType dtype, const char* bytes, std::span<double> out) {
    switch (dtype) {
    case DType::Float32: return widenEach<float>(bytes, out);
    case DType::Float16:
        return widenEach<std::uint16_t>(bytes, out, [](std::uint16_t half) { return fromFloat16(half); });
    case DType::BFloat16:
        return widenEach<std::uint16_t>(bytes, out, [](std::uint16_t half) { return fromBFloat16(half); });
    case DType::Float64: return widenEach<double>(bytes, out);
    case DType::Int8: return widenEach<std::int8_t>(bytes, out);
    case DType::Int16: return widenEach<std::int16_t>(bytes, out);
    case DType::Int32: return widenEach<std::int32_t>(bytes, out);
    case DType::Int64: return widenEach<std::int64_t>(bytes, out);
    case DType::UInt8: return widenEach<std::uint8_t>(bytes, out);
    case DType::UInt16: return widenEach<std::uint16_t>(bytes, out);
    case DType::UInt32: return widenEach<std::uint32_t>(bytes, out);
    case DType::UInt64: return widenEach<std::uint64_t>(bytes, out);
    case DType::Bool: return widenEach<std::uint8_t>(bytes, out, [](std::uint8_t byte) { return byte != 0 ? 1 : 0; });
    }
}

}  // namespace

std::string_view dtypeName(DType dtype) {
    return dtypes.at(static_cast<std::size_t>(dtype)).name;
}

std::size_t dtypeSize(DType dtype) {
    return dtypes.at(static_cast<std::size_t>(dtype)).size;
}

bool isFloating(DType dtype) {
    return dtype <= DType::Float64;
}

std::vector<std::string> dtypeNames() {
    std::vector<std::string> names(dtypes.size());
    std::ranges::transform(dtypes, names.begin(), &DTypeInfo::name);
    return names;
}

DType parseDType(std::string_view name) {
    const std::string lower = lowerCase(name);
    for (std::size_t i = 0; i < dtypes.size() && !name.empty(); ++i) {
        if (dtypes.at(i).name == lower || isAmong(lower, dtypes.at(i).aliases)) {
            return static_cast<DType>(i);
        }
    }
    throw Error(msg("There is no type {}. Give --dtype one of: {}.", inQuotes(name), join(dtypeNames(), ", ")));
}

void widen(DType dtype, const char* bytes, std::span<double> out) {
    widenAny(dtype, bytes, out);
}

std::int64_t floatOrdinal(double value, DType format) {
    const int fractionBits = format == DType::Float32 ? 23 : format == DType::Float16 ? 10 : 7;
    const std::int64_t bias = format == DType::Float16 ? 15 : 127;
    const auto bits = std::bit_cast<std::int64_t>(std::abs(value));
    const std::int64_t exponent = (bits >> 52) - 1023 + bias;
    // Below the least normal number, each step down in exponent costs a fraction bit.
    const std::int64_t dropped =
        std::min<std::int64_t>(52 - fractionBits + std::max<std::int64_t>(1 - exponent, 0), 60);
    const std::int64_t significand = (bits & ((std::int64_t{1} << 52) - 1)) | std::int64_t{1} << 52;
    const std::int64_t tieToEven = (std::int64_t{1} << (dropped - 1)) - 1 + ((significand >> dropped) & 1);
    const std::int64_t rounded =
        (std::max<std::int64_t>(exponent - 1, 0) << fractionBits) + ((significand + tieToEven) >> dropped);
    const std::int64_t ordinal = std::min(rounded, (2 * bias + 1) << fractionBits);
    return value < 0 ? -ordinal : ordinal;
}

}  // namespace npuwb
