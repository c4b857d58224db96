#include "core/porting/lint/code_paths.h"

#include <utility>

#include "core/source/python_syntax.h"

namespace npuwb::lint {
namespace {

/// The largest piece around a node that runs as a whole or not at all.
Node branchAround(Node node) {
    while (
        node.parent() &&
        !node.parent().isAnyOf({"if_statement", "elif_clause", "else_clause", "conditional_expression",
                                "boolean_operator", "for_statement", "for_range_loop", "while_statement",
                                "except_clause", "catch_clause", "case_clause", "case_statement", "function_definition",
                                "lambda", "lambda_expression", "preproc_if", "preproc_ifdef", "preproc_else"})) {
        node = node.parent();
    }
    return node;
}

bool leavesBetween(Node earlier, Node later) {
    const Node branch = branchAround(earlier);
    for (const std::string_view kind : {"return_statement", "continue_statement", "break_statement"}) {
        for (const Node exit : branch.all(kind)) {
            if (earlier.index() < exit.index() && exit.index() < later.index() && !exit.contains(later) &&
                branchAround(exit) == branch) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

bool areOnOnePath(Node first, Node second) {
    if (second.index() < first.index()) {
        std::swap(first, second);
    }
    return (branchAround(first).contains(second) || branchAround(second).contains(first)) &&
           !leavesBetween(first, second);
}

bool areAlternatives(Node first, Node second) {
    while (first && !first.contains(second)) {
        first = first.parent();
    }
    return first.isAnyOf({"if_statement", "conditional_expression"});
}

bool runsAfter(Node later, Node earlier) {
    if (enclosingFunction(later) != enclosingFunction(earlier) || later.range().begin < earlier.range().end ||
        areAlternatives(later, earlier)) {
        return false;
    }
    for (Node block = earlier.enclosing({"block"}); block && !block.contains(later);
         block = block.enclosing({"block"})) {
        if (block.children().back().isAnyOf({"return_statement", "raise_statement"})) {
            return false;
        }
    }
    return areOnOnePath(later, earlier) || statementOf(later).parent().contains(earlier);
}

}  // namespace npuwb::lint
