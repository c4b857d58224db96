#include <nlohmann/json.hpp>

#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "core/project/project_paths.h"
#include "core/project/sample_project.h"

namespace npuwb::cli {
namespace {

struct ReportArguments {
    std::optional<std::string> project;
    std::optional<std::string> pdf;
    std::vector<std::string> required;
    bool sample = false;
};

std::vector<WorkStep> requiredSteps(const std::vector<std::string>& names) {
    std::vector<std::string> known;
    for (const WorkStep step : allWorkSteps()) {
        known.emplace_back(workStepId(step));
    }
    std::vector<WorkStep> steps;
    for (const std::string& list : names) {
        for (const std::string_view name : split(list, ',')) {
            const std::optional<WorkStep> step = workStepFromId(name);
            if (!step) {
                throw Error(msg("There is no step {}. The steps are: {}.", inQuotes(name), join(known, ", ")));
            }
            steps.push_back(*step);
        }
    }
    return steps;
}

struct Gate {
    ExitStatus status = ExitStatus::Fine;
    /// For stderr. Open problems are left to the summary.
    std::vector<Message> reasons;
};

Gate gateOf(const Migration& migration, const std::vector<WorkStep>& required) {
    Gate gate;
    bool isAnyStarted = false;
    for (const AssessedStep& step : migration.steps) {
        const Standing standing = standingOf(migration, step.step);
        isAnyStarted = isAnyStarted || standing != Standing::NotDone || !step.error.empty();
        if (!step.error.empty()) {
            gate.status = ExitStatus::CouldNotRun;
            gate.reasons.push_back(msg("{} could not be assessed: {}", workStepTitle(step.step), step.error));
        } else if (standing == Standing::Open || standing == Standing::Lapsed) {
            gate.status = std::max(gate.status, ExitStatus::ProblemFound);
        } else if (standing == Standing::NotDone && isAmong(step.step, required)) {
            gate.status = std::max(gate.status, ExitStatus::ProblemFound);
            gate.reasons.push_back(msg("The step {} is required, and has no verdict.", workStepId(step.step)));
        }
    }
    if (!isAnyStarted) {
        gate.status = ExitStatus::ProblemFound;
        gate.reasons.push_back(msg("No step has a verdict, so nothing passes."));
    }
    return gate;
}

ExitStatus runReport(const ReportArguments& arguments, Console& console) {
    if (arguments.sample == arguments.project.has_value()) {
        throw Error(msg("Give a project, as in: npuwb report model.npuwb --pdf report.pdf. Or give --sample alone."));
    }
    const std::vector<WorkStep> required = requiredSteps(arguments.required);
    const Project project = arguments.project ? loadProject(*arguments.project) : sampleProject();
    const auto pdf = console.claimPdf(arguments.pdf, protectedPaths(project, arguments.project.value_or("")));
    const Migration migration = assessMigration(project, arguments.project.value_or(""), console.job());
    const Gate gate = gateOf(migration, required);
    if (!console.wantsJson()) {
        console.print(migrationTerminalReport(migration));
    }
    for (const Message& reason : gate.reasons) {
        console.remark(reason);
    }
    Json written = Json::object();
    if (pdf) {
        written["report"] = console.savePdf(migrationDocument(migration, console.job()), *pdf);
    }
    if (console.wantsJson()) {
        Json json = toJson(migration);
        json["passed"] = gate.status == ExitStatus::Fine;
        json["written"] = written;
        console.printJson(json);
    }
    return gate.status;
}

}  // namespace

Subcommand reportSubcommand() {
    const auto arguments = std::make_shared<ReportArguments>();
    return {
        .name = "report",
        .summary = msg("Assess every step of a project, and write the full report"),
        .examples =
            "  npuwb report model.npuwb --pdf report.pdf\n"
            "  npuwb report model.npuwb --require port --require accuracy\n"
            "  npuwb report --sample --pdf sample.pdf\n",
        .options =
            {
                {"PROJECT", &arguments->project, "FILE", msg("The project file")},
                {"--pdf", &arguments->pdf, "FILE", msg("Write a PDF report")},
                {"--require", &arguments->required, "STEP",
                 msg("Fail unless this step is done: environment, port, configure, accuracy, loss, operators, "
                     "fusion or runs")},
                {"--sample", &arguments->sample, "", msg("Report on the built-in sample, which is not from an NPU")},
            },
        .run = [arguments](Console& console) { return runReport(*arguments, console); }};
}

}  // namespace npuwb::cli
