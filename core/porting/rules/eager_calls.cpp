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
constexpr std::string_view graphCallerText = R"py((model, *args, **kwargs):
	"""Call a Keras model as a cached graph. An eager call would run on the CPU."""
	flatten = {0}.nest.flatten
	is_symbolic = any(hasattr(value, "_keras_history") for value in flatten((args, kwargs)))
	if is_symbolic or not {0}.executing_eagerly() or not isinstance(model, {0}.keras.layers.Layer):
		return model(*args, **kwargs)

	# Keras stores masks and logits as attributes of its tensors, and a graph would lose them.
	def extras_of(values):
		return [[getattr(value, name, None) for name in ("_keras_mask", "_keras_logits")] for value in flatten(values)]

	def with_extras(values, extras):
		for value, pair in zip(flatten(values), extras):
			for name, extra in zip(("_keras_mask", "_keras_logits"), pair):
				if extra is not None:
					setattr(value, name, extra)
		return values

	def model_call(inputs, extras):
		args, kwargs = with_extras(inputs, extras)
		outputs = model(*args, **kwargs)
		return outputs, extras_of(outputs)

	graphs = vars(model).setdefault("npu_graphs", {{}})
	frozen = tuple(id(layer) for layer in model._flatten_layers() if not layer.trainable)
	if frozen not in graphs:
		graphs[frozen] = {0}.function(model_call, experimental_relax_shapes=bool(getattr(model, "inputs", None)))
	return with_extras(*graphs[frozen]((args, kwargs), extras_of((args, kwargs)))))py";

bool isNamedAsModel(const RuleContext& context, Node callee) {
    const std::string_view name = lastNameOf(callee);
    const bool isVerb = isAnyOf(name.substr(0, name.find('_')), {"get", "create", "build", "load", "save", "make"});
    return (isAnyOf(name, {"model", "net", "network"}) || name.ends_with("_model") || name.ends_with("_net")) &&
           !isVerb && !context.script.imports({"torch", "jax", "mxnet", "paddle"});
}

/// As in `for layer in model.layers:`.
bool runsOverLayers(const RuleContext& context, Node callee) {
    return callee.is("identifier") &&
           std::ranges::any_of(Script::of(callee).names().bindingsReaching(callee), [&](const Binding* binding) {
               const Node loop = statementOf(binding->node);
               return loop.is("for_statement") &&
                      std::ranges::any_of(loop.field("right").all("attribute"), [&](Node list) {
                          return list.field("attribute").text() == "layers" &&
                                 context.tracer.kindOf(list.firstChild()) == ObjectKind::KerasModel;
                      });
           });
}

/// As in a model's `encode` method, which its user calls in place of the model.
bool isLayerOfModel(const RuleContext& context, Node callee) {
    return isSelfAttribute(callee) && context.tracer.kindOf(callee.firstChild()) == ObjectKind::KerasModel &&
           !context.tracer.usesOf(enclosingFunction(callee)).empty();
}

/// If the object cannot be traced, a likely name is enough, because the fix calls any other object unchanged.
bool mayBeModel(const RuleContext& context, Node callee) {
    const Script& script = context.script;
    const ProjectIndex& index = *context.settings.index;
    if (!callee.isAnyOf({"identifier", "attribute", "subscript", "call"}) || isWithin(script.nameOf(callee), {"tf"})) {
        return false;
    }
    const bool isNamedSo = isNamedAsModel(context, callee) || runsOverLayers(context, callee);
    const auto isModel = [&](Node origin) {
        const bool isKerasModel = context.tracer.kindOf(origin) == ObjectKind::KerasModel;
        if (const std::vector<Node> classes = context.tracer.classesOf(origin); !classes.empty()) {
            return std::ranges::any_of(classes, [&](Node made) {
                return (isKerasModel || derivesFrom(index, made, {"tf.Module"}) ||
                        (derivesFrom(index, made, {"tf.keras.layers"}) &&
                         (isNamedSo || isLayerOfModel(context, callee)))) &&
                       !callsAsGraph(context.tracer, made);
            });
        }
        if (isWithin(script.calleeOf(origin), {"tf", "functools", "tensorflow_hub.load"})) {
            return isKerasModel ||
                   (isWithin(script.calleeOf(origin), {"tf.keras.layers"}) && isLayerOfModel(context, callee));
        }
        const bool isUntraced =
            !origin || (origin.isAnyOf({"call", "attribute", "subscript"}) && script.nameOf(origin).empty());
        // As in `getattr(networks, name)()`.
        const bool isMadeByName = origin.is("call") && origin.firstChild().isAnyOf({"call", "subscript"}) &&
                                  context.settings.reach->ofCall(origin.firstChild()).hasAny(Traits::BuildsKerasModel);
        return isKerasModel || isMadeByName || (isNamedSo && isUntraced);
    };
    return std::ranges::any_of(context.tracer.originsOf(callee), isModel);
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

/// Whether this file, or one that others import, has a layer whose losses belong to one call.
bool addsLossesInCalls(const RuleContext& context) {
    const ProjectIndex& index = *context.settings.index;
    return std::ranges::any_of(context.settings.filesAddingLosses, [&](const Script* script) {
        return script == &context.script || index.isImported(index.fileOf(script->module()));
    });
}

/// Finds code around a call that reads values from inside the model. A graph does not expose those values.
std::optional<TracingObstacle> findUseOfInside(const RuleContext& context, const Call& call) {
    const Node scope = functionOrModuleOf(call.node());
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
        if (attribute.text() == std::string(call.callee().text()) + ".losses" && addsLossesInCalls(context)) {
            return TracingObstacle{attribute, msg("the losses that it adds are read after the call")};
        }
    }
    return std::nullopt;
}

