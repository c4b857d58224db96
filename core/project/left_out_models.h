#pragma once

#include "core/project/tested_settings.h"

// A run that records a script checks one of its models. The others need runs of their own, or a sweep of the script.
namespace npuwb {

/// A gap for each script that has a model without a standing run.
std::vector<Assessment::Gap> findUncheckedModels(const std::vector<TestedSettings>& tested);

/// A gap for each script of which one model was run with the ported code's settings, and another only with others.
std::vector<Assessment::Gap> findUntestedModels(const std::vector<PrecisionSettings>& ported,
                                                const std::vector<TestedSettings>& tested);

}  // namespace npuwb
