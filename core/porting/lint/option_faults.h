#pragma once

#include "core/porting/lint/option_sets.h"

// What is wrong with a set of options, in Python and C++ alike.
namespace npuwb::lint {

struct OptionFault {
    std::string_view rule;
    Node place;
    Message message;
    /// Empty unless the fix is certain.
    std::vector<TextEdit> edits;
    /// The fix also sets the HF32 switch.
    std::optional<bool> hf32;
    /// Replaces the rule's own level, for a fault without a fix.
    std::optional<Level> level;
};

void findNameFaults(const OptionSet& set, std::vector<OptionFault>& faults);
void findValueFaults(const OptionSet& set, std::vector<OptionFault>& faults);
void findCombinationFaults(const OptionSet& set, std::vector<OptionFault>& faults);

constexpr std::string_view mixlistRule = "mixlist-entry";
/// In the files that modify_mixlist names. `script` is relative to the folder `project`, which may be empty.
void findMixlistFileFaults(const OptionSet& set, const std::string& project, const std::string& script,
                           std::vector<OptionFault>& faults);
/// In the Python dictionaries from which a script writes such a file.
void findMixlistLiteralFaults(Node module, std::vector<OptionFault>& faults);

/// Whether a set has an option, under its session key.
bool setsOption(const OptionSet& set, std::string_view key);

/// Replaces the last part of the name. Nothing if the name is not written out in the setting.
std::optional<TextEdit> renaming(const OptionUse& use, const std::string& name);

/// The same text for True, 1, "1" and "true".
std::string meaningOf(const OptionValue& value);

/// "Did you mean a?", or nothing without names.
Message didYouMean(const std::vector<std::string>& names);

/// The one name from `nearestNames` that a typing mistake explains. Null if that is not certain.
const std::string* certainName(std::string_view typed, const std::vector<std::string>& nearest);

}  // namespace npuwb::lint
