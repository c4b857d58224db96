#pragma once

#include "core/project/tested_settings.h"

// A run that records a script checks one of its models. The others need runs of their own, or a sweep of the script.
namespace npuwb {

/// A gap for each script that has a model without a run that still counts.
std::vector<Assessment::Gap> findUncheckedModels(const std::vector<TestedSettings>& tested);

/// A gap for each script in which one model was run with the ported code's settings, but another model only with
/// different settings.
std::vector<Assessment::Gap> findUntestedModels(const std::vector<PrecisionSettings>& ported,
                                                const std::vector<TestedSettings>& tested);

}  // namespace npuwb
