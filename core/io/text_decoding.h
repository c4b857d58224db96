#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/job.h"
#include "core/base/text_converter.h"
#include "core/io/bytes.h"

namespace npuwb {

// A file's encoding is the one that it declares, else the one that the user gives, else UTF-8. Nothing is guessed.
// UTF-8 is not checked, so numbers and ASCII words are also read from GBK and Latin-1 files as they are.

struct TextEncoding {
    /// As iconv knows it.
    std::string name = "UTF-8";
    /// The file's byte order mark, if it has one.
    std::string_view mark;

    bool isUtf8() const { return name == "UTF-8"; }
};

/// By the byte order mark at the start of `head`, else `given`, which may be empty. UTF-16 and UTF-32 are not applied
/// to a file that cannot be in them.
TextEncoding encodingOf(std::string_view head, const std::string& given);

/// The user's name for an encoding as iconv knows it; empty for UTF-8. Throws `Error` for an unknown one.
std::string parseEncoding(std::string_view name);

/// Turns the bytes after the byte order mark into UTF-8, as they arrive. An invalid character becomes U+FFFD.
class TextDecoder {
public:
    explicit TextDecoder(const std::string& encoding);

    std::string decode(std::string_view bytes);
    bool endsInsideCharacter() const { return !unfinished_.empty(); }

private:
    TextConverter converter_;
    /// How many bytes to skip for an invalid character.
    std::size_t unitBytes_;
    std::string unfinished_;
};

/// A text file in UTF-8 without a byte order mark, or null if it is not text.
Bytes decodeText(const Bytes& file, const Job& job);

}  // namespace npuwb
