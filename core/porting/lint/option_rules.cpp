#include <fmt/core.h>

#include "core/base/strings.h"
#include "core/porting/lint/lint_rules.h"
#include "core/porting/lint/option_faults.h"

namespace npuwb::rules {
namespace {

using lint::OptionFault;

std::string tensorFlowName(const RuleContext& context, FixBuilder& fix) {
    for (const Import& entry : context.script.names().imports()) {
        if (entry.path == "tensorflow" && !entry.name.empty() && entry.statement.parent().is("module") &&
            entry.statement.range().end <= fix.fix.code.begin) {
            return std::string(entry.name);
        }
    }
    return fix.standardModule("tensorflow");
}

void applyOptionFix(RuleContext& context, const OptionFault& fault, OptionDialect dialect) {
    FixBuilder& fix = context.fix(fault.place, fault.message);
    for (const TextEdit& edit : fault.edits) {
        fix.replace(edit.range, edit.text);
    }
    if (fault.hf32) {
        fix.insertBefore(statementOf(fault.place),
                         {dialect == OptionDialect::Global
                              ? fmt::format("{}.config.experimental.enable_tensor_float_32_execution({})",
                                            tensorFlowName(context, fix), *fault.hf32 ? "True" : "False")
                              : fmt::format(R"({}.environ["ENABLE_HF32_EXECUTION"] = "{:d}")", fix.standardModule("os"),
                                            *fault.hf32)});
    }
}

void reportOptionFaults(RuleContext& context, std::string_view rule,
                        void (*find)(const lint::OptionSet&, std::vector<OptionFault>&)) {
    // A setting in a helper function applies to each entry that is passed to it, but it is reported only once.
    std::set<std::uint32_t> reported;
    for (const lint::OptionSet& set : lint::findOptionSets(context)) {
        std::vector<OptionFault> faults;
        find(set, faults);
        // One setting may break several combinations, and the worst must be the one that is shown.
        std::ranges::stable_sort(faults, std::greater(), &OptionFault::level);
        for (const OptionFault& fault : faults) {
            if (fault.rule != rule || !reported.insert(fault.place.index()).second) {
                continue;
            }
            if (!fault.edits.empty()) {
                applyOptionFix(context, fault, set.dialect);
            } else if (fault.level) {
                context.report(fault.place, fault.message, *fault.level);
            } else {
                context.report(fault.place, fault.message);
            }
        }
    }
}

void findProfilingLeftOff(RuleContext& context) {
    // The environment variable PROFILING_MODE can also switch profiling on.
    if (!contains(context.source().text(), "PROFILING_MODE")) {
        reportOptionFaults(context, "profiling-not-enabled", lint::findCombinationFaults);
    }
}

void findIdleMixlistEntries(RuleContext& context) {
    std::vector<OptionFault> faults;
    lint::findMixlistLiteralFaults(context.script.module(), faults);
    if (contains(context.source().text(), "modify_mixlist")) {
        for (const lint::OptionSet& set : lint::findOptionSets(context)) {
            lint::findMixlistFileFaults(set, context.settings.folder, context.path(), faults);
        }
    }
    std::set<std::uint32_t> reported;
    for (const OptionFault& fault : faults) {
        if (reported.insert(fault.place.index()).second) {
            context.report(fault.place, fault.message, fault.level.value_or(Level::Warning));
        }
    }
}

std::string sessionExample(std::string_view settings) {
    return "config = tf.ConfigProto()\n"
           "npu = config.graph_options.rewrite_options.custom_optimizers.add()\n"
           "npu.name = \"NpuOptimizer\"\n" +
           std::string(settings) + "\n";
}

std::string globalExample(std::string_view settings) {
    return "import npu_device\n\noptions = npu_device.global_options()\n" + std::string(settings) +
           "\nnpu_device.open().as_default()\n";
}

std::vector<Rule> optionNameRules() {
    return {
        {.id = "option-unknown",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("A session ignores an option that it does not know. NPURunConfig and global_options() raise an "
                       "exception."),
         .caveat = msg("The option takes effect when its name is corrected."),
         .example = sessionExample(R"(npu.parameter_map["sump_mode"].s = b"all")"),
         .check = [](RuleContext& context) { reportOptionFaults(context, "option-unknown", lint::findNameFaults); }},
        {.id = "option-no-effect",
         .level = Level::Warning,
         .reason = msg("The adapter allows this option, but nothing reads it. Remove it."),
         .example = sessionExample(R"(npu.parameter_map["min_group_size"].b = True)"),
         .check = [](RuleContext& context) { reportOptionFaults(context, "option-no-effect", lint::findNameFaults); }},
        {.id = "option-removed",
         .level = Level::Error,
         .reason =
             msg("The current adapter does not have this option here, and raises an exception when the line runs."),
         .example = globalExample(R"(options.auto_tune_mode = "RL,GA")"),
         .check = [](RuleContext& context) { reportOptionFaults(context, "option-removed", lint::findNameFaults); }},
        {.id = "option-deprecated",
         .reason = msg("The vendor has deprecated this option, so a later version of the adapter may remove it."),
         .example = sessionExample(R"(npu.parameter_map["op_debug_level"].i = 1)"),
         .check = [](RuleContext& context) { reportOptionFaults(context, "option-deprecated", lint::findNameFaults); }},
        {.id = "option-legacy-tuner",
         .reason = msg("AOE has replaced the tuner that auto_tune_mode starts. Use aoe_mode."),
         .example = sessionExample(R"(npu.parameter_map["auto_tune_mode"].s = b"RL,GA")"),
         .check =
             [](RuleContext& context) { reportOptionFaults(context, "option-legacy-tuner", lint::findNameFaults); }},
    };
}

std::vector<Rule> optionValueRules() {
    return {
        {.id = "option-wrong-field",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("The adapter reads only one field of each option. If the script sets another field, the adapter "
                       "reads false, 0 or an empty string."),
         .caveat = msg("The value takes effect once it is in the right field."),
         .example = sessionExample(R"(npu.parameter_map["jit_compile"].b = False)"),
         .check =
             [](RuleContext& context) { reportOptionFaults(context, "option-wrong-field", lint::findValueFaults); }},
        {.id = "option-needs-bytes",
         .kind = RuleClass::Safe,
         .level = Level::Error,
         .reason = msg("The field .s takes bytes, and Python 3 does not convert a str to bytes."),
         .example = sessionExample(R"(npu.parameter_map["precision_mode_v2"].s = "origin")"),
         .check =
             [](RuleContext& context) { reportOptionFaults(context, "option-needs-bytes", lint::findValueFaults); }},
        {.id = "option-illegal-value",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("The adapter does not allow this value. allow_fp32 and allow_hf32 are names of precision modes, "
                       "not option values. Each is selected by an option together with the HF32 switch."),
         .caveat = msg("With the fix, the run uses the setting that the value most likely means."),
         .example = sessionExample(R"(npu.parameter_map["precision_mode"].s = b"allow_fp32")"),
         .check =
             [](RuleContext& context) { reportOptionFaults(context, "option-illegal-value", lint::findValueFaults); }},
        {.id = "profiling-options-json",
         .level = Level::Error,
         .reason = msg("profiling_options must be a JSON object. Create it with json.dumps."),
         .example = sessionExample(R"(npu.parameter_map["profiling_options"].s = b"task_trace:training_trace")"),
         .check =
             [](RuleContext& context) {
                 reportOptionFaults(context, "profiling-options-json", lint::findValueFaults);
             }},
        {.id = std::string(lint::mixlistRule),
         .level = Level::Warning,
         .reason = msg("A modify_mixlist file needs CANN's names for operator types, which often differ from "
                       "TensorFlow's. CANN ignores any other name without a message."),
         .example = "import json\n" + globalExample(R"(with open("ops_info.json", "w") as file:
    json.dump({"black-list": {"to-add": ["Softmax"]}}, file)
options.modify_mixlist = "ops_info.json")"),
         .check = findIdleMixlistEntries},
    };
}

std::vector<Rule> optionCombinationRules() {
    return {
        {.id = "option-conflict",
         .level = Level::Error,
         .reason =
             msg("These options cannot be used together, but the same path through the code sets them. Keep only one."),
         .example = globalExample("options.precision_mode = \"force_fp16\"\noptions.precision_mode_v2 = \"origin\""),
         .check =
             [](RuleContext& context) { reportOptionFaults(context, "option-conflict", lint::findCombinationFaults); }},
        {.id = "option-missing-partner",
         .level = Level::Error,
         .reason = msg("This option works only together with another option. Set the other option too."),
         .example = sessionExample(R"(npu.parameter_map["enable_dump"].b = True)"),
         .check =
             [](RuleContext& context) {
                 reportOptionFaults(context, "option-missing-partner", lint::findCombinationFaults);
             }},
        {.id = "profiling-not-enabled",
         .level = Level::Warning,
         .reason = msg("Profiling options do not start the profiler. Switch profiling on too."),
         .example = sessionExample(R"(npu.parameter_map["profiling_options"].s = b'{"task_trace": "on"}')"),
         .check = findProfilingLeftOff},
        {.id = "npu-disabled",
         .level = Level::Warning,
         .reason = msg("Despite its name, use_off_line must be true for the graph to run on the NPU. That is its "
                       "default."),
         .example = sessionExample(R"(npu.parameter_map["use_off_line"].b = False)"),
         .check =
             [](RuleContext& context) { reportOptionFaults(context, "npu-disabled", lint::findCombinationFaults); }},
    };
}

}  // namespace

std::vector<Rule> optionLintRules() {
    std::vector<Rule> list;
    for (const auto group : {optionNameRules, optionValueRules, optionCombinationRules}) {
        std::ranges::move(group(), std::back_inserter(list));
    }
    return list;
}

}  // namespace npuwb::rules
