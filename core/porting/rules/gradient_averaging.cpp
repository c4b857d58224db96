// Under tf_strategy, every optimizer must average the gradients of all ranks.
#include "core/porting/header_place.h"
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

bool isStockKerasOptimizer(std::string_view name) {
    return isAnyOf(lowerCase(name), {"sgd", "rmsprop", "adam", "ftrl", "adagrad", "adadelta", "adamax", "nadam"});
}

bool isWrappableClass(const RuleContext& context, Node callee) {
    const std::string_view name = context.script.nameOf(callee);
    const std::string_view last = name.substr(name.rfind('.') + 1);
    if (context.isGraphTarget()) {
        return isWithin(name, {"tf.train", "tf.contrib.opt"}) && last.ends_with("Optimizer") &&
               !contains(last, "LossScale") &&
               !isAnyOf(last, {"Optimizer", "SyncReplicasOptimizer", "MovingAverageOptimizer"});
    }
    if (callee.is("call") && callee.firstChild().text() == "getattr") {
        return isAnyOf(context.script.nameOf(callee.field("arguments").firstChild()),
                       {"tf.keras.optimizers", "tf.optimizers"});
    }
    return isWithin(name, {"tf.keras.optimizers", "tf.optimizers"}) && isStockKerasOptimizer(last);
}

/// Whether this call makes an optimizer that is wrapped where it is made.
bool isWrappedAtBirth(const RuleContext& context, Node call) {
    if (!call.is("call")) {
        return false;
    }
    if (!context.isGraphTarget() && context.script.calleeOf(call) == "tf.keras.optimizers.get") {
        const std::optional<Argument> identifier = Call(call).find(0, "identifier");
        return identifier && isStockKerasOptimizer(stringValue(identifier->value).value_or(""));
    }
    const std::vector<Node> classes = context.tracer.originsOf(call.firstChild());
    return !classes.empty() &&
           std::ranges::all_of(classes, [&](Node callee) { return isWrappableClass(context, callee); });
}

std::vector<Node> optimizersScaledBy(const RuleContext& context, Node call) {
    return scalesLoss(context, call) && !Call(call).arguments().empty()
               ? context.tracer.originsOf(Call(call).arguments().front().value)
               : std::vector<Node>();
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
    for (const Script* script : context.settings.index->scriptsNear(context.fileNumber())) {
        for (const Reference& reference : script->references()) {
            if (reference.name.ends_with("LossScaleOptimizer") &&
                isAmong(optimizer, optimizersScaledBy(context, reference.call()))) {
                const Node branch = reference.call().enclosing({"if_statement", "conditional_expression"});
                if (!branch || branch == findMainGuard(script->module())) {
                    return reference.call();
                }
            }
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
            FixBuilder& fix = context.fix(optimizer.parent(), msg("Write out the default optimizer, and wrap it"));
            fix.addArgument(Call(optimizer.parent()), "optimizer=" + fix.adapterName(wrapper) + "(\"rmsprop\")");
        }
    }
    for (const Call& call : methodCallsOn(context, ObjectKind::KerasModel, "compile")) {
        if (!call.find(0, "optimizer")) {
            context.isBlockedByStar(call, "optimizer");
        }
    }
}

/// Reports training that does not use any optimizer that the script creates.
void findUnwrappedTraining(RuleContext& context) {
    const Script& script = context.script;
    for (const Call& call : kerasTrainingCalls(context)) {
        if (trainsWithSavedOptimizer(context, call)) {
            context.report(call.node(), msg("This model trains with the optimizer that was saved with it"));
        }
    }
    if (script.uses({"tf.GradientTape"}) && script.methodCalls("apply_gradients").empty()) {
        for (const Call& call : script.methodCalls("assign_sub")) {
            context.report(call.node(), msg("This changes a weight without an optimizer"));
        }
    }
}

/// Whether the optimizer from this origin averages its gradients once the fixes are applied.
bool willAverage(const RuleContext& context, Node origin, int depth = 0) {
    constexpr int deepest = 3;
    if (averagesGradients(context, origin) || (origin.is("call") && isArgumentOf(context, origin, optimizerWrappers))) {
        return true;
    }
    if (isWrappedAtBirth(context, origin)) {
        return depth > 0 || withItsLossScaling(context, origin) == origin;
    }
    // A model's own optimizer is checked where the model is compiled.
    if (origin.field("attribute").text() == "optimizer") {
        return context.tracer.kindOf(origin.firstChild()) == ObjectKind::KerasModel;
    }
    const std::vector<Node> inner = depth < deepest ? optimizersScaledBy(context, origin) : std::vector<Node>();
    return !inner.empty() && std::ranges::all_of(inner, [&](Node one) { return willAverage(context, one, depth + 1); });
}

