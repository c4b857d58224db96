#include "core/adapter/option_facts.h"

namespace npuwb {
namespace {

OptionCombination::Condition toOptionCondition(const Json& entry) {
    return {entry.at("key"), toOptionValues(entry.value("values", Json::array())),
            toOptionValues(entry.value("except", Json::array()))};
}

}  // namespace

const Json& optionFacts() {
    static const Json facts = loadFacts("adapter_options.json");
    return facts;
}

OptionValue toOptionValue(const Json& json) {
    if (json.is_boolean()) {
        return json.get<bool>();
    }
    return json.is_number_integer() ? OptionValue(json.get<std::int64_t>()) : OptionValue(json.get<std::string>());
}

std::vector<OptionValue> toOptionValues(const Json& array) {
    std::vector<OptionValue> values;
    for (const Json& value : array) {
        values.push_back(toOptionValue(value));
    }
    return values;
}

Message optionSentence(const Json& entry, const char* key) {
    return entry.contains(key) ? Message::fact(entry.at(key).get<std::string>()) : Message();
}

OptionCombination toOptionCombination(const Json& entry) {
    const bool excludes = entry.contains("excludes");
    const std::string level = entry.at("level");
    OptionCombination combination{.kind = excludes ? OptionCombination::Kind::Excludes : OptionCombination::Kind::Needs,
                                  .option = toOptionCondition(entry.at("if")),
                                  .level = level == "error"     ? Level::Error
                                           : level == "warning" ? Level::Warning
                                                                : Level::Info,
                                  .advice = optionSentence(entry, "advice")};
    for (const Json& other : entry.value(excludes ? "excludes" : "needs", Json::array())) {
        combination.others.push_back(toOptionCondition(other));
    }
    return combination;
}

std::vector<std::string> keysBreaking(const OptionCombination& combination, const OptionValues& values) {
    const auto holds = [&](const OptionCombination::Condition& condition) {
        const auto found = values.find(condition.key);
        return found != values.end() && condition.holdsFor(found->second);
    };
    const bool excludes = combination.kind == OptionCombination::Kind::Excludes;
    if (!holds(combination.option) || std::ranges::any_of(combination.others, holds) != excludes) {
        return {};
    }
    std::vector<std::string> keys = {combination.option.key};
    for (const OptionCombination::Condition& other : combination.others) {
        if (holds(other) == excludes) {
            keys.push_back(other.key);
        }
    }
    return keys;
}

}  // namespace npuwb
