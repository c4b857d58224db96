#pragma once

#include "core/adapter/option_settings.h"

// What the option files share in reading resources/facts/adapter_options.json.
namespace npuwb {

const Json& optionFacts();

OptionValue toOptionValue(const Json& json);
std::vector<OptionValue> toOptionValues(const Json& array);
/// The sentence under `key`; empty if there is none.
Message optionSentence(const Json& entry, const char* key);
OptionCombination toOptionCombination(const Json& entry);

/// The keys that break the rule; empty if `values` follow it.
std::vector<std::string> keysBreaking(const OptionCombination& combination, const OptionValues& values);

}  // namespace npuwb
