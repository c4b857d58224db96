
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/project/migration_terms.h"
#include "core/project/project_file.h"
#include "core/project/project_paths.h"
#include "core/project/sample_project.h"

namespace npuwb::cli {
namespace {

ExitStatus runReport(const ReportCommand& typed, Console& console) {
    if (typed.isSample != typed.project.empty()) {
        throw Error(
            msg("Give a project file, as in: npuwb report model.npuwb --pdf report.pdf. To see the built-in sample, "
                "give --sample without a file."));
    }
    RequiredSteps required{.allowsEmulated = typed.allowsEmulated};
    std::ranges::transform(typed.required, std::back_inserter(required.steps), parseWorkStep);
    Project project = typed.isSample ? sampleProject() : loadProject(typed.project);
    project.encoding = console.givenEncoding().value_or(project.encoding);
    console.claimOutputs({typed.pdf}, protectedPaths(project, typed.project));
    Migration migration = assessMigration(project, typed.project, console.job());
    migration.required = required;
    const Assessment whole = assessWhole(migration);
    const auto json = [&] {
        Json all = toJson(migration);
        all["own_terms"] = ownTermsJson(findOwnTerms(migration, console.job()));
        all["passed"] = whole.verdict() == Verdict::Pass;
        return all;
    };
    const ExitStatus status =
        console.finish({whole, json, [&] { return migrationTerminalReport(migration, console.job()); },
                        [&] { return migrationDocument(migration, console.job()); }});
    for (const Assessment::Gap& gap : whole.gaps) {
        console.remark(gap.what);
    }
    return std::ranges::all_of(migration.steps, &Message::empty, &AssessedStep::error) ? status
                                                                                       : ExitStatus::CouldNotRun;
}

}  // namespace

Subcommand reportSubcommand() {
    const auto arguments = std::make_shared<ReportCommand>();
    return {.name = ReportCommand::command,
            .summary = msg("Assess every step of a project, and write the full report"),
            .examples =
                "  npuwb report model.npuwb --pdf report.pdf\n"
                "  npuwb report model.npuwb --require port --require accuracy\n"
                "  npuwb report --sample --pdf sample.pdf\n",
            .options = optionsOf(*arguments),
            .run = [arguments](Console& console) { return runReport(*arguments, console); }};
}

}  // namespace npuwb::cli
