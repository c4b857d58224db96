#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

enum class DType {
    Float32,
    Float16,
    BFloat16,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Bool
};

/// As NumPy names it.
std::string_view dtypeName(DType dtype);
std::size_t dtypeSize(DType dtype);
bool isFloating(DType dtype);
std::vector<std::string> dtypeNames();

/// Also takes the short names: fp16, bf16, half. Throws `Error` for an unknown one.
DType parseDType(std::string_view name);

/// Converts `out.size()` little-endian values, which need not be aligned.
void widen(DType dtype, const char* bytes, std::span<double> out);

/// The position of `value`, rounded to `format`, among that format's numbers: neighbours are 1 apart and ±0 is 0.
/// `format` is Float32, Float16 or BFloat16, and `value` is finite.
std::int64_t floatOrdinal(double value, DType format);

}  // namespace npuwb
