#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/syntax_tree.h"

namespace npuwb {

/// A notebook's cell as a Python parser can take it. Offsets are the same as in the cell.
struct PythonOfCell {
    /// Each of IPython's own commands is replaced by blanks, or by a statement that does nothing.
    std::string code;
    /// The magics and shell commands, each from its `%` or `!` to the end of its line.
    std::vector<TextRange> commands;
    /// If the cell has a syntax error, `code` keeps only the imports.
    std::optional<std::size_t> errorOffset;
};

/// The cell must be empty, or end with a line end.
PythonOfCell pythonOfCell(std::string_view cell);

/// Where Python's first syntax error is, as far as the grammar can detect it.
std::optional<std::size_t> firstSyntaxError(const SyntaxTree& tree);

}  // namespace npuwb
