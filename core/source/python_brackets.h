#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/text_edit.h"

namespace npuwb {

struct JoinedLines {
    /// The same length, with the line ends and comments inside brackets blanked.
    std::string text;
    std::vector<TextRange> comments;
    /// A bracket without its partner, or a string without its end.
    std::optional<std::size_t> errorOffset;
};

/// Just after the string whose quote is at `start`; nothing if it has no end.
std::optional<std::size_t> endOfString(std::string_view text, std::size_t start);

JoinedLines joinBracketedLines(std::string_view python);

}  // namespace npuwb
