#pragma once

#include <map>

#include "core/adapter/option_catalogue.h"
#include "core/base/json.h"
#include "core/report/finding.h"
#include "core/request/value.h"

namespace npuwb {

/// By key.
using OptionValues = std::map<std::string, OptionValue, std::less<>>;

/// What the user chose, independent of any dialect.
struct OptionSettings {
    /// A name from `precisionModes()`. A mode sets one option and, in some modes, the HF32 switch.
    std::optional<std::string> mode;
    OptionValues values;

    bool operator==(const OptionSettings&) const = default;
};

/// `values`, and the option of the mode.
OptionValues effectiveValues(const OptionSettings& settings);

/// From KEY=VALUE words. Throws `Error`.
OptionValues parseOptionValues(const std::vector<std::string>& assignments);
Json toJson(const OptionValues& values);
OptionValues optionValuesFromJson(const Json& json);

struct OptionPreset {
    std::string id;
    Message title;
    Message summary;
    OptionSettings settings;
};

/// Each precision mode, then data dump, overflow detection, profiling and online inference.
const std::vector<OptionPreset>& optionPresets();
/// By id, or by any name of a precision mode. Throws `Error`, listing the ids.
const OptionPreset& optionPreset(std::string_view id);
/// Adds the preset, and takes out what conflicts with it.
OptionSettings withPreset(OptionSettings settings, const OptionPreset& preset);

/// A rule about several options.
struct OptionCombination {
    enum class Kind {
        Excludes,  ///< `option` and any of `others` must not both be true.
        Needs,     ///< If `option` is true, one of `others` must be true.
    };
    /// True if the key is set to one of the values. If no values are listed, true if the key is set at all.
    struct Condition {
        std::string key;
        std::vector<OptionValue> values;
        /// Used if `values` is empty: the values for which the condition is false.
        std::vector<OptionValue> except;

        bool holdsFor(const OptionValue& value) const;
    };

    Kind kind = Kind::Needs;
    Condition option;
    std::vector<Condition> others;
    /// Error where the adapter refuses or aborts; Warning where only its manual says so.
    Level level = Level::Error;
    /// A whole sentence, with the remedy.
    Message advice;
};

const std::vector<OptionCombination>& optionCombinations();

/// Why that dialect does not take this value, with what it does take. Nothing if the value is fine.
/// The value is as a script has it; see `AdapterOption::writtenIn`.
std::optional<Message> findValueFault(const AdapterOption& option, const OptionValue& value, OptionDialect dialect);

struct OptionProblem {
    /// The lint rule that the settings would break, or "option-not-in-dialect".
    std::string rule;
    Level level = Level::Error;
    /// The options involved.
    std::vector<std::string> keys;
    Message message;
};

/// Worst first.
std::vector<OptionProblem> findProblems(const OptionSettings& settings, OptionDialect dialect);

/// KEY=VALUE for each.
Words optionWords(const OptionValues& values);
Value optionValuesValue(OptionValues* member);

}  // namespace npuwb
