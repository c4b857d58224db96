#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

void findQueues(RuleContext& context) {
    reportReferences(context, [](const Reference& reference) {
        const std::string_view last = reference.lastPart();
        const bool isReader = reference.name == "tf." + std::string(last) && last.ends_with("Reader");
        const bool isQueueing = last.ends_with("input_producer") || contains(last, "queue_runner") ||
                                last == "QueueRunner" ||
                                isAnyOf(last, {"batch", "batch_join", "shuffle_batch", "shuffle_batch_join"}) ||
                                (last.starts_with("maybe_") && contains(last, "batch"));
        return isReader || (reference.isUnder({"tf.train"}) && isQueueing);
    });
}

void findFiniteChecks(RuleContext& context) {
    reportReferences(context, [](const Reference& reference) {
        return reference.isUnder({"tf"}) && isAnyOf(reference.lastPart(), {"is_finite", "is_nan", "is_inf"});
    });
}

void findOldControlFlow(RuleContext& context) {
    if (!context.script.uses({"tf.enable_control_flow_v2"})) {
        reportUses(context, {"tf.cond", "tf.case", "tf.while_loop"});
    }
}

}  // namespace

std::vector<Rule> graphFindings() {
    return {
        {.id = "queue-input",
         .level = Level::Error,
         .targets = graph,
         .reason = msg("Queue-based input is not supported. Use tf.data or placeholders; tf.train.batch works only "
                       "with num_threads=1."),
         .example = "names = tf.train.string_input_producer(paths)\n",
         .check = findQueues},
        {.id = "finite-check",
         .level = Level::Warning,
         .targets = tf1,
         .reason = msg("An NPU that saturates on overflow gives no Inf or NaN, so this check finds nothing. Let "
                       "NPULossScaleOptimizer check for overflow."),
         .example = "is_sound = tf.is_finite(gradient)\n",
         .check = findFiniteChecks},
        {.id = "control-flow-v1",
         .targets = tf1,
         .reason = msg("With dynamic shapes, call tf.enable_control_flow_v2() and tf.enable_resource_variables() "
                       "first. No other kind of branching is supported."),
         .example = "y = tf.cond(is_training, first, second)\n",
         .check = findOldControlFlow},
    };
}

}  // namespace npuwb::rules
