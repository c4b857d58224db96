#include "core/porting/rules/context_settings.h"

#include <utility>

#include "core/porting/header_place.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/helper_functions.h"
#include "core/porting/rules/imported_switches.h"
#include "core/porting/rules/npu_config.h"

namespace npuwb::rules {
namespace {

using SettingKind = ContextSetting::Kind;

std::optional<SettingKind> settingKindOf(const Reference& reference) {
    if (reference.isUnder({"tf.random.set_seed", "tf.set_random_seed", "tf.random.set_random_seed",
                           "tf.debugging.set_log_device_placement", "tf.debugging.enable_check_numerics"})) {
        return SettingKind::ResetByOpen;
    }
    const std::string_view name = reference.isUnder({"tf.config"}) ? reference.lastPart() : "";
    if (isAnyOf(name, {"set_intra_op_parallelism_threads", "set_inter_op_parallelism_threads"})) {
        return SettingKind::Threads;
    }
    if (isAnyOf(name,
                {"set_visible_devices", "set_logical_device_configuration", "set_virtual_device_configuration"})) {
        return SettingKind::Devices;
    }
    if (name == "enable_tensor_float_32_execution") {
        return SettingKind::ReadByOpen;
    }
    const bool isReset = isAnyOf(name, {"set_soft_device_placement", "set_experimental_options", "set_device_policy",
                                        "set_synchronous_execution", "set_jit", "enable_mlir_graph_optimization"});
    return isReset ? std::optional(SettingKind::ResetByOpen) : std::nullopt;
}

std::vector<ContextSetting> settingsLike(const RuleContext& context, const ContextSetting& setting) {
    std::vector<ContextSetting> all = findContextSettings(context);
    std::erase_if(all, [&](const ContextSetting& other) {
        return context.script.nameOf(other.call.callee()) != context.script.nameOf(setting.call.callee());
    });
    return all;
}

/// The one constant that the file ever gives this setting; empty if there is none.
std::string_view soleValueOf(const RuleContext& context, const ContextSetting& setting) {
    const std::string_view value = constantOf(context, setting.value()).text();
    const auto agrees = [&](const ContextSetting& other) { return constantOf(context, other.value()).text() == value; };
    return std::ranges::all_of(settingsLike(context, setting), agrees) ? value : "";
}

bool canMoveAboveOpening(const RuleContext& context, const ContextSetting& setting, OpeningPlace opening) {
    return (opening.statement || opening.isAdded) && !soleValueOf(context, setting).empty() &&
           alwaysRuns(context, setting.call.node());
}

/// Writes `module` and `rest` as a statement above open().
void writeAboveOpening(RuleContext& context, FixBuilder& fix, OpeningPlace opening, const std::string& module,
                       const std::string& rest) {
    // The module must be imported above that place, not only above the call.
    const TextRange code =
        std::exchange(fix.fix.code, opening.statement ? opening.statement.range() : headerPlace(context));
    std::vector<std::string> lines = {fix.standardModule(module) + rest};
    fix.fix.code = code;
    if (!opening.statement) {
        return fix.addHeader(HeaderLine::Stage::Options, lines.front());
    }
    for (const HeaderLine& line : std::exchange(fix.fix.header, {})) {
        lines.insert(lines.begin(), line.text);
    }
    fix.insertBefore(opening.statement, lines);
}

void reportSetting(RuleContext& context, const ContextSetting& setting, OpeningPlace opening, Message what) {
    if (opening.statement) {
        context.report(setting.call.node(), std::move(what));
    } else {
        context.reportAs("context-settings-manual", setting.call.node(), std::move(what));
    }
}

bool namesCpu(const RuleContext& context, Node devices) {
    while (devices.is("subscript")) {
        devices = devices.firstChild();
    }
    return contains(lowerCase(devices.text()), "cpu") ||
           std::ranges::any_of(context.tracer.originsOf(devices),
                               [](Node origin) { return contains(origin.text(), "CPU"); });
}

/// The mode that the user chose has priority over the script's TF32 switch. Returns true if the call needs no more
/// handling.
bool leaveTf32ToMode(RuleContext& context, const ContextSetting& setting) {
    if (!setsMode(context) || !context.settings.mode->hf32) {
        return false;
    }
    const PrecisionMode& mode = *context.settings.mode;
    if (!constantOf(context, setting.value()).is(mode.hf32.value_or(false) ? "true" : "false")) {
        context.fix(setting.call.node(), msg("Remove the call, because the mode {} sets this switch", mode.name))
            .removeCall(setting.call);
        context.report(setting.call.node(),
                       msg("The script's TF32 switch may contradict the mode {}, and the mode has priority", mode.name),
                       Level::Warning);
    }
    return true;
}

/// Handles the TF32 switches in the modules that an entry script imports, unless the script or the mode sets the
/// switch.
void settleImportedTf32(RuleContext& context, OpeningPlace opening) {
    std::vector<ImportedSwitch> switches = findImportedSwitches(context);
    const auto valueOf = [&](const ImportedSwitch& entry) {
        return constantOf(context, ContextSetting{Call(entry.call), SettingKind::ReadByOpen}.value());
    };
    std::erase_if(switches, [&](const ImportedSwitch& entry) {
        return opening.statement && !enclosingFunction(entry.call) &&
               entry.import.range().end <= opening.statement.range().begin;
    });
    if (std::ranges::all_of(switches, [&](const ImportedSwitch& entry) { return valueOf(entry).is("true"); })) {
        return;
    }
    const Message why = msg("open() reads the TF32 switch before {} sets it.", context.placeOf(switches.front().call));
    if ((opening.statement || opening.isAdded) && std::ranges::any_of(switches, &ImportedSwitch::alwaysRuns) &&
        std::ranges::all_of(switches, [&](const ImportedSwitch& entry) { return valueOf(entry).is("false"); })) {
        FixBuilder& fix = context.fix(switches.front().import, joinMessages({why, msg("Set it above open() too.")}));
        writeAboveOpening(context, fix, opening, "tensorflow",
                          ".config.experimental.enable_tensor_float_32_execution(False)");
    } else if (opening.statement || opening.isAdded) {
        context.reportAs("context-settings-manual", switches.front().import, why);
    }
}

void portContextSettings(RuleContext& context) {
    const std::vector<ContextSetting> all = findContextSettings(context);
    if (all.empty() && !context.isEntry()) {
        return;
    }
    // If the file opens the device itself, the lint checks it instead.
    const bool opensItself = static_cast<bool>(findAdapterStart(context));
    const OpeningPlace opening{.isAdded = context.isEntry() && context.settings.isOn("device-open") &&
                                          !findImportThatOpens(context)};
    const bool modeSetsSwitch = context.settings.mode != nullptr && context.settings.mode->hf32;
    if (context.isEntry() && !modeSetsSwitch &&
        std::ranges::count(all, SettingKind::ReadByOpen, &ContextSetting::kind) == 0) {
        settleImportedTf32(context, {.statement = statementOf(findAdapterStart(context)), .isAdded = opening.isAdded});
    }
    for (const ContextSetting& setting : all) {
        if ((setting.kind == SettingKind::ReadByOpen && leaveTf32ToMode(context, setting)) || opensItself) {
            continue;
        }
        if (setting.kind == SettingKind::Threads) {
            settleThreads(context, setting, opening);
        } else if (setting.kind == SettingKind::Devices) {
            settleDevices(context, setting);
        } else if (setting.kind == SettingKind::ReadByOpen && (context.isEntry() || !context.isImported())) {
            settleLateTf32(context, setting, opening);
        }
    }
}

}  // namespace

std::vector<ContextSetting> findContextSettings(const RuleContext& context) {
    std::vector<ContextSetting> settings;
    for (const Reference& reference : context.script.references()) {
        if (const auto kind = reference.call() ? settingKindOf(reference) : std::nullopt) {
            settings.push_back({Call(reference.call()), *kind});
        }
    }
    return settings;
}

void settleThreads(RuleContext& context, const ContextSetting& setting, OpeningPlace opening) {
    const std::string variable = contains(context.script.nameOf(setting.call.callee()), "intra")
                                     ? "TF_NUM_INTRAOP_THREADS"
                                     : "TF_NUM_INTEROP_THREADS";
    const Message why = msg("This call has no effect above open(), and it raises an error below open().");
    if (canMoveAboveOpening(context, setting, opening)) {
        FixBuilder& fix =
            context.fix(setting.call.node(), joinMessages({why, msg("Set {} above open() instead.", variable)}));
        return writeAboveOpening(
            context, fix.removeCall(setting.call), opening, "os",
            ".environ[\"" + variable + "\"] = \"" + std::string(soleValueOf(context, setting)) + '"');
    }
    context
        .fix(setting.call.node(),
             joinMessages({why, msg("Remove it. To limit the threads, set {} before the script starts.", variable)}))
        .removeCall(setting.call);
}

void settleDevices(RuleContext& context, const ContextSetting& setting) {
    const Message why = msg("This call has no effect above open(), and it raises an error below open().");
    if (context.script.nameOf(setting.call.callee()).ends_with("_configuration") &&
        namesCpu(context, setting.value())) {
        return reportSetting(context, setting, {.statement = findAdapterStart(context)},
                             joinMessages({why, msg("Change the script so that it needs only one CPU device.")}));
    }
    context.fix(setting.call.node(), msg("Remove the call. The devices cannot be changed once open() has run."))
        .removeCall(setting.call);
}

void settleLateTf32(RuleContext& context, const ContextSetting& setting, OpeningPlace opening) {
    const std::string value(soleValueOf(context, setting));
    // The switch is on unless a script turns it off.
    if (value == "True") {
        return;
    }
    const Message why = msg("open() reads the TF32 switch before this call runs, so the call does not change HF32.");
    if (!canMoveAboveOpening(context, setting, opening)) {
        return reportSetting(context, setting, opening,
                             joinMessages({why, msg("Move it above open() in the entry script.")}));
    }
    FixBuilder& fix = context.fix(setting.call.node(), joinMessages({why, msg("Move it above open().")}));
    writeAboveOpening(context, fix.removeCall(setting.call), opening, "tensorflow",
                      ".config.experimental.enable_tensor_float_32_execution(" + value + ")");
}

void settleResetSetting(RuleContext& context, const ContextSetting& setting, Node next) {
    const Node call = setting.call.node();
    const Message what =
        msg("open() creates a new context, which does not keep the effect of {}. Call it again below open().",
            context.script.nameOf(setting.call.callee()));
    const Node block = statementOf(call).parent();
    const bool repeatsSafely = setting.call.list().all("call").empty() && !contains(call.text(), "\n") &&
                               (block == next.parent() || (block.is("module") && !enclosingFunction(next)));
    if (next && repeatsSafely) {
        context.fix(call, what).insertBefore(next, {std::string(call.text())});
    } else {
        reportSetting(context, setting, {.statement = findAdapterStart(context)}, what);
    }
}

std::vector<Rule> contextSettingRules() {
    const std::string tf32 = "tf.config.experimental.enable_tensor_float_32_execution";
    return {
        {.id = "context-settings",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .targets = tf2,
         .reason = msg("open() reads the TF32 switch, then creates a new TensorFlow context and starts it. Context "
                       "settings before open() are lost. Thread and device settings after open() raise an error."),
         .caveat = msg("The number of threads is not kept if it is computed, set only under a condition, or set in an "
                       "imported module."),
         .example = "tf.config.threading.set_intra_op_parallelism_threads(4)\n",
         .check = portContextSettings},
        {.id = "context-settings-manual",
         .level = Level::Error,
         .targets = tf2,
         .reason = msg("Put these settings in order by hand. Put the TF32 switch above open(), or port with the mode "
                       "allow_fp32 or allow_hf32. Put seeds and other context settings below open()."),
         .example = tf32 + "(flags.tf32)\n"},
    };
}

}  // namespace npuwb::rules
