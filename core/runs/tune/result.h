#pragma once

#include "core/runs/preview/preview.h"
#include "core/runs/tune/trial.h"

namespace npuwb {

enum class KeepReason { Overflow, Underflow, Cancellation, Accumulation, Device };

struct KeptOperator {
    std::string name;
    std::string type;
    KeepReason reason = KeepReason::Accumulation;
    /// Where the reason was measured: this operator, or one that follows it into float32.
    std::string causeAt;
    /// How large the values there are, if that is the reason.
    std::optional<double> size;
    std::size_t followers = 0;
};

struct Trial {
    bool isOnDevice = false;
    std::size_t kept = 0;
    bool isOnAllInputs = false;
    bool passes = false;
    std::optional<double> errorOverLimit;
};

struct TriedMode {
    std::string name;
    bool passes = false;
    std::optional<double> errorOverLimit;
};

/// The kept operators' types, as a `modify_mixlist` file.
struct TunedMixlist {
    Json content;
    double share = 0;
    bool passes = false;
    /// The list moves this many more operators to float32 than the marks do.
    std::size_t moreOperators = 0;
};

/// How the samples were divided.
struct TuneSamples {
    std::size_t count = 0;
    /// Otherwise they are batches.
    bool areRows = true;
    std::size_t firstHeldBack = 0;
    /// The search never used these.
    std::size_t heldBack = 0;
};

/// `tune.json`, which the search rewrites after each trial.
struct TuneSummary {
    std::string mode;
    ChipFamily chip;
    Json lists;
    std::size_t operators = 0;
    std::size_t loweredOperators = 0;
    std::vector<std::string> unemulatedTypes;
    TuneSamples samples;
    std::vector<Trial> trials;
    /// Missing if no trial passed, or the last such set failed a later check.
    std::optional<std::vector<KeptOperator>> kept;
    /// The share that stays in 16 bits: of the matrix work, or of all work if the model has no matrix work.
    double share = 0;
    bool hasMatrixWork = true;
    bool isMinimal = false;
    bool reachedLimit = false;
    bool isComplete = false;
    std::optional<TunedMixlist> mixlist;
    /// The fastest first. Only the last can have passed.
    std::vector<TriedMode> otherModes;
    bool isUntrained = false;
    bool checksDevice = false;
    /// The adapter's package, if the host's interpreter lacks it.
    std::string lackingAdapter;
    bool hasFailedOnDevice = false;
    /// Why a trial could not be judged.
    std::string problem;
    /// By the stem of their file: "untuned", "tuned", "device_first" and "device".
    std::map<std::string, TrialOutputs> saved;

    /// It passes, but with all of its matrix work in float32.
    bool isFloat32() const { return kept && !kept->empty() && share == 0; }
    /// No set of operators passes with some work in 16 bits, and the trial limit is not the cause.
    bool isHopeless() const;
    /// Null if none passed.
    const TriedMode* bestOtherMode() const;
};

/// Nothing if the search did not get as far as its reference. Throws `Error`.
std::optional<TuneSummary> readTuneSummary(const RunRecord& run);

struct TuneResult {
    RunRecord run;
    TuneRequest request;
    std::optional<TuneSummary> summary;
    /// The trial that the verdict rests on: the best one, on the device if there was one there.
    std::optional<TrialResult> judged;
    /// Its name in `TuneSummary::saved`.
    std::string judgedName;

    std::string folder() const { return run.outputOf(tuneStep); }
    /// The NPU is proved to have computed `judged`.
    bool isFromDevice() const;
    /// What keeps a set that passes its checks from being a pass.
    std::vector<Message> gaps() const;
    Assessment assessment() const;
    Verdict verdict() const { return assessment().verdict(); }
};

/// The files of one of `TuneSummary::saved`.
TrialFiles filesOfTrial(const TuneResult& result, const std::string& name);

TuneResult readTune(const RunRecord& run, const Job& job);
Json toJson(const TuneResult& result);

constexpr std::string_view tunedGraphFile = "tuned_model.pb";
constexpr std::string_view tunedMixlistFile = "ops_info.json";

}  // namespace npuwb
