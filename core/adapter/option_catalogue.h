#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/message.h"

namespace npuwb {

enum class OptionDialect { Session, RunConfig, Global, Cpp };

/// "session", "runconfig", "global" or "cpp". The parser throws `Error`.
std::string_view dialectId(OptionDialect dialect);
OptionDialect dialectFromId(std::string_view id);
Message dialectTitle(OptionDialect dialect);

using OptionValue = std::variant<bool, std::int64_t, std::string>;

enum class OptionType { Switch, Integer, Text, File, Folder, Json };
enum class OptionStatus { Current, Undocumented, Deprecated };

/// How an option differs in one dialect.
struct DialectQuirk {
    /// If not empty, these replace the option's own values. Their type may differ from the option's type.
    std::vector<OptionValue> values;
    std::optional<OptionValue> defaultValue;
    /// What to do instead, in a dialect that does not have the option.
    Message advice;
};

struct AdapterOption {
    /// The session key, where it has one.
    std::string key;
    OptionType type = OptionType::Text;
    /// The field of `parameter_map[key]`: "b", "i" or "s". Empty if the session and C++ dialects do not have the
    /// option.
    std::string field;
    /// Dotted paths, such as "dump_config.dump_path". Empty if that dialect does not have the option.
    std::string runConfig;
    std::string global;
    std::optional<OptionValue> defaultValue;
    /// Empty unless the option has a fixed list of values.
    std::vector<OptionValue> values;
    std::optional<std::int64_t> least;
    std::optional<std::int64_t> most;
    OptionStatus status = OptionStatus::Current;
    /// The option to use instead of a deprecated one; may be empty.
    std::string successor;
    /// The id of its `OptionGroup`.
    std::string group;
    Message summary;
    /// A legal value, for an option without a fixed list of values; may be empty.
    std::string example;
    /// The grammar that its text must follow, such as "steps"; may be empty.
    std::string form;
    /// A folder that the adapter does not create.
    bool mustExist = false;
    /// Absent from the adapters of 2023.
    bool isNew = false;
    std::map<OptionDialect, DialectQuirk> quirks;

    /// Its key or path in that dialect; empty if the dialect does not have the option.
    const std::string& spelling(OptionDialect dialect) const;
    /// As that dialect writes them.
    const std::vector<OptionValue>& valuesIn(OptionDialect dialect) const;
    const std::optional<OptionValue>& defaultIn(OptionDialect dialect) const;
    /// Converts a value of the option's own type to the form of that dialect: `global_options()` needs True or "0" for
    /// some numbers.
    OptionValue writtenIn(OptionDialect dialect, const OptionValue& value) const;
};

struct OptionGroup {
    std::string id;
    Message title;
};

/// A name that the adapter once read, or that scripts set and nothing reads.
struct RetiredOption {
    std::string key;
    Message advice;
};

/// Both in the order in which they are shown.
const std::vector<OptionGroup>& optionGroups();
const std::vector<AdapterOption>& adapterOptions();

/// Null if there is none.
const AdapterOption* findOption(std::string_view key);
const AdapterOption* findOption(OptionDialect dialect, std::string_view spelling);
const RetiredOption* findRetiredOption(std::string_view key);
/// Throws `Error`, with the nearest keys, if there is none.
const AdapterOption& adapterOption(std::string_view key);

/// The values that an option takes, as text; empty if they are not a closed list.
std::vector<std::string> optionValues(std::string_view key);

/// As the command line takes it: true, 3 or the text itself.
std::string optionText(const OptionValue& value);
/// Throws `Error` for text that is not of the option's type.
OptionValue parseOptionValue(const AdapterOption& option, std::string_view text);

}  // namespace npuwb
