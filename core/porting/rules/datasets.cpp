#include "core/porting/data_use.h"
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

/// A call that makes batches, and the expression that gives them.
struct Batching {
    Call call;
    std::optional<Argument> given;
    /// Null if the code does not show it.
    Node input;
    Node output;
    bool isOnDataset = true;
};

/// The batchings that may leave a short last batch.
std::vector<Batching> findBatchings(const RuleContext& context) {
    const Script& script = context.script;
    std::vector<Batching> found;
    for (const Call& call : script.methodCalls("batch")) {
        const ObjectKind kind = context.tracer.kindOf(call.receiver());
        const bool mayBeDataset = kind == ObjectKind::Unknown && script.nameOf(call.callee()).empty() &&
                                  script.imports({"tensorflow", "tensorflow_datasets"}) && !call.arguments().empty();
        if (kind == ObjectKind::Dataset || mayBeDataset) {
            found.push_back({call, call.find(1, "drop_remainder"), call.receiver(), call.node(), !mayBeDataset});
        }
    }
    for (const Call& call : methodCallsOn(context, ObjectKind::Dataset, "padded_batch")) {
        found.push_back({call, call.find(3, "drop_remainder"), call.receiver(), call.node()});
    }
    for (const Call& call : script.callsTo({"tf.data.experimental.map_and_batch", "tf.contrib.data.map_and_batch"})) {
        const Node apply = call.node().parent().is("argument_list") ? call.node().parent().parent() : Node();
        found.push_back({call, call.find(3, "drop_remainder"), Call(apply).receiver(), apply ? apply : call.node()});
    }
    std::erase_if(found, [](const Batching& batching) { return batching.given && batching.given->value.is("true"); });
    return found;
}

void proposeDropping(RuleContext& context, const Call& call, Message change, bool isOffered) {
    if (context.isBlockedByStar(call, "drop_remainder")) {
        return;
    }
    const Node name = call.callee().is("attribute") ? call.callee().field("attribute") : call.node();
    FixBuilder& fix =
        context.fixAs("batch-drop-remainder", {name.range().begin, call.node().range().end}, std::move(change));
    fix.addArgument(call, "drop_remainder=True");
    fix.fix.isOffered = isOffered;
}

void checkBatching(RuleContext& context, const Batching& batching) {
    const auto keep = [&](Message why) {
        context.reportAs("batch-remainder-kept", batching.call.list(), std::move(why));
    };
    const bool isEndless = repeatsWithoutEnd(context.tracer, batching.input);
    const bool mayFix = context.isGraphTarget() && context.settings.isOn("batch-drop-remainder");
    if (isEndless) {
        if (mayFix && !batching.given && batching.isOnDataset) {
            proposeDropping(context, batching.call, msg("Add drop_remainder=True, because the data repeats forever"),
                            false);
        }
        return;
    }
    if (batching.given) {
        return keep(batching.given->value.is("false") ? msg("The code asks to keep the last, short batch")
                                                      : msg("Whether the last batch is dropped depends on {}",
                                                            inQuotes(batching.given->value.text())));
    }
    if (!batching.isOnDataset) {
        return keep(
            msg("This may be the batch method of a dataset, but the code does not show the type of the object"));
    }
    const DataUse use = mayFix ? findDataUse(context.tracer, batching.output) : DataUse();
    if (!mayFix) {
        keep(msg("The last batch may be short"));
    } else if (use.evaluation) {
        keep(msg("This data is evaluated ({}), so no sample may be dropped", context.placeOf(use.evaluation)));
    } else {
        proposeDropping(context, batching.call,
                        use.isOnlyTraining ? msg("Add drop_remainder=True, because the data is used only for training")
                                           : msg("Add drop_remainder=True only if this data is used only for training"),
                        !use.isOnlyTraining);
    }
}

void checkBatchings(RuleContext& context) {
    for (const Batching& batching : findBatchings(context)) {
        checkBatching(context, batching);
    }
}

bool isRankQuery(const RuleContext& context, Node value) {
    return std::ranges::all_of(context.tracer.originsOf(value), [&](Node origin) {
        const std::string_view callee = context.script.calleeOf(origin);
        const bool isHorovod =
            context.settings.distributed == Distributed::Horovod && isAnyOf(callee, {"hvd.size", "hvd.rank"});
        return isHorovod || (callee.starts_with("npu.get_") && contains(callee, "rank")) ||
               contains(origin.text(), "RANK_SIZE") || contains(origin.text(), "RANK_ID");
    });
}

