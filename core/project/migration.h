#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/project/acceptance.h"
#include "core/project/project_inputs.h"
#include "core/report/document.h"

namespace npuwb {

struct AssessedStep {
    WorkStep step = WorkStep::Environment;
    StepState state;
    /// Why it could not be assessed; empty if it could, or was not started.
    Message error;
    /// Its chapter of the full report. Empty without a result.
    std::function<Blocks(const Job&)> chapter;
};

/// Every step of a project, assessed from its inputs as they are now.
struct Migration {
    Project project;
    /// Empty for a project that was never saved.
    std::string projectPath;
    std::vector<InputProblem> inputProblems;
    /// All of them, in order.
    std::vector<AssessedStep> steps;
    /// Each with where it is from. Empty if it is not known.
    Message chip;
    Message cannVersion;
    /// Something in it is emulated, synthetic or a sample.
    bool holdsUnrealData = false;
};

/// Runs no user code and asks no host. A step that cannot be assessed does not stop the others.
Migration assessMigration(const Project& project, const std::string& projectPath, const Job& job = {});

/// Null if there is none.
const Acceptance* acceptanceOf(const Migration& migration, WorkStep step);
Standing standingOf(const Migration& migration, WorkStep step);

/// It passes if no step has an open problem, and each of `required` is done.
Assessment assessWhole(const Migration& migration, const std::vector<WorkStep>& required = {});

struct ReportCommand {
    static constexpr std::string_view command = "report";

    std::string project;
    /// The ids of steps.
    std::vector<std::string> required;
    bool isSample = false;
    std::optional<std::string> pdf;
};

Options optionsOf(ReportCommand& command);

/// How the whole stands, and the one thing to do next.
struct Outlook {
    Tone tone = Tone::Muted;
    Message title;
    /// Missing when only the report is left.
    std::optional<WorkStep> step;
    Message nextStep;
};

Outlook outlookOf(const std::map<WorkStep, StepState>& states, const std::map<WorkStep, Acceptance>& accepted);
/// A step that could not be assessed comes before all else.
Outlook outlookOf(const Migration& migration);

Document migrationDocument(const Migration& migration, const Job& job = {});
Blocks migrationTerminalReport(const Migration& migration);
Json toJson(const Migration& migration);

}  // namespace npuwb
