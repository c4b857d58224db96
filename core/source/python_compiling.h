// Code that Python refuses to compile although the grammar parses it.
#pragma once

#include "core/base/message.h"
#include "core/source/syntax_tree.h"

namespace npuwb {

struct CompileError {
    std::size_t offset = 0;
    Message cause;
};

/// `tree` is that of `code`, and has no error. The body of a notebook's cell may be indented as a whole.
std::optional<CompileError> firstCompileError(const SyntaxTree& tree, std::string_view code, bool isCell = false);

}  // namespace npuwb
