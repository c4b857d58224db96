#include "core/porting/header_place.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/npu_config.h"

namespace npuwb::rules {
namespace {

void startCollectives(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"hvd.init"})) {
        context.fix(call.node(), msg("Remove the call")).removeCall(call);
        if (const Node branch = call.node().enclosing({"if_statement"});
            branch && branch != findMainGuard(context.script.module())) {
            context.reportAs("start-order", call.node(),
                             msg("The original code started Horovod only under a condition, but init_resource always "
                                 "runs, and it runs first"));
        }
        if (!call.arguments().empty()) {
            context.reportAs("argument-dropped", call.node(),
                             msg("{} discards {}", "hvd-init", inQuotes(call.list().text())));
        }
    }
    // A file that starts Horovod at its top level and is not imported is a script, even without a main guard.
    const auto isAtTopLevel = [](const Call& call) { return !enclosingFunction(call.node()); };
    const bool isScript =
        context.isEntry() ||
        (!context.isImported() && std::ranges::any_of(context.script.callsTo({"hvd.init"}), isAtTopLevel));
    const Node start = isScript && !context.script.uses({"npu.init_resource", "npu.initialize_system"})
                           ? findStartOfWork(context, {"hvd", "tf.keras"})
                           : Node();
    if (!start) {
        return;
    }
    FixBuilder& fix = context.fixAs("hvd-init", {start.range().begin, start.range().begin},
                                    msg("Start collective communication, and shut it down at exit"));
    const std::string session = fix.freshName("npu_sess");
    const std::string shutdown = fix.freshName("npu_shutdown");
    const std::string atExit = fix.standardModule("atexit") + ".register(";
    // Exit handlers run in reverse order: Keras's session closes, then the shutdown runs, then the shutdown's own
    // session closes.
    fix.insertBefore(start, {session + ", " + shutdown + " = " + fix.adapterName("init_resource") + "(" +
                                 configForMode(context, fix) + ")",
                             atExit + fix.adapterName("close_session") + ", " + session + ")",
                             atExit + fix.adapterName("shutdown_resource") + ", " + session + ", " + shutdown + ")"});
}

void askAdapterForRanks(RuleContext& context) {
    static const std::map<std::string_view, std::string_view> helpers = {{"hvd.rank", "get_npu_rank_id"},
                                                                         {"hvd.local_rank", "get_npu_local_rank_id"},
                                                                         {"hvd.size", "get_npu_rank_size"},
                                                                         {"hvd.local_size", "get_npu_local_rank_size"}};
    for (const Reference& reference : context.script.references()) {
        if (const auto helper = helpers.find(reference.name); helper != helpers.end()) {
            FixBuilder& fix = context.fix(reference.node, msg("Call {} instead", helper->second));
            fix.replace(reference.node, fix.adapterName(helper->second));
            if (reference.call() && !context.isEntry() && context.isImported() &&
                !reference.node.enclosing({"block", "lambda"})) {
                context.reportAs(
                    "start-order", reference.node,
                    msg("This runs at import, before the entry script calls init_resource. Move it into a function"));
            }
        }
    }
}

