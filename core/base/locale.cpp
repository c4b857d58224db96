#include "core/base/locale.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <initializer_list>
#include <utility>

#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

std::string firstSet(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        const char* value = std::getenv(variable);
        if (value != nullptr && *value != '\0') {
            return value;
        }
    }
    return {};
}

/// "language_territory.codeset@modifier", in lower case.
struct LocaleName {
    explicit LocaleName(std::string_view name) {
        std::string text = lowerCase(name.substr(0, name.find('@')));
        std::ranges::replace(text, '-', '_');
        const std::size_t dot = text.find('.');
        tag = text.substr(0, dot);
        codeset = dot == std::string::npos ? "" : text.substr(dot + 1);
    }

    bool isC() const { return isAnyOf(tag, {"", "c", "posix"}); }

    std::string tag;
    std::string codeset;
};

std::string chineseEncodingOfTerminal() {
    const std::string codeset = LocaleName(firstSet({"LC_ALL", "LC_CTYPE", "LANG"})).codeset;
    if (isAnyOf(codeset, {"gb2312", "euccn", "euc_cn"})) {
        return "GB2312";
    }
    return isAnyOf(codeset, {"gbk", "cp936"}) ? "GBK" : codeset == "gb18030" ? "GB18030" : "";
}

/// Replacements for symbols in our own text that GBK or GB2312 does not have. A lost minus sign would change a number.
const char* standInFor(std::string_view character) {
    constexpr std::array<std::pair<std::string_view, const char*>, 9> standIns = {{{"−", "-"},
                                                                                   {"–", "-"},
                                                                                   {"—", "-"},
                                                                                   {"•", "*"},
                                                                                   {"·", "*"},
                                                                                   {"µ", "u"},
                                                                                   {"²", "^2"},
                                                                                   {"›", ">"},
                                                                                   {"\u00A0", " "}}};
    const auto found = std::ranges::find(standIns, character, [](const auto& entry) { return entry.first; });
    return found == standIns.end() ? "?" : found->second;
}

}  // namespace

std::optional<Language> languageNamed(std::string_view name) {
    const std::string tag = LocaleName(name).tag;
    if (isAnyOf(tag, {"zh", "zh_cn", "zh_sg", "zh_hans"}) || tag.starts_with("zh_hans_")) {
        return Language::Chinese;
    }
    if (isAnyOf(tag, {"en", "c", "posix"}) || tag.starts_with("en_")) {
        return Language::English;
    }
    return std::nullopt;
}

Language languageFromLocale() {
    if (const std::string chosen = firstSet({"NPUWB_LANG"}); !chosen.empty()) {
        return languageNamed(chosen).value_or(Language::English);
    }
    const std::string locale = firstSet({"LC_ALL", "LC_MESSAGES", "LANG"});
    if (LocaleName(locale).isC()) {
        return Language::English;
    }
    const std::string preferences = firstSet({"LANGUAGE"});
    for (const std::string_view name : split(preferences.empty() ? locale : preferences, ':')) {
        if (const std::optional<Language> language = languageNamed(name)) {
            return *language;
        }
    }
    return Language::English;
}

std::string fromTerminal(std::string_view text) {
    const std::string encoding = chineseEncodingOfTerminal();
    return displayable(encoding.empty() ? text : convertText(text, encoding, "UTF-8").value_or(std::string(text)));
}

std::string forTerminal(std::string_view text) {
    const std::string encoding = chineseEncodingOfTerminal();
    // If iconv does not support the encoding, keep UTF-8, which loses nothing.
    if (encoding.empty() || !convertText("中", "UTF-8", encoding)) {
        return std::string(text);
    }
    if (std::optional<std::string> whole = convertText(text, "UTF-8", encoding)) {
        return *std::move(whole);
    }
    std::string encoded;
    for (const std::string_view character : charactersOf(text)) {
        encoded += convertText(character, "UTF-8", encoding).value_or(standInFor(character));
    }
    return encoded;
}

}  // namespace npuwb
