#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/project/project.h"
#include "core/project/run_history.h"
#include "core/project/tested_settings.h"

namespace npuwb {

/// Checks that need more than one step: whether a step's result is for the project's current code, settings and host.
/// The report and the window both add these to the states of the steps.
struct CrossChecks {
    /// Gaps, what was left out, and evidence.
    std::map<WorkStep, Assessment> findings;
    /// These replace the steps' own states.
    std::map<WorkStep, StepState> states;
    /// Why a step cannot be judged.
    std::map<WorkStep, Message> errors;
    /// For the steps whose acceptance is bound to its inputs.
    std::map<WorkStep, std::vector<std::string>> inputMarks;
    /// By its main name; empty if there is none.
    std::string chosenMode;
    /// Without the modes that were only tried.
    std::vector<TestedSettings> tested;
    std::vector<PrecisionSettings> ported;
    RunHistory history;
    /// Null unless it was needed.
    std::shared_ptr<const PortResult> port;

    StepState applyTo(WorkStep step, StepState state) const;
};

/// Runs no user code and asks no host. It throws only `Cancelled`.
CrossChecks crossCheck(const Project& project, const Job& job = {});

}  // namespace npuwb
