#include "core/porting/rules/families.h"
#include "core/porting/rules/optimizers.h"

namespace npuwb::rules {
namespace {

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

/// The helpers append to the list that they get, and discard any argument that is not a list. So they get a copy as a
/// list.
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

void broadcastInScopes(RuleContext& context) {
    for (const Call& call : context.script.methodCalls("scope")) {
        const Node strategy = call.receiver();
        const ObjectKind kind = context.tracer.kindOf(strategy);
        // The wrapper returns any other object unchanged, so a likely name is enough.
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

std::vector<Rule> strategyRules() {
    const Message sameStart = msg("All ranks must start from the same values.");
    return {
        {.id = "strategy-replace",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = graph,
         .modes = tfStrategy,
         .reason = msg("Each NPU gets a process of its own."),
         .caveat = msg("With the fix, a batch is not split among devices. Check the global batch size."),
         .example = "strategy = tf.distribute.MirroredStrategy()\n",
         .check = replaceStrategies},
        {.id = "strategy-hooks",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = graph,
         .modes = tfStrategy,
         .reason = sameStart,
         .example = "spec = tf.estimator.TrainSpec(input_fn, hooks=hooks)\n",
         .check = addHooks},
        {.id = "strategy-callbacks",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .modes = tfStrategy,
         .reason = sameStart,
         .example = "model = tf.keras.Sequential()\nmodel.fit(data)\n",
         .check = addCallbacks},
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
