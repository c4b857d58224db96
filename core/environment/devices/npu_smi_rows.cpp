#include "core/environment/devices/npu_smi_rows.h"

#include <array>

#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

/// No-break, figure, en, em and ideographic spaces, the zero-width ones, and HTML's name for the first.
/// The last two are spaces of Latin-1 and GBK, as `displayable` writes them.
std::size_t unusualSpaceLength(std::string_view text) {
    constexpr std::array<std::string_view, 11> spaces = {"\u00A0", "\u202F", "\u2007", "\u2002", "\u2003",    "\u3000",
                                                         "\u200B", "\uFEFF", "&nbsp;", "\\xa0",  "\\xa1\\xa1"};
    const auto* found = std::ranges::find_if(spaces, [&](std::string_view space) { return text.starts_with(space); });
    return found == spaces.end() ? 0 : found->size();
}

std::string withPlainSpaces(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const std::size_t space = unusualSpaceLength(text);
        plain += space > 0 ? ' ' : text.front();
        text.remove_prefix(std::max<std::size_t>(space, 1));
    }
    return plain;
}

}  // namespace

std::vector<std::string> plainLines(std::string_view text) {
    std::vector<std::string> lines(1);
    for (const char c : withoutTerminalCodes(std::string(text))) {
        if (c != '\n' && c != '\r') {
            lines.back() += c == '\t' ? ' ' : c;
        } else if (!lines.back().empty()) {
            lines.emplace_back();
        }
    }
    for (std::string& line : lines) {
        line = withPlainSpaces(displayable(line));
    }
    return lines;
}

SmiRow::SmiRow(std::string_view line) {
    const std::vector<std::string_view> parts = split(line, '|');
    for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
        cells.push_back(trimmed(parts[i]));
    }
    if (parts.size() > 1) {
        rest = trimmed(parts.back());
    }
}

std::vector<std::string_view> blankSeparated(std::string_view text) {
    std::vector<std::string_view> words = split(text, ' ');
    std::erase(words, std::string_view());
    return words;
}

}  // namespace npuwb
