// Under the target tf2 only graphs run on the NPU, so eager calls are put into one.
#include <variant>

#include "core/porting/graph_tracing.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/helper_functions.h"
#include "core/porting/tracing_obstacles.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view graphCaller = "call_as_graph";

/// Shapes are relaxed only for a functional model, whose layers are known to take sizes that are not fixed.
std::string graphCallerText(const std::string& tensorFlow) {
    return fmt::format(
        "(model, *args, **kwargs):\n"
        "\t\"\"\"Call a model as a graph, which is kept. An eager call would run on the CPU.\"\"\"\n"
        "\tis_symbolic = any(hasattr(value, \"_keras_history\") for value in {0}.nest.flatten([args, kwargs]))\n"
        "\tif is_symbolic or not {0}.executing_eagerly() or not isinstance(model, {0}.Module):\n"
        "\t\treturn model(*args, **kwargs)\n"
        "\tgraphs = vars(model).setdefault(\"npu_graphs\", {{}})\n"
        "\ttrainable = getattr(model, \"trainable\", True)\n"
        "\tif trainable not in graphs:\n"
        "\t\tis_functional = bool(getattr(model, \"inputs\", None))\n"
        "\t\tgraphs[trainable] = {0}.function(model, experimental_relax_shapes=is_functional)\n"
        "\treturn graphs[trainable](*args, **kwargs)",
        tensorFlow);
}

bool hasBase(const RuleContext& context, Node definition, Names names) {
    return std::ranges::any_of(context.settings.index->lineageOf(definition), [&](Node ancestor) {
        return std::ranges::any_of(ancestor.field("superclasses").children(),
                                   [&](Node base) { return isAnyOf(context.script.nameOf(base), names); });
    });
}

/// A likely name is enough for what cannot be traced, since the fix passes any other object through.
bool mayBeModel(const RuleContext& context, Node callee) {
    if (!callee.isAnyOf({"identifier", "attribute", "subscript", "call"}) ||
        isWithin(context.script.nameOf(callee), {"tf"})) {
        return false;
    }
    const std::string_view name = (callee.is("attribute") ? callee.field("attribute") : callee).text();
    const bool isNamedSo =
        (isAnyOf(name, {"model", "net", "network"}) || name.ends_with("_model") || name.ends_with("_net")) &&
        !name.starts_with("get_") && !name.starts_with("create_") && !name.starts_with("build_") &&
        !name.starts_with("load_") && !name.starts_with("save_") && !name.starts_with("make_") &&
        !context.script.imports({"torch", "jax", "mxnet", "paddle"});
    return std::ranges::any_of(context.tracer.originsOf(callee), [&](Node origin) {
        const std::vector<Node> classes = context.tracer.classesOf(origin);
        if (!classes.empty()) {
            return std::ranges::any_of(classes, [&](Node made) {
                return (context.tracer.kindOf(origin) == ObjectKind::KerasModel ||
                        hasBase(context, made, {"tf.Module"}) ||
                        (isNamedSo && hasBase(context, made, {"tf.keras.layers.Layer"}))) &&
                       !callsAsGraph(*context.settings.index, context.tracer, made);
            });
        }
        const bool isUntraced =
            !origin || (origin.isAnyOf({"call", "attribute", "subscript"}) && context.script.nameOf(origin).empty() &&
                        !isWithin(context.script.calleeOf(origin), {"tf", "functools", "tensorflow_hub.load"}));
        return context.tracer.kindOf(origin) == ObjectKind::KerasModel || (isNamedSo && isUntraced);
    });
}

Message describe(const RuleContext& context, const TracingObstacle& obstacle) {
    return msg("{} ({})", obstacle.reason, context.placeOf(obstacle.code));
}

/// The `with` statement of the gradient tape that records some code.
Node tapeAround(const RuleContext& context, Node code) {
    for (Node block = code.enclosing({"with_statement"}); block; block = block.enclosing({"with_statement"})) {
        if (std::ranges::any_of(block.firstChild().all("call"),
                                [&](Node call) { return context.script.calleeOf(call) == "tf.GradientTape"; })) {
            return block;
        }
    }
    return {};
}

