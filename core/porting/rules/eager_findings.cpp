#include "core/porting/graph_tracing.h"
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

void findLoopsToOffload(RuleContext& context) {
    const Script& script = context.script;
    if (script.uses({"npu.set_npu_loop_size"}) || contains(context.source().text(), "NPU_LOOP_SIZE")) {
        return;
    }
    const auto drawsFromIterator = [](Node call) {
        return call.firstChild().text() == "next" || call.firstChild().field("attribute").text() == "get_next";
    };
    for (const Node loop : script.module().all("for_statement")) {
        if (script.calleeOf(loop.field("right")) == "tf.range" &&
            std::ranges::any_of(loop.field("body").all("call"), drawsFromIterator) &&
            !mayRunEagerly(context.tracer, loop)) {
            context.report(loop, msg("This loop can run on the NPU as a whole"));
        }
    }
    for (const Call& call : script.methodCalls("compile")) {
        for (const Argument& argument : call.arguments()) {
            if (argument.keyword.ends_with("steps_per_execution") && argument.value.text() != "1") {
                context.report(argument.node, Message::verbatim(argument.node.text()));
            }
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
        {.id = "loop-offload",
         .targets = tf2,
         .reason = msg("To keep the loop on the NPU, set NPU_LOOP_SIZE before the import, or call "
                       "npu.set_npu_loop_size, with the number of steps in one call."),
         .example =
             "@tf.function\ndef steps(batches, count):\n    for _ in tf.range(count):\n        step(next(batches))\n",
         .check = findLoopsToOffload},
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
