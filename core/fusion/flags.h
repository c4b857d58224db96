#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"
#include "core/report/document.h"
#include "core/report/finding.h"
#include "core/request/command_line.h"

namespace npuwb {

/// A name that the lists of passes take.
struct FusionPass {
    std::string name;
    /// Which operators the pass allows in a fused group.
    Message summary;
    /// Documented by the vendor, and so the first to try: reduce and concat.
    bool suggested = false;
    /// The first CANN release that knows it, where that is later than auto-fusion itself.
    std::string since;
};

/// The suggested ones come first.
const std::vector<FusionPass>& fusionPasses();

/// A key of AUTOFUSE_FLAGS, for an editor's controls.
struct FusionFlagInfo {
    enum class Kind { Switch, Passes, Types, Number };
    /// Without its dashes.
    std::string key;
    Kind kind = Kind::Switch;
    Message summary;
    /// As it would be written; empty for a list.
    std::string defaultValue;
    /// Set only for a flag that takes a number.
    std::optional<unsigned long long> maximum;
    /// The first CANN release that reads it, where that is later than auto-fusion itself.
    std::string since;
    /// Advice for a user who switches the flag on; often empty.
    Message advice;
};

const std::vector<FusionFlagInfo>& fusionFlagInfos();
/// Whether the key belongs in AUTOFUSE_DFX_FLAGS.
bool isFusionDebugFlag(std::string_view key);

/// AUTOFUSE_FLAGS as an editor holds it.
struct FusionFlags {
    bool enabled = true;
    std::vector<std::string> enabledPasses;
    std::vector<std::string> disabledPasses;
    /// The remaining flags, by key without its dashes.
    std::map<std::string, std::string> others;

    /// The variable's value, without quotes.
    std::string text() const;
    bool operator==(const FusionFlags&) const = default;
};

/// On, with reduce and concat.
FusionFlags suggestedFusionFlags();

enum class FusionSupport { Unknown, Absent, Present };

struct FusionChip {
    FusionSupport support = FusionSupport::Unknown;
    /// "Atlas A2"; empty if unknown.
    std::string family;
    /// Whether it has auto-fusion, and with which limits.
    Message summary;
};

/// Takes a family ("A2"), a SoC version ("Ascend910B3") or a name from npu-smi ("910B3").
FusionChip fusionChip(std::string_view name);
/// One name of each family, for a list to choose from.
std::vector<std::string> fusionChipNames();

struct FlagFinding {
    std::string rule;
    Level level = Level::Info;
    Message message;
    /// The piece of the text that it is about; empty for the whole.
    std::string item;
    /// What to write instead. Empty if the item should be removed, or if no correction is known.
    std::string correction;
};

struct FlagCheck {
    /// What the text was meant to say. Its `text()` is the corrected text.
    FusionFlags flags;
    /// Errors first.
    std::vector<FlagFinding> findings;
    std::optional<FusionChip> chip;

    bool hasErrors() const;
};

/// Never throws for bad text. `chip` may be empty.
FlagCheck checkFusionFlags(std::string_view text, std::string_view chip = {});

struct FusionEnvironment {
    FusionFlags flags;
    std::optional<int> device;
    /// Each is left out if empty.
    std::string graphDumpFolder;
    std::string profileFolder;
};

/// Values are not quoted.
std::map<std::string, std::string> environmentVariables(const FusionEnvironment& environment);
/// Lines of `export NAME='value'` for a POSIX shell, and one that makes the profile's folder.
std::string environmentScript(const FusionEnvironment& environment);

/// The verdict, the findings and the environment.
Blocks flagBlocks(const FlagCheck& check, const FusionEnvironment& environment);
Json toJson(const FlagCheck& check, const FusionEnvironment& environment);

struct FusionFlagsCommand {
    static constexpr std::string_view command = "fusion flags";

    std::optional<std::string> flags;
    std::string chip;
    /// Without its flags.
    FusionEnvironment environment;
};

Options optionsOf(FusionFlagsCommand& command);

}  // namespace npuwb
