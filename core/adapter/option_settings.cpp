#include "core/adapter/option_settings.h"

#include "core/adapter/option_facts.h"
#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::vector<OptionPreset> loadOptionPresets() {
    std::vector<OptionPreset> presets;
    for (const PrecisionMode& mode : precisionModes()) {
        presets.push_back({mode.name, Message::verbatim(mode.name), mode.summary, {.mode = mode.name}});
    }
    for (const Json& entry : optionFacts().at("presets")) {
        presets.push_back({entry.at("id"),
                           optionSentence(entry, "title"),
                           optionSentence(entry, "summary"),
                           {.values = optionValuesFromJson(entry.at("values"))}});
    }
    return presets;
}

}  // namespace

OptionValues effectiveValues(const OptionSettings& settings) {
    OptionValues values = settings.values;
    if (settings.mode) {
        const PrecisionMode& mode = precisionMode(*settings.mode);
        values.insert_or_assign(mode.option, mode.value);
    }
    return values;
}

OptionValues parseOptionValues(const std::vector<std::string>& assignments) {
    OptionValues values;
    for (const std::string_view assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string_view::npos) {
            throw Error(
                msg("{} has no value. Write an option as KEY=VALUE, such as deterministic=1.", inQuotes(assignment)));
        }
        const AdapterOption& option = adapterOption(trimmed(assignment.substr(0, equals)));
        const OptionValue value = parseOptionValue(option, assignment.substr(equals + 1));
        if (values.try_emplace(option.key, value).first->second != value) {
            throw Error(msg("{} is given twice, with different values. Give it once.", option.key));
        }
    }
    return values;
}

Json toJson(const OptionValues& values) {
    Json json = Json::object();
    for (const auto& entry : values) {
        json[entry.first] = std::visit([](const auto& value) { return Json(value); }, entry.second);
    }
    return json;
}

OptionValues optionValuesFromJson(const Json& json) {
    if (!json.is_object() && !json.is_null()) {
        throw Error(msg("The adapter's options must be a JSON object of keys and values."));
    }
    OptionValues values;
    for (const auto& [key, value] : json.items()) {
        values[key] = parseOptionValue(adapterOption(key), value.is_string() ? value.get<std::string>() : value.dump());
    }
    return values;
}

const std::vector<OptionPreset>& optionPresets() {
    static const std::vector<OptionPreset> presets = loadOptionPresets();
    return presets;
}

const OptionPreset& optionPreset(std::string_view id) {
    const PrecisionMode* mode = findPrecisionMode(id);
    std::vector<std::string> ids;
    for (const OptionPreset& preset : optionPresets()) {
        if (mode != nullptr ? preset.id == mode->name : wordsOf(preset.id) == wordsOf(id)) {
            return preset;
        }
        ids.push_back(preset.id);
    }
    throw Error(msg("There is no preset {}. Use one of: {}.", inQuotes(id), join(ids, ", ")));
}

OptionSettings withPreset(OptionSettings settings, const OptionPreset& preset) {
    if (preset.settings.mode) {
        settings.mode = preset.settings.mode;
        settings.values.erase(precisionMode(*preset.settings.mode).option);
    }
    for (const auto& [key, value] : preset.settings.values) {
        // A folder that the user chose is better than the preset's.
        if (adapterOption(key).type != OptionType::Folder || !settings.values.contains(key)) {
            settings.values[key] = value;
        }
    }
    const OptionValues added = effectiveValues(preset.settings);
    const auto isAdded = [&](const std::string& key) { return added.contains(key); };
    for (const OptionCombination& combination : optionCombinations()) {
        const std::vector<std::string> keys = keysBreaking(combination, effectiveValues(settings));
        if (combination.kind == OptionCombination::Kind::Excludes && std::ranges::any_of(keys, isAdded)) {
            std::erase_if(settings.values,
                          [&](const auto& entry) { return isAmong(entry.first, keys) && !isAdded(entry.first); });
        }
    }
    return settings;
}

bool OptionCombination::Condition::holdsFor(const OptionValue& value) const {
    return values.empty() ? !isAmong(value, except) : isAmong(value, values);
}

const std::vector<OptionCombination>& optionCombinations() {
    static const std::vector<OptionCombination> loaded = [] {
        std::vector<OptionCombination> combinations;
        for (const Json& entry : optionFacts().at("combinations")) {
            combinations.push_back(toOptionCombination(entry));
        }
        return combinations;
    }();
    return loaded;
}

Words optionWords(const OptionValues& values) {
    Words words;
    for (const auto& [key, value] : values) {
        words.push_back(join({key, optionText(value)}, "="));
    }
    return words;
}

Value optionValuesValue(OptionValues* member) {
    Value value;
    value.shape = "object";
    value.save = [=] { return toJson(*member); };
    value.load = [=](const Json& json) { *member = optionValuesFromJson(json); };
    value.takes = Value::Takes::ManyWords;
    value.words = [=] { return optionWords(*member); };
    // Each word is parsed together with the earlier words, so that a key with two values is refused.
    value.take = [=, typed = std::make_shared<Words>()](const std::string& word, const std::string& /*option*/) {
        typed->push_back(word);
        *member = parseOptionValues(*typed);
    };
    return value;
}

}  // namespace npuwb
