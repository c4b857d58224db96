#include "core/porting/tracing_obstacles.h"

#include <algorithm>

#include "core/base/strings.h"
#include "core/porting/graph_tracing.h"

namespace npuwb {
namespace {

constexpr std::size_t mostFunctionsSearched = 200;

bool isInLoop(Node node) {
    const Node loop = node.enclosing({"for_statement", "while_statement", "function_definition"});
    return loop && !loop.is("function_definition");
}

/// Whether a value is a Python number or text that changes from call to call.
bool changesEachCall(const Tracer& tracer, Node value) {
    if (value.is("binary_operator")) {
        return std::ranges::any_of(value.children(), [&](Node side) { return changesEachCall(tracer, side); }) &&
               std::ranges::all_of(value.children(), [&](Node side) {
                   return side.isAnyOf({"integer", "float", "identifier", "binary_operator"});
               });
    }
    if (!value.is("identifier")) {
        return false;
    }
    const PythonNames& names = Script::of(value).names();
    const auto counts = [](const Binding* binding) {
        const Node loop = statementOf(binding->node);
        const std::string_view source = loop.field("right").firstChild().text();
        return loop.is("for_statement") &&
               (isAnyOf(source, {"range", "trange"}) || contains(loop.field("right").text(), "tqdm(range(") ||
                (source == "enumerate" && loop.field("left").firstChild() == binding->node));
    };
    const std::vector<Node> origins = tracer.originsOf(value);
    return std::ranges::any_of(names.bindingsReaching(value), counts) ||
           (std::ranges::any_of(origins,
                                [](Node origin) {
                                    return origin.isAnyOf({"integer", "float"});
                                }) &&
            std::ranges::any_of(names.usesOf(value.text()), [](Node use) { return use.role() == "left"; }));
}

/// Whether a value comes from NumPy, with nothing on the way that makes it float32 or a tensor.
bool mayBeWideArray(const Tracer& tracer, Node value) {
    const auto isFrom = [&](Names packages) {
        return isComputedFrom(tracer, value,
                              [&](Node node) { return isWithin(Script::of(node).calleeOf(node), packages); });
    };
    return isFrom({"numpy", "pandas", "sklearn"}) && !isFrom({"tf"}) && !isComputedFrom(tracer, value, [](Node node) {
               return node.is("call") && contains(node.text(), "float32");
           });
}

class ObstacleSearch {
public:
    ObstacleSearch(const ProjectIndex& index, const Tracer& tracer) : index_(index), tracer_(tracer) {}

    void checkArguments(const Call& call) {
        for (const Argument& argument : call.arguments()) {
            if (changesEachCall(tracer_, argument.value)) {
                block(argument.value, msg("{} is a Python number that changes, so each call would be traced again",
                                          inQuotes(argument.value.text())));
            }
        }
    }

    /// Eager arithmetic gives an array the type of the tensor beside it. A graph takes it as float64, and then fails.
    void checkArrays(const Call& call, Node function) {
        for (const Argument& argument : call.arguments()) {
            const Node parameter = Tracer::parameterTaking(argument, call, function);
            const auto isOperand = [&](Node use) {
                const Node callee = callTaking(use).firstChild();
                return function.contains(use) &&
                       (use.parent().isAnyOf({"binary_operator", "comparison_operator", "subscript"}) ||
                        (callee && !isWithin(Script::of(use).nameOf(callee), {"tf.keras", "tf.cast", "tf.one_hot"}) &&
                         (Script::of(use).referenceAt(callee) != nullptr || tracer_.definitionOf(callee))));
            };
            if (parameter && std::ranges::any_of(Script::of(function).names().usesOf(parameter.text()), isOperand) &&
                mayBeWideArray(tracer_, argument.value)) {
                block(argument.value, msg("{} may be a NumPy array of float64, which a graph does not convert",
                                          inQuotes(argument.value.text())));
            }
        }
    }

    void enterCallee(Node callee) {
        for (const Node origin : tracer_.originsOf(callee)) {
            enter(origin.isAnyOf({"function_definition", "lambda"}) ? origin : Node());
        }
        for (const Node owner : tracer_.classesOf(callee)) {
            for (const Node ancestor : index_.lineageOf(owner)) {
                for (const std::string_view name : {"call", "__call__"}) {
                    std::ranges::for_each(index_.membersOf(ancestor, name), [&](Node method) { enter(method); });
                }
            }
        }
    }

