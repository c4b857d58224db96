#include "core/porting/rules/npu_config.h"

#include <fmt/core.h>

#include "core/porting/rules/adapter_options.h"
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view modeFunction = "with_npu_precision";

/// Sessions can be opened in any file, so each file that opens one gets this function.
std::string defineModeFunction(const RuleContext& context, FixBuilder& fix) {
    const PrecisionMode& mode = *context.settings.mode;
    std::string name = fix.freshName(std::string(modeFunction));
    fix.addHeader(
        HeaderLine::Stage::Helpers,
        configFunctionText(name, "Select the precision mode " + mode.name,
                           {fmt::format(R"(custom_op.parameter_map["{}"].s = b"{}")", mode.option, mode.value)}));
    return name;
}

/// The calls that give a config the chosen mode and options.
struct Wrapping {
    std::string opening;
    std::string closing;
};

Wrapping settingsWrapping(const RuleContext& context, FixBuilder& fix, bool withOptions) {
    Wrapping wrapping;
    if (setsMode(context)) {
        wrapping = {defineModeFunction(context, fix) + "(", ")"};
    }
    if (withOptions) {
        wrapping = {defineOptionsFunction(context, fix) + "(" + wrapping.opening, wrapping.closing + ")"};
    }
    return wrapping;
}

/// A config is ported by hand if the script adds the optimizer to it, or passes it to a helper that adds it.
bool isPortedInPlace(const RuleContext& context, Node config) {
    const Script& script = context.script;
    const Node target = assignmentTargetOf(config);
    const std::string variable((target ? target : config).text());
    const Node function = enclosingFunction(config);
    const auto isNear = [&](Node other) {
        return variable.starts_with("self.") || !function || function.contains(other);
    };
    const bool getsOptimizer = std::ranges::any_of(script.methodCalls("add"), [&](const Call& call) {
        return call.receiver().text().starts_with(variable + ".") &&
               call.receiver().text().ends_with("custom_optimizers") && isNear(call.node());
    });
    return (getsOptimizer && contains(context.source().text(), "NpuOptimizer")) ||
           std::ranges::any_of(
               script.callsTo({"npu.npu_config_proto", "npu.npu_run_config_init"}), [&](const Call& call) {
                   return call.node().parent().is("expression_statement") && !call.arguments().empty() &&
                          call.arguments().front().value.text() == variable && isNear(call.node());
               });
}

bool hasAdapterSettings(const RuleContext& context, Node config, int depth = 0) {
    const auto isPorted = [&](Node origin) {
        const std::string_view callee = context.script.calleeOf(origin);
        if (isAnyOf(callee, {"npu.npu_config_proto", "npu.npu_run_config_init", "npu.NPURunConfig"}) ||
            (origin && isPortedInPlace(context, origin))) {
            return true;
        }
        const auto inner =
            callee.ends_with(".RunConfig") && depth == 0 ? Call(origin).find(5, "session_config") : std::nullopt;
        return inner && hasAdapterSettings(context, inner->value, 1);
    };
    const bool hasMode = config.is("call") && (config.firstChild().text().starts_with(modeFunction) ||
                                               config.firstChild().text().starts_with(optionsFunction));
    return hasMode || isPortedInPlace(context, config) ||
           std::ranges::all_of(context.tracer.originsOf(config), isPorted);
}

}  // namespace

bool setsMode(const RuleContext& context) {
    return context.settings.mode != nullptr && context.settings.isOn("precision-mode") &&
           !findOwnPrecisionSetting(context);
}

Node findOwnPrecisionSetting(const RuleContext& context) {
    if (!contains(context.source().text(), "precision_mode")) {
        return {};
    }
    const auto isOption = [](std::string_view name) { return isAnyOf(name, {"precision_mode", "precision_mode_v2"}); };
    const Node module = context.script.module();
    for (const Node subscript : module.all("subscript")) {
        if (isOption(stringValue(subscript.field("subscript")).value_or("")) &&
            subscript.firstChild().text().ends_with("parameter_map")) {
            return subscript;
        }
    }
    for (const Node assignment : module.all("assignment")) {
        const Node target = assignment.firstChild();
        if (isOption(target.field("attribute").text()) &&
            comesFromCallOf(context, target.firstChild(), {"npu.global_options"})) {
            return assignment;
        }
    }
    for (const Node argument : module.all("keyword_argument")) {
        if (isOption(argument.firstChild().text()) && isArgumentOf(context, argument, {"npu.NPURunConfig"})) {
            return argument;
        }
    }
    return {};
}

void portConfigArgument(RuleContext& context, const Call& call, std::size_t position, const ConfigHelper& helper) {
    const std::optional<Argument> config = call.find(position, "config");
    if (config && hasAdapterSettings(context, config->value)) {
        const bool needsOptions = setsSessionOptions(context) && !contains(config->value.text(), optionsFunction);
        if ((setsMode(context) || needsOptions) && !comesFromCallOf(context, config->value, {"npu.NPURunConfig"})) {
            FixBuilder& fix = setsMode(context)
                                  ? context.fixAs("precision-mode", call.node().range(),
                                                  msg("Select the precision mode {}", context.settings.mode->name))
                                  : context.fixAs("adapter-options", call.node().range(),
                                                  msg("Pass the config through {}", optionsFunction));
            const Wrapping wrapping = settingsWrapping(context, fix, needsOptions);
            fix.wrap(config->value, wrapping.opening, wrapping.closing);
        }
        return;
    }
    if (!config && context.isBlockedByStar(call, "config")) {
        return;
    }
    FixBuilder& fix = context.fix(call.node(), setsMode(context) ? msg("Pass the config through {}, in the mode {}",
                                                                       helper.name, context.settings.mode->name)
                                                                 : msg("Pass the config through {}", helper.name));
    const Wrapping wrapping = settingsWrapping(context, fix, setsSessionOptions(context));
    const std::string opening = wrapping.opening + fix.adapterName(helper.name) + "(";
    const std::string closing = ")" + wrapping.closing;
    if (config) {
        fix.wrap(config->value, opening + std::string(helper.parameter) + "=", closing);
    } else {
        fix.addArgument(call, "config=" + opening + closing);
    }
}

std::string configForMode(RuleContext& context, FixBuilder& fix) {
    const Wrapping wrapping = settingsWrapping(context, fix, setsSessionOptions(context));
    return wrapping.opening.empty()
               ? ""
               : "config=" + wrapping.opening + fix.adapterName(sessionHelper.name) + "()" + wrapping.closing;
}

}  // namespace npuwb::rules
