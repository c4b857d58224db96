#include "core/porting/header_text.h"

#include <algorithm>
#include <map>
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

/// A tab in the statements means one level of the file's own indentation. The statements are indented like the code
/// below them.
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
        if (line->isGuarded) {
            text += line == lines.begin() || !std::prev(line)->isGuarded ? "if __name__ == \"__main__\":\n" : "";
            for (const std::string_view statement : split(line->text, '\n')) {
                text.append("\t").append(statement).append("\n");
            }
            ++line;
            continue;
        }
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
    // Two empty lines follow a function. The file may already have some of them.
    for (std::size_t next = offset;
         text.ends_with("\n\n") && next < source.text().size() && source.lineEnd(next) == next;
         next = source.nextLineStart(next)) {
        text.pop_back();
    }
    if (source.lineStart(offset) != offset && !text.empty()) {
        // The file's last line has no line end.
        text = "\n" + text.substr(0, text.size() - 1);
    }
    return {{offset, offset}, inFileStyle(text, source, offset)};
}

}  // namespace

std::vector<TextEdit> headerEdits(const SourceText& source, const std::set<HeaderLine>& lines) {
    std::map<std::size_t, std::set<HeaderLine>> places;
    for (const HeaderLine& line : lines) {
        places[line.offset].insert(line);
    }
    std::vector<TextEdit> edits;
    edits.reserve(places.size());
    for (const auto& [offset, placed] : places) {
        edits.push_back(headerEdit(source, offset, placed));
    }
    return edits;
}

}  // namespace npuwb
