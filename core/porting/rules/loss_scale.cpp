#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

/// TensorFlow 1.15 has the three classes in two places.
bool isTf1Class(const Reference& reference, std::string_view name) {
    return reference.lastPart() == name && reference.isUnder({"tf.train.experimental", "tf.mixed_precision"});
}

std::vector<Call> callsOfTf1Class(const RuleContext& context, std::string_view name) {
    std::vector<Call> calls;
    for (const Reference& reference : context.script.references()) {
        if (reference.call() && isTf1Class(reference, name)) {
            calls.emplace_back(reference.call());
        }
    }
    return calls;
}

void renameKeyword(FixBuilder& fix, const std::optional<Argument>& argument, const std::string& keyword) {
    if (argument && !argument->keyword.empty()) {
        fix.replace(argument->node.firstChild(), keyword);
    }
}

/// The adapter's optimizer takes only the adapter's managers, so both are ported or neither.
void tieToManagers(RuleContext& context, FixBuilder& fix, const std::vector<Node>& managers) {
    const std::size_t own = context.fixes().size() - 1;
    for (std::size_t index = 0; index < own; ++index) {
        if (Fix& other = context.fixes()[index].fix; std::ranges::count(managers, other.code, &Node::range) > 0) {
            fix.fix.onlyWith.push_back(index);
            other.onlyWith.push_back(own);
        }
    }
}

/// A manager cannot be called for its value, and TensorFlow's own functions refuse it. Reports such a use.
bool isNeededByTensorFlow(RuleContext& context, Node scale) {
    const auto isScale = [&](Node expression) { return isAmong(scale, context.fileTracer.originsOf(expression)); };
    for (const Node node : context.script.module().all("call")) {
        const Call call(node);
        const std::string_view callee = context.script.calleeOf(node);
        const bool isStock = isWithin(callee, {"tf"}) && !callee.ends_with(".MixedPrecisionLossScaleOptimizer");
        if (isScale(call.callee()) || (isStock && std::ranges::any_of(call.arguments(), isScale, &Argument::value))) {
            context.reportAs("loss-scale-manual", scale,
                             msg("Line {} uses it in a way that the adapter's managers do not allow",
                                 context.source().lineOf(node.range().begin)));
            return true;
        }
    }
    return false;
}

void portFixedScale(RuleContext& context) {
    for (const Call& call : callsOfTf1Class(context, "FixedLossScale")) {
        if (context.isBlockedByStar(call, "loss_scale_value") || isNeededByTensorFlow(context, call.node())) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", "FixedLossScaleManager"));
        fix.replace(call.callee(), fix.adapterName("FixedLossScaleManager"));
        renameKeyword(fix, call.find(0, "loss_scale_value"), "loss_scale");
    }
}

void portDynamicScale(RuleContext& context) {
    struct Parameter {
        const char* from;
        const char* to;
        const char* fallback;
    };
    constexpr std::array<Parameter, 3> parameters = {{{"initial_loss_scale", "init_loss_scale", "2**15"},
                                                      {"increment_period", "incr_every_n_steps", "2000"},
                                                      {"multiplier", "incr_ratio", "2"}}};
    for (const Call& call : callsOfTf1Class(context, "DynamicLossScale")) {
        if (context.isBlockedByStar(call, "initial_loss_scale") || isNeededByTensorFlow(context, call.node())) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", "ExponentialUpdateLossScaleManager"));
        fix.replace(call.callee(), fix.adapterName("ExponentialUpdateLossScaleManager"));
        for (std::size_t position = 0; const auto& [from, to, fallback] : parameters) {
            const std::optional<Argument> argument = call.find(position++, from);
            if (!argument) {
                fix.addArgument(call, std::string(to) + "=" + fallback);
            } else if (argument->keyword.empty()) {
                fix.wrap(argument->value, std::string(to) + "=", "");
            }
            renameKeyword(fix, argument, to);
        }
    }
}

void portOptimizer(RuleContext& context) {
    for (const Call& call : callsOfTf1Class(context, "MixedPrecisionLossScaleOptimizer")) {
        const std::optional<Argument> scale = call.find(1, "loss_scale");
        if (context.isBlockedByStar(call, "loss_scale") || !scale) {
            continue;
        }
        const std::vector<Node> managers = context.fileTracer.originsOf(scale->value);
        if (std::ranges::any_of(managers, [](Node origin) {
                return origin.isAnyOf({"integer", "float", "string", "binary_operator"});
            })) {
            context.reportAs("loss-scale-manual", call.node(),
                             msg("{} is not a loss-scale manager", inQuotes(scale->value.text())));
            continue;
        }
        // The manager already has a finding that says why it is not ported.
        const auto staysTensorFlows = [&](Node manager) {
            return isWithin(context.script.calleeOf(manager), {"tf"}) &&
                   std::ranges::none_of(context.fixes(),
                                        [&](const FixBuilder& other) { return other.fix.code == manager.range(); });
        };
        if (std::ranges::any_of(managers, staysTensorFlows)) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", "NPULossScaleOptimizer"));
        fix.replace(call.callee(), fix.adapterName("NPULossScaleOptimizer"));
        renameKeyword(fix, scale, "loss_scale_manager");
        if (context.settings.distributed != Distributed::None) {
            fix.addArgument(call, "is_distributed=True");
        }
        tieToManagers(context, fix, managers);
        if (isAmong(Node(), managers)) {
            context.reportAs(
                "loss-scale-manual", call.node(),
                msg("Check that {} is one of the adapter's loss-scale managers", inQuotes(scale->value.text())));
        }
    }
}

