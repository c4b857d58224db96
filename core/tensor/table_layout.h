#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/message.h"
#include "core/io/bytes.h"
#include "core/io/delimited_text.h"

namespace npuwb {

/// Where the numbers are in a CSV or blank-separated text.
struct TableLayout {
    Dialect dialect;
    /// The first byte after titles and header.
    std::uint64_t dataOffset = 0;
    /// Empty without a header.
    std::vector<std::string> header;
    /// One for each column: true if it has one number in each row. False for an index, for text, and for a column that
    /// is entirely empty.
    std::vector<bool> isData;
    /// Columns that were empty in the sampled rows, like a spreadsheet's margins. They must be empty in all rows.
    std::vector<bool> isMargin;
    /// Columns that are kept as text: an index, words, and printed lists.
    std::vector<bool> isText;
    std::vector<bool> isList;
    /// A row of empty cells is a spreadsheet's blank row, unless it is how pandas wrote a row of NaN.
    bool emptyRowsAreNan = false;
    std::vector<Message> notes;

    /// Each line is one text, and may be empty.
    bool isOneText() const { return isText.size() == 1 && isText.front() && !isList.front(); }
};

/// Judges by the start of the text. The likeliest layout comes first; more follow where the text is ambiguous.
std::vector<TableLayout> detectTableLayouts(const ByteSource& text, std::optional<Dialect> known = std::nullopt);

/// `parseCell`, and a single printed number too.
std::optional<double> parseTableCell(std::string_view cell, char decimalMark);

bool isCommentOrBlank(std::string_view line);

}  // namespace npuwb
