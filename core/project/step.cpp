#include "core/project/step.h"

#include <algorithm>

#include "core/base/strings.h"
#include "core/dumps/step.h"
#include "core/loss/step.h"
#include "core/project/project_json.h"
#include "core/project/step_assessors.h"

namespace npuwb {
namespace {

/// For a step that is one request, and needs no other step.
template <typename Request>
StepDefinition requestStep(WorkStep step, const char* id, const Message& title, const Message& howToStart,
                           std::optional<Request> Project::*member, StepReport (*assess)(const Request&, const Job&)) {
    return {step,
            id,
            title,
            howToStart,
            [=](Project& project) { return Options{savedAs(id, requestValue(&(project.*member)))}; },
            [=](StepContext& context) {
                const std::optional<Request>& request = context.project().*member;
                return request && request->isComplete() ? std::optional(assess(*request, context.job)) : std::nullopt;
            }};
}

}  // namespace

std::span<const StepDefinition> stepDefinitions() {
    using enum WorkStep;
    static const std::vector<StepDefinition> steps = {
        {Environment, "environment", msg("Environment"), msg("Choose the host, and run the checks."), environmentKeys,
         assessEnvironmentStep, true},
        {Port, "port", msg("Port"), msg("Drop the folder with your TensorFlow source code."), portKeys, assessPortStep,
         true},
        {Configure, "configure", msg("Configure"),
         msg("Choose a precision mode or a preset, or keep the adapter's defaults."), configureKeys,
         assessConfigureStep},
        {Predictions, "accuracy", msg("Accuracy"), msg("Drop a CPU result and one NPU result for each precision mode."),
         predictionsKeys, assessPredictionsStep, true},
        requestStep(Loss, "loss", msg("Loss curves"), msg("Drop the training logs of a CPU or GPU run and an NPU run."),
                    &Project::loss, lossStep),
        requestStep(Operators, "operators", msg("Operators"),
                    msg("If predictions differ, drop an NPU dump and its reference to find the operator."),
                    &Project::operators, operatorsStep),
        {Fusion, "fusion", msg("Fusion"), msg("Run the fusion cases, or drop a graph dump or a profile."), fusionKeys,
         assessFusionStep},
        {Runs, "runs", msg("Runs"), msg("Drop a model, and preview its precision modes or sweep them on an NPU."),
         runsKeys, assessRunsStep},
    };
    return steps;
}

const StepDefinition& definitionOf(WorkStep step) {
    return *std::ranges::find(stepDefinitions(), step, &StepDefinition::step);
}

std::vector<WorkStep> allWorkSteps() {
    std::vector<WorkStep> steps;
    std::ranges::transform(stepDefinitions(), std::back_inserter(steps), &StepDefinition::step);
    return steps;
}

std::vector<std::string> workStepIds() {
    std::vector<std::string> ids;
    for (const StepDefinition& definition : stepDefinitions()) {
        ids.emplace_back(definition.id);
    }
    return ids;
}

std::string_view workStepId(WorkStep step) {
    return definitionOf(step).id;
}

Message workStepTitle(WorkStep step) {
    return definitionOf(step).title;
}

std::optional<WorkStep> workStepFromId(std::string_view id) {
    const auto found = std::ranges::find(stepDefinitions(), id, &StepDefinition::id);
    return found == stepDefinitions().end() ? std::nullopt : std::optional(found->step);
}

WorkStep parseWorkStep(std::string_view id) {
    if (const std::optional<WorkStep> step = workStepFromId(id)) {
        return *step;
    }
    throw Error(msg("There is no step {}. The steps are: {}.", inQuotes(id), join(workStepIds(), ", ")));
}

StepState notStarted(WorkStep step) {
    return {.summary = msg("Not started"), .nextStep = definitionOf(step).howToStart};
}

}  // namespace npuwb
