#include "core/adapter/option_literals.h"

#include <fmt/core.h>

#include "core/adapter/option_code.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

struct LiteralCharacter {
    std::string_view bytes;
    std::uint32_t code = 0;
};

/// A byte that is not UTF-8 gets the surrogate that Python gives it in a file name.
LiteralCharacter firstLiteralCharacter(std::string_view text) {
    const Character first = firstCharacter(text);
    return {first.bytes, first.code.value_or(0xDC00U + static_cast<unsigned char>(text.front()))};
}

bool isPrintableAscii(std::uint32_t code) {
    return code >= ' ' && code <= '~';
}

/// European and East Asian letters, but no character that breaks a line or changes the text direction.
bool isReadableLetter(std::uint32_t code) {
    return (code >= 0xC0 && code < 0x530) || (code >= 0x3001 && code < 0xD7A4) || (code >= 0xFF01 && code < 0xFF5F);
}

enum class PythonText { Escaped, Readable, Bytes };

std::string pythonQuoted(std::string_view text, PythonText kind) {
    const char quote = contains(text, "\"") && !contains(text, "'") ? '\'' : '"';
    std::string literal = kind == PythonText::Bytes ? "b" : "";
    literal += quote;
    while (!text.empty()) {
        const LiteralCharacter next = kind == PythonText::Bytes
                                          ? LiteralCharacter{text.substr(0, 1), static_cast<unsigned char>(text[0])}
                                          : firstLiteralCharacter(text);
        if (text[0] == quote || text[0] == '\\') {
            literal += '\\';
        }
        if (isPrintableAscii(next.code) || (kind == PythonText::Readable && isReadableLetter(next.code))) {
            literal += next.bytes;
        } else if (next.code <= 0xFF) {
            literal += fmt::format("\\x{:02x}", next.code);
        } else {
            literal += next.code <= 0xFFFF ? fmt::format("\\u{:04x}", next.code) : fmt::format("\\U{:08x}", next.code);
        }
        text.remove_prefix(next.bytes.size());
    }
    return literal + quote;
}

std::string pythonValue(const OptionValue& value, PythonText kind) {
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag ? "True" : "False";
    }
    const auto* text = std::get_if<std::string>(&value);
    return text != nullptr ? pythonQuoted(*text, kind) : optionText(value);
}

}  // namespace

std::string pythonLiteral(const OptionValue& value) {
    return pythonValue(value, PythonText::Escaped);
}

std::string readablePythonLiteral(const OptionValue& value) {
    return pythonValue(value, PythonText::Readable);
}

std::string cppLiteral(const OptionValue& value) {
    const auto* whole = std::get_if<std::string>(&value);
    if (whole == nullptr) {
        return optionText(value);
    }
    std::string literal = "\"";
    for (std::string_view text = *whole; !text.empty();) {
        const LiteralCharacter next = firstLiteralCharacter(text);
        // Two question marks could start a trigraph.
        if (text[0] == '"' || text[0] == '\\' || (text[0] == '?' && literal.ends_with('?'))) {
            literal += '\\';
        }
        if (isPrintableAscii(next.code) || isReadableLetter(next.code)) {
            literal += next.bytes;
        } else {
            for (const char byte : next.bytes) {
                literal += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
            }
        }
        text.remove_prefix(next.bytes.size());
    }
    return literal + '"';
}

std::string sessionAssignment(std::string_view map, const AdapterOption& option, const OptionValue& value) {
    return fmt::format("{}[\"{}\"].{} = {}", map, option.key, option.field, pythonValue(value, PythonText::Bytes));
}

std::string globalAssignment(std::string_view options, const AdapterOption& option, const OptionValue& value) {
    return fmt::format("{}.{} = {}", options, option.global,
                       pythonLiteral(option.writtenIn(OptionDialect::Global, value)));
}

}  // namespace npuwb
