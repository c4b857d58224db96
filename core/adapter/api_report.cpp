#include "core/adapter/api_report.h"

#include <span>

#include "core/adapter/option_code.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

Message apiKindTitle(ApiKind kind) {
    switch (kind) {
    case ApiKind::Class: return msg("Class");
    case ApiKind::Method: return msg("Method");
    case ApiKind::Module: return msg("Module");
    case ApiKind::Value: return msg("Value");
    default: return msg("Function");
    }
}

Message optionTypeTitle(OptionType type) {
    switch (type) {
    case OptionType::Switch: return msg("True or false");
    case OptionType::Integer: return msg("A whole number");
    case OptionType::File: return msg("The path of a file");
    case OptionType::Folder: return msg("The path of a folder");
    case OptionType::Json: return msg("A JSON object in a string");
    default: return msg("Text");
    }
}

Message runsOn(const AdapterApi& api) {
    if (api.package == "npu_device") {
        return msg("TensorFlow 2.6.5");
    }
    if (api.package == "hccl") {
        return msg("CANN's hccl package, with either TensorFlow");
    }
    return api.compatV1 ? msg("TensorFlow 1.15, and 2.6.5 under npu_device.compat.v1") : msg("TensorFlow 1.15 only");
}

Message starImportFact(const AdapterApi& api) {
    if (api.star == "no") {
        return msg("The star import does not include this name, so import it separately.");
    }
    return api.star == "yes" ? msg("The star import includes this name.")
                             : msg("After the star import, this name is available only through {}.", api.star);
}

Blocks apiDetails(const ApiEntry& entry) {
    const AdapterApi& api = *entry.api;
    Blocks blocks;

    FactList list{keyFacts(entry)};
    list.facts.push_back({msg("Works with"), runsOn(api)});
    if (api.package != "npu_device" && api.name != "npu_init") {
        list.facts.push_back({Message::verbatim("npu_init"), starImportFact(api)});
    }
    if (!api.listedAs.empty()) {
        list.facts.push_back(
            {msg("Vendor's list"), msg("The list calls it {}, but that name does not exist.", api.listedAs)});
    } else if (!api.documented) {
        list.facts.push_back(
            {msg("Vendor's list"), msg("It is not in the list, but it exists in the adapter's source code.")});
    }
    blocks.emplace_back(std::move(list));
    blocks.emplace_back(Code{msg("Import"), api.importLine});
    blocks.emplace_back(Code{msg("Example"), fullExample(api)});
    if (isCallable(api)) {
        // A very long signature goes last, or it would push the other blocks out of view.
        blocks.insert(api.parameters.size() > 20 ? blocks.end() : blocks.begin(), Code{msg("Call"), signatureOf(api)});
    }
    return blocks;
}

Message acceptedValues(const AdapterOption& option) {
    if (!option.values.empty()) {
        std::vector<std::string> values;
        std::ranges::transform(option.values, std::back_inserter(values), optionText);
        return Message::verbatim(join(values, ", "));
    }
    if (option.least && option.most) {
        return msg("A whole number from {} to {}", *option.least, *option.most);
    }
    return option.least ? msg("A whole number, at least {}", *option.least) : optionTypeTitle(option.type);
}

/// A legal value other than the default, where one is known.
OptionValue exampleValue(const AdapterOption& option) {
    if (!option.example.empty()) {
        return parseOptionValue(option, option.example);
    }
    for (const OptionValue& value : option.values) {
        if (value != option.defaultValue) {
            return value;
        }
    }
    if (option.type == OptionType::Switch) {
        return option.defaultValue != OptionValue(true);
    }
    return option.defaultValue.value_or(option.type == OptionType::Integer ? OptionValue(option.least.value_or(0))
                                                                           : OptionValue(std::string("...")));
}

Blocks optionDetails(const ApiEntry& entry) {
    const AdapterOption& option = *entry.option;
    Blocks blocks;
    FactList facts{keyFacts(entry)};
    if (option.status == OptionStatus::Undocumented) {
        facts.facts.push_back(
            {msg("Vendor's list"), msg("It is not in the list, but it exists in the adapter's source code.")});
    }
    blocks.emplace_back(std::move(facts));
    for (const OptionCombination& combination : optionCombinations()) {
        if (combination.option.key == option.key) {
            blocks.emplace_back(Callout{Tone::Info, msg("With other options"), {combination.advice}});
        }
    }
    FactList spellings;
    for (const OptionDialect dialect : referenceDialects) {
        const std::string& spelling = option.spelling(dialect);
        spellings.facts.push_back(
            {dialectTitle(dialect), spelling.empty() ? msg("Not available") : Message::verbatim(spelling)});
    }
    append(blocks, {Heading{msg("Spelling in each dialect"), 2}, spellings});
    const OptionValue value = exampleValue(option);
    if (!option.field.empty()) {
        blocks.emplace_back(
            Code{dialectTitle(OptionDialect::Session), sessionAssignment("custom_op.parameter_map", option, value)});
    }
    if (!option.global.empty()) {
        blocks.emplace_back(
            Code{dialectTitle(OptionDialect::Global), globalAssignment("npu.global_options()", option, value)});
    }
    return blocks;
}

