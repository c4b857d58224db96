#pragma once

#include "core/adapter/precision_modes.h"
#include "core/runs/sweep/sweep.h"

// How a sweep's kept operators and its blocklist reach its steps.
namespace npuwb {

/// Throws `Error` for a blocklist that is malformed, or that none of `modes` would use.
void addSettingsFiles(const SweepRequest& request, const std::vector<std::string>& modes, RunPlan& plan);

/// For `sweep.py`. Without a mode, the step is a reference.
std::string settingsFileArguments(const SweepRequest& request, const PrecisionMode* mode);

}  // namespace npuwb
