#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

struct JsonToken {
    enum class Kind : std::uint8_t {
        Numbers,  ///< A run of numbers, booleans and nulls with commas between them.
        String,
        OpenList,
        CloseList,
        OpenObject,
        CloseObject,
        Comma,
        Colon,
        Invalid,
    };
    /// What a run of numbers held besides integers.
    enum Flag : std::uint8_t { Fraction = 1, Null = 2, Boolean = 4 };

    Kind kind = Kind::Invalid;
    std::uint8_t flags = 0;
    std::uint32_t offset = 0;
    /// Values in a run; bytes in a string, with its quotes, or in an invalid word.
    std::uint32_t size = 0;
};

struct JsonTokens {
    std::vector<JsonToken> tokens;
    /// The values of all runs, in order. Only the first `valueCount` are in use.
    std::vector<double> values;
    std::size_t valueCount = 0;
    /// Where a string starts that does not end in this text; else the text's size.
    std::size_t end = 0;
};

/// Splits a piece of JSON that starts outside a string. Takes what Python writes too: NaN, Infinity, single quotes.
void lexJson(const std::string& text, JsonTokens& out);

/// The content of a string token, given with its quotes.
std::string unescapeJson(std::string_view token);

}  // namespace npuwb
