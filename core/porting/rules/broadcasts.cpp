#include <fmt/core.h>

#include "core/porting/rules/families.h"
#include "core/porting/rules/helper_functions.h"
#include "core/porting/rules/optimizers.h"

namespace npuwb::rules {
namespace {

// The adapter inlines a tf.function that is called while another is traced, so the helper calls a concrete one.
constexpr std::string_view broadcastingFunction = "with_npu_broadcast";
constexpr std::string_view broadcastingText = R"py((optimizer):
	"""Give all ranks the weights of rank 0 before this optimizer first changes them."""
	import tensorflow as tf

	apply_gradients, sent = optimizer.apply_gradients, set()

	@tf.autograph.experimental.do_not_convert
	def broadcast_and_apply(grads_and_vars, *args, **kwargs):
		pairs = list(grads_and_vars)
		weights, graph = [weight for _, weight in pairs], tf.compat.v1.get_default_graph()
		# The step also reads frozen weights and statistics. All ranks capture them in the same order.
		while hasattr(graph, "outer_graph"):
			read = {{id(weight.handle): weight for weight in graph._watched_variables if weight.dtype.is_floating}}
			weights += [read[id(handle)] for handle in graph.external_captures if id(handle) in read]
			graph = graph.outer_graph
		# This runs outside the graph that is being traced, so it runs once, before that graph.
		with tf.init_scope():
			unsent = {{weight._unique_id: weight for weight in weights if weight._unique_id not in sent}}
			fresh = [weight for weight in unsent.values() if weight.is_initialized()]
			if fresh:
				tf.function(lambda: {}(fresh)).get_concrete_function()()
				sent.update(weight._unique_id for weight in fresh)
		return apply_gradients(pairs, *args, **kwargs)

	optimizer.apply_gradients = broadcast_and_apply
	return optimizer)py";

constexpr std::string_view broadcastOperation = "npu_broadcast_variables";
constexpr std::string_view broadcastOperationText = R"py((root_rank):
	"""Make the operation that gives all ranks the variables of one rank."""
	import os

	import tensorflow.compat.v1 as tf

	if int(os.getenv("RANK_SIZE", os.getenv("CM_WORKER_SIZE", "1"))) == 1:
		return tf.no_op()
	return tf.group([tf.assign(weight, {}([weight], root_rank)[0]) for weight in tf.global_variables()]))py";

std::string defineWithBroadcast(const RuleContext& context, FixBuilder& fix, std::string_view name,
                                std::string_view text) {
    return defineHelper(context, fix, name, fmt::format(fmt::runtime(text), fix.adapterName("broadcast")));
}

bool broadcastsByHand(const RuleContext& context) {
    return std::ranges::any_of(context.script.references(), [](const Reference& reference) {
        return reference.isUnder({"npu.broadcast", "npu.grouping_broadcast", "npu.broadcast_keras_model",
                                  "npu.broadcast_global_variables"}) &&
               !isInHelper(reference.node, broadcastingFunction) && !isInHelper(reference.node, broadcastOperation);
    });
}

void broadcastBeforeFirstUpdate(RuleContext& context) {
    std::vector<Node> optimizers = optimizersToAverage(context);
    for (const Call& call : context.script.callsTo({"npu.npu_distributed_keras_optimizer_wrapper"})) {
        if (!isCallOfHelper(call.node().parent().parent(), broadcastingFunction)) {
            optimizers.push_back(call.node());
        }
    }
    if (broadcastsByHand(context)) {
        return;
    }
    const Message change = msg("Broadcast the weights before this optimizer's first update");
    for (const Node optimizer : optimizers) {
        FixBuilder& fix = context.fix(optimizer, change);
        const std::string helper = defineWithBroadcast(context, fix, broadcastingFunction, broadcastingText);
        if (!optimizer.is("argument_list")) {
            wrapAtDepth(fix, optimizer, helper + "(", ")", -1);
            continue;
        }
        // The default optimizer has no expression that two fixes could wrap, so this fix adds both the broadcast and
        // the averaging.
        fix.addArgument(Call(optimizer.parent()), "optimizer=" + helper + "(" +
                                                      fix.adapterName("npu_distributed_keras_optimizer_wrapper") +
                                                      "(\"rmsprop\"))");
    }
}

