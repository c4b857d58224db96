#include "core/porting/rules/families.h"
#include "core/porting/rules/job_id.h"
#include "core/porting/rules/npu_config.h"

namespace npuwb::rules {
namespace {

std::vector<Call> runConfigs(const RuleContext& context) {
    return context.script.callsTo({"tf.estimator.RunConfig", "tf.estimator.tpu.RunConfig", "tf.contrib.tpu.RunConfig"});
}

void configureEstimators(RuleContext& context) {
    for (const Reference& reference : context.script.references()) {
        if (!reference.call()) {
            continue;
        }
        if (const auto position = estimatorConfigPosition(reference.name, context.isVersion2(reference.node))) {
            portConfigArgument(context, Call(reference.call()), *position, estimatorHelper);
        }
    }
}

void turnSummariesOff(RuleContext& context) {
    // The training loss reaches the event files as a summary.
    const bool mayTrain = context.isEntry() || context.isImported() || !context.script.methodCalls("train").empty() ||
                          context.script.uses({"tf.estimator.train_and_evaluate"});
    for (const Call& call : runConfigs(context)) {
        const std::size_t position = contains(context.script.nameOf(call.callee()), ".tpu.") ? Call::keywordOnly : 2;
        if (call.find(position, "save_summary_steps") || context.isBlockedByStar(call, "save_summary_steps")) {
            continue;
        }
        FixBuilder& fix = context.fix(call.node(), msg("Add {}", "save_summary_steps=0"));
        fix.addArgument(call, "save_summary_steps=0").fix.isOffered = mayTrain;
    }
}

void turnTpuOff(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"tf.estimator.tpu.TPUEstimator", "tf.contrib.tpu.TPUEstimator"})) {
        FixBuilder* fix = nullptr;
        for (const auto& [position, keyword] :
             {std::pair(std::size_t{4}, "use_tpu"), {9, "eval_on_tpu"}, {10, "export_to_tpu"}}) {
            const std::optional<Argument> argument = call.find(position, keyword);
            if (argument ? argument->value.is("false") : context.isBlockedByStar(call, keyword)) {
                continue;
            }
            fix = fix != nullptr ? fix : &context.fix(call.node(), msg("Switch the TPU off"));
            fix->setArgument(call, position, keyword, "False");
        }
    }
}

void findUnsupportedSettings(RuleContext& context) {
    for (const Call& call : runConfigs(context)) {
        for (const Argument& argument : call.arguments()) {
            const bool isUnsupported =
                isAnyOf(argument.keyword,
                        {"device_fn", "protocol", "train_distribute", "eval_distribute", "experimental_distribute"}) ||
                (argument.keyword == "save_checkpoints_secs" && context.settings.distributed != Distributed::None);
            if (isUnsupported && !argument.value.is("none")) {
                context.report(argument.node, Message::verbatim(argument.keyword));
            }
        }
    }
}

bool setsJobId(const Script& script) {
    const auto isSetByName = [](Node name) {
        const Node parent = name.parent();
        const std::string_view callee = parent.is("argument_list") ? parent.parent().firstChild().text() : "";
        return stringValue(name) == "JOB_ID" &&
               ((parent.is("subscript") && parent.role() == "left") || name.role() == "key" ||
                callee.ends_with("setdefault") || callee.ends_with("putenv"));
    };
    return std::ranges::any_of(script.module().all("string"), isSetByName) ||
           std::ranges::any_of(script.methodCalls("update"),
                               [](const Call& call) { return call.find(Call::keywordOnly, "JOB_ID").has_value(); });
}

}  // namespace

void supplyJobId(RuleContext& context, const Message& what) {
    const std::vector<Call> calls = context.script.callsTo({"npu.NPUEstimator", "npu.model_to_npu_estimator"});
    if (calls.empty() || setsJobId(context.script)) {
        return;
    }
    for (const Call& call : calls) {
        FixBuilder& fix = context.fix(call.node(), what);
        fix.insertBefore(statementOf(call.node()),
                         {fix.standardModule("os") + R"(.environ.setdefault("JOB_ID", "job1"))"});
    }
}

std::vector<Rule> estimatorRules() {
    return {
        {.id = "job-id",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("NPUEstimator does not start unless the variable JOB_ID is set."),
         .example =
             "from npu_bridge.npu_init import NPUEstimator\n\nestimator = NPUEstimator(model_fn, config=settings)\n",
         .check = [](RuleContext& context) { supplyJobId(context, msg("Give JOB_ID a default")); }},
        {.id = "estimator-config",
         .kind = RuleClass::Safe,
         .targets = graph,
         .reason = msg("npu_run_config_init puts the NPU's session settings into the RunConfig. For options such as "
                       "iterations_per_loop, move to NPUEstimator and NPURunConfig by hand."),
         .example = "estimator = tf.estimator.Estimator(model_fn, config=settings)\n",
         .check = configureEstimators},
        {.id = "runconfig-summary",
         .kind = RuleClass::Review,
         .targets = graph,
         .reason = msg("Summaries take time on the host, and NPURunConfig has them off by default. Code that may train "
                       "keeps its summaries unless you approve this fix."),
         .caveat = msg("With the fix, the event files contain no training loss, so loss curves cannot be compared."),
         .example = "settings = tf.estimator.RunConfig(model_dir=folder)\n",
         .check = turnSummariesOff},
        {.id = "tpu-estimator-off",
         .kind = RuleClass::Review,
         .targets = graph,
         .reason = msg("There is no TPU, so TPUEstimator must work as a plain Estimator."),
         .caveat = msg("Other uses of the script's own TPU flag are not changed. Keep that flag off."),
         .example = "estimator = tf.estimator.tpu.TPUEstimator(model_fn, config=settings, use_tpu=flags.tpu)\n",
         .check = turnTpuOff},
        {.id = "runconfig-unsupported",
         .level = Level::Warning,
         .targets = graph,
         .reason = msg("The adapter does not support this RunConfig setting. Remove it; on several devices, save "
                       "checkpoints by steps rather than by seconds."),
         .example = "settings = tf.estimator.RunConfig(protocol=\"grpc\", save_summary_steps=0)\n",
         .check = findUnsupportedSettings},
    };
}

}  // namespace npuwb::rules
