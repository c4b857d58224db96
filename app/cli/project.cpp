
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/acceptance.h"
#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "core/project/project_lock.h"
#include "core/project/project_summary.h"
#include "core/project/sample_project.h"

namespace npuwb::cli {
namespace {

struct ProjectArguments {
    std::optional<std::string> file;
    std::vector<std::string> relinks;
    bool update = false;
    std::optional<std::string> title;
    std::optional<std::string> author;
    std::optional<std::string> notes;
    std::vector<std::string> accepts;
    std::optional<std::string> by;
    std::vector<std::string> withdrawals;
    bool sample = false;

    bool changesProject() const {
        return !relinks.empty() || update || title || author || notes || !accepts.empty() || !withdrawals.empty() ||
               sample;
    }
};

/// Either path may hold an equals sign, as in "lr=0.1/out.npy", so each is tried as the divide.
Project relinked(const Project& project, const std::string& word) {
    std::optional<Error> firstError;
    for (std::size_t at = word.find('=', 1); at < word.size() - 1; at = word.find('=', at + 1)) {
        try {
            return withRelinkedInput(project, word.substr(0, at), word.substr(at + 1));
        } catch (const Error& error) {
            firstError = firstError.value_or(error);
        }
    }
    throw firstError.value_or(Error(msg("{} does not name two places. Give --relink OLD=NEW.", inQuotes(word))));
}

void withdraw(Project& project, const std::string& id) {
    if (project.accepted.erase(parseWorkStep(id)) == 0) {
        throw Error(msg("Nothing is accepted for {}, so there is nothing to withdraw.", inQuotes(id)));
    }
}

void accept(Project& project, const ProjectArguments& arguments, const Job& job) {
    std::map<WorkStep, std::string> reasons;
    for (const std::string& word : arguments.accepts) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos) {
            throw Error(msg("{} has no reason. Give --accept STEP=REASON.", inQuotes(word)));
        }
        reasons[parseWorkStep(word.substr(0, equals))] = word.substr(equals + 1);
    }
    const Migration migration = assessMigration(project, absolutePath(*arguments.file), job);
    for (const AssessedStep& assessed : migration.steps) {
        const auto reason = reasons.find(assessed.step);
        if (reason == reasons.end()) {
            continue;
        }
        if (!assessed.error.empty()) {
            throw Error(msg("{} could not be assessed, so it cannot be accepted: {}", workStepTitle(assessed.step),
                            assessed.error));
        }
        project.accepted[assessed.step] = acceptProblems(assessed.state, reason->second, arguments.by.value_or(""));
    }
}

Project changed(Project project, const ProjectArguments& arguments, const Job& job) {
    for (const std::string& word : arguments.relinks) {
        project = relinked(project, word);
    }
    ReportDetails& details = project.details;
    details.title = arguments.title.value_or(details.title);
    details.author = arguments.author.value_or(details.author);
    details.notes = arguments.notes.value_or(details.notes);
    project =
        arguments.update ? withRecordedInputs(std::move(project), job) : withRecordedNewInputs(std::move(project), job);
    for (const std::string& id : arguments.withdrawals) {
        withdraw(project, id);
    }
    if (!arguments.accepts.empty()) {
        accept(project, arguments, job);
    }
    return project;
}

ExitStatus runProject(const ProjectArguments& arguments, Console& console) {
    if (!arguments.file) {
        throw Error(msg("Give a project file. To try one: npuwb project --sample sample.npuwb"));
    }
    if (arguments.by && arguments.accepts.empty()) {
        throw Error(msg("--by names who accepts a step's problems. Give --accept STEP=REASON too."));
    }
    const std::string& path = *arguments.file;
    if (arguments.sample) {
        console.claimOutput(path, {});
    }
    std::optional<ProjectLock> lock;
    const bool changes = arguments.changesProject() || console.givenEncoding();
    if (changes) {
        lock.emplace(path, console.job());
    }
    Project project = arguments.sample ? sampleProject() : loadProject(path);
    if (changes) {
        project.encoding = console.givenEncoding().value_or(project.encoding);
        project = changed(std::move(project), arguments, console.job());
        saveProject(project, path);
        lock.reset();
        console.remark(msg("Wrote {}", path));
        console.noteWritten("project", path);
    }
    const ProjectSummary summary = summariseProject(std::move(project), path, console.job());
    console.finish({.json = [&] { return toJson(summary); }, .text = [&] { return projectBlocks(summary); }});
    return summary.problems.empty() ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

}  // namespace

Subcommand projectSubcommand() {
    const auto arguments = std::make_shared<ProjectArguments>();
    return {.name = "project",
            .summary = msg("Show or change a project file, and check its inputs"),
            .examples =
                "  npuwb project resnet.npuwb\n"
                "  npuwb project resnet.npuwb --relink /old/dumps=/data/dumps\n"
                "  npuwb project resnet.npuwb --accept loss='The seeds differ' --by \"$USER\"\n"
                "  npuwb project --sample sample.npuwb\n",
            .options = {{"FILE", &arguments->file, "PATH", msg("The project file")},
                        {"--relink", &arguments->relinks, "OLD=NEW",
                         msg("Read NEW in place of OLD, which is an input or a folder that held some")},
                        {"--update", &arguments->update, "", msg("Take changed inputs as they are now")},
                        {"--title", &arguments->title, "TEXT", msg("Set the report's title")},
                        {"--author", &arguments->author, "TEXT", msg("Set the report's author")},
                        {"--notes", &arguments->notes, "TEXT", msg("Set the report's notes")},
                        {"--accept", &arguments->accepts, "STEP=REASON",
                         msg("Accept the problems that a step has now; its verdict stays")},
                        {"--by", &arguments->by, "NAME", msg("Who accepts them")},
                        {"--withdraw", &arguments->withdrawals, "STEP", msg("Take back a step's acceptance")},
                        {"--sample", &arguments->sample, "",
                         msg("Write the sample project to FILE; no NPU produced its data")}},
            .run = [arguments](Console& console) { return runProject(*arguments, console); }};
}

}  // namespace npuwb::cli
