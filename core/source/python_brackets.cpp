#include "core/source/python_brackets.h"

#include <algorithm>

namespace npuwb {

std::optional<std::size_t> endOfString(std::string_view text, std::size_t start) {
    const std::string triple(3, text[start]);
    const std::string_view quote = text.substr(start, text.substr(start).starts_with(triple) ? 3 : 1);
    for (std::size_t i = start + quote.size(); i < text.size() && (text[i] != '\n' || quote.size() == 3); ++i) {
        if (text[i] == '\\') {
            i += text.substr(i + 1).starts_with("\r\n") ? 2 : 1;
        } else if (text.substr(i).starts_with(quote)) {
            return i + quote.size();
        }
    }
    return std::nullopt;
}

JoinedLines joinBracketedLines(std::string_view python) {
    constexpr std::string_view opening = "([{";
    constexpr std::string_view closing = ")]}";
    JoinedLines joined{std::string(python)};
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < python.size() && !joined.errorOffset;) {
        const char c = python[i];
        std::size_t next = i + 1;
        if (c == '"' || c == '\'') {
            const std::optional<std::size_t> end = endOfString(python, i);
            joined.errorOffset = end ? std::nullopt : std::optional(i);
            next = end.value_or(next);
        } else if (c == '#') {
            next = std::min(python.find_first_of("\r\n", i), python.size());
            joined.comments.push_back({i, next});
        } else if (opening.find(c) != std::string_view::npos) {
            open.push_back(i);
        } else if (const std::size_t kind = closing.find(c); kind != std::string_view::npos) {
            if (open.empty() || python[open.back()] != opening[kind]) {
                joined.errorOffset = i;
            } else {
                open.pop_back();
            }
        }
        if (!open.empty() && (c == '#' || c == '\n' || c == '\r' || c == '\\')) {
            joined.text.replace(i, next - i, next - i, ' ');
        }
        i = next;
    }
    if (!joined.errorOffset && !open.empty()) {
        joined.errorOffset = open.back();
    }
    return joined;
}

}  // namespace npuwb
