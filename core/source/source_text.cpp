#include "core/source/source_text.h"

#include <re2/re2.h>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/io/files.h"
#include "core/source/notebook.h"

namespace npuwb {
namespace {

/// The encoding that a comment on one of the first two lines declares, as in PEP 263.
std::optional<std::string> declaredEncoding(std::string_view bytes) {
    static const RE2 codingLine(R"(\A(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+))", RE2::Latin1);
    std::string name;
    if (!RE2::PartialMatch({bytes.data(), std::min<std::size_t>(bytes.size(), 1024)}, codingLine, &name)) {
        return std::nullopt;
    }
    return join(wordsOf(name), "").starts_with("utf8") ? "" : parseEncoding(name);
}

}  // namespace

SourceLanguage languageOfPath(std::string_view path) {
    const std::string extension = fileExtension(path);
    if (extension == ".py") {
        return SourceLanguage::Python;
    }
    return isAnyOf(extension, {".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"}) ? SourceLanguage::Cpp
                                                                            : SourceLanguage::Other;
}

bool isNotebookPath(std::string_view path) {
    return fileExtension(path) == ".ipynb";
}

bool hasPythonShebang(std::string_view bytes) {
    static const RE2 shebang(R"(\A(?:\xEF\xBB\xBF)?#![ \t]*(?:\S*/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*)?)"
                             R"(i?python[\d.]*(?:\s|\z))",
                             RE2::Latin1);
    return RE2::PartialMatch({bytes.data(), bytes.size()}, shebang);
}

SourceLanguage languageOfSource(std::string_view path, std::string_view bytes) {
    const SourceLanguage language = languageOfPath(path);
    return language == SourceLanguage::Other && (isNotebookPath(path) || hasPythonShebang(bytes))
               ? SourceLanguage::Python
               : language;
}

SourceText::SourceText(std::string utf8) : text_(std::move(utf8)) {
    for (std::size_t i = 0; i < text_.size(); ++i) {
        if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) {
            lineStarts_.push_back(i + 1);
        }
    }
}

SourceText SourceText::decode(std::string_view bytes, const std::string& given) {
    const TextEncoding encoding = encodingOf(bytes, declaredEncoding(bytes).value_or(given));
    bytes.remove_prefix(encoding.mark.size());
    SourceText source(encoding.isUtf8() ? std::string(bytes) : TextDecoder(encoding.name).decode(bytes));
    source.encoding_ = encoding;
    if (contains(source.text_, std::string(1, '\0')) ||
        (!encoding.isUtf8() && convertText(source.text_, "UTF-8", encoding.name) != bytes)) {
        throw Error(joinMessages({msg("It is not text in {}.", encoding.name), encodingAdvice()}));
    }
    return source;
}

SourceText SourceText::decodeNotebook(std::string_view bytes) {
    SourceText json = decode(bytes);
    auto notebook = std::make_shared<const Notebook>(std::move(json.text_));
    SourceText source(notebook->script());
    source.encoding_ = json.encoding_;
    source.notebook_ = std::move(notebook);
    return source;
}

const std::string& SourceText::code() const {
    return notebook_ ? notebook_->code() : text_;
}

std::string SourceText::encode(std::string_view text) const {
    const std::string json = notebook_ ? notebook_->withScript(text) : "";
    text = notebook_ ? std::string_view(json) : text;
    std::string bytes(encoding_.mark);
    if (encoding_.isUtf8()) {
        return bytes.append(text);
    }
    std::string_view rest = text;
    if (!TextConverter("UTF-8", encoding_.name).convert(rest, bytes) || !rest.empty()) {
        throw Error(
            msg("Line {} has a character that the file's encoding, {}, cannot store. Remove the character, or write it "
                "as an escape.",
                SourceText(std::string(text)).lineOf(text.size() - rest.size()), encoding_.name));
    }
    return bytes;
}

std::pair<std::size_t, std::size_t> SourceText::cellOf(std::size_t line) const {
    if (!notebook_ || line == 0 || text_.empty()) {
        return {};
    }
    const auto [cell, start] = notebook_->cellAt(lineStarts_[std::min(line, lineStarts_.size()) - 1]);
    return {cell, std::max<std::size_t>(line - lineOf(start), 1)};
}

std::size_t SourceText::lineOf(std::size_t offset) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
}

std::size_t SourceText::lineEnd(std::size_t offset) const {
    std::size_t end = nextLineStart(offset);
    while (end > lineStart(offset) && (text_[end - 1] == '\n' || text_[end - 1] == '\r')) {
        --end;
    }
    return end;
}

std::size_t SourceText::nextLineStart(std::size_t offset) const {
    const std::size_t line = lineOf(offset);
    return line < lineStarts_.size() ? lineStarts_[line] : text_.size();
}

std::size_t SourceText::lineCount() const {
    return lineStarts_.size() - (lineStarts_.back() == text_.size() ? 1 : 0);
}

std::string_view SourceText::indentationAt(std::size_t offset) const {
    const std::string_view rest = std::string_view(text_).substr(lineStart(offset));
    return rest.substr(0, rest.find_first_not_of(" \t"));
}

std::string_view SourceText::newlineAt(std::size_t offset) const {
    const std::size_t line = std::min(lineOf(offset), lineStarts_.size() - 1);
    if (line == 0) {
        return "\n";
    }
    const std::size_t end = lineEnd(lineStarts_[line - 1]);
    return std::string_view(text_).substr(end, lineStarts_[line] - end);
}

}  // namespace npuwb
