#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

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
        {.id = "eager-compat-mix",
         .level = Level::Error,
         .targets = {Target::Tf2, Target::CompatV1},
         .reason = msg("In one process, the adapter runs either eager code or sessions, but not both. Change the file "
                       "to use only one of them."),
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
