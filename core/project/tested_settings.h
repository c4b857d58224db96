#pragma once

#include <string>
#include <vector>

#include "core/project/precision_settings.h"
#include "core/project/run_subject.h"
#include "core/report/assessment.h"

namespace npuwb {

struct TestedSettings : PrecisionSettings {
    bool isEmulated = false;
    /// What the problems of its result are named by: its mode as the user spelled it, or its file.
    std::vector<std::string> subjects;
    /// Set if its run is the one that counts for that model or script in this mode.
    std::optional<RunSubject> standsFor;
    /// The numbers of the script's models that the run left out.
    std::set<std::size_t> otherModels;
    /// Why the result does not test the ported code, although the settings are the same: its kept names may mean other
    /// nodes, or the code that it ran cannot be read.
    Message doubt;
};

/// True if `tested` has the ported code's settings. It may keep fewer operators, since the rest can belong to another
/// model.
bool isPartOf(const TestedSettings& tested, const PrecisionSettings& ported);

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
