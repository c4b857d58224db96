#pragma once

#include "core/accuracy/compare_result.h"
#include "core/io/files.h"
#include "core/runs/tune/tune.h"

namespace npuwb {

constexpr std::string_view tuneStep = "tune";

/// What `resources/python/tune_judge.py` says about the outputs of one run of the model.
struct TrialOutputs {
    /// The number in the name of the reference's file: how many samples it leaves out.
    std::size_t reference = 0;
    /// The rows of the inputs that it ran on. Missing for all of them.
    std::optional<std::vector<std::size_t>> rows;
    std::size_t rowCount = 0;
    /// Outputs whose shape is not the reference's, and those that are empty there.
    std::vector<std::string> changed;
    std::vector<std::string> empty;
    bool isOnDevice = false;
};

/// Throws `Json::exception`.
TrialOutputs trialOutputsFromJson(const Json& question);

/// The logs are needed only for a trial on the device.
struct TrialFiles {
    std::string reference;
    std::string candidate;
    std::string log;
    std::string checkLog;
};

struct TrialResult {
    /// Missing if no output can be compared.
    std::optional<CompareResult> compared;
    /// Why the logs do not show that the NPU computed it. Empty if they do, and for the emulation.
    std::vector<Callout> proofGaps;
    Assessment assessment;
    /// Contains the labels of the trial's rows.
    std::shared_ptr<const TemporaryFolder> scratch;

    /// Gaps are ignored, since no choice of operators can remove a gap.
    bool passesChecks() const;
    /// The largest ratio of a check's figure to its limit. Missing if there is NaN or Inf, or no figure.
    std::optional<double> errorOverLimit() const;
};

/// By the tolerance of the tuned mode, whichever mode gave the outputs. Throws `Error`.
TrialResult judgeTrial(const RunRecord& run, const TrialOutputs& outputs, const TrialFiles& files, const Job& job);

/// The main name of the request's mode. Throws `Error` for one that cannot be tuned.
std::string tunedModeOf(const TuneRequest& request);

}  // namespace npuwb
