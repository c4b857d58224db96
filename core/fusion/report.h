#pragma once

#include "core/request/command_line.h"
#include "core/runs/outcome.h"

namespace npuwb {

/// Folders copied off a server. Each holds one case, or a folder for each case under the same names. The graphs,
/// the profile and the outputs are found inside them.
struct FusionFolders {
    static constexpr std::string_view command = "fusion report";

    std::string off;
    std::string on;
    /// Without it, the outputs with fusion are compared with those without.
    std::string cpu;
    /// Replaces the default.
    std::optional<double> tolerance;
};

Options optionsOf(FusionFolders& folders);

/// Throws `Error` if a folder is missing or contains nothing to report. Files missing from a case are listed in the
/// report.
RunOutcome reportFusion(const FusionFolders& folders, const Job& job = {});
RunOutcome reportFusion(const std::string& offFolder, const std::string& onFolder, const Job& job = {});

/// The same report for a run of the kind "fusion".
RunOutcome assessFusionRun(const RunRecord& run, const Job& job = {});

}  // namespace npuwb
