#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/text_decoding.h"

namespace npuwb {

enum class SourceLanguage { Python, Cpp, Other };

class Notebook;

/// By its ending alone. A notebook is `Other`, since its bytes are not code.
SourceLanguage languageOfPath(std::string_view path);
bool isNotebookPath(std::string_view path);
bool hasPythonShebang(std::string_view bytes);
/// The language of the code that a file holds, which is Python for a notebook and for a script with such a shebang.
SourceLanguage languageOfSource(std::string_view path, std::string_view bytes);

/// A source file as UTF-8, with what it takes to give the same bytes back. Offsets and edits refer to `text()`.
class SourceText {
public:
    SourceText() = default;
    explicit SourceText(std::string utf8);

    /// By its byte order mark, else its Python coding line, else `given`; see `encodingOf`. Throws `Error` for bytes
    /// that are not text, or that would not encode back as they are.
    static SourceText decode(std::string_view bytes, const std::string& given = {});
    /// Its text is the notebook's script; see `Notebook`. Throws `Error` for bytes that are no notebook.
    static SourceText decodeNotebook(std::string_view bytes);

    /// Without the byte order mark, and with the line ends as found.
    const std::string& text() const { return text_; }
    /// What a parser gets: `text()`, but for a notebook with all that is not Python hidden. The offsets are the same.
    const std::string& code() const;
    /// The file's bytes for an edited `text()`. Throws `Error` if the file cannot hold it.
    std::string encode(std::string_view text) const;

    /// Null for any other file.
    const Notebook* notebook() const { return notebook_.get(); }
    /// For a line of a notebook's text, its cell and its line in that cell, both from 1. Otherwise zeros.
    std::pair<std::size_t, std::size_t> cellOf(std::size_t line) const;

    /// From 1. LF, CRLF and a lone CR each end a line.
    std::size_t lineOf(std::size_t offset) const;
    std::size_t lineStart(std::size_t offset) const { return lineStarts_[lineOf(offset) - 1]; }
    /// Before the line end.
    std::size_t lineEnd(std::size_t offset) const;
    std::size_t nextLineStart(std::size_t offset) const;
    std::size_t lineCount() const;
    std::string_view indentationAt(std::size_t offset) const;
    /// Whether only indentation stands before an offset on its line.
    bool startsLine(std::size_t offset) const { return lineStart(offset) + indentationAt(offset).size() == offset; }
    /// That of this line, or of the nearest one above that has one.
    std::string_view newlineAt(std::size_t offset) const;

private:
    std::string text_;
    TextEncoding encoding_;
    std::shared_ptr<const Notebook> notebook_;
    std::vector<std::size_t> lineStarts_ = {0};
};

}  // namespace npuwb
