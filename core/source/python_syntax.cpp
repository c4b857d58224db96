#include "core/source/python_syntax.h"

#include "core/base/strings.h"

namespace npuwb {

Node withoutParentheses(Node expression) {
    while (expression.is("parenthesized_expression")) {
        expression = expression.firstChild();
    }
    return expression;
}

Node withParentheses(Node expression) {
    while (expression.parent().is("parenthesized_expression")) {
        expression = expression.parent();
    }
    return expression;
}

Node statementOf(Node node) {
    while (node && !node.parent().isAnyOf({"block", "module"})) {
        node = node.parent();
    }
    return node;
}

Node topLevelStatementOf(Node node) {
    while (node && !node.parent().is("module")) {
        node = node.parent();
    }
    return node;
}

Node enclosingFunction(Node node) {
    return node.enclosing({"function_definition"});
}

Node functionOrModuleOf(Node node) {
    return node.enclosing({"function_definition", "module"});
}

std::string_view lastNameOf(Node expression) {
    return (expression.is("attribute") ? expression.field("attribute") : expression).text();
}

std::optional<std::string> stringValue(Node expression) {
    expression = withoutParentheses(expression);
    if (!expression.isAnyOf({"string", "concatenated_string"})) {
        return std::nullopt;
    }
    std::string value;
    for (const Node string : expression.is("string") ? std::vector{expression} : expression.children()) {
        for (const Node part : string.children()) {
            value += part.isAnyOf({"string_start", "string_end"}) ? "" : part.text();
        }
    }
    return value;
}

bool isDocstring(Node statement) {
    return statement.is("expression_statement") && statement.parent().firstChild() == statement &&
           stringValue(statement.firstChild());
}

bool isMainGuard(Node statement) {
    const Node test = statement.is("if_statement") ? withoutParentheses(statement.field("condition")) : Node();
    const std::vector<Node> sides = test.children();
    if (!test.is("comparison_operator") || sides.size() != 2) {
        return false;
    }
    const std::string_view between =
        test.text().substr(sides[0].text().size(), sides[1].range().begin - sides[0].range().end);
    const auto isGuard = [](Node name, Node value) {
        return name.text() == "__name__" && stringValue(value) == "__main__";
    };
    return contains(between, "==") && (isGuard(sides[0], sides[1]) || isGuard(sides[1], sides[0]));
}

Node findMainGuard(Node module) {
    Node guard;
    for (const Node statement : module.all("if_statement")) {
        guard = statement.parent() == module && isMainGuard(statement) ? statement : guard;
    }
    return guard;
}

Node nodeAt(Node module, std::size_t offset) {
    // Nodes are numbered in the order of the text, so a binary search finds the last one that starts by the offset.
    Node found = module;
    for (std::uint32_t step = 1U << 30U; step > 0; step /= 2) {
        const Node later(module.tree(), found.index() + step);
        found = module.contains(later) && later.range().begin <= offset ? later : found;
    }
    while (found != module && found.range().end <= offset) {
        found = found.parent();
    }
    return found;
}

Node classOfMethod(Node function) {
    const Node owner = (function.parent().is("decorated_definition") ? function.parent() : function).parent().parent();
    return function.is("function_definition") && owner.is("class_definition") ? owner : Node();
}

bool isSelfParameter(Node name) {
    return name.text() == "self" && name.parent().is("parameters");
}

bool isSelfAttribute(Node node) {
    return node.is("attribute") && node.firstChild().text() == "self";
}

bool isUnpacking(Node target) {
    return target.isAnyOf({"pattern_list", "tuple_pattern", "list_pattern"});
}

std::vector<Node> targetsOf(Node assignment) {
    const Node left = assignment.firstChild();
    return isUnpacking(left) ? left.children() : std::vector{left};
}

bool isAssignedTo(Node expression) {
    return isUnpacking(expression.parent()) ||
           (expression.role() == "left" && expression.parent().isAnyOf({"assignment", "augmented_assignment"}));
}

Node callTaking(Node expression) {
    const Node list = (expression.parent().is("keyword_argument") ? expression.parent() : expression).parent();
    return list.is("argument_list") && list.parent().is("call") ? list.parent() : Node();
}

Node assignmentTargetOf(Node expression) {
    while (expression.parent().isAnyOf({"parenthesized_expression", "conditional_expression"})) {
        expression = expression.parent();
    }
    return expression.role() == "right" && expression.parent().is("assignment") ? expression.parent().field("left")
                                                                                : Node();
}

Call::Call(Node call) : node_(call) {
    // A call with a bare generator cannot take another argument, so a rewrite must treat it like a call with a star.
    hasStar_ = !list().is("argument_list");
    for (const Node child : hasStar_ ? std::vector<Node>() : list().children()) {
        const bool isKeyword = child.is("keyword_argument");
        arguments_.push_back(
            {child, isKeyword ? child.field("value") : child, isKeyword ? child.field("name").text() : ""});
        hasStar_ |= child.isAnyOf({"list_splat", "dictionary_splat", "parenthesized_list_splat"}) ||
                    *(child.text().data() - 1) == '*';
        knownPositions_ += hasStar_ || isKeyword ? 0 : 1;
    }
}

std::optional<Argument> Call::find(std::size_t position, std::string_view keyword) const {
    if (position < knownPositions_) {
        return arguments_[position];
    }
    const auto named = std::ranges::find(arguments_, keyword, &Argument::keyword);
    return named == arguments_.end() || keyword.empty() ? std::nullopt : std::optional(*named);
}

}  // namespace npuwb
