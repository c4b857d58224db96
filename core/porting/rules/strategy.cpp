#include "core/porting/rules/families.h"
#include "core/porting/rules/helper_functions.h"
#include "core/porting/rules/optimizers.h"

namespace npuwb::rules {
namespace {

const Names optimizerWrappers = {"npu.npu_distributed_optimizer_wrapper",
                                 "npu.npu_distributed_keras_optimizer_wrapper",
                                 "npu.NPUDistributedOptimizer",
                                 "npu.KerasDistributeOptimizer",
                                 "npu.NPUOptimizer",
                                 "npu.npu_tf_optimizer",
                                 "npu.npu_keras_optimizer"};

void replaceStrategies(RuleContext& context) {
    for (const Node node : context.script.module().all("call")) {
        const Reference* callee = context.script.referenceAt(node.firstChild());
        if (callee == nullptr) {
            continue;
        }
        const bool isMirrored = callee->isUnder({"tf.distribute", "tf.contrib.distribute"}) &&
                                isAnyOf(callee->lastPart(), {"MirroredStrategy", "MultiWorkerMirroredStrategy"});
        if (!isMirrored && callee->lastPart() != "get_distribution_strategy") {
            continue;
        }
        FixBuilder& fix = context.fix(node, msg("Call {} instead", "npu_strategy.NPUStrategy"));
        fix.replace(callee->node, fix.adapterName("NPUStrategy"));
        context.dropArguments(fix, Call(node));
    }
}

bool isStockKerasOptimizer(std::string_view name) {
    return isAnyOf(lowerCase(name), {"sgd", "rmsprop", "adam", "ftrl", "adagrad", "adadelta", "adamax", "nadam"});
}

/// Whether this call makes an optimizer that is wrapped where it is made.
bool isWrappedAtBirth(const RuleContext& context, Node call) {
    const std::string_view name = context.script.calleeOf(call);
    const std::string_view last = name.substr(name.rfind('.') + 1);
    if (context.isGraphTarget()) {
        return isWithin(name, {"tf.train", "tf.contrib.opt"}) && last.ends_with("Optimizer") &&
               !contains(last, "LossScale") &&
               !isAnyOf(last, {"Optimizer", "SyncReplicasOptimizer", "MovingAverageOptimizer"});
    }
    if (name != "tf.keras.optimizers.get") {
        return isWithin(name, {"tf.keras.optimizers", "tf.optimizers"}) && isStockKerasOptimizer(last);
    }
    const std::optional<Argument> identifier = Call(call).find(0, "identifier");
    return identifier && isStockKerasOptimizer(stringValue(identifier->value).value_or(""));
}

/// The loss scaling that always wraps an optimizer, or else the optimizer. Keras checks for overflow before it calls
/// the inner optimizer, so averaging there would let one rank skip a step for which the others wait.
Node withItsLossScaling(const RuleContext& context, Node optimizer) {
    if (context.isGraphTarget()) {
        return optimizer;
    }
    for (const Node call : statementOf(optimizer).parent().all("call")) {
        if (scalesLoss(context, call) && statementOf(call).parent() == statementOf(optimizer).parent() &&
            !call.parent().is("conditional_expression") && !Call(call).arguments().empty() &&
            isAmong(optimizer, context.tracer.originsOf(Call(call).arguments().front().value))) {
            return call;
        }
    }
    return optimizer;
}

bool isAveraged(const RuleContext& context, Node optimizer) {
    return flowsInto(context, optimizer, optimizerWrappers) ||
           flowsInto(context, withItsLossScaling(context, optimizer), optimizerWrappers);
}

void averageOptimizers(RuleContext& context) {
    const char* wrapper =
        context.isGraphTarget() ? "npu_distributed_optimizer_wrapper" : "npu_distributed_keras_optimizer_wrapper";
    for (const Node optimizer : optimizersToAverage(context)) {
        if (!optimizer.is("argument_list")) {
            FixBuilder& fix = context.fix(optimizer, msg("Wrap it in {}", wrapper));
            fix.wrap(optimizer, fix.adapterName(wrapper) + "(");
        } else if (!context.settings.isOn("strategy-broadcast") || context.script.uses({"npu.broadcast"})) {
            FixBuilder& fix = context.fix(optimizer.parent(), msg("Name the default optimizer, and wrap it"));
            fix.addArgument(Call(optimizer.parent()), "optimizer=" + fix.adapterName(wrapper) + "(\"rmsprop\")");
        }
    }
    for (const Call& call : methodCallsOn(context, ObjectKind::KerasModel, "compile")) {
        if (!call.find(0, "optimizer")) {
            context.isBlockedByStar(call, "optimizer");
        }
    }
}

/// Training that goes past every optimizer which the script makes.
void findUnwrappedTraining(RuleContext& context) {
    const Script& script = context.script;
    if (script.uses({"npu.all_reduce"})) {
        return;
    }
    for (const Call& call : script.methodCalls("compile").empty() ? kerasTrainingCalls(context) : std::vector<Call>()) {
        if (comesFromCallOf(context, call.receiver(), {"tf.keras.models.load_model"})) {
            context.report(call.node(), msg("This model trains with the optimizer that was saved with it"));
        }
    }
    if (script.uses({"tf.GradientTape"}) && script.methodCalls("apply_gradients").empty()) {
        for (const Call& call : script.methodCalls("assign_sub")) {
            context.report(call.node(), msg("This changes a weight without an optimizer"));
        }
    }
}

void findOtherOptimizers(RuleContext& context) {
    findUnwrappedTraining(context);
    reportReferences(context, [&](const Reference& reference) {
        const std::string_view last = reference.lastPart();
        const bool isClass = last.front() >= 'A' && last.front() <= 'Z' && !contains(reference.name, ".schedules.") &&
                             !contains(last, "LossScale") && !last.ends_with("Decay");
        const bool isOptimizer =
            (isClass && (contains(reference.name, ".optimizers.") || last.ends_with("Optimizer"))) ||
            reference.name == "tf.keras.optimizers.get";
        return reference.call() && isOptimizer && !reference.isUnder({"npu", "hvd", "torch"}) &&
               !isWrappedAtBirth(context, reference.call()) && !isAveraged(context, reference.call()) &&
               !isInHelper(reference.node, lossScaleFunction);
    });
    for (const Node call : context.script.module().all("call")) {
        const Node definition = context.tracer.definitionOf(call.firstChild());
        const auto isOptimizerBase = [&](Node base) {
            return isWithin(context.script.nameOf(base), {"tf.keras.optimizers"}) &&
                   !contains(context.script.nameOf(base), ".schedules.");
        };
        if (std::ranges::any_of(definition.field("superclasses").children(), isOptimizerBase) &&
            !isAveraged(context, call)) {
            context.report(call, Message::verbatim(call.firstChild().text()));
        }
    }
    for (const Call& call : methodCallsOn(context, ObjectKind::KerasModel, "compile")) {
        const std::optional<Argument> optimizer = call.find(0, "optimizer");
        const auto isUnknown = [](Node origin) {
            return stringValue(origin) ? !isStockKerasOptimizer(*stringValue(origin)) : !origin.is("call");
        };
        if (optimizer && !averagesGradients(context, optimizer->value) &&
            std::ranges::any_of(context.tracer.originsOf(optimizer->value), isUnknown)) {
            context.report(optimizer->node, Message::verbatim(optimizer->value.text()));
        }
    }
}

/// The helpers append to the list that they get, and discard anything that is not one, so they get a copy.
void appendBroadcast(RuleContext& context, const Call& call, std::size_t position, const std::string& parameter) {
    const std::string helper = "npu_" + parameter + "_append";
    const std::optional<Argument> list = call.find(position, parameter);
    const auto broadcasts = [&](Node origin) {
        return std::ranges::any_of(origin.all("call"), [&](Node inner) {
            return context.script.calleeOf(inner) == "npu." + helper ||
                   context.script.calleeOf(inner).starts_with("npu.NPUBroadcast");
        });
    };
    if (list ? std::ranges::any_of(context.tracer.originsOf(list->value), broadcasts)
             : context.isBlockedByStar(call, parameter)) {
        return;
    }
    FixBuilder& fix =
        context.fixAs("strategy-" + parameter, call.list().range(), msg("Pass the {} through {}", parameter, helper));
    const std::string opening = fix.adapterName(helper) + "(";
    if (!list) {
        fix.addArgument(call, parameter + "=" + opening + ")");
    } else if (list->value.isAnyOf({"list", "list_comprehension", "none"})) {
        fix.wrap(list->value, opening + parameter + "_list=");
    } else {
        const bool needsParentheses = list->value.isAnyOf({"conditional_expression", "lambda", "named_expression"});
        const bool hasList = context.script.names().allBindingsOf("list").empty();
        fix.wrap(list->value,
                 opening + parameter + (hasList ? "_list=list(" : "_list=[*(") + (needsParentheses ? "(" : ""),
                 std::string(needsParentheses ? ")" : "") + (hasList ? " or []))" : " or [])])"));
    }
}

void addHooks(RuleContext& context) {
    for (const Call& call : methodCallsOn(context, ObjectKind::Estimator, "train")) {
        appendBroadcast(context, call, 1, "hooks");
    }
    for (const auto& [name, position] : {std::pair("tf.estimator.TrainSpec", std::size_t{2}),
                                         {"tf.estimator.EvalSpec", 3},
                                         {"tf.train.MonitoredTrainingSession", 4}}) {
        for (const Call& call : context.script.callsTo({name})) {
            appendBroadcast(context, call, position, "hooks");
        }
    }
}

void addCallbacks(RuleContext& context) {
    for (const Call& call : methodCallsOn(context, ObjectKind::KerasModel, "fit")) {
        appendBroadcast(context, call, 5, "callbacks");
    }
    if (!context.isGraphTarget()) {
        return;
    }
    for (const Call& call : methodCallsOn(context, ObjectKind::KerasModel, "fit_generator")) {
        appendBroadcast(context, call, 4, "callbacks");
    }
}

void averageManualGradients(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.gradients"})) {
        if (flowsInto(context, call.node(), {"npu.npu_allreduce"})) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Wrap it in {}", "npu_allreduce"));
        fix.wrap(call.node(), fix.adapterName("npu_allreduce") + "(");
    }
}

void broadcastInScopes(RuleContext& context) {
    for (const Call& call : context.script.methodCalls("scope")) {
        const Node strategy = call.receiver();
        const ObjectKind kind = context.tracer.kindOf(strategy);
        // The wrapper passes any other object through, so a likely name is enough.
        const bool isNamedSo = kind == ObjectKind::Unknown && strategy.isAnyOf({"identifier", "attribute"}) &&
                               contains(lowerCase(strategy.text()), "strategy") &&
                               context.script.nameOf(call.callee()).empty();
        if ((kind != ObjectKind::Strategy && !isNamedSo) ||
            comesFromCallOf(context, strategy, {"npu.npu_broadcast_scope_wrapper"})) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Wrap it in {}", "npu_broadcast_scope_wrapper"));
        fix.wrap(strategy, fix.adapterName("npu_broadcast_scope_wrapper") + "(");
    }
}

}  // namespace

