#include "core/source/ipython.h"

#include <re2/re2.h>

#include <utility>

#include "core/base/strings.h"
#include "core/source/python_brackets.h"
#include "core/source/python_compiling.h"

// The forms are those of IPython/core/inputtransformer2.py.
namespace npuwb {
namespace {

std::size_t endOfCellLine(std::string_view cell, std::size_t offset) {
    return std::min(cell.find_first_of("\r\n", offset), cell.size());
}

/// A backslash at the end of a line continues a command.
std::size_t endOfCommand(std::string_view cell, std::size_t offset) {
    std::size_t end = endOfCellLine(cell, offset);
    while (end < cell.size() && cell[end - 1] == '\\') {
        end = endOfCellLine(cell, end + (cell.substr(end).starts_with("\r\n") ? 2 : 1));
    }
    return end;
}

void blankOut(std::string& code, TextRange range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
        code[i] = code[i] == '\n' || code[i] == '\r' ? code[i] : ' ';
    }
}

bool isValidPython(std::string_view code) {
    return !firstSyntaxError(SyntaxTree(code, SourceLanguage::Python));
}

/// Where the Python starts in `%time f(x)` and the like; 0 for any other command.
std::size_t startOfTimedCode(std::string_view command) {
    static const RE2 timer(R"(\A(%(?:time|timeit|prun|memit)[ \t]+(?:-[nrpl][ \t]*\d+[ \t]+|-[-\w]+[ \t]+)*))",
                           RE2::Latin1);
    static const RE2 compound(R"(\A(?:for|while|if|with|try|def|class|async)\b)", RE2::Latin1);
    std::string head;
    if (!RE2::PartialMatch(std::string(command), timer, &head)) {
        return 0;
    }
    const std::string code(command.substr(head.size()));
    return !code.empty() && !RE2::PartialMatch(code, compound) && isValidPython(code + "\n") ? head.size() : 0;
}

/// Returns where the command ends.
std::size_t hideCommand(PythonOfCell& python, std::string_view cell, std::size_t begin, bool isValue) {
    const std::size_t end = endOfCommand(cell, begin);
    python.commands.push_back({begin, endOfCellLine(cell, begin)});
    const std::size_t timed = startOfTimedCode(cell.substr(begin, end - begin));
    blankOut(python.code, {begin, timed > 0 ? begin + timed : end});
    // The indentation must not change, so a placeholder goes where the command starts.
    const std::string_view standIn = timed > 0 ? (isValue ? "" : "0;") : (isValue ? "_" : "0");
    python.code.replace(begin, standIn.size(), standIn);
    return end;
}

/// Hides the command in the logical line that starts at `begin`, if it has one. Returns where that line ends.
std::size_t hideInStatement(PythonOfCell& python, std::string_view cell, std::size_t begin) {
    if (contains("%!?,;/", cell.substr(begin, 1))) {
        return hideCommand(python, cell, begin, false);
    }
    std::size_t depth = 0;
    std::size_t at = begin;
    bool isAssigned = false;
    while (at < cell.size() && (depth > 0 || (cell[at] != '\n' && cell[at] != '\r'))) {
        const char c = cell[at];
        if (c == '"' || c == '\'') {
            at = endOfString(cell, at).value_or(endOfCellLine(cell, at));
        } else if (c == '#') {
            at = endOfCellLine(cell, at);
        } else if (c == '\\') {
            at += cell.substr(at + 1).starts_with("\r\n") ? 3 : 2;
        } else if (c == '?' && depth == 0 && trimmed(cell.substr(at + 1, endOfCellLine(cell, at) - at - 1)).empty()) {
            blankOut(python.code, {begin, ++at});
            python.code[begin] = '0';
        } else if (c == '=' && depth == 0 && !std::exchange(isAssigned, true)) {
            at = cell.find_first_not_of(" \t", at + 1);
            if (cell[at] == '!' || cell[at] == '%') {
                return hideCommand(python, cell, at, true);
            }
        } else {
            depth += c == '(' || c == '[' || c == '{' ? 1 : 0;
            depth -= (c == ')' || c == ']' || c == '}') && depth > 0 ? 1 : 0;
            ++at;
        }
    }
    return at;
}

/// Returns where the Python starts. That is below the cell magics that run it in the kernel, or at the end of the cell
/// for any other cell magic.
std::size_t hideCellMagics(PythonOfCell& python, std::string_view cell) {
    static const RE2 runsPython(R"(\A%%(?:time|timeit|capture|prun|debug|memit|px|\w+\?+)(?:\s|\z))", RE2::Latin1);
    std::size_t at = std::min(cell.find_first_not_of(" \t\r\n"), cell.size());
    while (cell.substr(at).starts_with("%%")) {
        const TextRange line{at, endOfCellLine(cell, at)};
        const bool isPython = RE2::PartialMatch(std::string(cell.substr(at, line.end - at)), runsPython);
        python.commands.push_back(line);
        blankOut(python.code, {at, isPython ? line.end : cell.size()});
        at = isPython ? std::min(cell.find_first_not_of(" \t\r\n", line.end), cell.size()) : cell.size();
    }
    return at;
}

/// In a cell of one line, a magic needs no `%`.
bool isBareMagic(std::string_view cell) {
    static const RE2 magic(R"(\s*(?:pip|conda|cd|ls|ll|cat|pwd|mkdir|rmdir|rm|cp|mv|more|less|man|run|env|set_env|)"
                           R"(time|timeit|matplotlib|pylab|load_ext|reload_ext|autoreload|tensorboard|history|reset|)"
                           R"(whos|who|config)[ \t]+[^=(\s][^\n]*\s*)",
                           RE2::Latin1);
    return RE2::FullMatch(std::string(cell), magic);
}

/// The other cells need the names that these imports define.
void keepOnlyImports(std::string& code) {
    for (std::size_t begin = 0; begin < code.size();) {
        const std::size_t end = endOfCellLine(code, begin);
        const std::string line = code.substr(begin, end - begin);
        if (!(line.starts_with("import ") || line.starts_with("from ")) || !isValidPython(line + "\n")) {
            blankOut(code, {begin, end});
        }
        begin = end + 1;
    }
}

}  // namespace

std::optional<std::size_t> firstSyntaxError(const SyntaxTree& tree) {
    if (const std::optional<std::size_t> offset = tree.errorOffset()) {
        return offset;
    }
    // The grammar reads a body that is not indented as an empty body, but Python refuses it.
    for (const Node block : tree.root().all("block")) {
        if (block.children().empty()) {
            return block.parent().range().begin;
        }
    }
    return std::nullopt;
}

PythonOfCell pythonOfCell(std::string_view cell) {
    PythonOfCell python{std::string(cell)};
    for (std::size_t at = hideCellMagics(python, cell); at < cell.size();) {
        at = cell.find_first_not_of(" \t\r\n", hideInStatement(python, cell, at));
    }
    const SyntaxTree tree(python.code, SourceLanguage::Python);
    python.errorOffset = firstSyntaxError(tree);
    if (const auto error = python.errorOffset ? std::nullopt : firstCompileError(tree, python.code, true)) {
        python.errorOffset = error->offset;
    }
    if (python.errorOffset && isBareMagic(cell)) {
        python = {std::string(cell)};
        hideCommand(python, cell, cell.find_first_not_of(" \t\r\n"), false);
    } else if (python.errorOffset) {
        python.errorOffset = std::min(*python.errorOffset, cell.size() - 1);
        keepOnlyImports(python.code);
    }
    return python;
}

}  // namespace npuwb
