#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace npuwb {

/// A whole text as a number, in any locale: signs, exponents, `nan`, `inf` and `Infinity` in any case.
std::optional<double> parseNumber(std::string_view text, char decimalMark = '.');

/// A whole text as a decimal integer, if it fits the type. Only a signed type takes a minus.
template <std::integral Integer = std::uint64_t>
std::optional<Integer> parseInteger(std::string_view text) {
    Integer value = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    return failure == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace npuwb
