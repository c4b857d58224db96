#include "core/base/number_parse.h"
#include "core/base/suggestions.h"
#include "core/porting/lint/adapter_names.h"
#include "core/porting/lint/lint_rules.h"
#include "core/porting/lint/literal.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/job_id.h"

namespace npuwb::rules {
namespace {

using namespace lint;
using ParameterKind = ApiParameter::Kind;

std::optional<Argument> argumentFor(const Call& call, const AdapterApi& api, std::string_view name) {
    const auto parameter = std::ranges::find(api.parameters, name, &ApiParameter::name);
    if (parameter == api.parameters.end()) {
        return std::nullopt;
    }
    const auto position = static_cast<std::size_t>(parameter - api.parameters.begin());
    return call.find(parameter->kind == ParameterKind::Ordinary ? position : Call::keywordOnly, name);
}

bool takesAny(const AdapterApi& api, ParameterKind kind) {
    return std::ranges::count(api.parameters, kind, &ApiParameter::kind) > 0;
}

void reportUnknownKeyword(RuleContext& context, const Call& call, const AdapterApi& api, const Argument& argument) {
    std::vector<std::string> all;
    std::vector<std::string> open;
    for (const ApiParameter& parameter : api.parameters) {
        if (!parameter.isVariadic()) {
            all.push_back(parameter.name);
            if (!argumentFor(call, api, parameter.name)) {
                open.push_back(parameter.name);
            }
        }
    }
    const Node keyword = argument.node.firstChild();
    const std::vector<std::string> nearest = nearestNames(argument.keyword, open);
    if (api.name == "dropout" && argument.keyword == "rate" && isAmong("keep_prob", open)) {
        const bool isAtom = argument.value.isAnyOf(
            {"identifier", "attribute", "float", "integer", "call", "subscript", "parenthesized_expression"});
        context.fix(argument.node, msg("dropout has no parameter rate. It takes keep_prob, which is 1 - rate."))
            .replace(keyword, "keep_prob")
            .wrap(argument.value, isAtom ? "1 - " : "1 - (", isAtom ? "" : ")");
    } else if (nearest.empty()) {
        context.report(keyword, all.empty() ? msg("{} takes no arguments.", api.name)
                                            : msg("{} has no parameter {}. Its parameters are: {}.", api.name,
                                                  argument.keyword, join(all, ", ")));
    } else {
        const Message what =
            msg("{} has no parameter {}. Did you mean {}?", api.name, argument.keyword, nearest.front());
        const auto isSlipFor = [&](std::string_view typed, const std::string& name) {
            return editDistance(typed, name) <= (name.size() > 7 ? 2U : 1U);
        };
        const bool isCertain =
            !call.hasStar() && isSlipFor(argument.keyword, nearest.front()) &&
            std::ranges::count_if(all, [&](const std::string& name) { return isSlipFor(argument.keyword, name); }) ==
                1 &&
            std::ranges::count_if(call.arguments(), [&](const Argument& other) {
                return isSlipFor(other.keyword, nearest.front());
            }) == 1;
        if (isCertain) {
            context.fix(keyword, what).replace(keyword, nearest.front());
        } else {
            context.report(keyword, what);
        }
    }
}

void checkSignature(RuleContext& context, const Call& call, const AdapterApi& api) {
    const auto positional =
        static_cast<std::size_t>(std::ranges::count_if(call.arguments(), [](const Argument& argument) {
            return argument.keyword.empty() && !argument.node.isAnyOf({"list_splat", "dictionary_splat"});
        }));
    const auto most =
        static_cast<std::size_t>(std::ranges::count(api.parameters, ParameterKind::Ordinary, &ApiParameter::kind));
    if (positional > most && !takesAny(api, ParameterKind::VarPositional)) {
        return context.report(call.node(), msg("{} got too many positional arguments. It got {}, but it takes {}.",
                                               api.name, positional, most));
    }
    bool hasUnknown = false;
    for (const Argument& argument : call.arguments()) {
        if (argument.keyword.empty()) {
            continue;
        }
        const auto parameter = std::ranges::find_if(api.parameters, [&](const ApiParameter& other) {
            return other.name == argument.keyword && !other.isVariadic();
        });
        if (parameter == api.parameters.end()) {
            hasUnknown = true;
            // The keywords of the config classes are options, which have rules of their own.
            if (!takesAny(api, ParameterKind::VarKeyword) && !api.module.ends_with(".npu_config")) {
                reportUnknownKeyword(context, call, api, argument);
            }
        } else if (static_cast<std::size_t>(parameter - api.parameters.begin()) < std::min(positional, most)) {
            context.report(argument.node,
                           msg("{} gets {} twice: by position and by keyword.", api.name, argument.keyword));
        }
    }
    std::vector<std::string> missing;
    for (const ApiParameter& parameter : api.parameters) {
        if (parameter.isRequired() && !argumentFor(call, api, parameter.name)) {
            missing.push_back(parameter.name);
        }
    }
    // An unknown keyword is most likely a misspelling of the missing one, so only that keyword is reported.
    if (!missing.empty() && !call.hasStar() && !hasUnknown) {
        context.report(call.node(), msg("{} also needs: {}.", api.name, join(missing, ", ")));
    }
}

void checkChoice(RuleContext& context, const AdapterApi& api, const std::optional<Argument>& argument,
                 const std::vector<std::string>& choices) {
    const Literal literal = argument ? literalOf(context.script, argument->value) : Literal();
    if (const std::string* text = literal.text(); argument && text != nullptr && !isAmong(*text, choices)) {
        const bool wantsMean = isAmong("sum", choices) && isAnyOf(lowerCase(*text), {"mean", "average", "avg"});
        context.report(
            argument->value,
            joinMessages(
                {msg("{} does not take {}. The choices are: {}.", api.name, inQuotes(*text), join(choices, ", ")),
                 wantsMean ? msg("For a mean, divide the sum by the number of ranks.") : Message()}));
    }
}

std::optional<double> numberIn(const std::optional<Argument>& argument) {
    if (!argument || !argument->value.isAnyOf({"integer", "float", "unary_operator"})) {
        return std::nullopt;
    }
    return parseNumber(argument->value.text());
}

bool allOriginsAreCallsOf(const RuleContext& context, Node value, Names names) {
    const std::vector<Node> origins = context.tracer.originsOf(value);
    return !origins.empty() &&
           std::ranges::all_of(origins, [&](Node origin) { return isAnyOf(context.script.calleeOf(origin), names); });
}

void checkArgumentValues(RuleContext& context, const Call& call, const AdapterApi& api) {
    const auto given = [&](std::string_view name) { return argumentFor(call, api, name); };
    if (api.module.ends_with(".hccl_ops")) {
        checkChoice(context, api, given("reduction"), {"sum", "max", "min", "prod"});
    } else if (api.name == "Profiler") {
        checkChoice(context, api, given("level"), {"L0", "L1", "L2"});
    } else if (api.name == "FixedLossScaleManager" && numberIn(given("loss_scale")).value_or(1) < 1) {
        context.report(call.node(), msg("The loss scale must be at least 1."));
    } else if (const double mode = numberIn(given("mode")).value_or(0);
               api.name == "set_device_sat_mode" && mode != 0 && mode != 1) {
        context.report(call.node(), msg("The mode must be 0, to saturate, or 1, for Inf and NaN."));
    } else if (const auto scales = given("is_loss_scale"); scales && scales->value.is("true") && !call.hasStar()) {
        if (const auto manager = given("loss_scale_manager"); !manager || manager->value.is("none")) {
            context.report(scales->node, msg("is_loss_scale needs a loss_scale_manager."));
        }
    } else if (const auto config = given("config"); config && api.name == "NPUEstimator") {
        if (allOriginsAreCallsOf(context, config->value,
                                 {"tf.estimator.RunConfig", "tf.estimator.tpu.RunConfig", "tf.contrib.tpu.RunConfig",
                                  "tf.ConfigProto"})) {
            context.report(config->value, msg("NPUEstimator takes only an NPURunConfig as its config."));
        }
    } else if (const auto list = given(api.name == "npu_hooks_append" ? "hooks_list" : "callbacks_list");
               list && api.package == "npu_bridge" && list->value.is("tuple") && !list->value.children().empty()) {
        const TextRange range = list->value.range();
        context
            .fix(list->value,
                 msg("{} discards an argument that is not a list, so these items are lost. Use a list.", api.name))
            .replace(TextRange{range.begin, range.begin + 1}, "[")
            .replace(TextRange{range.end - 1, range.end}, "]");
    }
}

void findBadArguments(RuleContext& context) {
    const Script& script = context.script;
    for (const Reference& reference : script.references()) {
        const AdapterApi* api = reference.call() ? apiOf(script, reference) : nullptr;
        if (api != nullptr && (api->kind == ApiKind::Function || api->kind == ApiKind::Class)) {
            checkSignature(context, Call(reference.call()), *api);
            checkArgumentValues(context, Call(reference.call()), *api);
        }
    }
    for (const AdapterApi& api : adapterApis()) {
        if (api.kind != ApiKind::Method) {
            continue;
        }
        for (const Call& call : script.methodCalls(lastPartOf(api.name))) {
            if (allOriginsAreCallsOf(context, call.receiver(), {"npu." + api.name.substr(0, api.name.find('.'))})) {
                checkSignature(context, call, api);
            }
        }
    }
}

void findRunConfigInStockEstimator(RuleContext& context) {
    const Script& script = context.script;
    // A script that has both kinds of Estimator picks one by a flag.
    const bool hasChoice = script.uses({"npu.NPUEstimator", "npu.model_to_npu_estimator"});
    for (const Reference& reference : script.references()) {
        const bool isKeras = reference.name == "tf.keras.estimator.model_to_estimator";
        const std::optional<std::size_t> position =
            isKeras ? 4 : estimatorConfigPosition(reference.name, context.isVersion2(reference.node));
        const auto config =
            position && reference.call() ? Call(reference.call()).find(*position, "config") : std::nullopt;
        if (!config) {
            continue;
        }
        Node value = config->value;
        if (script.calleeOf(value) == "npu.npu_run_config_init" &&
            !Call(withoutParentheses(value)).arguments().empty()) {
            value = Call(withoutParentheses(value)).arguments().front().value;
        }
        if (hasChoice ? allOriginsAreCallsOf(context, value, {"npu.NPURunConfig"})
                      : comesFromCallOf(context, value, {"npu.NPURunConfig"})) {
            context.report(reference.node,
                           msg("{} ignores the NPU options of this NPURunConfig. Use {}.", reference.lastPart(),
                               isKeras ? "keras_to_npu.model_to_npu_estimator" : "NPUEstimator"));
        }
    }
}

void findLoopNotApplied(RuleContext& context) {
    const Script& script = context.script;
    // NPUEstimator builds the loop by itself.
    if (context.settings.appliesLoop || script.uses({"npu.NPUEstimator", "npu.NPURunConfig"})) {
        return;
    }
    for (const Node assignment : script.module().all("assignment")) {
        const Node entry = assignment.firstChild().field("object");
        if (!entry.is("subscript") || stringValue(entry.field("subscript")) != "iterations_per_loop" ||
            assignment.firstChild().field("attribute").text() != "i") {
            continue;
        }
        const Literal literal = literalOf(script, assignment.field("right"));
        if (const auto* count = literal.value ? std::get_if<std::int64_t>(&*literal.value) : nullptr;
            count != nullptr && *count > 1) {
            context.report(assignment, msg("iterations_per_loop is {}, but nothing in your code builds the loop. "
                                           "Write: train_op = util.set_iteration_per_loop(sess, train_op, {})",
                                           *count, *count));
        }
    }
}

void findUnsetJobId(RuleContext& context) {
    // In a port, the rule job-id does this.
    if (context.settings.lintOnly) {
        supplyJobId(
            context,
            msg("This raises an error unless JOB_ID is set, and this file does not set it. Give JOB_ID a default."));
    }
}

}  // namespace

std::vector<Rule> callLintRules() {
    return {
        {.id = "job-id-unset",
         .kind = RuleClass::Safe,
         .reason = msg("NPUEstimator does not start unless the variable JOB_ID is set. The script that starts the job "
                       "may set it."),
         .example =
             "from npu_bridge.npu_init import NPUEstimator\n\nestimator = NPUEstimator(model_fn, config=settings)\n",
         .check = findUnsetJobId},
        {.id = "runconfig-stock-estimator",
         .level = Level::Warning,
         .reason = msg("Only NPUEstimator reads the options of an NPURunConfig. A standard Estimator takes the object, "
                       "but ignores these options with no warning."),
         .example = "import tensorflow as tf\nfrom npu_bridge.npu_init import NPURunConfig\n\n"
                    "config = NPURunConfig(iterations_per_loop=10)\n"
                    "estimator = tf.estimator.Estimator(model_fn, config=config)\n",
         .check = findRunConfigInStockEstimator},
        {.id = "loop-not-applied",
         .level = Level::Warning,
         .reason = msg("In a session, iterations_per_loop works only if the training operation was passed to "
                       "set_iteration_per_loop with the same number. Each run then does that many steps."),
         .example = "import npu_bridge\n\ncustom_op.parameter_map[\"iterations_per_loop\"].i = 10\n",
         .check = findLoopNotApplied},
        {.id = "api-bad-argument",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .reason = msg("The adapter's functions do not take all the arguments of the TensorFlow and Horovod functions "
                       "that they replace. npuwb api NAME shows a signature."),
         .example = "from npu_bridge.estimator import npu_ops\n\ny = npu_ops.dropout(x, rate=0.1)\n",
         .check = findBadArguments},
    };
}

}  // namespace npuwb::rules
