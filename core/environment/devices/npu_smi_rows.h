#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

/// The lines of a text that went through a terminal, a chat or a web page, without escapes and unusual spaces.
std::vector<std::string> plainLines(std::string_view text);

/// A line of a table drawn with `|`. Whatever precedes the first bar is quoting or a log's prefix.
struct SmiRow {
    /// Trimmed; only those with a bar on both sides.
    std::vector<std::string_view> cells;
    /// What follows the last bar: the start of a cell, where the line was cut.
    std::string_view rest;

    explicit SmiRow(std::string_view line);
};

std::vector<std::string_view> blankSeparated(std::string_view text);

}  // namespace npuwb
