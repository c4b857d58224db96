#pragma once

#include "core/fusion/cases.h"
#include "core/request/command_line.h"
#include "core/runs/sweep/sweep.h"

namespace npuwb {

/// Generated cases or the user's script, each to be run on the CPU, with fusion off and with fusion on.
struct FusionRunRequest {
    static constexpr std::string_view command = "fusion run";

    /// Unless there is a script.
    FusionCaseOptions cases;

    /// These six are as in `SweepRequest`.
    std::string script;
    std::vector<std::string> arguments;
    std::string original;
    std::string ported;
    std::string result;
    std::optional<Recording> record;

    /// AUTOFUSE_FLAGS with fusion on. By default a case's own, and for a script the suggested ones.
    std::string flags;
    /// The precision mode of both runs on the NPU.
    std::string mode = "origin";
    /// Replaces the mode's own.
    std::optional<double> tolerance;
    RunOptions options;

    bool operator==(const FusionRunRequest&) const = default;
};

Options optionsOf(FusionRunRequest& request);

/// Of the kind "fusion". Throws `Error` for a request that is incomplete, or whose flags CANN would drop.
RunPlan planFusionRun(const FusionRunRequest& request);

enum class FusionSide { Cpu, Off, On };

/// The id that the user's script has in place of a case id.
constexpr std::string_view ownScriptId = "script";
/// Such as "script-off".
std::string fusionStepName(std::string_view caseId, FusionSide side);
/// The name of a step's result in its output folder.
std::string fusionResultName(const FusionRunRequest& request);

}  // namespace npuwb
