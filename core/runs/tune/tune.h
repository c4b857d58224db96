#pragma once

#include "core/request/command_line.h"
#include "core/runs/model_request.h"
#include "core/runs/outcome.h"

// The search for the cheapest set of operators to keep in float32, so that a precision mode passes.
namespace npuwb {

struct TuneRequest {
    static constexpr std::string_view command = "tune";
    static constexpr std::size_t defaultMostTrials = 100;

    ModelRequest model;
    RunOptions options;
    /// Any spelling of one of `tunableModes`. Empty for the first of them.
    std::string mode;
    /// The id of a chip family. Empty for the host's, or else the default.
    std::string chip;
    std::optional<std::size_t> mostTrials;
    /// Leaves out the check on the host's NPU.
    bool emulatesOnly = false;
    RunJudging judging;

    bool operator==(const TuneRequest&) const = default;
};

/// The ids of the precision modes that lower operators to 16 bits and can be emulated.
const std::vector<std::string>& tunableModes();

Options optionsOf(TuneRequest& request);

/// Throws `Error`.
RunPlan planTune(const TuneRequest& request);
RunOutcome assessTune(const RunRecord& run, const Job& job);

}  // namespace npuwb
