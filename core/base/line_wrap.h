#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace npuwb {

/// Breaks prose that starts at column `indent` into lines of `width` terminal columns, at spaces and between Chinese
/// characters. Later lines get that indent. A word or a path that is too long stays whole.
std::string wrapLines(std::string_view text, std::size_t indent, std::size_t width);

}  // namespace npuwb
