#include "core/source/python_compiling.h"

#include <algorithm>

#include "core/source/python_brackets.h"

namespace npuwb {
namespace {

/// Python 3 measures indentation with two different tab widths, and both must put the lines in the same order.
struct Indentation {
    std::size_t columns = 0;
    std::size_t characters = 0;
};

Indentation skipIndentation(std::string_view code, std::size_t& at) {
    constexpr std::size_t tabStop = 8;
    Indentation width;
    for (; at < code.size() && (code[at] == ' ' || code[at] == '\t' || code[at] == '\f'); ++at) {
        const std::size_t step = code[at] == '\t' ? tabStop - width.columns % tabStop : 1;
        width = code[at] == '\f' ? Indentation() : Indentation{width.columns + step, width.characters + 1};
    }
    return width;
}

/// Returns the last character of its code, or 0 for a line without any. Nothing if the line cannot be followed, as
/// with some quotes inside an f-string.
std::optional<char> skipLogicalLine(std::string_view code, std::size_t& at) {
    char last = 0;
    int depth = 0;
    while (at < code.size() && (depth > 0 || (code[at] != '\n' && code[at] != '\r'))) {
        const char c = code[at];
        if (c == '#') {
            at = std::min(code.find_first_of("\r\n", at), code.size());
        } else if (c == '\\') {
            at += code.substr(at + 1).starts_with("\r\n") ? 3 : 2;
        } else if (c == '"' || c == '\'') {
            const std::optional<std::size_t> end = endOfString(code, at);
            if (!end) {
                return std::nullopt;
            }
            at = *end;
            last = c;
        } else {
            depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
            last = c == ' ' || c == '\t' || c == '\f' ? last : c;
            ++at;
        }
    }
    return depth == 0 ? std::optional(last) : std::nullopt;
}

std::optional<CompileError> firstBadIndentation(std::string_view code, bool isCell, bool mayMixTabs) {
    std::vector<Indentation> open(isCell ? 0 : 1);
    bool opensBlock = false;
    for (std::size_t at = 0; at < code.size(); ++at) {
        const Indentation width = skipIndentation(code, at);
        const std::size_t start = at;
        const std::optional<char> last = skipLogicalLine(code, at);
        if (!last) {
            return std::nullopt;
        }
        if (*last == 0) {
            continue;
        }
        if (open.empty()) {
            open.push_back(width);
        }
        const Indentation above = open.back();
        if ((width.columns > above.columns) != opensBlock) {
            return CompileError{start, opensBlock
                                           ? msg("Indent this line, because the line above opens a block.")
                                           : msg("This line is indented, but the line above does not open a block.")};
        }
        if (opensBlock) {
            open.push_back(width);
        }
        while (open.size() > 1 && open.back().columns > width.columns) {
            open.pop_back();
        }
        if (open.back().columns != width.columns) {
            return CompileError{start, msg("The indentation of this line does not match any block above it.")};
        }
        if (!mayMixTabs &&
            (opensBlock ? width.characters <= above.characters : width.characters != open.back().characters)) {
            return CompileError{start, msg("The indentation mixes tabs and spaces. Use only one of them.")};
        }
        opensBlock = *last == ':';
    }
    return std::nullopt;
}

/// Whether it is in the body of one of these, with no function or class in between.
bool isInBodyOf(Node node, std::initializer_list<std::string_view> kinds) {
    for (; node; node = node.parent()) {
        if (node.role() == "body" && node.parent().isAnyOf(kinds)) {
            return true;
        }
        if (node.role() == "body" && node.parent().isAnyOf({"function_definition", "class_definition"})) {
            return false;
        }
    }
    return false;
}

}  // namespace

std::optional<CompileError> firstCompileError(const SyntaxTree& tree, std::string_view code, bool isCell) {
    const Node module = tree.root();
    // Python 2 lets tabs and spaces mix. Its files have a rule of their own, and are ported.
    const bool isPython2 = !module.all("print_statement").empty() || !module.all("exec_statement").empty();
    if (std::optional<CompileError> error = firstBadIndentation(code, isCell, isPython2)) {
        return error;
    }
    std::optional<CompileError> first;
    for (const std::string_view kind : {"return_statement", "yield", "break_statement", "continue_statement"}) {
        const bool needsLoop = kind == "break_statement" || kind == "continue_statement";
        const std::span<const Node> jumps = module.all(kind);
        const auto stray = std::ranges::find_if_not(jumps, [&](Node jump) {
            return needsLoop ? isInBodyOf(jump, {"for_statement", "while_statement"})
                             : isInBodyOf(jump, {"function_definition", "lambda"});
        });
        if (stray != jumps.end() && (!first || stray->range().begin < first->offset)) {
            first = {stray->range().begin, needsLoop ? msg("This statement is allowed only in a loop.")
                                                     : msg("This statement is allowed only in a function.")};
        }
    }
    return first;
}

}  // namespace npuwb
