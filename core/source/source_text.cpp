#include "core/source/source_text.h"

#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/base/text_encoding.h"

namespace npuwb {
namespace {

constexpr auto npos = std::string_view::npos;

/// The encoding that a comment on one of the first two lines declares, under iconv's name for it.
std::optional<std::string> declaredEncoding(std::string_view bytes) {
    const std::vector<std::string_view> lines = split(bytes.substr(0, 1024), '\n');
    for (std::size_t i = 0; i < std::min<std::size_t>(2, lines.size()); ++i) {
        const std::string_view line = trimmed(lines[i]);
        const std::size_t mark = std::min(line.find("coding:"), line.find("coding="));
        if (!line.starts_with('#') || mark == npos) {
            continue;
        }
        const std::string rest = lowerCase(trimmed(line.substr(mark + 7)));
        std::string name = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_"));
        std::ranges::replace(name, '_', '-');
        if (name.starts_with("utf-8") || name == "utf8") {
            return std::nullopt;
        }
        return name == "latin-1" ? "latin1" : name;
    }
    return std::nullopt;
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

std::size_t firstUndecodableLine(std::string_view bytes) {
    const std::vector<std::string_view> lines = split(bytes, '\n');
    const auto bad = std::ranges::find_if(lines, [](std::string_view line) { return !SourceText::decode(line); });
    return bad == lines.end() ? 1 : static_cast<std::size_t>(bad - lines.begin()) + 1;
}

SourceText::SourceText(std::string utf8) : text_(std::move(utf8)) {
    for (std::size_t i = 0; i < text_.size(); ++i) {
        if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) {
            lineStarts_.push_back(i + 1);
        }
    }
}

std::optional<SourceText> SourceText::decode(std::string_view bytes) {
    constexpr std::string_view utf8Mark = "\xEF\xBB\xBF";
    std::string mark;
    std::vector<std::string> encodings = {"UTF-8", "GB18030"};
    if (bytes.starts_with(utf8Mark)) {
        mark = utf8Mark;
        encodings = {"UTF-8"};
    } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        mark = bytes.substr(0, 2);
        encodings = {bytes.starts_with('\xFF') ? "UTF-16LE" : "UTF-16BE"};
    } else if (const auto declared = declaredEncoding(bytes); declared && !declared->empty()) {
        encodings.insert(encodings.begin(), *declared);
    }
    bytes.remove_prefix(mark.size());
    for (const std::string& encoding : encodings) {
        std::optional<std::string> text;
        if (encoding != "UTF-8") {
            text = convertText(bytes, encoding, "UTF-8");
            if (text && convertText(*text, "UTF-8", encoding) != bytes) {
                continue;
            }
        } else if (isUtf8(bytes)) {
            text = bytes;
        }
        if (text && text->find('\0') == npos) {
            SourceText source(std::move(*text));
            source.encoding_ = encoding;
            source.byteOrderMark_ = mark;
            return source;
        }
    }
    return std::nullopt;
}

std::string SourceText::encode(std::string_view text) const {
    // Edits add only ASCII and pieces of the file itself, which every encoding here can hold.
    return byteOrderMark_ + (encoding_ == "UTF-8" ? std::string(text) : convertText(text, "UTF-8", encoding_).value());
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
