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
/// The language of the code in a file. It is Python for a notebook, and for a script with a Python shebang.
SourceLanguage languageOfSource(std::string_view path, std::string_view bytes);

/// A source file as UTF-8, with the information that is needed to write the same bytes back. Offsets and edits refer to
/// `text()`.
class SourceText {
public:
    SourceText() = default;
    explicit SourceText(std::string utf8);

    /// The encoding comes from the byte order mark, else from the Python coding line, else from `given`; see
    /// `encodingOf`. Throws `Error` for bytes that are not text, or that would change when they are encoded again.
    static SourceText decode(std::string_view bytes, const std::string& given = {});
    /// Its text is the notebook's script; see `Notebook`. Throws `Error` for bytes that are not a notebook.
    static SourceText decodeNotebook(std::string_view bytes);

    /// Without the byte order mark, and with the line ends as found.
    const std::string& text() const { return text_; }
    /// What a parser gets: `text()`, but for a notebook with all that is not Python hidden. The offsets are the same.
    const std::string& code() const;
    /// The file's bytes for an edited `text()`. Throws `Error` if the file's encoding cannot store the text.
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
    /// Whether there is only indentation before an offset on its line.
    bool startsLine(std::size_t offset) const { return lineStart(offset) + indentationAt(offset).size() == offset; }
    /// The line end of this line, or of the nearest line above that has one.
    std::string_view newlineAt(std::size_t offset) const;

private:
    std::string text_;
    TextEncoding encoding_;
    std::shared_ptr<const Notebook> notebook_;
    std::vector<std::size_t> lineStarts_ = {0};
};

}  // namespace npuwb
