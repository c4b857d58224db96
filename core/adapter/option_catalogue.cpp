#include "core/adapter/option_catalogue.h"

#include <array>

#include "core/adapter/option_facts.h"
#include "core/base/error.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

// Each array is in the order of its enumeration.
constexpr std::array<std::string_view, 4> dialectIds = {"session", "runconfig", "global", "cpp"};
constexpr std::array<std::string_view, 6> optionTypeIds = {"switch", "integer", "text", "file", "folder", "json"};
constexpr std::array<std::string_view, 3> optionStatusIds = {"current", "undocumented", "deprecated"};

template <typename Enumeration, std::size_t Count>
Enumeration enumeratorOf(const std::array<std::string_view, Count>& ids, std::string_view id) {
    const auto found = std::ranges::find(ids, id);
    if (found == ids.end()) {
        throw std::logic_error("the option catalogue has the unknown word " + std::string(id));
    }
    return static_cast<Enumeration>(found - ids.begin());
}

std::optional<OptionValue> defaultOfEntry(const Json& entry) {
    const Json value = entry.value("default", Json());
    return value.is_null() ? std::nullopt : std::optional(toOptionValue(value));
}

AdapterOption toAdapterOption(const Json& entry) {
    const auto text = [&](const char* key) {
        return entry.contains(key) && entry.at(key).is_string() ? entry.at(key).get<std::string>() : std::string();
    };
    const auto bound = [&](const char* key) {
        return entry.contains(key) ? std::optional(entry.at(key).get<std::int64_t>()) : std::nullopt;
    };
    AdapterOption option{.key = text("key"),
                         .type = enumeratorOf<OptionType>(optionTypeIds, text("type")),
                         .field = text("field"),
                         .runConfig = text("run_config"),
                         .global = text("global"),
                         .defaultValue = defaultOfEntry(entry),
                         .values = toOptionValues(entry.value("values", Json::array())),
                         .least = bound("least"),
                         .most = bound("most"),
                         .status = enumeratorOf<OptionStatus>(optionStatusIds, text("status")),
                         .successor = text("successor"),
                         .group = text("group"),
                         .summary = optionSentence(entry, "summary"),
                         .example = text("example"),
                         .form = text("form"),
                         .mustExist = entry.value("must_exist", false),
                         .isNew = entry.value("new", false)};
    const Json quirks = entry.value("dialects", Json::object());
    for (const auto& [id, quirk] : quirks.items()) {
        option.quirks[dialectFromId(id)] = {toOptionValues(quirk.value("values", Json::array())), defaultOfEntry(quirk),
                                            optionSentence(quirk, "advice")};
    }
    return option;
}

struct OptionCatalogue {
    std::vector<OptionGroup> groups;
    std::vector<AdapterOption> options;
    std::vector<RetiredOption> retired;
};

const OptionCatalogue& optionCatalogue() {
    static const OptionCatalogue loaded = [] {
        OptionCatalogue catalogue;
        for (const Json& entry : optionFacts().at("groups")) {
            catalogue.groups.push_back({entry.at("id"), optionSentence(entry, "title")});
        }
        for (const Json& entry : optionFacts().at("options")) {
            catalogue.options.push_back(toAdapterOption(entry));
        }
        for (const Json& entry : optionFacts().at("retired")) {
            catalogue.retired.push_back({entry.at("key"), optionSentence(entry, "advice")});
        }
        return catalogue;
    }();
    return loaded;
}

/// The keys near `typed`. Another dialect's name for an option, such as enable_profiling, leads to its key.
std::vector<std::string> optionKeysNear(std::string_view typed) {
    std::vector<std::string> keys;
    for (const AdapterOption& option : adapterOptions()) {
        const std::string tail = "." + std::string(typed);
        if (("." + option.runConfig).ends_with(tail) || ("." + option.global).ends_with(tail)) {
            return {option.key};
        }
        keys.push_back(option.key);
    }
    return nearestNames(typed, keys);
}

}  // namespace

std::string_view dialectId(OptionDialect dialect) {
    return dialectIds.at(static_cast<std::size_t>(dialect));
}

OptionDialect dialectFromId(std::string_view id) {
    if (!isAmong(id, dialectIds)) {
        throw Error(msg("There is no dialect {}. Use session, runconfig, global or cpp.", inQuotes(id)));
    }
    return enumeratorOf<OptionDialect>(dialectIds, id);
}

Message dialectTitle(OptionDialect dialect) {
    switch (dialect) {
    case OptionDialect::Session: return msg("Session config");
    case OptionDialect::RunConfig: return Message::verbatim("NPURunConfig");
    case OptionDialect::Global: return Message::verbatim("global_options()");
    case OptionDialect::Cpp: break;
    }
    return Message::verbatim("C++ SessionOptions");
}

