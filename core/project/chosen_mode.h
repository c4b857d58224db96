#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/accuracy/compare_result.h"
#include "core/report/step_report.h"
#include "core/runs/outcome.h"

// Decides which results count after a project has chosen its precision mode. If `chosen` is empty, no mode is chosen
// and all results count.
namespace npuwb {

/// The mode's own name for an alias. Any other text stays as it is, and so matches no result.
std::string mainModeName(const std::string& name);

/// How a result in another mode is listed among what was left out.
std::string triedName(const std::string& name);

/// The indices of the candidates in the chosen mode, and of those without a mode, which may be in the chosen mode too.
std::vector<std::size_t> countedCandidates(const CompareRequest& request, const std::string& chosen);
/// As if only these candidates had been compared. There is at least one.
CompareResult withOnlyCandidates(const CompareResult& result, const std::vector<std::size_t>& places);

bool hasResultInMode(const CompareResult& result, const std::string& mode);
/// A gap for each candidate whose mode is not stated, and one if none is in the chosen mode.
std::vector<Assessment::Gap> findModeGaps(const CompareResult& result, const std::string& chosen);

/// The mode that a subject of a run's assessment belongs to. Empty if it belongs to the whole run.
std::string modeOfRunSubject(const std::string& subject);
/// Whether a sweep, a preview or a search was asked for that mode.
bool runTriesMode(const RunRecord& run, const std::string& mode);
/// Whether values were compared in that mode.
bool hasResultInMode(const RunOutcome& outcome, const std::string& mode);
/// The other modes that the run has judged.
std::vector<std::string> modesOnlyTried(const RunOutcome& outcome, const std::string& chosen);
/// The run's assessment without the modes that were only tried. Checks and gaps of the whole run stay.
Assessment assessRunInMode(const RunOutcome& outcome, const std::string& chosen);

/// A gap if the code or the options set a `mode` other than the chosen one. `mode` may be empty.
std::vector<Assessment::Gap> findOtherMode(const std::string& mode, const Message& source, const std::string& chosen);

/// If no mode is chosen and the step does not pass, names the modes that would pass, before the step's own advice.
void suggestChoosingMode(StepState& state, const std::function<bool(const std::string& mode)>& passesIn);

}  // namespace npuwb
