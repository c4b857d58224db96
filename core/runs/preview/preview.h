#pragma once

#include "core/request/command_line.h"
#include "core/runs/model_request.h"
#include "core/runs/outcome.h"

// Precision modes emulated on CPU: an estimate that has not been checked against a device.
namespace npuwb {

/// From `resources/facts/emulation.json`.
struct ChipFamily {
    /// "a2", "910" or "950".
    std::string id;
    /// A product name, such as "Atlas A2 (910B), A3".
    std::string name;
    /// Zero without HF32.
    int hf32FractionBits = 0;
    bool hasBfloat16 = false;
    /// A float16 overflow gives ±65504 instead of Inf.
    bool clipsOverflow = false;
};

/// The first is the default.
const std::vector<ChipFamily>& chipFamilies();
/// Throws `Error` for another id.
const ChipFamily& chipFamily(std::string_view id);
/// The one that the user asked for, else that of the host's chip, else the default.
const ChipFamily& chipFamilyOf(std::string_view requested, const RunTarget& target);

/// The ids of the precision modes that can be emulated.
const std::vector<std::string>& previewModes();
/// The modes that are emulated by default. The chip may not support all of them.
std::vector<std::string> defaultPreviewModes();
/// Why the chip cannot run this one of `previewModes`; empty if it can.
Message whyChipLacks(const ChipFamily& chip, std::string_view mode);

/// The content of a run's `modify_mixlist` file; empty without one. Throws `Error`.
Json readBlocklist(const std::string& path);
/// All that `Rules` of `preview_rules.py` needs, and "modes". Those are among `previewModes`.
Json emulationSettings(const ChipFamily& chip, const std::vector<std::string>& modes, const RunTarget& target);
Message whyUntrainedCannotPass();
/// Which mixed-precision lists a script used, given what `Rules.lists_used` returned.
Message describeLists(const Json& listsUsed);

struct PreviewRequest {
    static constexpr std::string_view command = "preview";

    ModelRequest model;
    RunOptions options;
    /// Any spelling of a precision mode. Empty for `defaultPreviewModes`.
    std::vector<std::string> modes;
    /// The id of a chip family. Empty for the host's, or else the default.
    std::string chip;
    /// A file as for `modify_mixlist`, which moves operator types between the lists of the mixed modes.
    std::string blocklist;
    /// Operators or whole scopes that stay in float32 in every 16-bit mode, as with `_keep_dtype`.
    std::vector<std::string> keep;
    RunJudging judging;
    /// The folders of tune runs, whose settings are added when the run is planned.
    std::vector<std::string> tuned;

    bool operator==(const PreviewRequest&) const = default;
};

Options optionsOf(PreviewRequest& request);

/// Throws `Error`.
RunPlan planPreview(const PreviewRequest& request);
RunOutcome assessPreview(const RunRecord& run, const Job& job);

}  // namespace npuwb
