#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/text_decoding.h"

namespace npuwb {

enum class SourceLanguage { Python, Cpp, Other };

SourceLanguage languageOfPath(std::string_view path);

/// A source file as UTF-8, with what it takes to give the same bytes back. Offsets and edits refer to `text()`.
class SourceText {
public:
    SourceText() = default;
    explicit SourceText(std::string utf8);

    /// By its byte order mark, else its Python coding line, else `given`; see `encodingOf`. Throws `Error` for bytes
    /// that are not text, or that would not encode back as they are.
    static SourceText decode(std::string_view bytes, const std::string& given = {});

    /// Without the byte order mark, and with the line ends as found.
    const std::string& text() const { return text_; }
    /// An edited `text()` in the file's own encoding.
    std::string encode(std::string_view text) const;

    /// From 1. LF, CRLF and a lone CR each end a line.
    std::size_t lineOf(std::size_t offset) const;
    std::size_t lineStart(std::size_t offset) const { return lineStarts_[lineOf(offset) - 1]; }
    /// Before the line end.
    std::size_t lineEnd(std::size_t offset) const;
    std::size_t nextLineStart(std::size_t offset) const;
    std::size_t lineCount() const;
    std::string_view indentationAt(std::size_t offset) const;
    /// That of this line, or of the nearest one above that has one.
    std::string_view newlineAt(std::size_t offset) const;

private:
    std::string text_;
    TextEncoding encoding_;
    std::vector<std::size_t> lineStarts_ = {0};
};

}  // namespace npuwb