    void enter(Node function) {
        if (function && !isAmong(function, functions_) && !isDecoratedAsGraph(tracer_, function)) {
            functions_.push_back(function);
        }
    }

    /// A step is traced once for the whole run, so what it reads must stay the same object.
    void checkStep(Node function) {
        const Script& script = Script::of(function);
        for (const Node name : function.field("body").all("identifier")) {
            const auto isOutside = [&](const Binding* binding) { return !function.contains(binding->node); };
            const std::vector<const Binding*> bindings = name.role() == "attribute" || name.role() == "name"
                                                             ? std::vector<const Binding*>()
                                                             : script.names().bindingsReaching(name);
            if (!bindings.empty() && std::ranges::all_of(bindings, isOutside) && isRebound(name, bindings)) {
                block(name, msg("{} gets a new value later, which the graph would not see", inQuotes(name.text())));
            }
        }
        for (const Node call : function.all("call")) {
            if (tracer_.kindOf(call) == ObjectKind::KerasModel || script.calleeOf(call) == "tf.Variable" ||
                isWithin(script.calleeOf(call), {"tf.keras.optimizers", "tf.keras.layers"})) {
                block(call, msg("{} makes variables at each call", inQuotes(call.firstChild().text())));
            }
            const Node callee = call.firstChild();
            if (callee.is("identifier") && tracer_.kindOf(callee) == ObjectKind::KerasModel &&
                !classOfMethod(function) && isOneOfSeveral(callee)) {
                block(callee, msg("{} is not always the same model", inQuotes(callee.text())));
            }
        }
        for (const Node loop : function.all("for_statement")) {
            if (std::ranges::any_of(loop.all("call"),
                                    [&](Node call) { return script.calleeOf(call) == "tf.GradientTape"; })) {
                block(loop, msg("it holds the whole loop, not one step"));
            }
        }
        for (const Node loop : function.all("while_statement")) {
            block(loop, msg("it holds the whole loop, not one step"));
        }
    }

    std::optional<TracingObstacle> finish() {
        for (std::size_t next = 0; next < std::min(functions_.size(), mostFunctionsSearched) && !found_; ++next) {
            checkBody(Node(functions_[next]));
        }
        return found_;
    }

private:
    void block(Node code, Message reason) { found_ = found_ ? found_ : TracingObstacle{code, std::move(reason)}; }

    static bool isRebound(Node name, const std::vector<const Binding*>& bindings) {
        const auto isAssigned = [](const Binding* binding) { return binding->kind == Binding::Kind::Value; };
        const auto isOnlyOnce = [&](const Binding* binding) {
            // Of `if a: x = 1` and `else: x = 2`, one runs.
            return !isInLoop(binding->node) && !statementOf(binding->node).is("for_statement") &&
                   (bindings.size() == 1 || !isAssigned(binding) || binding->offset < name.range().begin);
        };
        return !std::ranges::all_of(bindings, isOnlyOnce) ||
               std::ranges::any_of(Script::of(name).names().usesOf(name.text()),
                                   [](Node use) { return use.role() == "left"; });
    }

    bool isOneOfSeveral(Node model) const {
        const std::vector<const Binding*> bindings = Script::of(model).names().bindingsReaching(model);
        if (bindings.empty() || bindings.front()->kind != Binding::Kind::Parameter ||
            bindings.front()->node.enclosing({"function_definition"}) != enclosingFunction(model)) {
            return false;
        }
        // A graph may make variables, such as an optimizer's, only in its first call.
        const std::vector<Node> uses = tracer_.usesOf(enclosingFunction(model));
        return uses.size() != 1 ||
               std::ranges::any_of(uses[0].parent().field("arguments").all("identifier"), [&](Node given) {
                   const std::vector<const Binding*> own = Script::of(given).names().bindingsReaching(given);
                   return tracer_.kindOf(given) == ObjectKind::KerasModel &&
                          std::ranges::any_of(own, [](const Binding* binding) {
                              return isInLoop(binding->node) || binding->kind == Binding::Kind::Parameter;
                          });
               });
    }

    /// Whether an expression reads a parameter or local variable for more than its shape.
    static bool readsTensor(Node expression, Node function) {
        return std::ranges::any_of(expression.all("identifier"), [&](Node name) {
            return name.role() != "attribute" && name.role() != "name" && isLocal(name, function) &&
                   !isAnyOf(name.parent().field("attribute").text(), {"shape", "get_shape"});
        });
    }

