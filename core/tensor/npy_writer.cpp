#include "core/tensor/npy_writer.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/limits.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

std::uint16_t float16Bits(double value) {
    const std::int64_t magnitude = std::isnan(value)   ? 0x7E00
                                   : std::isinf(value) ? 0x7C00
                                                       : floatOrdinal(std::abs(value), DType::Float16);
    return static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
}

/// The largest 64-bit integers round up as doubles, to just outside their type.
template <typename Stored>
Stored narrowedTo(double value) {
    using Range = std::numeric_limits<Stored>;
    if constexpr (Range::is_integer) {
        if (std::isnan(value)) {
            return 0;
        }
        if (value >= static_cast<double>(Range::max())) {
            return Range::max();
        }
        value = std::max(value, static_cast<double>(Range::min()));
    }
    return static_cast<Stored>(value);
}

template <typename Narrow>
void appendNarrowed(std::string& bytes, std::span<const double> values, Narrow narrow) {
    std::size_t at = bytes.size();
    bytes.resize(at + values.size() * sizeof(narrow(0)));
    for (const double value : values) {
        const auto stored = narrow(value);
        std::memcpy(bytes.data() + at, &stored, sizeof(stored));
        at += sizeof(stored);
    }
}

void appendValuesAs(DType dtype, std::string& bytes, std::span<const double> values) {
    switch (dtype) {
    case DType::BFloat16:
    case DType::Float32: return appendNarrowed(bytes, values, narrowedTo<float>);
    case DType::Float16: return appendNarrowed(bytes, values, float16Bits);
    case DType::Float64: return appendNarrowed(bytes, values, narrowedTo<double>);
    case DType::Int8: return appendNarrowed(bytes, values, narrowedTo<std::int8_t>);
    case DType::Int16: return appendNarrowed(bytes, values, narrowedTo<std::int16_t>);
    case DType::Int32: return appendNarrowed(bytes, values, narrowedTo<std::int32_t>);
    case DType::Int64: return appendNarrowed(bytes, values, narrowedTo<std::int64_t>);
    case DType::Bool:
    case DType::UInt8: return appendNarrowed(bytes, values, narrowedTo<std::uint8_t>);
    case DType::UInt16: return appendNarrowed(bytes, values, narrowedTo<std::uint16_t>);
    case DType::UInt32: return appendNarrowed(bytes, values, narrowedTo<std::uint32_t>);
    case DType::UInt64: return appendNarrowed(bytes, values, narrowedTo<std::uint64_t>);
    }
}

std::string npyHeaderFor(DType dtype, const Shape& shape) {
    constexpr std::size_t prefixSize = 10;
    constexpr std::size_t alignment = 64;
    // NumPy's letter for a kind of number is the first of its name.
    std::string dictionary =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}", dtypeSize(dtype) == 1 ? '|' : '<',
                    dtypeName(dtype).front(), dtypeSize(dtype), formatShape(shape));
    dictionary.append(alignment - 1 - (prefixSize + dictionary.size()) % alignment, ' ');
    dictionary += '\n';
    return std::string("\x93NUMPY\x01\x00", prefixSize - 2) + static_cast<char>(dictionary.size() & 0xFFU) +
           static_cast<char>(dictionary.size() >> 8U) + dictionary;
}

}  // namespace

void writeNpy(const OutputFile& file, const Tensor& tensor, const Job& job) {
    constexpr std::size_t valuesAtOnce = 65536;
    const DType dtype = tensor.dtype() == DType::BFloat16 ? DType::Float32 : tensor.dtype();
    std::string bytes = npyHeaderFor(dtype, tensor.shape());
    const std::size_t size = bytes.size() + tensor.count() * dtypeSize(dtype);
    requireMemory(file.path(), size);
    bytes.reserve(size);
    Progress progress(job, msg("Writing {}", fileName(file.path())), tensor.count());
    for (std::size_t first = 0; first < tensor.count(); first += valuesAtOnce) {
        const std::vector<double> values = tensor.values(first, std::min(valuesAtOnce, tensor.count() - first));
        appendValuesAs(dtype, bytes, values);
        progress.advance(values.size());
    }
    file.write(bytes);
}

}  // namespace npuwb