void findUnaveragedUses(RuleContext& context, const std::vector<Node>& reported) {
    const auto isSettled = [&](Node origin) {
        return willAverage(context, origin) || isAmong(origin, reported) || isInHelper(origin, lossScaleFunction) ||
               (origin && isAveraged(context, origin));
    };
    const auto check = [&](Node optimizer) {
        if (!std::ranges::all_of(context.tracer.originsOf(optimizer), isSettled)) {
            context.report(optimizer, Message::verbatim(optimizer.text()));
        }
    };
    const bool isGraph = context.isGraphTarget();
    const bool usesTensorFlow = context.settings.reach->ofRun(context.fileNumber()).hasAny(Traits::ImportsFramework);
    // In graph mode the wrapper averages where the gradients are computed.
    for (const char* method : {"minimize", isGraph ? "compute_gradients" : "apply_gradients"}) {
        for (const Call& call : context.script.methodCalls(method)) {
            if (usesTensorFlow && isOptimizerCall(context, call) && !isInHelper(call.node(), "with_npu_")) {
                check(call.receiver());
            }
        }
    }
    const std::vector<Node> wrapped = optimizersToAverage(context);
    for (const Call& call : context.script.methodCalls("compile")) {
        const bool isModel = context.tracer.kindOf(call.receiver()) == ObjectKind::KerasModel;
        const auto optimizer = call.find(isModel ? 0 : Call::keywordOnly, "optimizer");
        if (optimizer && !optimizer->value.is("none") && (isModel || isOptimizerCall(context, call)) &&
            !isAmong(optimizer->value, wrapped)) {
            check(optimizer->value);
        }
    }
    const auto reportUnlessGivenOne = [&](Node place, const Call& maker) {
        const auto isAveraging = [&](const Argument& argument) {
            return std::ranges::any_of(context.tracer.originsOf(argument.value), [&](Node origin) {
                return isSettled(origin.is("lambda") ? origin.field("body") : origin);
            });
        };
        if (std::ranges::none_of(maker.arguments(), isAveraging)) {
            context.report(place, Message::verbatim(maker.callee().text()));
        }
    };
    for (const auto& [training, estimator] : trainedCannedEstimators(context)) {
        reportUnlessGivenOne(training.node(), estimator);
    }
    for (const Node call : context.script.module().all("call")) {
        if (makesStepInLibrary(context, call)) {
            reportUnlessGivenOne(call, Call(call));
        }
    }
}

/// Reports the Keras optimizers that no fix wraps, and returns the calls that make them.
std::vector<Node> reportUnwrappableOptimizers(RuleContext& context) {
    std::vector<Node> reported;
    reportReferences(context, [&](const Reference& reference) {
        const std::string_view last = reference.lastPart();
        const bool isClass = last.front() >= 'A' && last.front() <= 'Z' && !contains(reference.name, ".schedules.") &&
                             !contains(last, "LossScale") && !last.ends_with("Decay");
        const bool isOptimizer =
            (isClass && (contains(reference.name, ".optimizers.") || last.ends_with("Optimizer"))) ||
            reference.name == "tf.keras.optimizers.get";
        const bool isLeft = reference.call() && isOptimizer && !reference.isUnder({"npu", "hvd", "torch"}) &&
                            !isWrappedAtBirth(context, reference.call()) && !isAveraged(context, reference.call()) &&
                            !isInHelper(reference.node, lossScaleFunction);
        if (isLeft) {
            reported.push_back(reference.call());
        }
        return isLeft;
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
            reported.push_back(call);
        }
    }
    return reported;
}

void findOtherOptimizers(RuleContext& context) {
    const std::vector<Node> reported =
        context.isGraphTarget() ? std::vector<Node>() : reportUnwrappableOptimizers(context);
    if (!context.script.uses({"npu.all_reduce", "npu.allreduce"})) {
        findUnwrappedTraining(context);
        findUnaveragedUses(context, reported);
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
    const auto isBorn = [&](Node call) { return isWrappedAtBirth(context, call); };
    for (const Node call : context.script.module().all("call")) {
        // If loss scaling is used only under a condition, both it and the optimizer inside it are wrapped, so that all
        // ranks see the same overflow.
        const bool isWanted =
            isBorn(call) ? withItsLossScaling(context, call) == call
                         : !context.isGraphTarget() && std::ranges::any_of(optimizersScaledBy(context, call), isBorn);
        if (isWanted && !flowsInto(context, call, optimizerWrappers)) {
            optimizers.push_back(call);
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

std::vector<Rule> gradientAveragingRules() {
    return {
        {.id = "strategy-optimizer",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .modes = tfStrategy,
         .reason = msg("The wrapper averages the gradients of all ranks."),
         .example = "optimizer = tf.train.AdamOptimizer(0.01)\n",
         .check = averageOptimizers},
        {.id = "optimizer-manual",
         .level = Level::Error,
         .targets = {Target::Tf2, Target::Tf1, Target::CompatV1},
         .modes = tfStrategy,
         .reason = msg("The code does not show that this optimizer's gradients are averaged. In TensorFlow 2, call "
                       "npu.distribute.all_reduce on the gradients, and npu.distribute.broadcast on the variables. In "
                       "graph mode, wrap the optimizer in npu_distributed_optimizer_wrapper. If the model was loaded, "
                       "compile it again."),
         .example = "import tensorflow_addons as tfa\n\noptimizer = tfa.optimizers.LAMB()\n",
         .check = findOtherOptimizers},
        {.id = "strategy-gradients",
         .kind = RuleClass::Review,
         .effect = Effect::ChangesNumerics,
         .targets = graph,
         .modes = tfStrategy,
         .reason = msg("Gradients computed by hand bypass the optimizer's averaging."),
         .caveat = msg("Averaging is wrong for gradients with respect to inputs, as in gradient penalties and saliency "
                       "maps. Reject the fix in those cases."),
         .example = "gradients = tf.gradients(loss, weights)\n",
         .check = averageManualGradients},
    };
}

}  // namespace npuwb::rules
