#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

struct Dialect {
    /// A space means any run of blanks.
    char separator = ',';
    char decimalMark = '.';

    bool operator==(const Dialect&) const = default;
};

/// Takes the first line off `text`, whether it ends in LF, CR or CRLF.
std::string_view takeLine(std::string_view& text);

/// The cells of a line, as views into it, without their quotes and the blanks around them.
void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// A cell as a number. Empty cells and the words for a missing value are NaN; true and false are 1 and 0.
std::optional<double> parseCell(std::string_view cell, char decimalMark);

/// The dialect in which most of these rows' cells are numbers.
Dialect sniffDialect(const std::vector<std::string_view>& rows);

/// Text that a spreadsheet will not run as a formula.
std::string inertText(std::string_view text);

/// `inertText` as one CSV cell.
std::string csvText(std::string_view text);

/// Whether a row that starts with this cell sums up the others.
bool isTotalLabel(std::string_view cell);

}  // namespace npuwb
