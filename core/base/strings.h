#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isBlank(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}
constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Value>
bool isAmong(const Value& value, const Range& range) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

inline bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> options) {
    return isAmong(text, options);
}

bool isAllDigits(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The runs of letters and digits in a name, in lower case.
std::vector<std::string> wordsOf(std::string_view name);

/// A piece of a user's file for a message: in quotes, on one line, and cut if long.
std::string inQuotes(std::string_view text);

/// One word for a POSIX shell.
std::string shellWord(std::string_view text);

/// Orders "img2" before "img10".
bool naturalLess(std::string_view left, std::string_view right);

}  // namespace npuwb
