#include "core/base/strings.h"

#include "core/base/secrets.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

bool isAlphanumeric(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string_view takeDigits(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

}  // namespace

bool isAllDigits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, isDigit);
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && isBlank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && isBlank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        text.append(i == 0 ? "" : separator).append(parts[i]);
    }
    return text;
}

std::vector<std::string> wordsOf(std::string_view name) {
    std::vector<std::string> words(1);
    for (const char c : lowerCase(name)) {
        if (isAlphanumeric(c)) {
            words.back() += c;
        } else {
            words.emplace_back();
        }
    }
    std::erase(words, std::string());
    return words;
}

std::string inQuotes(std::string_view text) {
    constexpr std::size_t longest = 160;
    // Mask before cutting, since the cut could remove the part by which a secret is recognised.
    const std::string masked = maskSecrets(text.substr(0, 8 * longest));
    const std::string_view shown = wholeCharacters(masked, longest);
    std::string line = displayable(shown);
    std::ranges::replace_if(line, isBlank, ' ');
    return '"' + line + (shown.size() < masked.size() || text.size() > 8 * longest ? "…\"" : "\"");
}

std::string shellWord(std::string_view text) {
    const auto isSafe = [](char c) { return isAlphanumeric(c) || contains("_-./=:,+@%", {&c, 1}); };
    if (!text.empty() && std::ranges::all_of(text, isSafe)) {
        return std::string(text);
    }
    std::string word = "'";
    for (const char c : text) {
        word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
    return word + "'";
}

bool naturalLess(std::string_view left, std::string_view right) {
    std::string_view a = left;
    std::string_view b = right;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a.front()) && isDigit(b.front())) {
            const std::string_view first = takeDigits(a);
            const std::string_view second = takeDigits(b);
            if (first != second) {
                return std::pair(first.size(), first) < std::pair(second.size(), second);
            }
        } else if (a.front() != b.front()) {
            return a.front() < b.front();
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() != b.empty() ? a.empty() : left < right;
}

}  // namespace npuwb