bool averagesGradients(const RuleContext& context, Node call) {
    return isAnyOf(context.script.calleeOf(call), optimizerWrappers) ||
           context.script.calleeOf(call) == "hvd.DistributedOptimizer";
}

bool scalesLoss(const RuleContext& context, Node call) {
    if (!call.is("call")) {
        return false;
    }
    const std::string_view name =
        context.script.calleeOf(call).empty() ? call.firstChild().text() : context.script.calleeOf(call);
    return name.ends_with("LossScaleOptimizer") || name.ends_with("enable_mixed_precision_graph_rewrite") ||
           isCallOfHelper(call, lossScaleFunction) ||
           (name == "npu.NPUOptimizer" && Call(call).find(1, "loss_scale_manager"));
}

std::vector<Node> optimizersToAverage(const RuleContext& context) {
    std::vector<Node> optimizers;
    for (const Reference& reference : context.script.references()) {
        if (reference.call() && isWrappedAtBirth(context, reference.call()) && !isAveraged(context, reference.call())) {
            if (const Node whole = withItsLossScaling(context, reference.call()); !isAmong(whole, optimizers)) {
                optimizers.push_back(whole);
            }
        }
    }
    const auto isWrapped = [&](Node origin) {
        return isWrappedAtBirth(context, origin) || isAnyOf(context.script.calleeOf(origin), optimizerWrappers);
    };
    const auto isStockName = [](Node origin) { return isStockKerasOptimizer(stringValue(origin).value_or("")); };
    for (const Call& call : methodCallsOn(context, ObjectKind::KerasModel, "compile")) {
        const std::optional<Argument> optimizer = call.find(0, "optimizer");
        if (!optimizer) {
            if (!call.hasStar()) {
                optimizers.push_back(call.list());
            }
            continue;
        }
        const Node value = optimizer->value;
        const bool isScaledName =
            isCallOfHelper(value, lossScaleFunction) && isStockName(Call(value).list().firstChild());
        const std::vector<Node> origins = context.tracer.originsOf(value);
        if (context.isGraphTarget() ? std::ranges::none_of(origins, isWrapped)
                                    : isScaledName || std::ranges::all_of(origins, isStockName)) {
            optimizers.push_back(value);
        }
    }
    return optimizers;
}

