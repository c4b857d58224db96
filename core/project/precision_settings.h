#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/porting/review.h"
#include "core/runs/record.h"

namespace npuwb {

/// The settings that decide what numbers an NPU computes.
struct PrecisionSettings {
    struct Setting {
        /// For people, such as the name of a file.
        std::string shown;
        /// The value that is compared. For a file, this is its content.
        std::string content;
    };
    using Others = std::map<std::string, Setting>;

    /// The main name of a precision mode. Empty if none is set or stated.
    std::string mode;
    /// Code computes the mode when it runs.
    bool isModeComputed = false;
    /// A blocklist and the like, by option. Missing where they are not known, as for files that the user gave.
    std::optional<Others> others;
    /// Where they are from, such as "Sweep of train.py".
    Message source;

    /// Without the options that have no effect in its mode.
    Others othersInEffect() const;
    /// The operators that stay in float32 in its mode.
    std::set<std::string> keptNames() const;
    /// "mixed_float16, modify_mixlist=ops_info.json".
    Message text() const;
};

constexpr const char* mixlistKey = "modify_mixlist";
constexpr const char* keptOperatorsKey = "keep_dtype";

/// A file that cannot be read here is known by its path alone. The program may start in any of `folders`.
PrecisionSettings::Setting fileSetting(std::string_view key, const std::string& path, const Words& folders);
PrecisionSettings::Setting keptSetting(const Words& names);

/// The options whose values differ between the two, among those that are known for both.
std::vector<std::string> differingOptions(const PrecisionSettings& first, const PrecisionSettings& second);

/// One for each mode that the code sets, or one without a mode. The code is read, not run.
std::vector<PrecisionSettings> settingsOfTree(const std::string& folder, const Job& job);
/// The same for the code that the port would write.
std::vector<PrecisionSettings> settingsOfPort(const PortResult& port, const Decisions& decisions, const Job& job);
/// Relative paths start at `folder`.
PrecisionSettings settingsOfOptions(const OptionSettings& options, const std::string& folder);

Json toJson(const PrecisionSettings& settings);

}  // namespace npuwb
