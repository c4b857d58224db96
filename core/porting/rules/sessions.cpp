#include "core/porting/header_place.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/npu_config.h"

namespace npuwb::rules {
namespace {

void configureSessions(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.Session", "tf.InteractiveSession"})) {
        portConfigArgument(context, call, 2, sessionHelper);
    }
    for (const Call& call : context.script.callsTo({"tf.train.MonitoredTrainingSession"})) {
        portConfigArgument(context, call, 9, sessionHelper);
    }
    for (const Call& call : context.script.callsTo({"tf.train.SingularMonitoredSession"})) {
        portConfigArgument(context, call, 3, sessionHelper);
    }
    for (const Call& call : context.script.callsTo({"tf.train.ChiefSessionCreator", "tf.train.WorkerSessionCreator"})) {
        portConfigArgument(context, call, 2, sessionHelper);
    }
    for (const std::string_view method : {"managed_session", "prepare_or_wait_for_session"}) {
        for (const Call& call : methodCallsOn(context, ObjectKind::Supervisor, method)) {
            portConfigArgument(context, call, 1, sessionHelper);
        }
    }
}

void wrapOptions(RuleContext& context, std::string_view type, const std::string& parameter) {
    const std::string helper = "npu_" + parameter;
    for (const Call& call : context.script.callsTo({type})) {
        if (flowsInto(context, call.node(), {"npu." + helper})) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Wrap it in {}", helper));
        fix.wrap(call.node(), fix.adapterName(helper) + "(" + parameter + "=");
    }
}

void keepGrapplerPasses(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.config.optimizer.set_experimental_options"})) {
        const std::optional<Argument> options = call.find(0, "options");
        if (options ? context.script.nameOf(options->value) == "npu.experimental_options"
                    : context.isBlockedByStar(call, "options")) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Pass the adapter's experimental_options"));
        fix.setArgument(call, 0, "options", fix.adapterName("experimental_options"));
        if (options) {
            context.reportAs("argument-dropped", call.node(),
                             msg("{} discards {}", "grappler-options", inQuotes(options->value.text())));
        }
    }
}

void openKerasSession(RuleContext& context) {
    const Script& script = context.script;
    const auto needsSession = [](const Reference& reference) {
        return reference.isUnder({"tf.keras"}) &&
               !reference.isUnder({"tf.keras.datasets", "tf.keras.preprocessing", "tf.keras.utils"});
    };
    const Traits run = context.settings.reach->ofRun(context.fileNumber());
    const bool usesKeras = std::ranges::any_of(script.references(), needsSession) ||
                           (run.hasAny(Traits::BuildsKerasModel) && !run.hasAny(Traits::RunsKerasItself));
    if (!context.isEntry() || !usesKeras || script.uses({"npu.set_keras_session_npu_config"})) {
        return;
    }
    // If the script gives Keras its own session, the rule session-config ports that session.
    if (!script.callsTo({"tf.keras.backend.set_session"}).empty()) {
        return;
    }
    const Node start = findStartOfWork(context, {"tf.keras"});
    if (!start) {
        return;
    }
    FixBuilder& fix = context.fixAs("keras-session", {start.range().begin, start.range().begin},
                                    msg("Give Keras an NPU session, and close it at exit"));
    const std::string session = fix.freshName("npu_keras_sess");
    std::vector<std::string> lines = {
        session + " = " + fix.adapterName("set_keras_session_npu_config") + "(" + configForMode(context, fix) + ")",
        fix.standardModule("atexit") + ".register(" + fix.adapterName("close_session") + ", " + session + ")"};
    if (needsMainGuard(context, start) && columnOf(context.source(), start.range().begin) == 1) {
        lines = {"if __name__ == \"__main__\":", "    " + lines[0], "    " + lines[1]};
    }
    fix.insertBefore(start, lines, 2);
}

void keepSessionWhenClearing(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.keras.backend.clear_session"})) {
        FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", "npu_clear_session"));
        fix.replace(call.node(), fix.adapterName("npu_clear_session") + "(" + configForMode(context, fix) + ")");
    }
}

void findUnclosedSessions(RuleContext& context) {
    std::vector<Node> released;
    const auto release = [&](Node expression) {
        std::ranges::copy(context.tracer.originsOf(expression), std::back_inserter(released));
    };
    const std::vector<Call> sessions = context.script.callsTo({"tf.Session", "tf.InteractiveSession"});
    if (sessions.empty()) {
        return;
    }
    for (const Call& call : context.script.methodCalls("close")) {
        release(call.receiver());
    }
    for (const Node item : context.script.module().all("with_item")) {
        release(item.firstChild().is("as_pattern") ? item.firstChild().firstChild() : item.firstChild());
    }
    // If the session is returned, the caller must close it.
    for (const Node statement : context.script.module().all("return_statement")) {
        release(statement.firstChild());
    }
    for (const Call& call : sessions) {
        if (!isAmong(call.node(), released) &&
            !flowsInto(context, call.node(), {"npu.close_session", "contextlib.closing"})) {
            context.report(call.node(), msg("This session is never closed"));
        }
    }
}

}  // namespace

std::vector<Rule> sessionRules() {
    return {
        {.id = "session-config",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason =
             msg("npu_config_proto adds the NpuOptimizer entry. It also changes the config that it gets: it turns "
                 "remapping, memory optimisation, XLA and placement logging off, and turns soft placement on."),
         .example = "with tf.Session(config=settings) as sess:\n    sess.run(step)\n",
         .check = configureSessions},
        {.id = "graph-options",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("XLA must be off on the NPU."),
         .example = "options = tf.GraphOptions(infer_shapes=True)\n",
         .check = [](RuleContext& context) { wrapOptions(context, "tf.GraphOptions", "graph_options"); }},
        {.id = "optimizer-options",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("XLA must be off on the NPU."),
         .example = "options = tf.OptimizerOptions(global_jit_level=1)\n",
         .check = [](RuleContext& context) { wrapOptions(context, "tf.OptimizerOptions", "optimizer_options"); }},
        {.id = "grappler-options",
         .kind = RuleClass::Review,
         .targets = graph,
         .reason = msg("The adapter needs model pruning and seven of Grappler's passes to stay on."),
         .caveat = msg("The script's own options are discarded."),
         .example = "tf.config.optimizer.set_experimental_options({\"constant_folding\": False})\n",
         .check = keepGrapplerPasses},
        {.id = "keras-session",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("Keras needs a session on the NPU. The session is closed at exit, also after sys.exit and "
                       "app.run. In this session, Keras has no loss scaling or dynamic learning rate."),
         .example = "if __name__ == \"__main__\":\n    model = tf.keras.Sequential()\n",
         .check = openKerasSession},
        {.id = "keras-clear-session",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("clear_session discards the NPU session. npu_clear_session opens a new one."),
         .example = "tf.keras.backend.clear_session()\n",
         .check = keepSessionWhenClearing},
        {.id = "session-not-closed",
         .targets = graph,
         .reason = msg("The NPU's resources are freed when the session closes. Use a with block, or call close()."),
         .example = "sess = tf.Session()\nsess.run(step)\n",
         .check = findUnclosedSessions},
    };
}

}  // namespace npuwb::rules
