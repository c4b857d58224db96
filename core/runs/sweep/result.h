#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/assessment.h"
#include "core/runs/sweep/log.h"
#include "core/runs/sweep/sweep.h"

namespace npuwb {

/// What came of the reference, or of one mode.
struct SweepEntry {
    std::string step;
    /// Empty if there is none that can be compared; `failure` then says why.
    std::string result;
    std::optional<Callout> failure;
    std::optional<double> seconds;
    /// The calls that `seconds` covers, of those recorded.
    std::size_t calls = 0;
    bool isCutShort = false;
    NpuEvidence evidence;
};

struct SweepResult {
    RunRecord run;
    SweepRequest request;
    SweepEntry reference;
    std::vector<SweepEntry> modes;
    /// Of the modes that have a result.
    std::optional<CompareResult> comparison;
    std::optional<SweepEntry> repeat;
    /// The repeat's worst error against the reference, on the scale of tolerances. Infinite where NaN or Inf differ.
    std::optional<double> randomness;
    std::optional<SweepEntry> check;
    /// What loading the model brought to light.
    Blocks modelNotes;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    Verdict verdictOf(const SweepEntry& mode) const { return assessMode(comparison, mode.step).verdict(); }
};

SweepResult readSweep(const RunRecord& run, const Job& job);

}  // namespace npuwb