/// Replaces the callee and keeps only the first argument, whose keyword is the same on both sides.
template <typename Finish>
void replaceKeepingFirst(RuleContext& context, Names names, std::string_view replacement, std::string_view parameter,
                         const Finish& finish) {
    for (const Call& call : context.script.callsTo(names)) {
        const std::optional<Argument> first = call.find(0, parameter);
        if (!first) {
            context.isBlockedByStar(call, parameter);
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Call {} instead", replacement));
        fix.replace(call.callee(), fix.adapterName(replacement));
        context.dropArguments(fix, call, first);
        finish(fix, *first);
    }
}

void averageGradients(RuleContext& context) {
    replaceKeepingFirst(context, {"hvd.DistributedOptimizer"}, "npu_distributed_optimizer_wrapper", "optimizer",
                        [](FixBuilder&, const Argument&) {});
}

void broadcastByHook(RuleContext& context) {
    replaceKeepingFirst(context, {"hvd.BroadcastGlobalVariablesHook"}, "NPUBroadcastGlobalVariablesHook", "root_rank",
                        [](FixBuilder& fix, const Argument& root) {
                            const std::size_t end = root.node.range().end;
                            fix.replace(TextRange{end, end}, (root.keyword.empty() ? ", int(" : ", index=int(") +
                                                                 fix.standardModule("os") +
                                                                 R"(.getenv("RANK_ID", "0")))");
                        });
}

void broadcastByCallback(RuleContext& context) {
    replaceKeepingFirst(
        context,
        {"hvd.callbacks.BroadcastGlobalVariablesCallback", "hvd.keras.callbacks.BroadcastGlobalVariablesCallback"},
        "NPUBroadcastGlobalVariablesCallback", "root_rank", [](FixBuilder&, const Argument&) {});
}

/// The fix that rewrites or discards a piece of code.
std::optional<std::size_t> fixRemoving(RuleContext& context, Node code) {
    for (std::size_t index = context.fixes().size(); index-- > 0;) {
        const FixBuilder& fix = context.fixes()[index];
        if (std::ranges::any_of(fix.fix.edits,
                                [&](const TextEdit& edit) { return edit.range.contains(code.range()); }) ||
            std::ranges::any_of(fix.removedStatements, [&](Node statement) { return statement.contains(code); })) {
            return index;
        }
    }
    return std::nullopt;
}

/// The fixes that together remove every use of an import; nothing if one is left.
std::optional<std::vector<std::size_t>> fixesFreeing(RuleContext& context, const Import& entry) {
    if (entry.name.empty() || !isWithin(entry.path, {"horovod"}) ||
        isWithin(entry.path, {"horovod.torch", "horovod.mxnet"})) {
        return std::nullopt;
    }
    std::vector<std::size_t> fixes;
    for (const Node use : context.script.names().uses()) {
        if (use.text() != entry.name ||
            std::ranges::count(context.script.names().bindingsReaching(use), entry.item, &Binding::node) == 0) {
            continue;
        }
        const std::optional<std::size_t> fix = fixRemoving(context, use);
        if (!fix) {
            return std::nullopt;
        }
        fixes.push_back(*fix);
    }
    return fixes;
}

void removeImports(RuleContext& context) {
    const std::vector<Import>& imports = context.script.names().imports();
    for (auto first = imports.begin(); first != imports.end();) {
        const auto end = std::find_if(first, imports.end(),
                                      [&](const Import& entry) { return entry.statement != first->statement; });
        std::vector<std::size_t> freeing;
        std::vector<std::string> kept;
        for (auto entry = first; entry != end; ++entry) {
            if (const auto fixes = fixesFreeing(context, *entry)) {
                freeing.insert(freeing.end(), fixes->begin(), fixes->end());
            } else {
                kept.emplace_back(entry->item.text());
            }
        }
        if (std::ssize(kept) < end - first) {
            FixBuilder& fix = context.fix(first->statement, msg("Remove the Horovod import"));
            fix.fix.onlyWith = freeing;
            kept.empty()
                ? fix.removeStatement(first->statement)
                : fix.replace(TextRange{first->item.range().begin, std::prev(end)->item.range().end}, join(kept, ", "));
        }
        first = end;
    }
}

void findUnportedNames(RuleContext& context) {
    reportReferences(context, [&](const Reference& reference) {
        return reference.isUnder({"hvd", "horovod"}) && !reference.isUnder({"horovod.torch", "horovod.mxnet"}) &&
               !fixRemoving(context, reference.node);
    });
}

}  // namespace

std::vector<Rule> horovodRules() {
    const std::string hvd = "import horovod.tensorflow as hvd\n\n";
    const Message sameStart = msg("All ranks must start from the same values.");
    return {
        {.id = "hvd-init",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = graph,
         .modes = horovod,
         .reason = msg("init_resource starts collective communication. It must run before the code asks for a rank."),
         .example = hvd + "if __name__ == \"__main__\":\n    hvd.init()\n    train()\n",
         .check = startCollectives},
        {.id = "hvd-rank-size",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = graph,
         .modes = horovod,
         .reason = msg("HCCL gives the same values. Before init_resource has run, the rank is 0 and the size is 1, and "
                       "no error is shown."),
         .example = hvd + "rate = 0.1 * hvd.size()\n",
         .check = askAdapterForRanks},
        {.id = "hvd-optimizer",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .effect = Effect::ChangesNumerics,
         .targets = graph,
         .modes = horovod,
         .reason = msg("The wrapper averages the gradients of all ranks."),
         .caveat = msg("The adapter's wrapper has no op, compression or backward_passes_per_step. Training changes if "
                       "the script sets one of them."),
         .example = hvd + "optimizer = hvd.DistributedOptimizer(inner, op=hvd.Adasum)\n",
         .check = averageGradients},
        {.id = "hvd-broadcast-hook",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = graph,
         .modes = horovod,
         .reason = sameStart,
         .example = hvd + "hooks = [hvd.BroadcastGlobalVariablesHook(0)]\n",
         .check = broadcastByHook},
        {.id = "hvd-broadcast-callback",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .targets = graph,
         .modes = horovod,
         .reason = sameStart,
         .example = hvd + "callbacks = [hvd.callbacks.BroadcastGlobalVariablesCallback(0)]\n",
         .check = broadcastByCallback},
        // These two look at what the rules above have done.
        {.id = "hvd-import",
         .kind = RuleClass::Safe,
         .targets = graph,
         .modes = horovod,
         .reason = msg("HCCL replaces Horovod. The import stays while any code still uses Horovod."),
         .example = hvd + "print(hvd.rank())\n",
         .check = removeImports},
        {.id = "hvd-unported",
         .level = Level::Error,
         .targets = graph,
         .modes = horovod,
         .reason = msg("Port this by hand. Change allreduce, allgather and broadcast to the same names in hccl_ops, "
                       "alltoall to hccl_ops.all_to_all_v, and shutdown to npu_ops.shutdown_system."),
         .example = hvd + "total = hvd.allreduce(loss)\n",
         .check = findUnportedNames},
    };
}

}  // namespace npuwb::rules
