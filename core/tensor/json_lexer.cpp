#include "core/tensor/json_lexer.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <limits>

#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/vectorised.h"

namespace npuwb {
namespace {

using Kind = JsonToken::Kind;

/// The terminating zero of a `std::string` counts, so that no loop needs to test for the end.
constexpr bool endsWord(char c) {
    return c == ',' || c == ']' || c == '}' || isBlank(c) || c == ':' || c == '[' || c == '{' || c == '\0';
}

const char* skipBlanks(const char* at) {
    while (isBlank(*at)) {
        ++at;
    }
    return at;
}

class Lexer {
public:
    Lexer(const std::string& text, JsonTokens& out) : begin_(text.data()), end_(begin_ + text.size()), out_(out) {}

    /// The newer instruction sets make the parsing of numbers faster too.
    [[gnu::flatten]] NPUWB_VECTORISED void run() {
        out_.tokens.clear();
        out_.valueCount = 0;
        out_.end = static_cast<std::size_t>(end_ - begin_);
        for (const char* at = skipBlanks(begin_); at < end_; at = skipBlanks(at)) {
            switch (*at) {
            case '[': add(Kind::OpenList, at++); break;
            case ']': add(Kind::CloseList, at++); break;
            case '{': add(Kind::OpenObject, at++); break;
            case '}': add(Kind::CloseObject, at++); break;
            case ',': add(Kind::Comma, at++); break;
            case ':': add(Kind::Colon, at++); break;
            case '"':
            case '\'': at = lexString(at); break;
            default: at = lexNumbers(at);
            }
        }
    }

private:
    void add(Kind kind, const char* at, std::ptrdiff_t size = 1, std::uint8_t flags = 0) {
        out_.tokens.push_back({kind, flags, static_cast<std::uint32_t>(at - begin_), static_cast<std::uint32_t>(size)});
    }

    const char* lexString(const char* start) {
        for (const char* at = start + 1; at < end_; at += *at == '\\' && at + 1 < end_ ? 2 : 1) {
            if (*at == *start) {
                add(Kind::String, start, at + 1 - start);
                return at + 1;
            }
        }
        out_.end = static_cast<std::size_t>(start - begin_);
        return end_;
    }

    static const char* endOfWord(const char* at) {
        while (!endsWord(*at)) {
            ++at;
        }
        return at;
    }

    static const char* lexKeyword(const char* start, double& value, std::uint8_t& flags) {
        if (std::string_view("tTfFnN").find(*start) == std::string_view::npos) {
            return nullptr;
        }
        const std::string_view word(start, endOfWord(start));
        if (isAnyOf(word, {"null", "None"})) {
            flags |= JsonToken::Null | JsonToken::Fraction;
            value = std::numeric_limits<double>::quiet_NaN();
        } else if (isAnyOf(word, {"true", "True", "false", "False"})) {
            flags |= JsonToken::Boolean;
            value = word.size() == 4 ? 1 : 0;
        } else {
            return nullptr;
        }
        return word.end();
    }

    /// Null if no value starts here.
    const char* lexValue(const char* start, double& value, std::uint8_t& flags) const {
        const auto [end, error] = fast_float::from_chars(start, end_, value);
        if (error == std::errc::invalid_argument || !endsWord(*end)) {
            return lexKeyword(start, value, flags);
        }
        if ((flags & JsonToken::Fraction) == 0 && !std::all_of(start + (*start == '-' ? 1 : 0), end, isDigit)) {
            flags |= JsonToken::Fraction;
        }
        return end;
    }

    const char* lexNumbers(const char* start) {
        const std::size_t first = out_.valueCount;
        std::size_t count = first;
        std::uint8_t flags = 0;
        const char* afterValue = start;
        for (const char* at = start; *at != '[';) {
            if (count == out_.values.size()) {
                out_.values.resize(2 * count + 256);
            }
            const char* end = lexValue(at, out_.values[count], flags);
            if (end == nullptr) {
                break;
            }
            ++count;
            afterValue = skipBlanks(end);
            if (*afterValue != ',') {
                break;
            }
            at = skipBlanks(afterValue + 1);
        }
        out_.valueCount = count;
        if (count > first) {
            add(Kind::Numbers, start, static_cast<std::ptrdiff_t>(count - first), flags);
            return afterValue;
        }
        add(Kind::Invalid, start, endOfWord(start + 1) - start);
        return end_;
    }

    const char* begin_;
    const char* end_;
    JsonTokens& out_;
};

/// Takes the `\uXXXX` escapes at the front of `text` together, since two of them can make one character.
std::string takeUnicodeEscapes(std::string_view& text) {
    std::string utf16;
    for (unsigned unit = 0; text.size() >= 6 && text.starts_with("\\u") &&
                            std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6;
         text.remove_prefix(6)) {
        utf16 += {static_cast<char>(unit >> 8U), static_cast<char>(unit & 0xFFU)};
    }
    return convertText(utf16, "UTF-16BE", "UTF-8").value_or("?");
}

}  // namespace

void lexJson(const std::string& text, JsonTokens& out) {
    Lexer(text, out).run();
}

std::string unescapeJson(std::string_view token) {
    std::string_view rest = token.substr(1, token.size() - 2);
    std::string text;
    for (std::size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos;) {
        text += rest.substr(0, escape);
        rest.remove_prefix(escape);
        const std::size_t before = rest.size();
        if (rest.starts_with("\\u")) {
            text += takeUnicodeEscapes(rest);
        }
        if (rest.size() == before) {
            const std::size_t named = std::string_view("nrtbf").find(rest[1]);
            text += named == std::string_view::npos ? rest[1] : "\n\r\t\b\f"[named];
            rest.remove_prefix(2);
        }
    }
    return text.append(rest);
}

}  // namespace npuwb