    static bool isLocal(Node name, Node function) {
        return name.text() != "self" &&
               std::ranges::any_of(Script::of(name).names().bindingsReaching(name),
                                   [&](const Binding* binding) { return function.contains(binding->node); });
    }

    void checkCall(const Call& call, Node function) {
        const std::string_view name = Script::of(function).nameOf(call.callee());
        const std::string_view method = call.callee().field("attribute").text();
        const Message quoted = Message::verbatim(inQuotes(call.callee().text()));
        const bool isOwnList =
            call.receiver().is("identifier") &&
            std::ranges::any_of(
                Script::of(function).names().bindingsReaching(call.receiver()), [&](const Binding* binding) {
                    return binding->kind != Binding::Kind::Parameter && function.contains(binding->node);
                });
        if (isAnyOf(method, {"numpy", "tolist", "item", "predict", "train_on_batch", "fit", "evaluate", "get_weights",
                             "set_weights", "save_weights", "save", "astype"})) {
            block(call.node(), msg("{} needs the values, which a graph does not have while it is traced", quoted));
        } else if (isWithin(name,
                            {"numpy.random", "random", "time", "logging", "absl.logging", "matplotlib", "wandb"}) ||
                   isAnyOf(call.callee().text(), {"print", "open"}) || isWithin(method, {"info", "debug", "write"}) ||
                   (isAnyOf(method, {"append", "extend", "pop", "sample"}) && !isOwnList && name.empty() &&
                    call.receiver().isAnyOf({"identifier", "attribute"}))) {
            block(call.node(), msg("{} would run only once", quoted));
        } else if ((isWithin(name, {"numpy", "scipy", "sklearn", "cv2"}) ||
                    isAnyOf(call.callee().text(), {"float", "int"})) &&
                   readsTensor(call.list(), function)) {
            block(call.node(), msg("{} needs the values, which a graph does not have while it is traced", quoted));
        } else if (!isWithin(name, {"tf"})) {
            enterCallee(call.callee());
        }
    }

    void checkBody(Node function) {
        for (const Node call : function.field("body").all("call")) {
            checkCall(Call(call), function);
        }
        for (const std::string_view kind : {"assignment", "augmented_assignment"}) {
            for (const Node assignment : function.all(kind)) {
                const Node left = assignment.firstChild();
                for (const Node target : isUnpacking(left) ? left.children() : std::vector{left}) {
                    if (target.is("attribute") || (target.is("subscript") && !isLocal(target.firstChild(), function))) {
                        block(target, msg("{} would be set only once", inQuotes(target.text())));
                    }
                }
            }
        }
        for (const std::string_view kind : {"global_statement", "nonlocal_statement", "yield"}) {
            for (const Node statement : function.all(kind)) {
                block(statement, msg("{} would run only once", inQuotes(statement.text())));
            }
        }
        const auto isSetAgain = [](Node member) {
            return member.parent().is("augmented_assignment") || (member.is("attribute") && isInLoop(member));
        };
        for (const Node attribute : function.all("attribute")) {
            if (isSelfAttribute(attribute) && std::ranges::any_of(tracer_.membersNamedBy(attribute), isSetAgain)) {
                block(attribute,
                      msg("{} gets a new value later, which the graph would not see", inQuotes(attribute.text())));
            }
        }
    }

    const ProjectIndex& index_;
    const Tracer& tracer_;
    std::vector<Node> functions_;
    std::optional<TracingObstacle> found_;
};

}  // namespace

std::optional<TracingObstacle> findObstacleInStep(const ProjectIndex& index, const Tracer& tracer, Node function) {
    ObstacleSearch search(index, tracer);
    search.checkStep(function);
    for (const Node use : tracer.usesOf(function)) {
        if (use.role() == "function") {
            search.checkArguments(Call(use.parent()));
            search.checkArrays(Call(use.parent()), function);
        }
    }
    search.enter(function);
    return search.finish();
}

std::optional<TracingObstacle> findObstacleInModelCall(const ProjectIndex& index, const Tracer& tracer,
                                                       const Call& call) {
    ObstacleSearch search(index, tracer);
    search.checkArguments(call);
    search.enterCallee(call.callee());
    return search.finish();
}

}  // namespace npuwb