void shardByRank(RuleContext& context) {
    for (const Call& call : methodCallsOn(context, ObjectKind::Dataset, "shard")) {
        const std::optional<Argument> count = call.find(0, "num_shards");
        const std::optional<Argument> index = call.find(1, "index");
        if (!count || !index) {
            context.isBlockedByStar(call, count ? "index" : "num_shards");
        } else if (!isRankQuery(context, count->value) || !isRankQuery(context, index->value)) {
            const ShardPurpose purpose = purposeOfShard(context.tracer, call);
            if (purpose == ShardPurpose::Split) {
                continue;
            }
            FixBuilder& fix =
                context.fixAs("dataset-shard", call.list().range(),
                              msg("Take one slice for each rank instead of {}", inQuotes(call.list().text())));
            fix.fix.isOffered = purpose == ShardPurpose::Unknown;
            const std::string os = fix.standardModule("os");
            fix.replace(count->value, "int(" + os + R"(.getenv("RANK_SIZE", "1")))")
                .replace(index->value, "int(" + os + R"(.getenv("RANK_ID", "0")))");
        } else if (context.script.uses({"hvd.rank"})) {
            context.report(call.list(), msg("It already takes one slice for each rank"));
        }
    }
}

void findVariablesInPipelines(RuleContext& context) {
    const std::vector<Call> variables = context.script.callsTo(
        {"tf.Variable", "tf.get_variable", "tf.keras.backend.zeros", "tf.keras.backend.variable"});
    if (variables.empty()) {
        return;
    }
    std::vector<Node> stages;
    for (const std::string_view method : {"map", "flat_map", "interleave", "filter"}) {
        for (const Call& call : methodCallsOn(context, ObjectKind::Dataset, method)) {
            for (const Argument& argument : call.arguments()) {
                stages.insert(stages.end(), {argument.value, context.tracer.definitionOf(argument.value)});
            }
        }
    }
    for (std::size_t i = 0; i < stages.size(); ++i) {
        for (const Node call : stages[i].all("call")) {
            if (const Node helper = context.tracer.definitionOf(call.firstChild());
                helper && !isAmong(helper, stages)) {
                stages.push_back(helper);
            }
        }
    }
    for (const Call& call : variables) {
        const bool isInInputFunction = contains(enclosingFunction(call.node()).field("name").text(), "input_fn");
        if (isInInputFunction || std::ranges::any_of(stages, [&](Node stage) { return stage.contains(call.node()); })) {
            context.report(call.node(), Message::verbatim(context.script.nameOf(call.callee())));
        }
    }
}

}  // namespace

std::vector<Rule> datasetRules() {
    return {
        {.id = "batch-drop-remainder",
         .kind = RuleClass::Review,
         .effect = Effect::DropsData,
         .targets = graph,
         .reason = msg("A short last batch has a different shape, so the NPU compiles the graph again."),
         .caveat = msg(
             "The samples of the short last batch are dropped in each pass, unless the data repeats forever. If the "
             "code does not show that the data is for training, the fix is only offered and you must approve it."),
         .example = "train = tf.data.TFRecordDataset(paths).repeat().batch(64)\n",
         .check = checkBatchings},
        {.id = "batch-remainder-kept",
         .reason = msg("A short last batch makes the NPU compile the graph once more. The results stay right. To save "
                       "that time, pad the batch; dropping it would change evaluation metrics."),
         .example = "model.evaluate(tf.data.TFRecordDataset(paths).batch(64))\n",
         .check =
             [](RuleContext& context) {
                 // The rule batch-drop-remainder reports these findings too, so this rule checks only if that rule is
                 // off.
                 if (!context.settings.isOn("batch-drop-remainder")) {
                     checkBatchings(context);
                 }
             }},
        {.id = "dataset-shard",
         .kind = RuleClass::Review,
         .effect = Effect::DropsData,
         .modes = anyDistribution,
         .reason = msg("Each device must read its own slice of the data."),
         .caveat = msg("Each rank gets the slice with its own number. If the index does not refer to a worker, the fix "
                       "is only offered, because the call may split the data for another purpose."),
         .example = "data = tf.data.TFRecordDataset(paths).shard(workers, worker)\n",
         .check = shardByRank},
        {.id = "variable-in-preprocessing",
         .level = Level::Warning,
         .reason =
             msg("The input pipeline runs on the host and cannot use a variable on the NPU. Use a tensor instead. In "
                 "TensorFlow 2, you can also create the variable under the eager context.device('cpu:0')."),
         .example = "data = tf.data.Dataset.range(9).map(lambda x: x + tf.Variable(1))\n",
         .check = findVariablesInPipelines},
    };
}

}  // namespace npuwb::rules
