#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

bool makesGraph(std::string_view name) {
    return isAnyOf(name, {"tf.function", "npu.npu_compat_function"});
}

bool isDecoratedAsGraph(const RuleContext& context, Node function) {
    return function.parent().is("decorated_definition") &&
           std::ranges::any_of(function.parent().children(), [&](Node decorator) {
               return decorator.is("decorator") && (makesGraph(context.script.nameOf(decorator.firstChild())) ||
                                                    makesGraph(context.script.calleeOf(decorator.firstChild())));
           });
}

/// Whether code runs inside `tf.function`, by what this file shows. Keras traces the methods that it calls.
bool runsInGraph(const RuleContext& context, Node code, std::vector<Node>& visited) {
    for (Node function = code.enclosing({"function_definition", "lambda"}); function && !isAmong(function, visited);
         function = function.enclosing({"function_definition", "lambda"})) {
        visited.push_back(function);
        const bool isKerasHook =
            function.enclosing({"class_definition"}) &&
            isAnyOf(function.field("name").text(), {"call", "train_step", "test_step", "predict_step"}) &&
            std::ranges::any_of(function.enclosing({"class_definition"}).field("superclasses").children(),
                                [](Node base) { return base.text() != "object"; });
        const auto isTraced = [&](Node use) {
            return isArgumentOf(context, use, {"tf.function"}) || runsInGraph(context, use, visited);
        };
        if (isKerasHook || isDecoratedAsGraph(context, function) || isArgumentOf(context, function, {"tf.function"}) ||
            std::ranges::any_of(context.tracer.usesOf(function), isTraced)) {
            return true;
        }
    }
    return false;
}

bool runsInGraph(const RuleContext& context, Node code) {
    std::vector<Node> visited;
    return runsInGraph(context, code, visited);
}

void findEagerSteps(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.GradientTape"})) {
        if (!runsInGraph(context, call.node())) {
            context.report(call.node(), msg("This training step is not inside tf.function"));
        }
    }
}

/// Calling a model on symbolic inputs only builds a larger model.
bool buildsModel(const RuleContext& context, Node call) {
    if (context.script.calleeOf(call.firstChild()).ends_with(".Model")) {
        return true;
    }
    const Node scope = enclosingFunction(call) ? enclosingFunction(call) : context.script.module();
    const auto isInput = [&](Node other) {
        return context.script.calleeOf(other).starts_with("tf.keras.") &&
               context.script.calleeOf(other).ends_with(".Input");
    };
    const auto isFunctionalModel = [&](Node other) {
        return context.script.calleeOf(other).ends_with(".Model") && other.range().end >= call.range().end &&
               enclosingFunction(other) == enclosingFunction(call);
    };
    return std::ranges::any_of(scope.all("call"), isInput) && std::ranges::any_of(scope.all("call"), isFunctionalModel);
}

void findEagerModelCalls(RuleContext& context) {
    const Script& script = context.script;
    if (!script.uses({"tf"})) {
        return;
    }
    for (const Node call : script.module().all("call")) {
        const Node callee = call.firstChild();
        if (script.referenceAt(callee) == nullptr && context.tracer.kindOf(callee) == ObjectKind::KerasModel &&
            !runsInGraph(context, call) && !buildsModel(context, call)) {
            context.report(call, msg("The model {} is called outside tf.function", inQuotes(callee.text())));
        }
    }
    for (const Call& call : script.methodCalls("compile")) {
        if (const auto eager = call.find(Call::keywordOnly, "run_eagerly"); eager && eager->value.is("true")) {
            context.report(eager->node, Message::verbatim(eager->node.text()));
        }
    }
    for (const Call& call :
         script.callsTo({"tf.config.run_functions_eagerly", "tf.config.experimental_run_functions_eagerly"})) {
        if (const auto eager = call.find(0, "run_eagerly"); eager && eager->value.is("true")) {
            context.report(call.node(), Message::verbatim(call.node().text()));
        }
    }
}

void findMixedStyles(RuleContext& context) {
    const Script& script = context.script;
    const std::vector<Call> graphStyle =
        script.callsTo({"tf.Session", "tf.InteractiveSession", "tf.placeholder", "tf.train.MonitoredTrainingSession"});
    if (graphStyle.empty()) {
        return;
    }
    std::vector<Call> eager = script.callsTo({"tf.GradientTape", "tf.enable_eager_execution", "tf.enable_v2_behavior"});
    std::ranges::copy_if(script.methodCalls("numpy"), std::back_inserter(eager),
                         [](const Call& call) { return call.arguments().empty(); });
    if (!eager.empty()) {
        context.report(eager.front().node(),
                       msg("{} is eager, but line {} uses {}", inQuotes(eager.front().callee().text()),
                           context.source().lineOf(graphStyle.front().node().range().begin),
                           script.nameOf(graphStyle.front().callee())));
    } else if (!context.isGraphTarget()) {
        context.reportAs("graph-code-in-tf2", graphStyle.front().node(),
                         Message::verbatim(script.nameOf(graphStyle.front().callee())));
    }
}

}  // namespace

std::vector<Rule> eagerFindings() {
    return {
        {.id = "no-tf-function",
         .level = Level::Warning,
         .targets = tf2,
         .reason = msg("Only graphs run on the NPU. Decorate the step with @tf.function; Model.fit does so by itself."),
         .example = "def step(x):\n    with tf.GradientTape() as tape:\n        loss = f(x)\n",
         .check = findEagerSteps},
        {.id = "eager-model-call",
         .level = Level::Error,
         .targets = tf2,
         .reason = msg("Eager operators fall back to the CPU, so the script would run, and match the CPU, without "
                       "using the NPU. Wrap the call in tf.function."),
         .example = "model = tf.keras.models.load_model(path)\nscores = model(images)\n",
         .check = findEagerModelCalls},
        {.id = "eager-compat-mix",
         .level = Level::Error,
         .targets = {Target::Tf2, Target::CompatV1},
         .reason = msg(
             "The adapter runs either eager code or sessions in one process, not both. Move the file to one style."),
         .example = "x = tf.compat.v1.placeholder(tf.float32)\nprint(tf.ones([2]).numpy())\n",
         .check = findMixedStyles},
        {.id = "graph-code-in-tf2",
         .level = Level::Warning,
         .targets = tf2,
         .reason = msg("The target tf2 does not port sessions, so this one stays on the CPU. If it should run on the "
                       "NPU, port with the target compat-v1."),
         .example = "sess = tf.compat.v1.Session()\n"},
    };
}

}  // namespace npuwb::rules
