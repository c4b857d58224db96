#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/project/acceptance.h"
#include "core/project/comparisons.h"
#include "core/project/cross_checks.h"
#include "core/project/project_inputs.h"
#include "core/report/document.h"

namespace npuwb {

struct AssessedStep {
    WorkStep step = WorkStep::Environment;
    StepState state;
    /// Why it could not be assessed; empty if it could, or was not started. If only some of the comparisons could not
    /// be read, the others still give a state and a chapter.
    Message error;
    /// Its chapter of the full report. Empty without a result.
    std::function<Blocks(const Job&)> chapter;
    /// Something in its chapter is emulated, synthetic or a sample, even if its verdict does not rest on that.
    bool holdsUnrealData = false;
};

/// The steps that must be done.
struct RequiredSteps {
    std::vector<WorkStep> steps;
    /// Emulated or synthetic data is enough to satisfy them.
    bool allowsEmulated = false;
};

/// Every step of a project, assessed from its inputs as they are now.
struct Migration {
    Project project;
    /// Empty for a project that was never saved.
    std::string projectPath;
    std::vector<InputProblem> inputProblems;
    /// All of them, in order.
    std::vector<AssessedStep> steps;
    /// The chip and the CANN version, each with its source. Empty if not known.
    Message chip;
    Message cannVersion;
    /// Something in it is emulated, synthetic or a sample.
    bool holdsUnrealData = false;
    CrossChecks crossChecks;
    /// The comparisons that have a result. The Accuracy step is based on them.
    std::vector<AssessedComparison> comparisons;
    /// All comparisons under their own names, including those without a result.
    std::vector<ComparisonOutcome> comparisonOutcomes;
    /// For the caller to set.
    RequiredSteps required;
    /// The port's changes that alter numerics, as diffs. Unset without a port.
    std::function<Blocks(const Job&)> numericChanges;
};

/// Runs no user code and asks no host. A step that cannot be assessed does not stop the others.
Migration assessMigration(const Project& project, const std::string& projectPath, const Job& job = {});

/// Null if there is none.
const Acceptance* acceptanceOf(const Migration& migration, WorkStep step);
Standing standingOf(const Migration& migration, WorkStep step);

/// Why a step does not meet the requirements; empty if it does.
Message whyUnmet(const Migration& migration, const AssessedStep& step);

/// It passes if no step has an open problem, and the requirements are met.
Assessment assessWhole(const Migration& migration);

struct ReportCommand {
    static constexpr std::string_view command = "report";

    std::string project;
    /// The ids of steps.
    std::vector<std::string> required;
    bool isSample = false;
    std::optional<std::string> pdf;
    bool allowsEmulated = false;
};

Options optionsOf(ReportCommand& command);

/// The state of the whole migration, and the one thing to do next.
struct Outlook {
    Tone tone = Tone::Muted;
    Message title;
    /// Missing when only the report is left.
    std::optional<WorkStep> step;
    Message nextStep;
};

Outlook outlookOf(const std::map<WorkStep, StepState>& states, const std::map<WorkStep, Acceptance>& accepted);
/// A step that could not be assessed is reported first. An unmet requirement is reported instead of a pass.
Outlook outlookOf(const Migration& migration);

Message migrationTitle(const Migration& migration);
Document migrationDocument(const Migration& migration, const Job& job = {});
Blocks migrationTerminalReport(const Migration& migration, const Job& job = {});
Json toJson(const Migration& migration);

}  // namespace npuwb
