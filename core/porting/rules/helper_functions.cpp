#include "core/porting/rules/helper_functions.h"

namespace npuwb::rules {

std::string defineHelper(const RuleContext& context, FixBuilder& fix, std::string_view name, const std::string& rest) {
    const auto isFunction = [](const Binding* binding) { return binding->value.is("function_definition"); };
    if (std::ranges::any_of(context.script.names().allBindingsOf(name), isFunction)) {
        return std::string(name);
    }
    std::string fresh = fix.freshName(std::string(name));
    fix.addHeader(HeaderLine::Stage::Helpers, "\n\ndef " + fresh + rest + "\n\n");
    return fresh;
}

bool isInHelper(Node code, std::string_view name) {
    Node function = enclosingFunction(code);
    while (function && !function.field("name").text().starts_with(name)) {
        function = enclosingFunction(function);
    }
    return static_cast<bool>(function);
}

bool isCallOfHelper(Node call, std::string_view name) {
    return call.is("call") && call.firstChild().text().starts_with(name);
}

void wrapAtDepth(FixBuilder& fix, Node expression, std::string before, std::string after, int depth) {
    const std::size_t opening = fix.fix.edits.size();
    fix.wrap(expression, std::move(before), std::move(after));
    fix.fix.edits.at(opening).order += depth;
    fix.fix.edits.back().order -= depth;
}

Node constantOf(const RuleContext& context, Node expression) {
    const std::vector<Node> origins = context.tracer.originsOf(expression);
    const auto isSame = [&](Node origin) {
        return origin.isAnyOf({"integer", "true", "false"}) && origin.text() == origins.front().text();
    };
    return !origins.empty() && std::ranges::all_of(origins, isSame) ? origins.front() : Node();
}

Node statementBefore(Node statement) {
    Node before;
    for (Node other = statement.parent().firstChild(); other && other != statement; other = other.nextSibling()) {
        before = other;
    }
    return before;
}

}  // namespace npuwb::rules