void portHorovodBroadcast(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"hvd.broadcast_global_variables"})) {
        // Horovod's Keras function of this name runs the operation too.
        const auto isKeras = [](const Import& entry) {
            return isWithin(entry.path, {"horovod.keras", "horovod.tensorflow.keras"});
        };
        if (std::ranges::none_of(context.script.names().imports(), isKeras)) {
            FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", broadcastOperation));
            fix.replace(call.callee(), defineWithBroadcast(context, fix, broadcastOperation, broadcastOperationText));
        }
    }
}

bool initialisesVariables(const RuleContext& context, Node fetches) {
    const Names initialisers = {"tf.global_variables_initializer", "tf.initialize_all_variables",
                                "tf.initializers.global_variables"};
    return std::ranges::any_of(context.tracer.originsOf(fetches), [&](Node origin) {
        return std::ranges::any_of(origin.all("call"),
                                   [&](Node call) { return isAnyOf(context.script.calleeOf(call), initialisers); });
    });
}

bool updatesVariables(const RuleContext& context, Node fetches, int depth = 0) {
    constexpr int deepest = 4;
    const auto updates = [&](Node part) { return updatesVariables(context, part, depth + 1); };
    return depth < deepest && std::ranges::any_of(context.tracer.originsOf(fetches), [&](Node origin) {
               if (!origin.is("call")) {
                   return origin.isAnyOf({"list", "tuple", "dictionary", "pair"}) &&
                          std::ranges::any_of(origin.children(), updates);
               }
               return isAnyOf(origin.firstChild().field("attribute").text(), {"minimize", "apply_gradients"}) ||
                      makesStepInLibrary(context, origin) ||
                      (context.script.calleeOf(origin) == "tf.group" &&
                       std::ranges::any_of(Call(origin).arguments(), updates, &Argument::value));
           });
}

/// What a session runs, in whichever file.
struct SessionWork {
    bool initialises = false;
    bool updates = false;
    bool broadcasts = false;
};

SessionWork workOf(const RuleContext& context, Node session) {
    SessionWork work;
    for (const Call& run : methodCallsInProject(context, "run")) {
        const auto fetches = run.find(0, "fetches");
        if (fetches && isAmong(session, context.tracer.originsOf(run.receiver()))) {
            work.initialises |= initialisesVariables(context, fetches->value);
            work.updates |= updatesVariables(context, fetches->value);
            work.broadcasts |= contains(lowerCase(fetches->value.text()), "broadcast") &&
                               Script::of(run.node()).uses({"npu.broadcast", "hvd.broadcast_global_variables"});
        }
    }
    return work;
}

/// Broadcasts after each `session.run(initialiser)`, and returns whether there was one.
bool broadcastAfterInitialising(RuleContext& context, Node session) {
    bool isFound = false;
    // A finalised graph takes no more operations.
    if (!context.settings.isOn("session-broadcast") || !context.script.methodCalls("finalize").empty()) {
        return false;
    }
    for (const Call& run : context.script.methodCalls("run")) {
        const Node statement = run.node().parent();
        const auto fetches = run.find(0, "fetches");
        const std::vector<Node> origins = context.tracer.originsOf(run.receiver());
        // If the broadcast ran only under a condition, some ranks might not take part.
        const bool isInLine = statement.is("expression_statement") && statement.nextSibling() &&
                              !statement.parent().parent().isAnyOf({"else_clause", "elif_clause", "except_clause"}) &&
                              (!statement.parent().parent().is("if_statement") || statement.parent().contains(session));
        if (fetches && isInLine && isAmong(session, origins) && initialisesVariables(context, fetches->value)) {
            FixBuilder& fix = context.fixAs("session-broadcast", run.node().range(),
                                            msg("Broadcast the variables after initialising them"));
            const std::string helper = defineWithBroadcast(context, fix, broadcastOperation, broadcastOperationText);
            fix.insertBefore(statement.nextSibling(), {std::string(run.callee().text()) + "(" + helper + "(0))"}, 0);
            isFound = true;
        }
    }
    return isFound;
}

