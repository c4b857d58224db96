#pragma once

#include <optional>
#include <string_view>

namespace npuwb {

/// A whole text as a number, in any locale: signs, exponents, `nan`, `inf` and `Infinity` in any case.
std::optional<double> parseNumber(std::string_view text, char decimalMark = '.');

}  // namespace npuwb
