#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <string_view>

namespace npuwb {

/// iconv, for text that comes whole or in pieces.
class TextConverter {
public:
    TextConverter(const std::string& from, const std::string& to);
    TextConverter(const TextConverter&) = delete;
    TextConverter& operator=(const TextConverter&) = delete;
    ~TextConverter();

    /// False if iconv does not know one of the encodings.
    bool isOpen() const;

    /// Converts the front of `input` and appends it, leaving an unfinished last character. False at an invalid one.
    bool convert(std::string_view& input, std::string& output);

private:
    iconv_t handle_;
};

/// Nothing if the text or an encoding is invalid.
std::optional<std::string> convertText(std::string_view text, const std::string& from, const std::string& to);

}  // namespace npuwb