/// What the code around a call takes from inside the model, which a graph keeps to itself.
std::optional<TracingObstacle> findUseOfInside(const RuleContext& context, const Call& call) {
    const Node scope = enclosingFunction(call.node()) ? enclosingFunction(call.node()) : context.script.module();
    const std::span<const Node> results = assignmentTargetOf(call.node()).all("identifier");
    for (const Node other : tapeAround(context, call.node()) ? scope.all("call") : std::span<const Node>()) {
        const auto sources = isAnyOf(other.firstChild().field("attribute").text(), {"gradient", "jacobian"})
                                 ? Call(other).find(1, "sources")
                                 : std::nullopt;
        const auto isResult = [&](Node name) { return std::ranges::count(results, name.text(), &Node::text) > 0; };
        if (sources && results.size() > 1 && std::ranges::any_of(sources->value.all("identifier"), isResult)) {
            return TracingObstacle{other, msg("a gradient is taken between two of its outputs")};
        }
    }
    for (const Node attribute : scope.all("attribute")) {
        if (context.settings.addsLossesInCalls && attribute.text() == std::string(call.callee().text()) + ".losses") {
            return TracingObstacle{attribute, msg("the losses that it adds are read after the call")};
        }
    }
    return std::nullopt;
}

/// The function that holds a tape, if `@tf.function` can be put on it; else why not.
std::variant<Node, Message> stepOf(const RuleContext& context, Node tape) {
    const Node function = enclosingFunction(tape);
    if (!function || tape.enclosing({"for_statement", "while_statement", "function_definition"}) != function) {
        return msg("It is not a function of its own");
    }
    if (const auto obstacle = findObstacleInStep(*context.settings.index, context.tracer, function)) {
        return msg("It cannot be wrapped as it is: {}", describe(context, *obstacle));
    }
    return function;
}

/// The fix that puts the function around some code into a graph.
std::optional<std::size_t> fixWrappingStep(RuleContext& context, Node code) {
    for (std::size_t index = 0; index < context.fixes().size(); ++index) {
        const Fix& fix = context.fixes()[index].fix;
        if (fix.rule->id == "no-tf-function" && fix.code == enclosingFunction(code).field("name").range()) {
            return index;
        }
    }
    return std::nullopt;
}

void wrapSteps(RuleContext& context) {
    for (const Call& tape : context.script.callsTo({"tf.GradientTape"})) {
        if (!mayRunEagerly(context.tracer, tape.node()) || fixWrappingStep(context, tape.node())) {
            continue;
        }
        const std::variant<Node, Message> step = stepOf(context, tape.node());
        if (const Node* function = std::get_if<Node>(&step)) {
            const Node name = function->field("name");
            FixBuilder& fix = context.fix(name, msg("Decorate {} with tf.function", name.text()));
            const std::size_t start = function->range().begin;
            // Below other decorators, which may need a plain function or must see every call.
            fix.replace(TextRange{start, start},
                        fmt::format("@{}.function{}{}", fix.tensorFlow(), context.source().newlineAt(start),
                                    context.source().indentationAt(start)));
            continue;
        }
        // The model's forward and backward pass are then a graph, or an error of their own.
        const bool callsModel = std::ranges::any_of(statementOf(tape.node()).all("call"), [&](Node call) {
            return call.firstChild().text() == graphCaller || mayBeModel(context, call.firstChild());
        });
        context.report(tape.node(),
                       joinMessages({callsModel ? msg("The loss and the update of this step run on the CPU.")
                                                : msg("This step runs on the CPU."),
                                     std::get<Message>(step)}),
                       callsModel ? Level::Warning : Level::Error);
    }
}

