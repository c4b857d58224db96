#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

/// Split at underscores and where the case changes.
bool namesEvaluation(std::string_view name) {
    std::string spaced;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const auto isUpper = [&](std::size_t at) { return at < name.size() && name[at] >= 'A' && name[at] <= 'Z'; };
        const bool startsWord = i > 0 && isUpper(i) && (!isUpper(i - 1) || (i + 1 < name.size() && name[i + 1] >= 'a'));
        spaced.append(startsWord || isDigit(name[i]) ? " " : "").push_back(name[i]);
    }
    return std::ranges::any_of(wordsOf(spaced), [](const std::string& word) {
        return isAnyOf(word, {"eval",      "evaluate",  "evaluation", "val",     "valid",      "validate", "validation",
                              "dev",       "test",      "testing",    "predict", "prediction", "infer",    "inference",
                              "evaluator", "predictor", "testset",    "valset",  "validset",   "devset",   "evalset"});
    });
}

/// What a chain of dataset methods starts from: a variable, or the arguments of the call that makes the dataset.
bool startsFromEvaluation(const RuleContext& context, Node dataset) {
    for (dataset = withoutParentheses(dataset); dataset.is("call") && Call(dataset).receiver() &&
                                                context.script.calleeOf(dataset).empty() &&
                                                Call(dataset).receiver().text() != "self";) {
        dataset = withoutParentheses(Call(dataset).receiver());
    }
    return std::ranges::any_of(dataset.all("identifier"), [](Node name) { return namesEvaluation(name.text()); });
}

bool namesTraining(Node code) {
    return std::ranges::any_of(wordsOf(code.text()), [](const std::string& word) {
        return isAnyOf(word, {"train", "training"});
    });
}

/// The variable that gets a value, also where several are assigned at once.
Node variableGetting(Node value) {
    const Node values = value.parent();
    if (!values.isAnyOf({"expression_list", "tuple"})) {
        return assignmentTargetOf(value);
    }
    const std::vector<Node> items = values.children();
    const Node target = assignmentTargetOf(values);
    const std::vector<Node> targets = target.children();
    return targets.size() == items.size()
               ? targets[static_cast<std::size_t>(std::ranges::find(items, value) - items.begin())]
               : target;
}

bool goesToEvaluation(Node whole) {
    while (isAnyOf(whole.role(), {"object", "function"}) ||
           whole.parent().isAnyOf({"parenthesized_expression", "lambda"})) {
        whole = whole.parent();
    }
    const Node consumer = whole.parent().is("keyword_argument") ? whole.parent().firstChild()
                          : whole.parent().is("argument_list") ? whole.parent().parent().firstChild().field("attribute")
                                                               : Node();
    return namesEvaluation(variableGetting(whole).text()) || namesEvaluation(consumer.text());
}

/// As in `if mode == EVAL:`, `if not is_training:` and the `else` of `if is_training:`.
bool isInEvaluationBranch(Node code) {
    for (Node block = code.enclosing({"block"}); block; block = block.enclosing({"block"})) {
        const bool isElse = block.parent().is("else_clause");
        const Node condition =
            withoutParentheses((isElse ? block.parent().parent() : block.parent()).field("condition"));
        const bool isNegated = (condition.is("not_operator") || contains(condition.text(), "!=")) != isElse;
        if (isNegated ? namesTraining(condition) : namesEvaluation(condition.text())) {
            return true;
        }
    }
    return false;
}

bool servesEvaluation(const RuleContext& context, Node function) {
    const auto passesIt = [&](const Call& call) {
        return std::ranges::any_of(call.arguments(), [&](const Argument& argument) {
            return context.tracer.definitionOf(argument.value) == function;
        });
    };
    return std::ranges::any_of(context.tracer.usesOf(function), goesToEvaluation) ||
           std::ranges::any_of(context.script.methodCalls("evaluate"), passesIt) ||
           std::ranges::any_of(context.script.methodCalls("predict"), passesIt) ||
           std::ranges::any_of(context.script.callsTo({"tf.estimator.EvalSpec"}), passesIt);
}

bool isEvaluationData(const RuleContext& context, Node batching, Node dataset) {
    const auto scopeAround = [](Node code) { return code.enclosing({"function_definition", "class_definition"}); };
    for (Node scope = scopeAround(batching); scope; scope = scopeAround(scope)) {
        if (namesEvaluation(scope.field("name").text())) {
            return true;
        }
    }
    // Code that is named for training may well sit in a function that also serves evaluation.
    const Node function = enclosingFunction(batching);

    const bool isForTraining = namesTraining(dataset) ||
                               namesTraining(statementOf(batching).firstChild().field("left")) ||
                               (namesTraining(batching.enclosing({"block"}).parent().field("condition")));
    return goesToEvaluation(batching) || startsFromEvaluation(context, dataset) || isInEvaluationBranch(batching) ||
           (function && !isForTraining && servesEvaluation(context, function));
}

