#include "core/project/migration.h"

#include <algorithm>
#include <utility>

#include "core/base/strings.h"
#include "core/project/step.h"
#include "core/project/step_assessors.h"

namespace npuwb {
namespace {

/// Keeps the step's chapter rather than its data.
void assessStep(AssessedStep& step, StepContext& context) {
    try {
        context.job.throwIfCancelled();
        for (const InputProblem& problem : context.migration.inputProblems) {
            // Accuracy handles its own missing inputs, so that one unreadable comparison does not hide the others.
            if (problem.fault == InputFault::Missing && isAmong(step.step, problem.steps) &&
                step.step != WorkStep::Predictions) {
                throw Error(describe(problem));
            }
        }
        const CrossChecks& crossChecks = context.migration.crossChecks;
        if (const auto error = crossChecks.errors.find(step.step); error != crossChecks.errors.end()) {
            throw Error(error->second);
        }
        if (std::optional<StepReport> report = definitionOf(step.step).assess(context)) {
            step.state = crossChecks.applyTo(step.step, std::move(report->state));
            step.chapter = std::move(report->chapter);
            step.error = describeUnreadableComparisons(step.state.assessment);
        }
        context.noteStamp(step.state.stamp());
    } catch (const Cancelled&) {
        throw;
    } catch (...) {
        const Message error = Error::current().message();
        step = {step.step, {.summary = msg("Could not be assessed"), .nextStep = error}, error};
    }
}

}  // namespace

Migration assessMigration(const Project& project, const std::string& projectPath, const Job& job) {
    Migration migration{project, projectPath, checkInputs(project, job)};
    for (const WorkStep step : allWorkSteps()) {
        migration.steps.push_back({step, notStarted(step)});
    }
    migration.crossChecks = crossCheck(project, job);
    StepContext context{migration, job};
    context.job.encoding = project.encoding;
    // The runs come first, since the predictions may be those of a run.
    for (const bool areRuns : {true, false}) {
        for (AssessedStep& step : migration.steps) {
            if ((step.step == WorkStep::Runs) == areRuns) {
                const bool othersHold = std::exchange(migration.holdsUnrealData, false);
                assessStep(step, context);
                step.holdsUnrealData = migration.holdsUnrealData;
                migration.holdsUnrealData |= othersHold;
            }
        }
    }
    if (!trimmed(project.details.chip).empty()) {
        migration.chip = msg("{} (as entered)", project.details.chip);
    }
    if (!trimmed(project.details.cannVersion).empty()) {
        migration.cannVersion = msg("{} (as entered)", project.details.cannVersion);
    }
    return migration;
}

const Acceptance* acceptanceOf(const Migration& migration, WorkStep step) {
    const auto found = migration.project.accepted.find(step);
    return found == migration.project.accepted.end() ? nullptr : &found->second;
}

Standing standingOf(const Migration& migration, WorkStep step) {
    return standingOf(std::ranges::find(migration.steps, step, &AssessedStep::step)->state,
                      acceptanceOf(migration, step));
}

Message whyUnmet(const Migration& migration, const AssessedStep& step) {
    if (!isAmong(step.step, migration.required.steps)) {
        return {};
    }
    if (!step.state.verdict()) {
        return msg("The step {} is required, but has no verdict.", workStepId(step.step));
    }
    if (step.state.assessment.evidence >= Evidence::Emulated && !migration.required.allowsEmulated) {
        return msg(
            "The step {} is required, but its data is emulated or synthetic. Give it results from an NPU, or "
            "add --allow-emulated.",
            workStepId(step.step));
    }
    return {};
}

Assessment assessWhole(const Migration& migration) {
    Assessment whole;
    for (const AssessedStep& step : migration.steps) {
        const std::string id(workStepId(step.step));
        const Standing standing = standingOf(migration, step.step);
        if (!step.error.empty()) {
            whole.gaps.push_back({id, msg("{} could not be assessed: {}", workStepTitle(step.step), step.error)});
        } else if (standing != Standing::NotDone) {
            whole.checks.push_back({"no-open-problem", id,
                                    standing == Standing::Accepted ? Verdict::Pass : step.state.assessment.verdict()});
        } else if (!isAmong(step.step, migration.required.steps)) {
            whole.leftOut.push_back(id);
        }
        if (const Message why = whyUnmet(migration, step); !why.empty() && step.error.empty()) {
            whole.gaps.push_back({id, why});
        }
        whole.evidence = std::max(whole.evidence, step.state.assessment.evidence);
    }
    if (whole.checks.empty() && std::ranges::all_of(migration.steps, &Message::empty, &AssessedStep::error)) {
        whole.gaps.push_back({"", msg("No step has a verdict, so nothing passes.")});
    }
    return whole;
}

Options optionsOf(ReportCommand& command) {
    return {{"PROJECT", pathValue(&command.project), "FILE", msg("The project file")},
            {"--require", listValue(&command.required), "STEP",
             msg("Fail unless this step is done; the steps are: {}", join(workStepIds(), ", "))},
            {"--allow-emulated", &command.allowsEmulated, "", msg("Let emulated or synthetic data satisfy --require")},
            {"--sample", &command.isSample, "", msg("Report on the built-in sample, which is not from an NPU")},
            {"--pdf", &command.pdf, "FILE", msg("Write a PDF report")}};
}

}  // namespace npuwb
