#include "core/porting/rules/adapter_options.h"

#include <fmt/core.h>

#include <utility>

#include "core/adapter/api_catalogue.h"
#include "core/adapter/option_code.h"
#include "core/adapter/run_config_arguments.h"
#include "core/porting/header_place.h"
#include "core/porting/rules/families.h"
#include "core/porting/rules/npu_config.h"

namespace npuwb::rules {
namespace {

constexpr std::string_view optionsRule = "adapter-options";
constexpr std::string_view manualOptionsRule = "adapter-options-manual";

Node findOptionsFunction(const RuleContext& context) {
    for (const Binding* binding : context.script.names().allBindingsOf(optionsFunction)) {
        if (binding->value.is("function_definition")) {
            return binding->value;
        }
    }
    return {};
}

/// Why an option cannot be written into this file in that dialect; empty if it can.
Message obstacleTo(const RuleContext& context, const AdapterOption& option, const OptionValue& value,
                   OptionDialect dialect) {
    if (option.spelling(dialect).empty()) {
        return msg("{} was not written, because {} does not have it", option.key, dialectTitle(dialect));
    }
    if (const std::optional<Message> fault = findValueFault(option, value, dialect)) {
        return joinMessages({msg("{} was not written.", option.key), *fault});
    }
    if (option.key == "recompute") {
        return msg("recompute is not read here. Only set_graph_exec_config and npu_run_context read it.");
    }
    if (option.key == "iterations_per_loop" && dialect == OptionDialect::Session && value != OptionValue(1L) &&
        !contains(context.source().text(), "set_iteration_per_loop")) {
        return msg(
            "{} was not written, because the training loop must also call set_iteration_per_loop with the same number",
            option.key);
    }
    // Writing one precision option beside the other is an error.
    const Node own = option.key.starts_with("precision_mode") ? findOwnPrecisionSetting(context) : Node();
    const Node function = findOptionsFunction(context);
    if (own && !(function && function.contains(own)) && !isAmong(optionText(value), split(own.parent().text(), '"'))) {
        return msg("The script sets a precision mode of its own, so {} was not written", option.key);
    }
    return {};
}

std::vector<std::string> sessionAssignments(const RuleContext& context) {
    std::vector<std::string> lines;
    for (const auto& [key, value] : chosenOptions(context.settings)) {
        if (obstacleTo(context, adapterOption(key), value, OptionDialect::Session).empty()) {
            lines.push_back(sessionAssignment("custom_op.parameter_map", adapterOption(key), value));
        }
    }
    return lines;
}

std::string optionsFunctionText(const RuleContext& context, const std::string& name) {
    return configFunctionText(name, "Set the chosen adapter options", sessionAssignments(context));
}

/// The options that can be written here. The other options are reported.
OptionValues writableOptions(RuleContext& context, Node place, OptionDialect dialect) {
    OptionValues writable;
    for (const auto& [key, value] : chosenOptions(context.settings)) {
        if (const Message obstacle = obstacleTo(context, adapterOption(key), value, dialect); !obstacle.empty()) {
            context.reportAs(manualOptionsRule, place, obstacle);
        } else {
            writable.emplace(key, value);
        }
    }
    return writable;
}

Message describeOptions(const OptionValues& values) {
    std::vector<std::string> keys;
    for (const auto& entry : values) {
        keys.push_back(entry.first);
    }
    return msg("Set {}", listOf(keys, 4));
}

/// The adapter refuses a dump folder that does not exist.
std::vector<std::string> foldersToCreate(const RuleContext& context, const OptionValues& values) {
    std::vector<std::string> calls;
    for (const auto& [key, value] : values) {
        const std::string folder = folderNeededBy(adapterOption(key), optionText(value));
        const std::string call = fmt::format(".makedirs({}, exist_ok=True)", pythonLiteral(folder));
        if (!folder.empty() && !contains(context.source().text(), call)) {
            calls.push_back(call);
        }
    }
    return calls;
}

/// The last setting of an option is the one that counts, but only a setting in the same block as open() is sure to run.
bool isSetAbove(const RuleContext& context, Node opening, const AdapterOption& option, const OptionValue& value) {
    Node last;
    for (const Node assignment : context.script.module().all("assignment")) {
        if (assignment.index() < opening.index() && assignment.firstChild().text().ends_with("." + option.global)) {
            last = assignment;
        }
    }
    return last && statementOf(last).parent() == opening.parent() &&
           last.text().ends_with(globalAssignment("", option, value));
}

void setGlobalOptions(RuleContext& context) {
    const Node opening = statementOf(findAdapterStart(context));
    if (!opening && (!context.isEntry() || findImportThatOpens(context))) {
        return;
    }
    OptionValues values = writableOptions(context, opening ? opening : context.script.module(), OptionDialect::Global);
    std::erase_if(values, [&](const auto& entry) {
        return opening && isSetAbove(context, opening, adapterOption(entry.first), entry.second);
    });
    if (values.empty()) {
        return;
    }
    FixBuilder& fix =
        context.fixAs(optionsRule, opening ? opening.range() : headerPlace(context), describeOptions(values));
    std::vector<std::string> lines;
    for (const std::string& call : foldersToCreate(context, values)) {
        lines.push_back(fix.standardModule("os") + call);
    }
    for (const auto& [key, value] : values) {
        lines.push_back(globalAssignment(fix.adapterName("global_options") + "()", adapterOption(key), value));
    }
    insertBeforeOpening(context, fix, lines);
}

/// If `fix` is given, it also imports the classes.
std::string argumentText(const RunConfigArgument& argument, FixBuilder* fix) {
    if (argument.className.empty()) {
        return pythonLiteral(argument.value).append(argument.literalSuffix());
    }
    std::vector<std::string> keywords;
    for (const RunConfigArgument& inner : argument.inner) {
        keywords.push_back(inner.keyword + "=" + argumentText(inner, fix));
    }
    return (fix == nullptr ? argument.className : fix->adapterName(argument.className)) + "(" + join(keywords, ", ") +
           ")";
}

/// NPUEstimator makes the adapter's entry from NPURunConfig's keywords, so the settings must be among those.
void setRunConfigKeywords(RuleContext& context, const Call& call) {
    OptionValues values = writableOptions(context, call.node(), OptionDialect::RunConfig);
    if (setsMode(context)) {
        values.emplace(context.settings.mode->option, context.settings.mode->value);
    }
    const auto typed = [&](const std::string& keyword) {
        const AdapterApi& api = adapterApi("npu_bridge", "NPURunConfig");
        const auto place = std::ranges::find(api.parameters, keyword, &ApiParameter::name) - api.parameters.begin();
        return call.find(static_cast<std::size_t>(place), keyword);
    };
    const std::string_view rule = chosenOptions(context.settings).empty() ? "precision-mode" : optionsRule;
    std::vector<RunConfigArgument> changed;
    std::vector<std::string> keywords;
    for (const RunConfigArgument& argument : runConfigArguments(values)) {
        const std::optional<Argument> own = typed(argument.keyword);
        const std::string text = argumentText(argument, nullptr);
        if (own && (own->value.text() == text || (!argument.className.empty() && own->value.text().ends_with(text)))) {
            continue;
        }
        if (own && !argument.className.empty()) {
            context.reportAs(manualOptionsRule, own->node,
                             msg("The script has a {} of its own. Merge this into it: {}", argument.keyword, text));
        } else if (own || !context.isBlockedByStar(call, argument.keyword)) {
            changed.push_back(argument);
            keywords.push_back(argument.keyword);
        }
    }
    if (changed.empty()) {
        return;
    }
    FixBuilder& fix = context.fixAs(rule, call.node().range(), msg("Set {}", listOf(keywords, 4)));
    for (const RunConfigArgument& argument : changed) {
        const std::optional<Argument> own = typed(argument.keyword);
        const std::string text = argumentText(argument, &fix);
        own ? fix.replace(own->value, text) : fix.addArgument(call, join({argument.keyword, text}, "="));
    }
}

void renewOptionsFunction(RuleContext& context, Node function) {
    const std::vector<std::string> lines = sessionAssignments(context);

    std::vector<Node> old;
    std::ranges::copy_if(function.all("assignment"), std::back_inserter(old),
                         [](Node line) { return line.text().starts_with("custom_op."); });
    if (old.empty() || lines.empty() || std::ranges::equal(old, lines, {}, &Node::text)) {
        return;
    }
    const TextRange range{old.front().range().begin, old.back().range().end};
    const SourceText& source = context.source();
    context.fixAs(optionsRule, range, describeOptions(chosenOptions(context.settings)))
        .replace(range,
                 join(lines, std::string(source.newlineAt(range.begin)).append(source.indentationAt(range.begin))));
}

void writeOptions(RuleContext& context) {
    if (chosenOptions(context.settings).empty()) {
        return;
    }
    if (!context.isGraphTarget()) {
        return setGlobalOptions(context);
    }
    if (const Node function = findOptionsFunction(context)) {
        renewOptionsFunction(context, function);
    }
    if (context.isEntry() && context.script.callsTo({"npu.NPURunConfig"}).empty()) {
        writableOptions(context, context.script.module(), OptionDialect::Session);
    }
    if (const auto calls = foldersToCreate(context, chosenOptions(context.settings));
        context.isEntry() && !calls.empty()) {
        FixBuilder& fix =
            context.fixAs(optionsRule, headerPlace(context), msg("Create the folders that the options name"));
        for (const std::string& call : calls) {
            fix.addHeader(HeaderLine::Stage::Options, fix.standardModule("os") + call);
        }
    }
    setRunConfigSettings(context);
}

}  // namespace

void setRunConfigSettings(RuleContext& context) {
    for (const Call& call : context.script.callsTo({"npu.NPURunConfig"})) {
        setRunConfigKeywords(context, call);
    }
}

const OptionValues& chosenOptions(const ProjectSettings& settings) {
    static const OptionValues none;
    return settings.options != nullptr && settings.isOn(optionsRule) ? *settings.options : none;
}

bool setsSessionOptions(const RuleContext& context) {
    return !sessionAssignments(context).empty();
}

std::string defineOptionsFunction(const RuleContext& context, FixBuilder& fix) {
    if (findOptionsFunction(context)) {
        return std::string(optionsFunction);
    }
    std::string name = fix.freshName(std::string(optionsFunction));
    fix.addHeader(HeaderLine::Stage::Helpers, optionsFunctionText(context, name));
    return name;
}

std::string configFunctionText(const std::string& name, const std::string& purpose,
                               const std::vector<std::string>& assignments) {
    return fmt::format(
        "\n\ndef {}(config):\n"
        "\t\"\"\"{} in a session's or an Estimator's config.\"\"\"\n"
        "\tproto = getattr(config, \"session_config\", config)\n"
        "\tfor custom_op in proto.graph_options.rewrite_options.custom_optimizers:\n"
        "\t\tif custom_op.name == \"NpuOptimizer\":\n"
        "\t\t\t{}\n"
        "\treturn config\n\n",
        name, purpose, join(assignments, "\n\t\t\t"));
}

void insertBeforeOpening(const RuleContext& context, FixBuilder& fix, std::vector<std::string> lines) {
    const Node opening = statementOf(findAdapterStart(context));
    if (!opening) {
        return fix.addHeader(HeaderLine::Stage::Options, join(lines, "\n"));
    }
    // The device may be opened above the place for imports, so they go with the settings.
    for (const HeaderLine& line : std::exchange(fix.fix.header, {})) {
        if (!isAmong(line.text, lines)) {
            lines.insert(lines.begin(), line.text);
        }
    }
    fix.insertBefore(opening, lines);
}

std::vector<Rule> adapterOptionRules() {
    return {{.id = std::string(optionsRule),
             .kind = RuleClass::Safe,
             .targets = {Target::Tf2, Target::Tf1, Target::CompatV1},
             .reason = msg("Writes the adapter options that you chose: above open(), into NPURunConfig, or into the "
                           "config of every session and Estimator. They override the script's own options."),
             .example = "import tensorflow as tf\n\nif __name__ == \"__main__\":\n    print(tf.ones([2]))\n",
             .exampleOptions = {{"deterministic", 1L}},
             .check = writeOptions},
            {.id = std::string(manualOptionsRule),
             .level = Level::Warning,
             .targets = {Target::Tf2, Target::Tf1, Target::CompatV1},
             .reason = msg("An option that you chose is not in the ported code. Set it by hand if you need it."),
             .example = "import npu_device\n\nnpu_device.open().as_default()\n",
             .exampleOptions = {{"mix_compile_mode", true}}}};
}

}  // namespace npuwb::rules
