#include "core/porting/graph_tracing.h"

#include <algorithm>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::size_t mostFunctionsFollowed = 200;

bool makesGraph(Node callee) {
    return callee && isAnyOf(Script::of(callee).nameOf(callee), {"tf.function", "npu.npu_compat_function"});
}

/// Keras traces these methods, or they run as part of a model call that is judged where it stands.
bool isKerasHook(Node function) {
    return isAnyOf(function.field("name").text(), {"call", "build", "train_step", "test_step", "predict_step"}) &&
           std::ranges::any_of(classOfMethod(function).field("superclasses").children(), [](Node base) {
               return base.text() != "object" && !base.text().ends_with("ABC") && !base.is("keyword_argument");
           });
}

bool isHandedToGraph(Node function) {
    const Node call = callTaking(function);
    const Node callee = call.firstChild();
    return call && (makesGraph(callee) || makesGraph(callee.field("function")) ||
                    keepsDataset(callee.field("attribute").text()) ||
                    isWithin(Script::of(call).nameOf(callee), {"tf.keras.layers", "tf.estimator"}) ||
                    callee.field("attribute").text() == "compile");
}

/// As in `step = tf.function(step)`, after which the name stands for the graph.
bool replacesItselfByGraph(Node use) {
    const Node call = callTaking(use);
    return call && makesGraph(call.firstChild()) && assignmentTargetOf(call).text() == use.text();
}

bool makesFunctionalModel(Node call) {
    const std::string_view name = Script::of(call).calleeOf(call);
    return name.starts_with("tf.keras.") && name.ends_with(".Model");
}

}  // namespace

bool isDecoratedAsGraph(const Tracer& tracer, Node function) {
    return function.parent().is("decorated_definition") &&
           std::ranges::any_of(function.parent().children(), [&](Node decorator) {
               const Node value = decorator.is("decorator") ? decorator.firstChild() : Node();
               const Node name = value.is("call") ? value.firstChild() : value;
               return makesGraph(name) || std::ranges::any_of(tracer.definitionOf(name).all("attribute"), makesGraph);
           });
}

bool isComputedFrom(const Tracer& tracer, Node value, const std::function<bool(Node)>& passes) {
    constexpr std::size_t mostVisited = 2000;
    std::set<Node> seen;
    for (std::vector<Node> pending = {value}; !pending.empty() && seen.size() < mostVisited;) {
        const Node node = pending.back();
        pending.pop_back();
        if (!node || !seen.insert(node).second) {
            continue;
        }
        if (passes(node)) {
            return true;
        }
        if (node.is("identifier") || isSelfAttribute(node)) {
            std::ranges::copy(tracer.originsOf(node), std::back_inserter(pending));
            // A function's result depends on its arguments too, which the origins pass over.
            for (const Binding* binding : Script::of(node).names().bindingsReaching(node)) {
                const Node statement = statementOf(binding->node).firstChild();
                pending.push_back(statement.is("assignment") ? statement.field("right") : Node());
            }
        } else if (node.is("call")) {
            pending.push_back(node.field("arguments"));
        } else if (node.is("keyword_argument")) {
            pending.push_back(node.field("value"));
        } else if (node.isAnyOf({"argument_list", "list", "tuple", "expression_list", "dictionary", "pair",
                                 "list_splat", "subscript", "binary_operator", "parenthesized_expression"})) {
            std::ranges::copy(node.children(), std::back_inserter(pending));
        }
    }
    return false;
}

bool mayRunEagerly(const Tracer& tracer, Node code) {
    std::set<Node> seen;
    for (std::vector<Node> pending = {code}; !pending.empty();) {
        const Node function = pending.back().enclosing({"function_definition", "lambda"});
        pending.pop_back();
        if (!function || seen.size() > mostFunctionsFollowed) {
            return true;
        }
        if (!seen.insert(function).second || isKerasHook(function) || isDecoratedAsGraph(tracer, function) ||
            isHandedToGraph(function)) {
            continue;
        }
        const std::vector<Node> uses = tracer.usesOf(function);
        if (uses.empty()) {
            pending.push_back(function);
        } else if (std::ranges::none_of(uses, replacesItselfByGraph)) {
            std::ranges::copy_if(uses, std::back_inserter(pending), std::not_fn(isHandedToGraph));
        }
    }
    return false;
}

bool callsAsGraph(const ProjectIndex& index, const Tracer& tracer, Node definition) {
    for (const Node ancestor : index.lineageOf(definition)) {
        for (const std::string_view name : {"__call__", "call"}) {
            if (const std::span<const Node> methods = index.membersOf(ancestor, name); !methods.empty()) {
                return isDecoratedAsGraph(tracer, methods.front());
            }
        }
    }
    return false;
}

bool buildsModel(const Tracer& tracer, const Call& call) {
    const auto isSymbolic = [](Node node) {
        const std::string_view callee = Script::of(node).calleeOf(node);
        return (callee.starts_with("tf.keras.") && callee.ends_with(".Input")) ||
               (node.is("attribute") && !isSelfAttribute(node) && Script::of(node).nameOf(node).empty() &&
                isAnyOf(node.field("attribute").text(), {"input", "inputs", "output", "outputs"}) &&
                !contains(lowerCase(node.firstChild().text()), "args"));
    };
    const Node scope =
        enclosingFunction(call.node()) ? enclosingFunction(call.node()) : Script::of(call.node()).module();
    const auto takesResult = [&](Node other) {
        return makesFunctionalModel(other) &&
               isComputedFrom(tracer, other.field("arguments"), [&](Node node) { return node == call.node(); });
    };
    return makesFunctionalModel(call.callee()) || isComputedFrom(tracer, call.list(), isSymbolic) ||
           std::ranges::any_of(scope.all("call"), takesResult);
}

}  // namespace npuwb
