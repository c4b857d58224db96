#include "core/porting/header_text.h"

#include <algorithm>
#include <utility>

#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string importStatement(const std::string& module, const std::vector<std::string>& names) {
    constexpr std::size_t longestLine = 100;
    const std::string start = "from " + module + " import ";
    const std::string line = start + join(names, ", ");
    return line.size() <= longestLine || names.size() == 1 ? line
                                                           : start + "(\n" + "\t" + join(names, ",\n\t") + ",\n)";
}

/// A tab in the statements stands for the file's own unit of indentation. They are indented as the code below them.
std::string inFileStyle(std::string_view statements, const SourceText& source, std::size_t offset) {
    const std::string& text = source.text();
    const std::string_view unit = contains(text, "\n\t") && !contains(text, "\n    ") ? "\t" : "    ";
    const std::size_t code = text.find_first_not_of(" \t\r\n", offset);
    const bool isInBlock = code != std::string::npos && source.lineStart(code) == offset && text[code] != '#';
    const std::string_view indentation = isInBlock ? source.indentationAt(offset) : "";
    std::string styled;
    bool startsLine = true;
    for (const char c : statements) {
        styled += std::exchange(startsLine, c == '\n') && c != '\n' ? indentation : "";
        styled += c == '\n' ? source.newlineAt(offset) : c == '\t' ? unit : std::string_view(&c, 1);
    }
    return styled;
}

TextEdit headerEdit(const SourceText& source, std::size_t offset, const std::set<HeaderLine>& lines) {
    std::string text;
    for (auto line = lines.begin(); line != lines.end();) {
        if (line->module.empty()) {
            const auto importsFromIt = [&](const HeaderLine& other) {
                return line->text == "import " + other.module || other.text.starts_with(line->text + " as ");
            };
            text += line->stage == HeaderLine::Stage::Names && std::ranges::any_of(lines, importsFromIt)
                        ? ""
                        : line->text + "\n";
            ++line;
            continue;
        }
        const std::string& module = line->module;
        std::vector<std::string> names;
        for (; line != lines.end() && line->module == module; ++line) {
            names.push_back(line->text);
        }
        text += importStatement(module, names) + "\n";
    }
    if (source.lineStart(offset) != offset && !text.empty()) {
        // The file's last line has no line end.
        text = "\n" + text.substr(0, text.size() - 1);
    }
    return {{offset, offset}, inFileStyle(text, source, offset)};
}

bool goesToStart(const PortedFile& file, const HeaderLine& line) {
    return file.startOffset > file.headerOffset && line.stage >= HeaderLine::Stage::Options &&
           line.stage <= HeaderLine::Stage::AfterStart;
}

}  // namespace

std::array<TextEdit, headerEditCount> headerEdits(const PortedFile& file, const std::set<HeaderLine>& lines) {
    std::array<std::set<HeaderLine>, headerEditCount> parts;
    for (const HeaderLine& line : lines) {
        parts.at(goesToStart(file, line) ? 1 : 0).insert(line);
    }
    return {headerEdit(file.source, file.headerOffset, parts[0]),
            headerEdit(file.source, std::max(file.headerOffset, file.startOffset), parts[1])};
}

std::size_t headerEditOf(const PortedFile& file, const Fix& fix) {
    return std::ranges::any_of(fix.header, [&](const HeaderLine& line) { return goesToStart(file, line); }) ? 1 : 0;
}

}  // namespace npuwb
