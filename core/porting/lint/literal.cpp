#include "core/porting/lint/literal.h"

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb::lint {
namespace {

using Type = Literal::Type;

Literal evaluateLiteral(const Script& script, Node expression, int depth);

Literal literalOfString(Node string) {
    Literal literal{Type::Text, std::string(), string};
    for (const Node piece : string.is("string") ? std::vector{string} : string.children()) {
        const std::string prefix = lowerCase(piece.firstChild().text());
        const std::string written = stringValue(piece).value_or("");
        const std::optional<std::string> text = contains(prefix, "r") ? written : withoutEscapes(written);
        literal.type = contains(prefix, "b") ? Type::Bytes : Type::Text;
        if (!text || (contains(prefix, "f") && contains(written, "{"))) {
            return {literal.type};
        }
        literal.value = *literal.text() + *text;
    }
    return literal;
}

Literal literalOfInteger(Node number) {
    const auto value = parseInteger<std::int64_t>(number.text());
    return value ? Literal{Type::Integer, *value, number} : Literal();
}

Literal literalOfName(const Script& script, Node name, int depth) {
    const std::vector<const Binding*> bindings = script.names().bindingsReaching(name);
    const bool grows = std::ranges::any_of(script.module().all("augmented_assignment"),
                                           [&](Node change) { return change.firstChild().text() == name.text(); });
    if (grows || bindings.size() != 1 || bindings[0]->kind != Binding::Kind::Value) {
        return {};
    }
    return evaluateLiteral(script, bindings[0]->value, depth + 1);
}

Literal literalOfCall(const Script& script, const Call& call, int depth) {
    const auto converted = [&](Node source, Type type) {
        const Literal inner = evaluateLiteral(script, source, depth + 1);
        return inner.text() != nullptr ? Literal{type, inner.value, inner.spelled}
                                       : Literal{.type = type, .alternatives = inner.alternatives};
    };
    const std::string name = script.names().resolve(call.callee()).value_or("");
    const std::string_view method = call.callee().field("attribute").text();
    const Node first = call.arguments().empty() ? Node() : call.arguments().front().value;
    if (name.ends_with(".as_bytes") || name == "builtins.bytes") {
        return converted(first, Type::Bytes);
    }
    if (method == "encode") {
        return converted(name == "builtins.str.encode" ? first : call.receiver(), Type::Bytes);
    }
    if (name == "builtins.str") {
        const Literal inner = evaluateLiteral(script, first, depth + 1);
        return inner.type == Type::Integer && inner.value ? Literal{Type::Text, optionText(*inner.value)}
               : inner.type == Type::Text                 ? inner
                                                          : Literal{Type::Text};
    }
    const bool makesText =
        isAnyOf(name, {"json.dumps", "os.getcwd"}) ||
        (name == "os.path.join" && std::ranges::any_of(call.arguments(),
                                                       [&](const Argument& part) {
                                                           return evaluateLiteral(script, part.value, depth + 1).type ==
                                                                  Type::Text;
                                                       })) ||
        (isAnyOf(method, {"format", "join"}) && evaluateLiteral(script, call.receiver(), depth + 1).type == Type::Text);
    return makesText ? Literal{Type::Text} : Literal();
}

Literal evaluateLiteral(const Script& script, Node expression, int depth) {
    constexpr int deepest = 6;
    expression = withoutParentheses(expression);
    if (depth > deepest) {
        return {};
    }
    if (expression.isAnyOf({"true", "false"})) {
        return {Type::Switch, expression.is("true"), expression};
    }
    if (expression.is("none")) {
        return {Type::None};
    }
    if (expression.isAnyOf({"integer", "unary_operator"})) {
        return literalOfInteger(expression);
    }
    if (expression.isAnyOf({"string", "concatenated_string"})) {
        return literalOfString(expression);
    }
    if (expression.is("binary_operator")) {
        // Joining, repeating or formatting a string gives a string.
        const Type left = evaluateLiteral(script, expression.firstChild(), depth + 1).type;
        return left == Type::Text || left == Type::Bytes ? Literal{left} : Literal();
    }
    if (expression.is("conditional_expression")) {
        return {.alternatives = {evaluateLiteral(script, expression.firstChild(), depth + 1),
                                 evaluateLiteral(script, expression.children().back(), depth + 1)}};
    }
    if (expression.is("call")) {
        return literalOfCall(script, Call(expression), depth);
    }
    return expression.is("identifier") ? literalOfName(script, expression, depth) : Literal();
}

}  // namespace

Literal literalOf(const Script& script, Node expression) {
    return evaluateLiteral(script, expression, 0);
}

std::optional<std::string> withoutEscapes(std::string_view written) {
    constexpr std::string_view letters = "\\'\"nrt";
    constexpr std::string_view meanings = "\\'\"\n\r\t";
    std::string text;
    for (std::size_t i = 0; i < written.size(); ++i) {
        if (written[i] != '\\' || i + 1 == written.size()) {
            text += written[i];
            continue;
        }
        const char letter = written[++i];
        if (letter == '\r' || letter == '\n') {
            i += written.substr(i).starts_with("\r\n") ? 1 : 0;
        } else if (const std::size_t known = letters.find(letter); known != std::string_view::npos) {
            text += meanings[known];
        } else {
            return std::nullopt;
        }
    }
    return text;
}

std::optional<TextRange> plainContentOf(Node string) {
    std::vector<Node> parts = string.children();
    std::erase_if(parts, [](Node part) { return part.isAnyOf({"string_start", "string_end"}); });
    const bool isPlain = parts.size() == 1 && parts[0].is("string_content") && !contains(parts[0].text(), "\\");
    return isPlain ? std::optional(parts[0].range()) : std::nullopt;
}

}  // namespace npuwb::lint