void findUnbroadcastSessions(RuleContext& context) {
    const Script& script = context.script;
    const auto isBroadcast = [](Node call) { return isCallOfHelper(call, broadcastOperation); };
    if (broadcastsByHand(context) || script.uses({"hvd.broadcast_global_variables"}) ||
        std::ranges::any_of(script.module().all("call"), isBroadcast)) {
        return;
    }
    const bool updates = !script.methodCalls("minimize").empty() || !script.methodCalls("apply_gradients").empty();
    const bool initialises =
        !script.callsTo({"tf.global_variables_initializer", "tf.initialize_all_variables"}).empty();
    for (const Call& call : script.callsTo({"tf.Session", "tf.InteractiveSession"})) {
        const SessionWork work = workOf(context, call.node());
        const bool trains = updates || work.updates;
        // A session that does not train may be opened by one rank alone, which would wait for the others.
        if ((trains || initialises || work.initialises) && !work.broadcasts &&
            !flowsInto(context, call.node(), {"tf.keras.backend.set_session"}) &&
            !(trains && broadcastAfterInitialising(context, call.node()))) {
            context.report(call.node(), msg("Nothing broadcasts the variables in this session"));
        }
    }
    if (script.uses({"hvd.BroadcastGlobalVariablesHook", "npu.NPUBroadcastGlobalVariablesHook"})) {
        return;
    }
    std::vector<Call> others = methodCallsOn(context, ObjectKind::KerasModel, "train_on_batch");
    std::vector<Call> sessions = methodCallsOn(context, ObjectKind::Supervisor, "managed_session");
    std::ranges::copy(script.callsTo({"tf.train.MonitoredSession", "tf.train.SingularMonitoredSession"}),
                      std::back_inserter(sessions));
    std::ranges::copy_if(sessions, std::back_inserter(others),
                         [&](const Call& call) { return updates || workOf(context, call.node()).updates; });
    for (const Call& call : others) {
        context.report(call.node(), msg("Nothing broadcasts the variables before this call"));
    }
}

}  // namespace

std::vector<Rule> broadcastRules() {
    const Message sameStart = msg("All ranks must start from the same values.");
    return {
        {.id = "strategy-broadcast",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = tf2,
         .modes = tfStrategy,
         .reason = msg("All ranks must start from the same values. The adapter's broadcast callback sends nothing. Its "
                       "scope wrapper misses weights that are built late, or that are trained inside the scope."),
         .example = "optimizer = tf.keras.optimizers.SGD(0.1)\n",
         .check = broadcastBeforeFirstUpdate},
        {.id = "hvd-broadcast-variables",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = graph,
         .modes = horovod,
         .reason = sameStart,
         .example = "import horovod.tensorflow as hvd\n\nsess.run(hvd.broadcast_global_variables(0))\n",
         .check = portHorovodBroadcast},
        {.id = "broadcast-manual",
         .level = Level::Error,
         .targets = graph,
         .modes = anyDistribution,
         .reason = msg("Run hccl_ops.broadcast on the variables after initialising them, or the ranks start from "
                       "different values."),
         .example = "with tf.Session() as sess:\n    sess.run(tf.global_variables_initializer())\n",
         .check = findUnbroadcastSessions},
        {.id = "session-broadcast",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = graph,
         .modes = anyDistribution,
         .reason = sameStart,
         .caveat =
             msg("Every rank must reach this line. If a checkpoint is restored later, every rank must restore it."),
         .example = "step = optimizer.minimize(loss)\nsess = tf.Session()\n"
                    "sess.run(tf.global_variables_initializer())\nsess.run(step)\n"},
    };
}

}  // namespace npuwb::rules