Table matchTable(std::span<const ApiEntry* const> entries) {
    Table table{{{msg("Name"), Align::Left}, {msg("Package"), Align::Left}, {msg("Purpose"), Align::Left}}, {}};
    for (const ApiEntry* entry : entries) {
        table.rows.push_back({Cell::verbatim(entry->name), Cell::of(originOf(*entry)), Cell::of(entry->summary())});
    }
    return table;
}

}  // namespace

Message originOf(const ApiEntry& entry) {
    return entry.api != nullptr ? Message::verbatim(entry.api->package) : msg("option");
}

Message subtitleOf(const ApiEntry& entry) {
    if (entry.api == nullptr) {
        return joinMessages({msg("Option"), entry.category}, " · ");
    }
    return joinMessages({apiKindTitle(entry.api->kind), Message::verbatim(entry.api->module), entry.category}, " · ");
}

bool isCallable(const AdapterApi& api) {
    return api.kind != ApiKind::Module && api.kind != ApiKind::Value;
}

std::vector<std::string> writtenParameters(const AdapterApi& api) {
    using Kind = ApiParameter::Kind;
    std::vector<std::string> written;
    bool hasStar = false;
    for (const ApiParameter& parameter : api.parameters) {
        if (parameter.kind == Kind::KeywordOnly && !hasStar) {
            written.emplace_back("*");
        }
        hasStar = parameter.kind != Kind::Ordinary;
        const std::string stars(parameter.kind == Kind::VarKeyword ? 2 : parameter.isVariadic() ? 1 : 0, '*');
        written.push_back(stars + parameter.name + (parameter.defaultValue ? "=" + *parameter.defaultValue : ""));
    }
    return written;
}

std::string signatureOf(const AdapterApi& api, std::size_t most) {
    std::vector<std::string> parameters = writtenParameters(api);
    if (parameters.size() > most) {
        parameters.resize(most);
        parameters.emplace_back("...");
    }
    std::string name = api.spelling;
    if (api.kind == ApiKind::Method) {
        name.insert(name.rfind('.'), "()");
    }
    return isCallable(api) ? name + "(" + join(parameters, ", ") + ")" : name;
}

std::string fullExample(const AdapterApi& api) {
    std::string imports;
    const auto add = [&](const std::string& line) {
        if (!contains(imports, line)) {
            imports += line + "\n";
        }
    };
    if (contains(api.example, "tf.")) {
        add("import tensorflow as tf");
    }
    if (api.package != "npu_device") {
        add("from npu_bridge.npu_init import *");
    } else if (contains(api.example, "npu.")) {
        add("import npu_device as npu");
    }
    if (api.star == "no") {
        add(api.importLine);
    }
    return imports + (api.example.starts_with("from ") ? "" : "\n") + api.example;
}

Message cautionOf(const ApiEntry& entry) {
    if (entry.api != nullptr) {
        return entry.api->advice;
    }
    if (entry.option->status != OptionStatus::Deprecated) {
        return {};
    }
    return entry.option->successor.empty() ? msg("It is deprecated, so a later version of the adapter may remove it.")
                                           : msg("It is deprecated. Use {} instead.", entry.option->successor);
}

std::vector<Fact> keyFacts(const ApiEntry& entry) {
    if (const AdapterOption* option = entry.option) {
        return {{msg("Takes"), acceptedValues(*option)},
                {msg("Default"),
                 option->defaultValue ? Message::verbatim(optionText(*option->defaultValue)) : msg("Not set")}};
    }
    if (entry.api->counterpart.empty()) {
        return {};
    }
    return {{msg("Replaces"), Message::verbatim(entry.api->counterpart)}};
}

Blocks entryDetails(const ApiEntry& entry) {
    Blocks blocks;
    if (const Message caution = cautionOf(entry); !caution.empty()) {
        blocks.emplace_back(Callout{Tone::Warning, msg("Caution"), {caution}});
    }
    append(blocks, entry.api != nullptr ? apiDetails(entry) : optionDetails(entry));
    return blocks;
}

Blocks matchBlocks(const ApiMatches& matches, std::string_view query) {
    Blocks blocks = retiredNote(matches);
    if (blocks.empty() && matches.entries.empty()) {
        blocks.emplace_back(Paragraph{msg("Nothing in the adapter matches {}.", inQuotes(query))});
        if (!matches.suggestions.empty()) {
            blocks.emplace_back(Paragraph{msg("Did you mean {}?", join(matches.suggestions, ", "))});
        }
    }
    const std::span entries(matches.entries);
    const std::size_t inFull = entries.size() == 1 ? 1 : std::min<std::size_t>(matches.exact, 3);
    for (const ApiEntry* entry : entries.first(inFull)) {
        append(blocks, {Heading{Message::verbatim(entry->name)}, Paragraph{subtitleOf(*entry), Tone::Muted},
                        Paragraph{entry->summary()}});
        append(blocks, entryDetails(*entry));
    }
    if (entries.size() > inFull) {
        if (inFull > 0) {
            blocks.emplace_back(Heading{msg("Other matches")});
        }
        blocks.emplace_back(matchTable(entries.subspan(inFull)));
    }
    return blocks;
}

Message retiredTitle(const RetiredOption& option) {
    return msg("The adapter does not read {}", option.key);
}

Blocks retiredNote(const ApiMatches& matches) {
    if (matches.retired == nullptr) {
        return {};
    }
    return {Callout{Tone::Warning, retiredTitle(*matches.retired), {matches.retired->advice}}};
}

}  // namespace npuwb
