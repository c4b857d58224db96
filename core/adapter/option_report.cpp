#include "core/adapter/option_report.h"

#include <fmt/core.h>

#include "core/adapter/commands.h"
#include "core/adapter/option_facts.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

Message acceptedValuesOf(const AdapterOption& option, OptionDialect dialect) {
    std::vector<std::string> listed;
    for (const OptionValue& value : option.valuesIn(dialect)) {
        listed.push_back(optionText(value));
    }
    if (!listed.empty() || option.type == OptionType::Switch) {
        return msg("Values: {}.", listed.empty() ? "true, false" : join(listed, ", "));
    }
    if (option.least) {
        return option.most ? msg("From {} to {}.", *option.least, *option.most) : msg("{} or more.", *option.least);
    }
    return msg("For example: {}", option.example);
}

Fact listedOption(const AdapterOption& option, OptionDialect dialect) {
    const std::optional<OptionValue>& standard = option.defaultIn(dialect);
    return {
        Message::verbatim(option.key),
        joinMessages({option.summary, option.successor.empty() ? Message() : msg("Use {} instead.", option.successor),
                      standard ? msg("Default: {}.", optionText(*standard)) : Message(),
                      acceptedValuesOf(option, dialect)})};
}

bool isListedFor(const AdapterOption& option, std::optional<OptionDialect> dialect) {
    return !dialect || !option.spelling(*dialect).empty();
}

Json optionValueJson(const OptionValue& value) {
    return std::visit([](const auto& plain) { return Json(plain); }, value);
}

Json listedOptionJson(const AdapterOption& option, const Json& entry, OptionDialect dialect) {
    const auto textOrNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json values = Json::array();
    for (const OptionValue& value : option.valuesIn(dialect)) {
        values.push_back(optionValueJson(value));
    }
    const std::optional<OptionValue>& standard = option.defaultIn(dialect);
    return {{"key", option.key},
            {"group", option.group},
            {"type", entry.at("type")},
            {"status", entry.at("status")},
            {"field", textOrNull(option.field)},
            {"runconfig", textOrNull(option.runConfig)},
            {"global", textOrNull(option.global)},
            {"default", standard ? optionValueJson(*standard) : Json()},
            {"values", values},
            {"least", option.least ? Json(*option.least) : Json()},
            {"most", option.most ? Json(*option.most) : Json()},
            {"example", textOrNull(option.example)},
            {"successor", textOrNull(option.successor)},
            {"summary", option.summary.text()}};
}

}  // namespace

Blocks optionListBlocks(std::optional<OptionDialect> dialect) {
    FactList presets;
    for (const OptionPreset& preset : optionPresets()) {
        presets.facts.push_back({Message::verbatim(preset.id), preset.summary});
    }
    Blocks blocks = {Heading{msg("Presets")}, presets};
    for (const OptionGroup& group : optionGroups()) {
        FactList options;
        for (const AdapterOption& option : adapterOptions()) {
            if (option.group == group.id && isListedFor(option, dialect)) {
                options.facts.push_back(listedOption(option, dialect.value_or(OptionDialect::Session)));
            }
        }
        if (!options.facts.empty()) {
            append(blocks, {Heading{group.title}, options});
        }
    }
    return blocks;
}

Json optionListJson(std::optional<OptionDialect> dialect) {
    Json presets = Json::array();
    for (const OptionPreset& preset : optionPresets()) {
        presets.push_back({{"id", preset.id},
                           {"summary", preset.summary.text()},
                           {"options", toJson(effectiveValues(preset.settings))}});
    }
    Json options = Json::array();
    for (const Json& entry : optionFacts().at("options")) {
        const AdapterOption& option = adapterOption(entry.at("key").get<std::string>());
        if (isListedFor(option, dialect)) {
            options.push_back(listedOptionJson(option, entry, dialect.value_or(OptionDialect::Session)));
        }
    }
    return {{"presets", presets}, {"options", options}};
}

bool hasErrors(const OptionCode& code) {
    return std::ranges::find(code.problems, Level::Error, &OptionProblem::level) != code.problems.end();
}

Document optionReport(const OptionSettings& settings, OptionDialect dialect, AdapterPackage package) {
    const OptionCode code = writeOptionCode(settings, dialect, package);
    const Message basis = msg("Checked against the adapter's source and manual, not on a device.");
    Blocks blocks = {hasErrors(code) ? Callout{Tone::Bad, msg("The options have errors"), {basis}}
                                     : Callout{Tone::Good, msg("The options have no errors"), {basis}}};
    Table table{{{msg("Option"), Align::Left}, {msg("Value"), Align::Left}, {msg("Meaning"), Align::Left}}};
    const OptionValues values = effectiveValues(settings);
    for (const AdapterOption& option : adapterOptions()) {
        if (const auto found = values.find(option.key); found != values.end()) {
            table.rows.push_back({Cell::verbatim(option.key), Cell::verbatim(displayable(optionText(found->second))),
                                  Cell::of(option.summary)});
        }
    }
    if (!table.rows.empty()) {
        append(blocks, {Heading{msg("Options")}, table});
    }
    blocks.emplace_back(Heading{msg("Code")});
    append(blocks, optionBlocks(code));
    append(blocks, {Heading{msg("Command")}, Code{{}, commandLine(settings, dialect, package)}});
    return {.title = msg("Adapter configuration"), .subtitle = dialectTitle(dialect), .blocks = blocks};
}

std::string annotatedCode(const OptionCode& code) {
    std::string text = code.code;
    if (!code.variables.empty()) {
        const std::string_view mark = code.dialect == OptionDialect::Cpp ? "//" : "#";
        text += fmt::format("\n{} {}\n", mark, msg("Environment variables").text());
        for (const NeededVariable& variable : code.variables) {
            text += fmt::format("{0}   {1}\n{0}   export {2}={3}\n", mark, variable.reason.text(), variable.name,
                                shellWord(variable.value));
        }
    }
    // One block comment, because the command's lines end in backslashes.
    if (!code.cmake.empty()) {
        text += fmt::format("\n/* CMakeLists.txt\n\n{}\n{}\n\n{}*/\n", code.cmake, msg("Or build it with g++").text(),
                            code.compileLine);
    }
    return text;
}

}  // namespace npuwb
