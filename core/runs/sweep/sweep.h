#pragma once

#include "core/request/command_line.h"
#include "core/runs/model_request.h"
#include "core/runs/outcome.h"

namespace npuwb {

/// A model or a script, to be run on the CPU and then in each precision mode.
struct SweepRequest {
    static constexpr std::string_view command = "sweep";

    ModelRequest model;

    /// Instead of a model: a Python file, relative to `original` and `ported`. If both are empty, this is any path, and
    /// the script's folder is used for both.
    std::string script;
    std::vector<std::string> arguments;
    /// The tree that runs on the CPU. It may start with `onHostPrefix`, as may `ported`.
    std::string original;
    /// The tree that runs on the NPU; by default the same.
    std::string ported;
    /// The file, folder or pattern that the script writes, relative to its tree or absolute. Give this or `record`.
    std::string result;
    std::optional<Recording> record;

    /// By default, those for the host's chip.
    std::vector<std::string> modes;
    /// Runs the reference again, to expose the model's own randomness.
    bool referenceTwice = false;
    /// Adds a run with NPU_DEBUG=1, which lists the operators that fell back to the CPU.
    bool check = true;
    /// The array to compare; by default all.
    std::optional<std::string> key;
    /// Arrays to leave out, such as a time that the script saves.
    std::vector<std::string> excluded;
    RunJudging judging;
    RunOptions options;
    /// Operators or whole scopes that stay in float32. They replace the list of a ported script.
    std::vector<std::string> keep;
    /// A file for `modify_mixlist` in the mixed modes. It replaces the script's own.
    std::string blocklist;
    /// The folders of tune runs, whose settings are added when the run is planned.
    std::vector<std::string> tuned;

    bool operator==(const SweepRequest&) const = default;
};

Options optionsOf(SweepRequest& request);

/// With both trees, the tuned settings, and each mode once by its main name. Throws as `planSweep` does.
SweepRequest settledSweep(SweepRequest request);

/// Throws `Error` for a request that is incomplete, or names a file of this machine that is missing.
RunPlan planSweep(const SweepRequest& request);
RunOutcome assessSweep(const RunRecord& run, const Job& job);

/// The name of a step's result in its output folder. For a pattern, that is a folder with the files that match.
std::string sweepResultName(const SweepRequest& request, std::string_view step);
/// What to compare: that result in `folder`, or the pattern within it.
std::string savedResultOf(const SweepRequest& request, const std::string& folder, std::string_view step);

/// The steps that are not a mode. A mode's step has the mode's name.
constexpr std::string_view sweepReferenceStep = "cpu";
constexpr std::string_view sweepRepeatStep = "cpu-again";
constexpr std::string_view sweepCheckStep = "check";

}  // namespace npuwb
