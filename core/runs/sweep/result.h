#pragma once

#include "core/accuracy/compare_result.h"
#include "core/report/assessment.h"
#include "core/runs/sweep/log.h"
#include "core/runs/sweep/sweep.h"

namespace npuwb {

/// The outcome of the reference, or of one mode.
struct SweepEntry {
    std::string step;
    /// Empty if there is none that can be compared; `failure` then says why.
    std::string result;
    std::optional<Callout> failure;
    /// The step was cancelled or never run, or its mode is not supported here. That is a gap, not a failure.
    bool isUntried = false;
    std::optional<double> seconds;
    /// How much `seconds` varies, if the step was timed often enough to know.
    std::optional<double> noise;
    /// The calls that `seconds` covers, of those recorded.
    std::size_t calls = 0;
    bool isCutShort = false;
    NpuEvidence evidence;
};

struct Recommendation {
    std::string mode;
    /// If false, it is the most precise of the modes that are fastest within the noise.
    bool isFastest = false;
    bool isOnlyOne = false;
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
    /// Warnings from loading the model.
    Blocks modelNotes;

    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
    Verdict verdictOf(const SweepEntry& mode) const { return assessmentOf(mode).verdict(); }
    Assessment assessmentOf(const SweepEntry& mode) const;
    /// The widest among its outputs. Missing if it was not compared.
    std::optional<double> toleranceOf(const SweepEntry& mode) const;
    bool isProven(const SweepEntry& mode) const;
    /// What keeps the whole sweep from passing, whatever its modes did.
    std::vector<Message> runGaps() const;
    /// Among the modes that pass.
    std::optional<Recommendation> recommendation() const;
    /// As npu-smi named it. Empty if it is not known.
    std::string chip() const;
};

SweepResult readSweep(const RunRecord& run, const Job& job);

}  // namespace npuwb
