#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "core/report/step_report.h"
#include "core/request/options.h"

namespace npuwb {

struct Project;
struct StepContext;

enum class WorkStep { Environment, Port, Configure, Predictions, Loss, Operators, Fusion, Runs };

struct StepDefinition {
    WorkStep step;
    /// The name of its page, as `--page` takes it.
    std::string_view id;
    Message title;
    Message howToStart;
    /// Its part of a project: the keys, and so the paths.
    std::function<Options(Project&)> optionsIn;
    /// Runs no user code and asks no host. A step that was not started gives nothing.
    std::function<std::optional<StepReport>(StepContext&)> assess;
    /// No migration is complete without it.
    bool isNeeded = false;
};

/// In the order of the work.
std::span<const StepDefinition> stepDefinitions();
const StepDefinition& definitionOf(WorkStep step);
std::vector<WorkStep> allWorkSteps();
std::vector<std::string> workStepIds();

std::string_view workStepId(WorkStep step);
Message workStepTitle(WorkStep step);
std::optional<WorkStep> workStepFromId(std::string_view id);
/// Throws `Error`, listing the ids.
WorkStep parseWorkStep(std::string_view id);

/// "Not started", and how to start.
StepState notStarted(WorkStep step);

}  // namespace npuwb