/// Nothing if the fix can be made; otherwise why a short batch stays possible.
Message whyKept(const RuleContext& context, const std::optional<Argument>& given, bool isTraced, bool isEvaluation) {
    if (given) {
        return given->value.is("false")
                   ? msg("The code asks to keep the last, short batch")
                   : msg("Whether the last batch is dropped depends on {}", inQuotes(given->value.text()));
    }
    if (!isTraced) {
        return msg("This may be a dataset's batch, but the file does not show what it is called on");
    }
    if (isEvaluation) {
        return msg("This is evaluation data, of which no sample may be dropped");
    }
    return context.isGraphTarget() ? Message() : msg("The last batch may be short");
}

template <typename Visit>
void forEachBatching(RuleContext& context, const Visit& visit) {
    const Script& script = context.script;
    for (const Call& call : script.methodCalls("batch")) {
        const ObjectKind kind = context.tracer.kindOf(call.receiver());
        const bool mayBeDataset = kind == ObjectKind::Unknown && script.nameOf(call.callee()).empty() &&
                                  script.imports({"tensorflow", "tensorflow_datasets"}) && !call.arguments().empty();
        const std::optional<Argument> given = call.find(1, "drop_remainder");
        if ((kind == ObjectKind::Dataset || mayBeDataset) && !(given && given->value.is("true"))) {
            visit(call,
                  whyKept(context, given, !mayBeDataset, isEvaluationData(context, call.node(), call.receiver())));
        }
    }
    for (const Call& call : script.callsTo({"tf.data.experimental.map_and_batch", "tf.contrib.data.map_and_batch"})) {
        const Node apply = call.node().parent().is("argument_list") ? call.node().parent().parent() : call.node();
        const std::optional<Argument> given = call.find(3, "drop_remainder");
        if (!(given && given->value.is("true"))) {
            visit(call,
                  whyKept(context, given, true,
                          isEvaluationData(context, apply, apply == call.node() ? Node() : Call(apply).receiver())));
        }
    }
}

void dropRemainders(RuleContext& context) {
    forEachBatching(context, [&](const Call& call, const Message& kept) {
        if (!kept.empty() || context.isBlockedByStar(call, "drop_remainder")) {
            return;
        }
        context
            .fixAs("batch-drop-remainder",
                   {call.callee().children().empty() ? call.node().range().begin
                                                     : call.callee().children().back().range().begin,
                    call.node().range().end},
                   msg("Add {}", "drop_remainder=True"))
            .addArgument(call, "drop_remainder=True");
    });
}

void findKeptRemainders(RuleContext& context) {
    forEachBatching(context, [&](const Call& call, const Message& kept) {
        if (!kept.empty()) {
            context.report(call.list(), kept);
        }
    });
    for (const Call& call : methodCallsOn(context, ObjectKind::Dataset, "padded_batch")) {
        if (const auto given = call.find(3, "drop_remainder"); !given || !given->value.is("true")) {
            context.report(call.list(), msg("The last batch may be short"));
        }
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
            FixBuilder& fix =
                context.fixAs("dataset-shard", call.list().range(),
                              msg("Take one slice for each rank instead of {}", inQuotes(call.list().text())));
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
         .reason = msg("A short last batch has another shape, which makes the NPU compile the graph again."),
         .caveat = msg("Up to a batch less one sample is dropped in each pass. Reject this if the pipeline also feeds "
                       "evaluation or prediction."),
         .example = "train = tf.data.TFRecordDataset(paths).batch(64)\n",
         .check = dropRemainders},
        {.id = "batch-remainder-kept",
         .level = Level::Warning,
         .reason = msg("A short last batch makes the NPU compile the graph again. Accept that, or pad the batch; "
                       "dropping it would change evaluation metrics."),
         .example = "test = tf.data.TFRecordDataset(paths).batch(64)\n",
         .check = findKeptRemainders},
        {.id = "dataset-shard",
         .kind = RuleClass::Review,
         .effect = Effect::DropsData,
         .modes = anyDistribution,
         .reason = msg("Each device must read its own slice of the data."),
         .caveat =
             msg("If this call split the data for another purpose, such as a validation set, that split is lost."),
         .example = "data = tf.data.TFRecordDataset(paths).shard(workers, worker)\n",
         .check = shardByRank},
        {.id = "variable-in-preprocessing",
         .level = Level::Warning,
         .reason = msg("The input pipeline runs on the host and cannot use a variable on the NPU. Use a tensor; or, in "
                       "TensorFlow 2, create it under the eager context.device('cpu:0')."),
         .example = "data = tf.data.Dataset.range(9).map(lambda x: x + tf.Variable(1))\n",
         .check = findVariablesInPipelines},
    };
}

}  // namespace npuwb::rules
