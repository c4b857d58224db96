#include "core/base/unicode.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistr.h>
#include <uniwidth.h>

#include <algorithm>

#include "core/base/strings.h"

namespace npuwb {
namespace {

const std::uint8_t* unitsOf(std::string_view text) {
    return reinterpret_cast<const std::uint8_t*>(text.data());
}

}  // namespace

bool isUtf8(std::string_view text) {
    return u8_check(unitsOf(text), text.size()) == nullptr;
}

Character firstCharacter(std::string_view text) {
    ucs4_t code = 0;
    const int length = u8_mbtoucr(&code, unitsOf(text), text.size());
    return length > 0 ? Character{text.substr(0, static_cast<std::size_t>(length)), code}
                      : Character{text.substr(0, 1)};
}

std::vector<std::string_view> charactersOf(std::string_view text) {
    std::vector<std::string_view> characters;
    for (; !text.empty(); text.remove_prefix(characters.back().size())) {
        characters.push_back(firstCharacter(text).bytes);
    }
    return characters;
}

std::size_t characterCount(std::string_view text) {
    return u8_mbsnlen(unitsOf(text), text.size());
}

std::string_view wholeCharacters(std::string_view text, std::size_t bytes) {
    constexpr std::size_t mostLaterBytes = 3;
    for (std::size_t start = bytes - std::min(bytes, mostLaterBytes); start < bytes && bytes < text.size(); ++start) {
        if (start + firstCharacter(text.substr(start)).bytes.size() > bytes) {
            return text.substr(0, start);
        }
    }
    return text.substr(0, bytes);
}

std::size_t terminalWidth(std::string_view text) {
    return static_cast<std::size_t>(u8_width(unitsOf(text), text.size(), "UTF-8"));
}

std::string displayable(std::string_view bytes) {
    std::string text;
    while (const std::uint8_t* bad = u8_check(unitsOf(bytes), bytes.size())) {
        const auto good = static_cast<std::size_t>(bad - unitsOf(bytes));
        text += fmt::format("{}\\x{:02x}", bytes.substr(0, good), *bad);
        bytes.remove_prefix(good + 1);
    }
    text += bytes;
    std::ranges::replace_if(
        text, [](unsigned char c) { return (c < ' ' && !isBlank(static_cast<char>(c))) || c == 0x7F; }, '?');
    return text;
}

bool showsUndecodedBytes(std::string_view text) {
    static const RE2 escape(R"(\\x[89a-f][0-9a-f])", RE2::Latin1);
    return contains(text, "\\x") && RE2::PartialMatch({text.data(), text.size()}, escape);
}

std::string withoutTerminalCodes(std::string text) {
    static const RE2 code(R"(\x1b(?:\[[ -?]*[@-~]?|\][^\a\x1b\n]*\a?|\(.|\\)?)", RE2::Latin1);
    if (contains(text, "\b")) {
        std::erase(text, '\b');
    }
    if (contains(text, "\x1b")) {
        RE2::GlobalReplace(&text, code, "");
    }
    return text;
}

}  // namespace npuwb