/// Whether the code runs only in steps that a fix of this file wraps.
bool isInWrappedStep(RuleContext& context, Node code, int depth = 0) {
    const Node function = enclosingFunction(code);
    if (!function || !context.script.module().contains(code) || depth > 5) {
        return false;
    }
    const std::vector<Node> uses = context.tracer.usesOf(function);
    return fixWrappingStep(context, code) || (!uses.empty() && std::ranges::all_of(uses, [&](Node use) {
               return isInWrappedStep(context, use, depth + 1);
           }));
}

void wrapModelCall(RuleContext& context, const Call& call, Node model) {
    std::optional<TracingObstacle> obstacle = findUseOfInside(context, call);
    obstacle = obstacle ? obstacle : findObstacleInModelCall(*context.settings.index, context.tracer, call);
    const Message found = msg("The model {} is called outside tf.function.", inQuotes(model.text()));
    if (obstacle) {
        context.report(call.node(),
                       joinMessages({found, msg("It cannot be wrapped as it is: {}", describe(context, *obstacle))}));
    } else if (model != call.callee() || call.arguments().empty()) {
        context.report(call.node(), found);
    } else {
        FixBuilder& fix = context.fix(call.node(), msg("Call the model {} as a graph", inQuotes(model.text())));
        const std::size_t bracket = call.list().range().begin;
        const bool endsLine = context.source().lineEnd(bracket) == bracket + 1;
        fix.wrap(call.node(), defineHelper(context, fix, graphCaller, graphCallerText(fix.tensorFlow())) + "(", "")
            .replace(TextRange{bracket, bracket + 1}, endsLine ? "," : ", ");
    }
}

void wrapModelCalls(RuleContext& context) {
    if (!context.settings.reach->ofProject().hasAny(Traits::RunsModel | Traits::UsesModelParts)) {
        return;
    }
    for (const Node node : context.script.module().all("call")) {
        const Node callee = withoutParentheses(node.firstChild());
        const Node model =
            isAnyOf(callee.field("attribute").text(), {"call", "__call__"}) ? callee.firstChild() : callee;
        if (mayBeModel(context, model) && !isInHelper(node, graphCaller) && mayRunEagerly(context.tracer, node) &&
            !isInWrappedStep(context, node) && !buildsModel(context.tracer, Call(node))) {
            wrapModelCall(context, Call(node), model);
        }
    }
}

void findEagerSwitches(RuleContext& context) {
    for (const Call& call : context.script.methodCalls("compile")) {
        if (const auto eager = call.find(Call::keywordOnly, "run_eagerly"); eager && eager->value.is("true")) {
            context.report(eager->node, Message::verbatim(eager->node.text()));
        }
    }
    for (const Call& call :
         context.script.callsTo({"tf.config.run_functions_eagerly", "tf.config.experimental_run_functions_eagerly"})) {
        if (const auto eager = call.find(0, "run_eagerly"); eager && eager->value.is("true")) {
            context.report(call.node(), Message::verbatim(call.node().text()));
        }
    }
}

}  // namespace

std::vector<Rule> eagerCallRules() {
    const Message onlyGraphs =
        msg("Only graphs run on the NPU. Eager code falls back to the CPU, so the script would run, and match the CPU, "
            "without using the NPU. Put it into tf.function.");
    return {
        {.id = "no-tf-function",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = tf2,
         .reason = onlyGraphs,
         .caveat = msg("The step's Python code runs only while it is traced, once for each shape of its inputs."),
         .example = "def step(x):\n    with tf.GradientTape() as tape:\n        loss = f(x)\n",
         .check = wrapSteps},
        // This one leaves out what the rule above has wrapped.
        {.id = "eager-model-call",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = tf2,
         .reason = onlyGraphs,
         .caveat = msg("The model's Python code runs only while it is traced. Layers that are added or changed after "
                       "the first call are not seen."),
         .example = "model = tf.keras.models.load_model(path)\nscores = model(images)\n",
         .check =
             [](RuleContext& context) {
                 wrapModelCalls(context);
                 findEagerSwitches(context);
             }},
    };
}

}  // namespace npuwb::rules
