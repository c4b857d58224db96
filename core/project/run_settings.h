#pragma once

#include "core/project/precision_settings.h"

namespace npuwb {

bool isTuneRun(const RunRecord& run);
/// Whether it is a tune run that found settings.
bool hasTunedSettings(const RunRecord& run);

/// The settings, other than the mode, of a sweep, a preview or a tune run.
std::optional<PrecisionSettings::Others> otherSettingsOf(const RunRecord& run, const Job& job);

}  // namespace npuwb
