#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

bool isUtf8(std::string_view text);

struct Character {
    std::string_view bytes;
    /// Missing for a byte that is not UTF-8.
    std::optional<char32_t> code;
};

/// `text` must not be empty.
Character firstCharacter(std::string_view text);
std::vector<std::string_view> charactersOf(std::string_view text);
std::size_t characterCount(std::string_view text);

/// The longest start of `text`, of at most `bytes`, that does not end inside a character.
std::string_view wholeCharacters(std::string_view text, std::size_t bytes);

/// The columns that UTF-8 text takes in a terminal.
std::size_t terminalWidth(std::string_view text);

/// Any bytes as text that is safe to show. A control character becomes "?". A byte that is not UTF-8 becomes "\xNN",
/// so that different names stay different.
std::string displayable(std::string_view bytes);
/// Whether `displayable` wrote a byte as "\xNN" into this text.
bool showsUndecodedBytes(std::string_view text);

/// Without the colours, cursor moves, window titles and backspaces that were meant for a terminal.
std::string withoutTerminalCodes(std::string text);

}  // namespace npuwb