void portKerasOptimizer(RuleContext& context, std::string_view stock, std::string_view replacement) {
    for (const Call& call : context.script.callsTo({stock})) {
        FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", replacement));
        fix.replace(call.callee(), fix.adapterName(replacement));
    }
}

void findOtherLossScaling(RuleContext& context) {
    reportReferences(context, [&](const Reference& reference) {
        const std::string_view name = reference.lastPart();
        const bool isTf1Scaling = isTf1Class(reference, "FixedLossScale") ||
                                  isTf1Class(reference, "DynamicLossScale") ||
                                  isTf1Class(reference, "MixedPrecisionLossScaleOptimizer");
        const bool isPorted =
            context.settings.target == Target::Tf1
                ? isTf1Scaling
                : context.settings.target == Target::Tf2 && reference.isUnder({"tf.keras.mixed_precision"});
        const bool scales =
            isTf1Scaling || name.ends_with("LossScaleOptimizer") || name == "enable_mixed_precision_graph_rewrite";
        return reference.call() && !reference.isUnder({"npu"}) && scales && !isPorted;
    });
}

}  // namespace

std::vector<Rule> lossScaleRules() {
    const Message overflow = msg("The NPU reports overflow by a flag, which only the adapter's loss scaling reads.");
    const Message saturation =
        msg("In saturation mode an overflow gives no Inf or NaN, so Keras's own loss scaling never sees it.");
    const Message unneeded = msg("Atlas A2, A3 and Ascend 950 give Inf and NaN by default, and do not need this.");
    const Message together = msg("The manager and the optimizer work only as a pair; check that both are ported.");
    return {
        {.id = "loss-scale-fixed",
         .kind = RuleClass::Review,
         .targets = tf1,
         .reason = overflow,
         .caveat = together,
         .example = "scale = tf.train.experimental.FixedLossScale(128)\n",
         .check = portFixedScale},
        {.id = "loss-scale-dynamic",
         .kind = RuleClass::Review,
         .effect = Effect::ChangesNumerics,
         .targets = tf1,
         .reason = overflow,
         .caveat = msg("The adapter's manager multiplies the scale by 0.8 after two overflows. TensorFlow divides the "
                       "scale by the multiplier after each overflow."),
         .example = "scale = tf.train.experimental.DynamicLossScale(increment_period=500)\n",
         .check = portDynamicScale},
        {.id = "loss-scale-optimizer",
         .kind = RuleClass::Review,
         .targets = tf1,
         .reason = overflow,
         .caveat = together,
         .example = "optimizer = tf.train.experimental.MixedPrecisionLossScaleOptimizer(inner, loss_scale=scale)\n",
         .check = portOptimizer},
        {.id = "keras-loss-scale",
         .kind = RuleClass::Review,
         .targets = tf2,
         .reason = saturation,
         .caveat = unneeded,
         .example = "optimizer = tf.keras.mixed_precision.LossScaleOptimizer(inner)\n",
         .check =
             [](RuleContext& context) {
                 portKerasOptimizer(context, "tf.keras.mixed_precision.LossScaleOptimizer", "NpuLossScaleOptimizer");
             }},
        {.id = "keras-loss-scale-experimental",
         .kind = RuleClass::Review,
         .targets = tf2,
         .reason = saturation,
         .caveat = msg("This class is in the adapter's source, but not in its manual."),
         .example = "optimizer = tf.keras.mixed_precision.experimental.LossScaleOptimizer(inner, \"dynamic\")\n",
         .check =
             [](RuleContext& context) {
                 portKerasOptimizer(context, "tf.keras.mixed_precision.experimental.LossScaleOptimizer",
                                    "NpuExperimentalLossScaleOptimizer");
             }},
        {.id = "loss-scale-manual",
         .level = Level::Warning,
         .reason = msg("Port this loss scaling by hand. In TensorFlow 1, use NPULossScaleOptimizer with one of the "
                       "adapter's managers. In TensorFlow 2, move to tf.keras.mixed_precision.LossScaleOptimizer, "
                       "validate, and port again."),
         .example = "optimizer = tf.train.experimental.enable_mixed_precision_graph_rewrite(inner)\n",
         .check = findOtherLossScaling},
    };
}

}  // namespace npuwb::rules
