#include "core/base/strings.h"
#include "core/porting/lint/code_paths.h"
#include "core/porting/lint/lint_rules.h"
#include "core/porting/lint/option_sets.h"

namespace npuwb::rules {
namespace {

using lint::OptimizerEntry;

/// A ConfigProto that this file makes and gives the adapter's optimizer.
struct BuiltConfig {
    Node made;
    /// The first `custom_optimizers.add()` call on it.
    Node addition;
    std::vector<Node> exits;
};

std::vector<BuiltConfig> findBuiltConfigs(const RuleContext& context) {
    std::vector<BuiltConfig> configs;
    for (const OptimizerEntry& entry : lint::findOptimizerEntries(context)) {
        for (const Node made : entry.configs) {
            const std::string_view callee = context.script.calleeOf(made);
            const bool isConfig = callee.ends_with(".ConfigProto") || callee == "npu.npu_config_proto";
            if (isConfig && std::ranges::find(configs, made, &BuiltConfig::made) == configs.end()) {
                configs.push_back(
                    {made, entry.root, lint::exitsOf(context, made, {"graph_options", "rewrite_options"})});
            }
        }
    }
    return configs;
}

/// Configs that are made in different branches, and then get their optimizer in one place, are checked once.
std::vector<BuiltConfig> findConfigsByAddition(const RuleContext& context) {
    std::vector<BuiltConfig> configs = findBuiltConfigs(context);
    const auto repeated = std::ranges::unique(configs, {}, &BuiltConfig::addition);
    configs.erase(repeated.begin(), repeated.end());
    return configs;
}

/// The calls that open a session, each with the place of its `config` parameter.
std::vector<std::pair<Call, std::size_t>> sessionOpenings(const Script& script) {
    constexpr std::array<std::pair<std::string_view, std::size_t>, 4> openers = {
        {{"tf.Session", 2},
         {"tf.InteractiveSession", 2},
         {"tf.train.MonitoredTrainingSession", 9},
         {"tf.train.SingularMonitoredSession", 3}}};
    std::vector<std::pair<Call, std::size_t>> openings;
    for (const auto& [name, position] : openers) {
        for (const Call& call : script.callsTo({name})) {
            openings.emplace_back(call, position);
        }
    }
    return openings;
}

/// The next assignment to the config's variable that runs whenever the optimizer was added.
Node findRebinding(const RuleContext& context, const BuiltConfig& config) {
    for (const Binding* binding : context.script.names().allBindingsOf(assignmentTargetOf(config.made).text())) {
        if (binding->kind == Binding::Kind::Value && binding->node.index() > config.addition.index() &&
            enclosingFunction(binding->node) == enclosingFunction(config.made) &&
            lint::areOnOnePath(config.addition, binding->node)) {
            return binding->node;
        }
    }
    return {};
}

/// A session copies its config, so one that was opened before the optimizer was added does not count.
bool reachesNothing(const RuleContext& context, const BuiltConfig& config) {
    const auto comesTooEarly = [&](Node exit) {
        return isAnyOf(context.script.calleeOf(callTaking(exit)), {"tf.Session", "tf.InteractiveSession"}) &&
               exit.index() < config.addition.index() && !exit.enclosing({"for_statement", "while_statement"}) &&
               enclosingFunction(exit) == enclosingFunction(config.addition);
    };
    return std::ranges::all_of(config.exits, comesTooEarly);
}

bool mayBeReadByName(const RuleContext& context, const BuiltConfig& config) {
    const Script& script = context.script;
    const Node function = enclosingFunction(config.made);
    const auto declaresIt = [&](Node statement) {
        return std::ranges::any_of(statement.children(),
                                   [&](Node name) { return name.text() == assignmentTargetOf(config.made).text(); });
    };
    const Node scope = function ? function : script.module();
    if (contains(scope.text(), "locals()") || contains(scope.text(), "globals()")) {
        return true;
    }
    const bool isGlobal = function ? std::ranges::any_of(function.all("global_statement"), declaresIt)
                                   : !findMainGuard(script.module()).contains(config.made);
    // A module that opens no session is probably imported, even if the importing file is not being checked.
    return isGlobal && (context.isImported() || sessionOpenings(script).empty());
}

void findUnusedConfigs(RuleContext& context) {
    for (const BuiltConfig& config : findConfigsByAddition(context)) {
        if (reachesNothing(context, config) && !findRebinding(context, config) && !mayBeReadByName(context, config)) {
            context.report(config.addition,
                           config.exits.empty()
                               ? msg("This config is never passed, returned or stored, so its NPU settings are lost. "
                                     "Give it to the session as config=.")
                               : msg("The session is opened before this config gets its NPU settings, so the settings "
                                     "are lost. Open the session after the settings."));
        }
    }
}

void findOverwrittenConfigs(RuleContext& context) {
    for (const BuiltConfig& config : findConfigsByAddition(context)) {
        if (const Node rebinding = findRebinding(context, config); rebinding && config.exits.empty()) {
            context.report(rebinding,
                           msg("This replaces {} before it is used, so the NPU settings from line {} are lost.",
                               rebinding.text(), context.source().lineOf(config.addition.range().begin)));
        }
    }
}

void findSessionsWithoutConfig(RuleContext& context) {
    const std::vector<BuiltConfig> configs = findBuiltConfigs(context);
    if (configs.empty()) {
        return;
    }
    for (const auto& [call, position] : sessionOpenings(context.script)) {
        const std::optional<Argument> config = call.find(position, "config");
        if (config ? config->value.is("none") : !call.hasStar()) {
            context.report(call.node(), msg("This session gets no config, so the NPU settings from line {} do not "
                                            "apply to it.",
                                            context.source().lineOf(configs.front().addition.range().begin)));
        }
    }
}

void checkOptimizerNames(RuleContext& context) {
    const std::string wanted = "\"" + std::string(lint::npuOptimizerName) + "\"";
    const std::vector<OptimizerEntry> entries = lint::findOptimizerEntries(context);
    for (const OptimizerEntry& entry : entries) {
        // An unnamed entry without options is harmless if the same config has a named entry.
        const bool isSpare =
            entry.options.uses.empty() && std::ranges::any_of(entries, [&](const OptimizerEntry& other) {
                return other.configs == entry.configs && !other.names.empty();
            });
        if (entry.isAddedHere && entry.names.empty() && !entry.escapes && !isSpare) {
            context.fix(entry.root, msg("This optimizer has no name, so the adapter ignores it. Name it {}.", wanted))
                .addArgument(Call(entry.root), "name=" + wanted);
        }
        const auto mayBeRight = [&](Node name) {
            const lint::Literal literal = lint::literalOf(context.script, name);
            return literal.text() == nullptr || *literal.text() == lint::npuOptimizerName;
        };
        if (!entry.names.empty() && std::ranges::none_of(entry.names, mayBeRight)) {
            const Node name = entry.names.back();
            context
                .fix(name, msg("The adapter ignores an optimizer named {}. Did you mean {}?",
                               inQuotes(*lint::literalOf(context.script, name).text()), wanted))
                .replace(name, wanted);
        }
    }
}

/// The calls that pass this config to one of the adapter's functions that complete a config.
std::vector<Node> completionsOf(const RuleContext& context, const BuiltConfig& config) {
    const Script& script = context.script;
    std::vector<Node> calls;
    if (script.calleeOf(config.made) == "npu.npu_config_proto") {
        calls.push_back(config.made);
    }
    std::vector<Call> candidates = script.callsTo(
        {"npu.npu_config_proto", "npu.set_keras_session_npu_config", "npu.init_resource", "npu.npu_clear_session"});
    if (script.uses({"npu.npu_run_config_init"})) {
        std::ranges::copy(script.callsTo({"tf.estimator.RunConfig", "tf.contrib.tpu.RunConfig", "npu.NPURunConfig"}),
                          std::back_inserter(candidates));
    }
    for (const Call& call : candidates) {
        for (const Argument& argument : call.arguments()) {
            const std::vector<lint::Access> given = lint::accessesOf(context, argument.value);
            if (std::ranges::find(given, config.made, &lint::Access::root) != given.end()) {
                calls.push_back(call.node());
            }
        }
    }
    return calls;
}

struct PassSetting {
    bool mayBeOff = false;
    /// A value that is written out and is not OFF.
    Node otherValue;
};

PassSetting findPassSetting(const RuleContext& context, const BuiltConfig& config, std::string_view pass) {
    const auto isOutOfSight = [&](Node exit) {
        return lint::isForeignChange(context, exit) || isAnyOf(exit.nextSibling().text(), {"CopyFrom", "MergeFrom"});
    };
    PassSetting setting{contains(config.made.text(), "graph_options") || Call(config.made).hasStar() ||
                        std::ranges::any_of(config.exits, isOutOfSight)};
    for (const lint::MemberAssignment& assignment : lint::memberAssignments(context)) {
        const Node root = assignment.target.root;
        const bool isAnotherConfig = root != config.made && context.script.calleeOf(root).ends_with(".ConfigProto");
        if (assignment.target.fromEnd(0).text() != pass || isAnotherConfig) {
            continue;
        }
        // For memory optimisation, MANUAL is the same number as OFF.
        const std::string_view word = assignment.value.field("attribute").text();
        if (isAnyOf(word, {"ON", "DEFAULT", "AGGRESSIVE", "DEFAULT_MEM_OPT"}) || word.ends_with("HEURISTICS")) {
            setting.otherValue = assignment.value.field("attribute");
        } else {
            setting.mayBeOff = true;
        }
    }
    return setting;
}

std::string rewriterConfigName(const RuleContext& context, FixBuilder& fix) {
    const auto bringsIt = [&](const Import& entry) {
        return (entry.name == "RewriterConfig" || (entry.name.empty() && entry.path.ends_with(".npu_init"))) &&
               entry.statement.parent().is("module") && entry.statement.range().end <= fix.fix.code.begin;
    };
    if (std::ranges::none_of(context.script.names().imports(), bringsIt)) {
        fix.fix.header.push_back(
            {HeaderLine::Stage::Names, "tensorflow.core.protobuf.rewriter_config_pb2", "RewriterConfig"});
    }
    return "RewriterConfig";
}

void switchPassOff(RuleContext& context, const BuiltConfig& config, std::string_view pass, const Message& message,
                   Level level) {
    const PassSetting setting = findPassSetting(context, config, pass);
    const Node list = Call(config.addition).receiver();
    if (setting.mayBeOff) {
        return;
    }
    if (setting.otherValue || !list.is("attribute") || contains(list.text(), "(")) {
        return context.report(setting.otherValue ? setting.otherValue : config.addition, message, level);
    }
    FixBuilder& fix = context.fix(config.addition, message);
    fix.fix.finding.level = level;
    fix.insertBefore(statementOf(config.addition), {std::string(list.firstChild().text()) + "." + std::string(pass) +
                                                    " = " + rewriterConfigName(context, fix) + ".OFF"});
}

void checkRemapping(RuleContext& context) {
    // Importing npu_init patches Session, which then switches it off.
    const bool isRepaired = context.script.imports({"npu_bridge.npu_init", "npu_device.compat.v1.npu_init"});
    for (const BuiltConfig& config : findConfigsByAddition(context)) {
        if (completionsOf(context, config).empty()) {
            switchPassOff(context, config, "remapping",
                          isRepaired ? msg("This config does not switch remapping off. It works only because npu_init "
                                           "is imported.")
                                     : msg("This config does not switch remapping off, which the adapter needs. Set it "
                                           "to RewriterConfig.OFF."),
                          isRepaired ? Level::Info : Level::Warning);
        }
    }
}

void checkMemoryOptimization(RuleContext& context) {
    for (const BuiltConfig& config : findConfigsByAddition(context)) {
        // The adapter's functions switch it off only when they add the optimizer themselves.
        if (std::ranges::none_of(completionsOf(context, config),
                                 [&](Node call) { return call.index() < config.addition.index(); })) {
            switchPassOff(context, config, "memory_optimization",
                          msg("This config does not switch memory_optimization off, as the vendor advises."),
                          Level::Info);
        }
    }
}

}  // namespace

std::vector<Rule> configLintRules() {
    const std::string added =
        "config = tf.ConfigProto()\nnpu = config.graph_options.rewrite_options.custom_optimizers.add()\n";
    const std::string named = added + "npu.name = \"NpuOptimizer\"\n";
    return {
        {.id = "optimizer-name",
         .kind = RuleClass::Review,
         .level = Level::Error,
         .reason = msg("The adapter reads only the custom optimizer that is named NpuOptimizer."),
         .caveat = msg("The options of this optimizer take effect."),
         .example = added + "npu.name = \"NPUOptimizer\"\n",
         .check = checkOptimizerNames},
        {.id = "config-unused",
         .level = Level::Error,
         .reason = msg("A config has no effect until it is passed to a session. Pass it as config=."),
         .example = named + "sess = tf.Session(config=tf.ConfigProto())\n",
         .check = findUnusedConfigs},
        {.id = "config-overwritten",
         .level = Level::Error,
         .reason = msg("A new config in the same variable has none of the settings of the first config. Change the "
                       "first config instead of creating a second one."),
         .example = named + "config = tf.ConfigProto(allow_soft_placement=True)\nsess = tf.Session(config=config)\n",
         .check = findOverwrittenConfigs},
        {.id = "session-without-config",
         .level = Level::Warning,
         .reason = msg("Without a config, a session runs on the CPU. If npu_init is imported, it runs on the NPU with "
                       "the default options. Pass the config, unless you want this behaviour."),
         .example = named + "sess = tf.Session()\n",
         .check = findSessionsWithoutConfig},
        {.id = "remapping-not-off",
         .kind = RuleClass::Safe,
         .level = Level::Warning,
         .reason = msg("TensorFlow's remapping fuses operators for the CPU and the GPU, and must be off for the NPU. "
                       "Importing npu_init also switches it off, and in that case this finding is only advice."),
         .example = named + "sess = tf.Session(config=config)\n",
         .check = checkRemapping},
        {.id = "memory-optimization-not-off",
         .kind = RuleClass::Review,
         .reason = msg("The vendor's examples switch TensorFlow's memory optimisation off. npu_config_proto switches "
                       "it off only in a config that has no NpuOptimizer yet."),
         .caveat = msg("The graph's memory use may change."),
         .example = named + "sess = tf.Session(config=config)\n",
         .check = checkMemoryOptimization},
    };
}

}  // namespace npuwb::rules
