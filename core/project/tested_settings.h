#pragma once

#include <string>
#include <vector>

#include "core/project/precision_settings.h"
#include "core/report/assessment.h"

namespace npuwb {

struct TestedSettings : PrecisionSettings {
    bool isEmulated = false;
    /// What the problems of its result are named by: its mode as the user spelled it, or its file.
    std::vector<std::string> subjects;
};

/// A gap for each of the ported code's settings that no result was made with. None while nothing is tested.
std::vector<Assessment::Gap> findUntested(const std::vector<PrecisionSettings>& ported,
                                          const std::vector<TestedSettings>& tested);

/// The modes of the ported code whose own results do not pass.
std::vector<std::string> findFailingModes(const std::vector<PrecisionSettings>& ported,
                                          const std::vector<TestedSettings>& tested, const Assessment& assessment);

/// Both in two sentences.
Message describeSettings(const std::vector<PrecisionSettings>& ported, const std::vector<TestedSettings>& tested);
/// A table of both. Empty while nothing is tested.
Blocks settingsBlocks(const std::vector<PrecisionSettings>& ported, const std::vector<TestedSettings>& tested);

}  // namespace npuwb
