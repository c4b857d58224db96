#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/source/syntax_tree.h"

// Questions about Python's syntax that need no name resolution.
namespace npuwb {

Node withoutParentheses(Node expression);
Node withParentheses(Node expression);

/// The statement that contains a node: in the nearest block, and at the top level of the module.
Node statementOf(Node node);
Node topLevelStatementOf(Node node);
Node enclosingFunction(Node node);
/// The function that contains a node, or else its module.
Node functionOrModuleOf(Node node);
/// The `c` of `a.b.c`, and of `c`.
std::string_view lastNameOf(Node expression);

/// The text between the quotes, with escapes and placeholders as written. Nothing for anything but a string.
std::optional<std::string> stringValue(Node expression);
bool isDocstring(Node statement);

/// `if __name__ == "__main__":`, in either order.
bool isMainGuard(Node statement);
/// The last one at the top level.
Node findMainGuard(Node module);
/// The innermost node that contains an offset.
Node nodeAt(Node module, std::size_t offset);
/// Null for a function that is not a method.
Node classOfMethod(Node function);
bool isSelfParameter(Node name);
bool isSelfAttribute(Node node);
/// The `a, b` of `a, b = pair`.
bool isUnpacking(Node target);

/// What an assignment, plain or augmented, assigns to.
std::vector<Node> targetsOf(Node assignment);
bool isAssignedTo(Node expression);
/// The call that has an expression as an argument.
Node callTaking(Node expression);
/// The variable or attribute that an expression's value is assigned to.
Node assignmentTargetOf(Node expression);

struct Argument {
    Node node;
    Node value;
    /// Empty for a positional one.
    std::string_view keyword;
};

class Call {
public:
    explicit Call(Node call);

    Node node() const { return node_; }
    Node callee() const { return withoutParentheses(node_.field("function")); }
    /// The object whose method is called.
    Node receiver() const { return callee().field("object"); }
    Node list() const { return node_.field("arguments"); }
    const std::vector<Argument>& arguments() const { return arguments_; }

    static constexpr std::size_t keywordOnly = 1000;

    /// The argument for a parameter, by its place from 0 or by its name, if it is written out.
    std::optional<Argument> find(std::size_t position, std::string_view keyword) const;
    /// With `*args` or `**kwargs`, a parameter may get a value even if it is not written out.
    bool hasStar() const { return hasStar_; }

private:
    Node node_;
    std::vector<Argument> arguments_;
    std::size_t knownPositions_ = 0;
    bool hasStar_ = false;
};

}  // namespace npuwb
