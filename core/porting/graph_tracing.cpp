#include "core/porting/graph_tracing.h"

#include <algorithm>
#include <functional>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::size_t mostFunctionsFollowed = 200;

bool makesGraph(Node callee) {
    return callee && isAnyOf(Script::of(callee).nameOf(callee), {"tf.function", "npu.npu_compat_function"});
}

/// Keras traces these methods, or they run as part of a model call, which is checked separately.
bool isKerasHook(const Tracer& tracer, Node function) {
    const std::string_view name = function.field("name").text();
    if (!classOfMethod(function) ||
        !isAnyOf(name, {"call", "__call__", "build", "train_step", "test_step", "predict_step"})) {
        return false;
    }
    const auto isCalledByHand = [](Node use) { return use.firstChild().firstChild().text() != "super"; };
    const auto isOfLibrary = [&](Node base) {
        return tracer.index().linkAt(base) == nullptr && base.isAnyOf({"identifier", "attribute"}) &&
               base.text() != "object" && !base.text().ends_with("ABC");
    };
    return (contains(name, "call") || std::ranges::none_of(tracer.usesOf(function), isCalledByHand)) &&
           std::ranges::any_of(tracer.index().lineageOf(classOfMethod(function)), [&](Node ancestor) {
               return std::ranges::any_of(ancestor.field("superclasses").children(), isOfLibrary);
           });
}

bool isHandedToGraph(const Tracer& tracer, Node function) {
    const Node call = callTaking(function);
    const Node callee = call.firstChild();
    const std::string_view method = callee.field("attribute").text();
    return call && (makesGraph(callee) || makesGraph(callee.field("function")) || method == "compile" ||
                    (keepsDataset(method) && tracer.kindOf(callee.firstChild()) == ObjectKind::Dataset) ||
                    isWithin(Script::of(call).nameOf(callee), {"tf.keras.layers", "tf.estimator"}));
}

/// As in `step = tf.function(step)`, after which the name refers to the graph.
bool replacesItselfByGraph(Node use) {
    const Node call = callTaking(use);
    return call && makesGraph(call.firstChild()) && assignmentTargetOf(call).text() == use.text();
}

/// Whether any expression from which `value` is computed passes the test.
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
            // A function's result also depends on its arguments, which `originsOf` skips.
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

bool mayRunEagerly(const Tracer& tracer, Node code) {
    std::set<Node> seen;
    for (std::vector<Node> pending = {code}; !pending.empty();) {
        const Node function = pending.back().enclosing({"function_definition", "lambda"});
        pending.pop_back();
        if (!function || seen.size() > mostFunctionsFollowed) {
            return true;
        }
        if (!seen.insert(function).second || isKerasHook(tracer, function) || isDecoratedAsGraph(tracer, function) ||
            isHandedToGraph(tracer, function)) {
            continue;
        }
        const std::vector<Node> uses = tracer.usesOf(function);
        if (uses.empty()) {
            pending.push_back(function);
        } else if (std::ranges::none_of(uses, replacesItselfByGraph)) {
            std::ranges::copy_if(uses, std::back_inserter(pending),
                                 [&](Node use) { return !isHandedToGraph(tracer, use); });
        }
    }
    return false;
}

bool derivesFrom(const ProjectIndex& index, Node definition, Names names) {
    return std::ranges::any_of(index.lineageOf(definition), [&](Node ancestor) {
        return std::ranges::any_of(ancestor.field("superclasses").children(),
                                   [&](Node base) { return isWithin(Script::of(base).nameOf(base), names); });
    });
}

bool callsAsGraph(const Tracer& tracer, Node definition) {
    const ProjectIndex& index = tracer.index();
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
    const auto isSymbolic = [&](Node node) {
        const std::string_view callee = Script::of(node).calleeOf(node);
        return (callee.starts_with("tf.keras.") && callee.ends_with(".Input")) ||
               (isAnyOf(node.field("attribute").text(), {"input", "inputs", "output", "outputs"}) &&
                (tracer.kindOf(node.firstChild()) == ObjectKind::KerasModel ||
                 contains(node.firstChild().text(), "layer") || contains(node.firstChild().text(), "model")));
    };
    const Node scope = functionOrModuleOf(call.node());
    const auto takesResult = [&](Node other) {
        return makesFunctionalModel(other) &&
               isComputedFrom(tracer, other.field("arguments"), [&](Node node) { return node == call.node(); });
    };
    return (makesFunctionalModel(call.callee()) && call.node().parent().is("return_statement")) ||
           isComputedFrom(tracer, call.list(), isSymbolic) || std::ranges::any_of(scope.all("call"), takesResult);
}

}  // namespace npuwb