const std::string& AdapterOption::spelling(OptionDialect dialect) const {
    if (dialect == OptionDialect::RunConfig) {
        return runConfig;
    }
    if (dialect == OptionDialect::Global) {
        return global;
    }
    return field.empty() ? field : key;
}

const std::vector<OptionValue>& AdapterOption::valuesIn(OptionDialect dialect) const {
    const auto quirk = quirks.find(dialect);
    return quirk != quirks.end() && !quirk->second.values.empty() ? quirk->second.values : values;
}

const std::optional<OptionValue>& AdapterOption::defaultIn(OptionDialect dialect) const {
    const auto quirk = quirks.find(dialect);
    return quirk != quirks.end() && quirk->second.defaultValue ? quirk->second.defaultValue : defaultValue;
}

OptionValue AdapterOption::writtenIn(OptionDialect dialect, const OptionValue& value) const {
    const std::vector<OptionValue>& listed = valuesIn(dialect);
    const auto* number = std::get_if<std::int64_t>(&value);
    if (type != OptionType::Integer || number == nullptr || listed.empty()) {
        return value;
    }
    if (std::holds_alternative<std::string>(listed.front())) {
        return std::to_string(*number);
    }
    const bool isSwitch = std::holds_alternative<bool>(listed.front()) && (*number == 0 || *number == 1);
    return isSwitch ? OptionValue(*number == 1) : value;
}

const std::vector<OptionGroup>& optionGroups() {
    return optionCatalogue().groups;
}

const std::vector<AdapterOption>& adapterOptions() {
    return optionCatalogue().options;
}

const AdapterOption* findOption(std::string_view key) {
    const auto found = std::ranges::find(adapterOptions(), key, &AdapterOption::key);
    return found == adapterOptions().end() ? nullptr : &*found;
}

const AdapterOption* findOption(OptionDialect dialect, std::string_view spelling) {
    const auto found = std::ranges::find_if(
        adapterOptions(), [&](const AdapterOption& option) { return option.spelling(dialect) == spelling; });
    return spelling.empty() || found == adapterOptions().end() ? nullptr : &*found;
}

const RetiredOption* findRetiredOption(std::string_view key) {
    const std::vector<RetiredOption>& retired = optionCatalogue().retired;
    const auto found = std::ranges::find(retired, key, &RetiredOption::key);
    return found == retired.end() ? nullptr : &*found;
}

const AdapterOption& adapterOption(std::string_view key) {
    if (const AdapterOption* option = findOption(key)) {
        return *option;
    }
    if (const RetiredOption* retired = findRetiredOption(key)) {
        throw Error(joinMessages({msg("The adapter does not read {}.", key), retired->advice}));
    }
    if (isAnyOf(key, {"allow_hf32", "allow_fp32"})) {
        throw Error(msg("{} is a precision mode, not an option. Choose it with --mode {}.", key, key));
    }
    const std::vector<std::string> near = key.empty() ? std::vector<std::string>() : optionKeysNear(key);
    throw Error(near.empty() ? msg("There is no option {}. npuwb config --list shows them all.", inQuotes(key))
                             : msg("There is no option {}. Did you mean {}?", inQuotes(key), join(near, ", ")));
}

std::vector<std::string> optionValues(std::string_view key) {
    std::vector<std::string> texts;
    for (const OptionValue& value : adapterOption(key).values) {
        texts.push_back(optionText(value));
    }
    return texts;
}

std::string optionText(const OptionValue& value) {
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag ? "true" : "false";
    }
    const auto* number = std::get_if<std::int64_t>(&value);
    return number != nullptr ? std::to_string(*number) : std::get<std::string>(value);
}

OptionValue parseOptionValue(const AdapterOption& option, std::string_view text) {
    const std::string word = lowerCase(trimmed(text));
    if (option.type == OptionType::Switch) {
        if (!isAnyOf(word, {"true", "1", "on", "yes", "false", "0", "off", "no"})) {
            throw Error(msg("{} takes true or false, not {}.", option.key, inQuotes(text)));
        }
        return isAnyOf(word, {"true", "1", "on", "yes"});
    }
    if (option.type == OptionType::Integer) {
        if (option.values.size() == 2 && isAnyOf(word, {"true", "false"})) {
            return std::int64_t{word == "true" ? 1 : 0};
        }
        const auto number = parseInteger<std::int64_t>(word);
        if (!number) {
            throw Error(msg("{} takes a whole number, not {}.", option.key, inQuotes(text)));
        }
        return *number;
    }
    if (!isUtf8(text)) {
        throw Error(
            msg("The value of {} is not UTF-8 text. Set the terminal to UTF-8, and give it again.", option.key));
    }
    return std::string(text);
}

}  // namespace npuwb
