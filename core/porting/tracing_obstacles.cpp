#include "core/porting/tracing_obstacles.h"

#include <algorithm>

#include "core/base/strings.h"
#include "core/porting/graph_tracing.h"
#include "core/porting/python_state.h"

namespace npuwb {
namespace {

constexpr std::size_t mostFunctionsSearched = 200;

/// Any value may be a float64 array, unless the code shows that it is a constant, a tensor or float32.
bool mayBeWideArray(const Tracer& tracer, Node value) {
    std::set<Node> seen;
    for (std::vector<Node> pending = {value}; !pending.empty() && seen.size() < mostFunctionsSearched;) {
        const Node node = pending.back();
        pending.pop_back();
        if (!node || !seen.insert(node).second) {
            continue;
        }
        const std::string_view callee = Script::of(node).calleeOf(node);
        const bool isTensor =
            isWithin(callee, {"tf", "tensorflow_datasets"}) && !isWithin(callee, {"tf.keras.datasets"});
        if (isTensor || (node.is("call") && contains(node.text(), "float32")) ||
            tracer.kindOf(node) == ObjectKind::Dataset) {
            return false;
        }
        // NumPy functions can return float64 for any input.
        if (isWithin(callee, {"numpy"}) || node.firstChild().field("attribute").text() == "numpy") {
            continue;
        }
        std::ranges::copy(tracer.originsOf(node), std::back_inserter(pending));
        std::ranges::copy_if(
            node.isAnyOf({"function_definition", "class_definition"}) ? std::vector<Node>() : node.children(),
            std::back_inserter(pending), [](Node part) { return part.role() != "attribute" && part.role() != "name"; });
        for (const Binding* binding :
             node.is("identifier") ? Script::of(node).names().bindingsReaching(node) : std::vector<const Binding*>()) {
            const Node statement = statementOf(binding->node);
            pending.push_back((statement.is("for_statement") ? statement : statement.firstChild()).field("right"));
        }
    }
    return std::ranges::any_of(tracer.originsOf(value), [](Node origin) {
        return !origin.isAnyOf({"integer", "float", "true", "false", "string", "none"});
    });
}

class ObstacleSearch {
public:
    ObstacleSearch(const Tracer& tracer, std::vector<Node> calls)
        : index_(tracer.index()), tracer_(tracer), state_(tracer, std::move(calls)) {}