/// The function that contains a tape, if `@tf.function` can be put on it. Otherwise the reason why it cannot.
std::variant<Node, Message> stepOf(const RuleContext& context, Node tape) {
    const Node function = enclosingFunction(tape);
    if (!function || tape.enclosing({"for_statement", "while_statement", "function_definition"}) != function) {
        return msg("Move the code of one training step into its own function, and port again.");
    }
    if (const auto obstacle = findObstacleInStep(context.tracer, function)) {
        return msg("It cannot be wrapped in tf.function without changes: {}", describe(context, *obstacle));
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
            // `@tf.function` goes below other decorators, which may need a plain function or must see every call.
            fix.replace(TextRange{start, start},
                        fmt::format("@{}.function{}{}", fix.tensorFlow(), context.source().newlineAt(start),
                                    context.source().indentationAt(start)));
            continue;
        }
        context.report(tape.node(),
                       joinMessages({msg("This gradient step is not inside tf.function."), std::get<Message>(step)}));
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
    obstacle = obstacle ? obstacle : findObstacleInModelCall(context.tracer, call);
    const Message found = msg("The model {} is called outside tf.function.", inQuotes(model.text()));
    // Keras converts its inputs and keeps its state in a known way; a tf.Module may do anything.
    const bool isPlainModule = std::ranges::any_of(context.tracer.classesOf(model), [&](Node made) {
        return derivesFrom(*context.settings.index, made, {"tf.Module"});
    });
    if (obstacle) {
        context.report(call.node(), joinMessages({found, msg("It cannot be wrapped in tf.function without changes: {}",
                                                             describe(context, *obstacle))}));
    } else if (isPlainModule) {
        context.report(call.node(), joinMessages({found, msg("Decorate its __call__ method with tf.function.")}));
    } else if (model != call.callee() || call.arguments().empty()) {
        context.report(call.node(), found);
    } else {
        FixBuilder& fix = context.fix(call.node(), msg("Call the model {} as a graph", inQuotes(model.text())));
        const std::size_t bracket = call.list().range().begin;
        const bool endsLine = context.source().lineEnd(bracket) == bracket + 1;
        fix.wrap(call.node(),
                 defineHelper(context, fix, graphCaller, fmt::format(fmt::runtime(graphCallerText), fix.tensorFlow())) +
                     "(",
                 "")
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
        if (const Node mapped = callee.text() == "map" ? node.field("arguments").firstChild() : Node();
            mayBeModel(context, mapped) && mayRunEagerly(context.tracer, node)) {
            context.report(node, msg("The model {} is called outside tf.function.", inQuotes(mapped.text())));
        }
        if (mayBeModel(context, model) && !isInHelper(node, graphCaller) && mayRunEagerly(context.tracer, node) &&
            !isInWrappedStep(context, node) && !buildsModel(context.tracer, Call(node))) {
            wrapModelCall(context, Call(node), model);
        }
    }
}

void findEagerSwitches(RuleContext& context) {
    const Script& script = context.script;
    const auto check = [&](Node setting, Node value) {
        if (value && constantOf(context, value).is("true")) {
            context.report(setting, Message::verbatim(setting.text()));
        }
    };
    for (const Node argument : script.module().all("keyword_argument")) {
        const std::string_view keyword = argument.firstChild().text();
        const Node callee = callTaking(argument.field("value")).firstChild();
        const bool makesLayer = isWithin(script.nameOf(callee), {"tf.keras"}) || callee.text().ends_with(").__init__");
        if ((keyword == "run_eagerly" && callee.text().ends_with("compile")) ||
            (keyword == "dynamic" && makesLayer && !contains(callee.text(), "LossScale"))) {
            check(argument, argument.field("value"));
        }
    }
    for (const Node assignment : script.module().all("assignment")) {
        if (assignment.firstChild().field("attribute").text() == "run_eagerly") {
            check(assignment, assignment.field("right"));
        }
    }
    for (const Call& call :
         script.callsTo({"tf.config.run_functions_eagerly", "tf.config.experimental_run_functions_eagerly"})) {
        check(call.node(), call.find(0, "run_eagerly").value_or(Argument()).value);
    }
}

}  // namespace

std::vector<Rule> eagerCallRules() {
    const Message onlyGraphs =
        msg("Only graphs run on the NPU, and eager code falls back to the CPU. The script would run and give the CPU's "
            "results without using the NPU. Put the code into tf.function.");
    return {
        {.id = "no-tf-function",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = tf2,
         .reason = onlyGraphs,
         .caveat = msg("The step's Python code runs only while it is traced, once for each shape of its inputs."),
         .example = "def step(x):\n    with tf.GradientTape() as tape:\n        loss = f(x)\n",
         .check = wrapSteps},
        // This rule skips the calls that the rule above has wrapped.
        {.id = "eager-model-call",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = tf2,
         .reason = onlyGraphs,
         .caveat = msg("The model's Python code runs only while it is traced, once for each new shape of its inputs."),
         .example = "model = tf.keras.models.load_model(path)\nscores = model(images)\n",
         .check =
             [](RuleContext& context) {
                 wrapModelCalls(context);
                 findEagerSwitches(context);
             }},
    };
}

}  // namespace npuwb::rules