std::vector<Call> kerasTrainingCalls(const RuleContext& context) {
    std::vector<Call> calls;
    for (const std::string_view method : {"fit", "fit_generator", "train_on_batch"}) {
        std::ranges::copy(methodCallsOn(context, ObjectKind::KerasModel, method), std::back_inserter(calls));
    }
    return calls;
}

std::vector<Rule> strategyRules() {
    const Message sameStart = msg("All ranks must start from the same values.");
    return {
        {.id = "strategy-replace",
         .kind = RuleClass::Review,
         .targets = graph,
         .modes = tfStrategy,
         .reason = msg("Each NPU gets a process of its own."),
         .caveat = msg("A batch is no longer split among devices: check the global batch size."),
         .example = "strategy = tf.distribute.MirroredStrategy()\n",
         .check = replaceStrategies},
        {.id = "strategy-optimizer",
         .kind = RuleClass::Safe,
         .modes = tfStrategy,
         .reason = msg("The wrapper averages the gradients of all ranks."),
         .example = "optimizer = tf.train.AdamOptimizer(0.01)\n",
         .check = averageOptimizers},
        {.id = "optimizer-manual",
         .level = Level::Error,
         .targets = tf2,
         .modes = tfStrategy,
         .reason = msg("Nothing averages this optimizer's gradients. Call npu.distribute.all_reduce on them, and "
                       "npu.distribute.broadcast on the variables."),
         .example = "import tensorflow_addons as tfa\n\noptimizer = tfa.optimizers.LAMB()\n",
         .check = findOtherOptimizers},
        {.id = "strategy-hooks",
         .kind = RuleClass::Safe,
         .targets = graph,
         .modes = tfStrategy,
         .reason = sameStart,
         .example = "spec = tf.estimator.TrainSpec(input_fn, hooks=hooks)\n",
         .check = addHooks},
        {.id = "strategy-callbacks",
         .kind = RuleClass::Safe,
         .modes = tfStrategy,
         .reason = sameStart,
         .example = "model = tf.keras.Sequential()\nmodel.fit(data)\n",
         .check = addCallbacks},
        {.id = "strategy-gradients",
         .kind = RuleClass::Review,
         .effect = Effect::ChangesNumerics,
         .targets = graph,
         .modes = tfStrategy,
         .reason = msg("Gradients computed by hand bypass the optimizer's averaging."),
         .caveat =
             msg("Averaging is wrong for gradients of inputs, as in penalties and saliency maps. Reject it for those."),
         .example = "gradients = tf.gradients(loss, weights)\n",
         .check = averageManualGradients},
        {.id = "strategy-scope",
         .kind = RuleClass::Safe,
         .targets = tf2,
         .modes = tfStrategy,
         .reason = msg("The wrapper broadcasts the weights that exist when the first scope ends. strategy-broadcast "
                       "sends the others."),
         .example = "with tf.distribute.MirroredStrategy().scope():\n    model = build()\n",
         .check = broadcastInScopes},
    };
}

}  // namespace npuwb::rules