    void checkArguments(const Call& call) {
        for (const Argument& argument : call.arguments()) {
            if (state_.changesEachCall(argument.value)) {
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
                       (use.parent().isAnyOf({"binary_operator", "comparison_operator"}) ||
                        (use.role() == "value" && use.parent().is("subscript")) ||
                        (callee && !isWithin(Script::of(use).nameOf(callee), {"tf.keras", "tf.cast", "tf.one_hot"}) &&
                         (Script::of(use).referenceAt(callee) != nullptr || tracer_.definitionOf(callee))));
            };
            if (parameter && tracer_.classesOf(argument.value).empty() &&
                std::ranges::any_of(Script::of(function).names().usesOf(parameter.text()), isOperand) &&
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
            enterClass(owner);
        }
    }

    /// Checks the user's own layers that are named in the code around a Sequential, functional or loaded model.
    void enterLayersOf(Node model) {
        std::vector<Node> scopes;
        for (const Node origin : tracer_.originsOf(model)) {
            if (origin && isWithin(Script::of(origin).calleeOf(origin), {"tf.keras"})) {
                scopes.push_back(functionOrModuleOf(origin));
            }
        }
        for (std::size_t next = 0; next < std::min(scopes.size(), mostFunctionsSearched); ++next) {
            const Node scope = scopes[next];
            for (const ProjectIndex::Link& link : index_.linksIn(index_.fileOf(scope))) {
                const Node named = link.bindings.empty() ? Node() : link.bindings.front()->value;
                if (scope.is("module") ? link.use.enclosing({"function_definition", "class_definition"}) != Node()
                                       : !scope.contains(link.use)) {
                    continue;
                }
                if (named.is("class_definition") && derivesFrom(index_, named, {"tf.keras.layers"})) {
                    enterClass(named);
                } else if (named.is("function_definition") && !scope.is("module") && !isAmong(named, scopes)) {
                    scopes.push_back(named);
                }
            }
        }
    }

    void enterClass(Node definition) {
        for (const Node ancestor : index_.lineageOf(definition)) {
            for (const std::string_view name : {"call", "__call__"}) {
                for (const Node member : index_.membersOf(ancestor, name)) {
                    enter(member.is("function_definition") ? member : Node());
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
        if (const Node late =
                contains(function.text(), "trainable") ? state_.findLateAssignment("trainable") : Node()) {
            blockChanging(late);
        }
        for (const Node hole : function.all("interpolation")) {
            if (readsResult(hole, function)) {
                blockNeedingValues(hole.parent());
            }
        }
        for (const Node call : function.all("call")) {
            if (tracer_.kindOf(call) == ObjectKind::KerasModel || script.calleeOf(call) == "tf.Variable" ||
                isWithin(script.calleeOf(call), {"tf.keras.optimizers", "tf.keras.layers"})) {
                block(call, msg("{} creates variables in each call", inQuotes(call.firstChild().text())));
            }
            const Node callee = call.firstChild();
            const std::string_view method = callee.field("attribute").text();
            const bool updates = isAnyOf(method, {"apply_gradients", "minimize"});
            if (const Node object = updates ? callee.firstChild() : callee;
                (updates || tracer_.kindOf(object) == ObjectKind::KerasModel) && isOneOfSeveral(object, function)) {
                block(object, msg("{} is not the same object in every call", inQuotes(object.text())));
            }
            if ((method == "format" || callee.text() == "str") && readsResult(call.field("arguments"), function)) {
                blockNeedingValues(callee);
            }
        }
        for (const Node loop : function.all("for_statement")) {
            if (std::ranges::any_of(loop.all("call"),
                                    [&](Node call) { return script.calleeOf(call) == "tf.GradientTape"; })) {
                block(loop, msg("it contains the whole loop, not one step"));
            }
        }
        for (const Node loop : function.all("while_statement")) {
            block(loop, msg("it contains the whole loop, not one step"));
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

    void blockChanging(Node code) {
        block(code, msg("{} gets a new value later, which the graph would not see", inQuotes(code.text())));
    }

    void blockNeedingValues(Node code) {
        block(code,
              msg("{} needs tensor values, which a graph does not have while it is traced", inQuotes(code.text())));
    }

    /// A graph may make variables, such as an optimizer's, only in its first call.
    bool isOneOfSeveral(Node object, Node function) const {
        const std::vector<const Binding*> bindings = object.is("identifier")
                                                         ? Script::of(object).names().bindingsReaching(object)
                                                         : std::vector<const Binding*>();
        if (bindings.empty() || bindings.front()->kind != Binding::Kind::Parameter ||
            enclosingFunction(bindings.front()->node) != function) {
            return false;
        }
        const std::vector<Node> origins = tracer_.originsOf(object);
        const auto isMadeAgain = [&](Node origin) {
            const std::vector<Node> uses = tracer_.usesOf(enclosingFunction(origin));
            return isInLoop(origin) || uses.size() > 1 || std::ranges::any_of(uses, isInLoop);
        };
        return origins.size() != 1 || isMadeAgain(origins.front());
    }

    /// Whether an expression reads the values of something that the function has computed.
    static bool readsResult(Node expression, Node function) {
        return std::ranges::any_of(expression.all("identifier"), [&](Node name) {
            const bool asksForForm =
                isAnyOf(name.parent().field("attribute").text(), {"shape", "get_shape", "dtype"}) ||
                isAnyOf(callTaking(name).firstChild().text(), {"len", "isinstance"}) || name.nextSibling().is("none");
            return name.role() != "attribute" && name.role() != "name" && !asksForForm &&
                   std::ranges::any_of(Script::of(name).names().bindingsReaching(name), [&](const Binding* binding) {
                       return binding->kind == Binding::Kind::Value && function.contains(binding->node) &&
                              !binding->value.all("call").empty() && !contains(binding->value.text(), "shape") &&
                              !binding->value.text().starts_with("len(");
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
        const bool isOwnList =
            call.receiver().is("identifier") &&
            std::ranges::any_of(
                Script::of(function).names().bindingsReaching(call.receiver()), [&](const Binding* binding) {
                    return binding->kind != Binding::Kind::Parameter && function.contains(binding->node);
                });
        const bool converts =
            isWithin(name, {"numpy", "scipy", "sklearn", "cv2"}) || isAnyOf(call.callee().text(), {"float", "int"});
        const bool changesContainer =
            isAnyOf(method, {"append", "extend", "insert", "add", "put", "update", "setdefault", "pop", "remove",
                             "clear", "sample", "set_description", "set_postfix"}) &&
            !isOwnList && name.empty() && call.receiver().isAnyOf({"identifier", "attribute"});
        if (isWithin(name, {"numpy.random", "random", "time", "matplotlib", "wandb"}) || changesContainer ||
            isAnyOf(call.callee().text(), {"print", "open"}) || method == "write" ||
            (isAnyOf(method, {"info", "debug"}) && readsResult(call.list(), function))) {
            block(call.node(), msg("{} would run only once", inQuotes(call.callee().text())));
        } else if (isAnyOf(method, {"numpy", "tolist", "item", "predict", "train_on_batch", "fit", "evaluate",
                                    "get_weights", "set_weights", "save_weights", "save", "astype"}) ||
                   (converts && readsTensor(call.list(), function))) {
            blockNeedingValues(call.callee());
        } else if (!isWithin(name, {"tf"})) {
            enterCallee(call.callee());
            enterLayersOf(call.callee());
        }
    }

    /// Whether the target is read outside the function, or in its next call.
    bool isReadElsewhere(Node target, Node function) const {
        const std::span<const Node> named = index_.attributesNamed(target.field("attribute").text());
        return !isSelfAttribute(target) || target.parent().is("augmented_assignment") ||
               named.size() > mostFunctionsSearched || std::ranges::any_of(named, [&](Node other) {
                   return !isAssignedTo(other) &&
                          (!function.contains(other) || other.range().begin < statementOf(target).range().end);
               });
    }

    void checkBody(Node function) {
        for (const Node call : function.field("body").all("call")) {
            checkCall(Call(call), function);
        }
        for (const std::string_view kind : {"assignment", "augmented_assignment"}) {
            for (const Node assignment : function.all(kind)) {
                for (const Node target : targetsOf(assignment)) {
                    if ((target.is("attribute") && isReadElsewhere(target, function)) ||
                        (target.is("subscript") && !isLocal(target.firstChild(), function))) {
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
        // A graph traces both branches, so a branch that depends on a tensor must not return or raise.
        for (const Node branch : function.all("if_statement")) {
            const bool leaves = !branch.all("return_statement").empty() || !branch.all("raise_statement").empty();
            if (leaves && readsResult(branch.field("condition"), function)) {
                blockNeedingValues(branch.field("condition"));
            }
        }
        if (const Node read = state_.findChangingRead(function)) {
            blockChanging(read);
        }
    }

    const ProjectIndex& index_;
    const Tracer& tracer_;
    PythonState state_;
    std::vector<Node> functions_;
    std::optional<TracingObstacle> found_;
};

}  // namespace

std::optional<TracingObstacle> findObstacleInStep(const Tracer& tracer, Node function) {
    ObstacleSearch search(tracer, tracer.usesOf(function));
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

std::optional<TracingObstacle> findObstacleInModelCall(const Tracer& tracer, const Call& call) {
    // All calls of one model share its graph.
    std::vector<Node> calls;
    std::ranges::copy_if(Script::of(call.node()).module().all("call"), std::back_inserter(calls), [&](Node other) {
        return other.firstChild().text() == call.node().firstChild().text() &&
               tracer.originsOf(other.firstChild()) == tracer.originsOf(call.node().firstChild());
    });
    ObstacleSearch search(tracer, std::move(calls));
    search.checkArguments(call);
    search.enterCallee(call.callee());
    search.enterLayersOf(call.callee());
    return search.finish();
}

}  // namespace npuwb
