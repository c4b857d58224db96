#include "core/porting/rules/npu_config.h"

#include <fmt/core.h>

#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view modeFunction = "with_npu_precision";

bool setsMode(const RuleContext& context) {
    return context.settings.mode != nullptr && context.settings.isOn("precision-mode") &&
           !findOwnPrecisionSetting(context);
}

/// Sessions can be opened in any file, so each file that opens one gets this function.
std::string defineModeFunction(const RuleContext& context, FixBuilder& fix) {
    const PrecisionMode& mode = *context.settings.mode;
    std::string name = fix.freshName(std::string(modeFunction));
    fix.addHeader(HeaderLine::Stage::Helpers,
                  fmt::format("\n\ndef {}(config):\n"
                              "\t\"\"\"Select the precision mode {} in a session's or an Estimator's config.\"\"\"\n"
                              "\tproto = getattr(config, \"session_config\", config)\n"
                              "\tfor custom_op in proto.graph_options.rewrite_options.custom_optimizers:\n"
                              "\t\tif custom_op.name == \"NpuOptimizer\":\n"
                              "\t\t\tcustom_op.parameter_map[\"{}\"].s = b\"{}\"\n"
                              "\treturn config\n\n",
                              name, mode.name, mode.option, mode.value));
    return name;
}

/// By hand, a config is ported by adding the optimizer to it, or by handing it to a helper that does.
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
    const bool hasMode = config.is("call") && config.firstChild().text().starts_with(modeFunction);
    return hasMode || isPortedInPlace(context, config) ||
           std::ranges::all_of(context.tracer.originsOf(config), isPorted);
}

}  // namespace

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
        if (setsMode(context)) {
            FixBuilder& fix = context.fixAs("precision-mode", call.node().range(),
                                            msg("Select the precision mode {}", context.settings.mode->name));
            fix.wrap(config->value, defineModeFunction(context, fix) + "(");
        }
        return;
    }
    if (!config && context.isBlockedByStar(call, "config")) {
        return;
    }
    FixBuilder& fix = context.fix(call.node(), setsMode(context) ? msg("Pass the config through {}, in the mode {}",
                                                                       helper.name, context.settings.mode->name)
                                                                 : msg("Pass the config through {}", helper.name));
    const std::string opening =
        (setsMode(context) ? defineModeFunction(context, fix) + "(" : "") + fix.adapterName(helper.name) + "(";
    const std::string closing = setsMode(context) ? "))" : ")";
    if (config) {
        fix.wrap(config->value, opening + std::string(helper.parameter) + "=", closing);
    } else {
        fix.addArgument(call, "config=" + opening + closing);
    }
}

std::string configForMode(RuleContext& context, FixBuilder& fix) {
    return setsMode(context)
               ? "config=" + defineModeFunction(context, fix) + "(" + fix.adapterName(sessionHelper.name) + "())"
               : "";
}

}  // namespace npuwb::rules
