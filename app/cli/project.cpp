
#include "app/cli/subcommand.h"
#include "core/adapter/precision_modes.h"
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
    std::optional<std::string> chip;
    std::optional<std::string> cannVersion;
    std::optional<std::string> mode;
    HostSpec host;
    /// Also true for an empty host name, which means this machine.
    bool isHostGiven = false;
    std::vector<std::string> removedComparisons;
    std::vector<std::string> removedRuns;
    std::vector<std::string> clearedSteps;
    std::vector<std::string> accepts;
    std::optional<std::string> by;
    std::vector<std::string> withdrawals;
    bool sample = false;
    bool isNew = false;

    bool changesProject() const {
        return !relinks.empty() || update || title || author || notes || chip || cannVersion || mode || isHostGiven ||
               !removedComparisons.empty() || !removedRuns.empty() || !clearedSteps.empty() || !accepts.empty() ||
               !withdrawals.empty() || sample || isNew;
    }
};

/// Either path may contain an equals sign, as in "lr=0.1/out.npy", so each sign is tried as the separator.
Project relinked(const Project& project, const std::string& word) {
    std::optional<Error> firstError;
    for (std::size_t at = word.find('=', 1); at < word.size() - 1; at = word.find('=', at + 1)) {
        try {
            return withRelinkedInput(project, word.substr(0, at), word.substr(at + 1));
        } catch (const Error& error) {
            firstError = firstError.value_or(error);
        }
    }
    throw firstError.value_or(Error(msg("{} does not name two paths. Give --relink OLD=NEW.", inQuotes(word))));
}

void withdraw(Project& project, const std::string& id) {
    if (project.accepted.erase(parseWorkStep(id)) == 0) {
        throw Error(msg("Nothing is accepted for {}, so there is nothing to withdraw.", inQuotes(id)));
    }
}

void removeComparison(Project& project, const std::string& name) {
    Words names;
    std::ranges::transform(project.comparisons, std::back_inserter(names), &NamedComparison::name);
    if (std::erase_if(project.comparisons, [&](const NamedComparison& one) { return one.name == name; }) == 0) {
        throw Error(joinMessages({msg("The project has no comparison {}.", inQuotes(name)),
                                  names.empty() ? Message() : msg("Its comparisons are: {}.", listOf(names))}));
    }
}

/// The folder may be gone.
void removeRun(Project& project, const std::string& folder) {
    const auto isNamed = [&](const std::string& run) {
        return !run.empty() && realPath(run) == realPath(absolutePath(folder));
    };
    if (isNamed(project.fusion.run)) {
        project.fusion.run.clear();
    } else if (std::erase_if(project.runs, isNamed) == 0) {
        throw Error::in(folder, msg("this is not a run of the project. Give a folder that npuwb project lists."));
    }
}

Project withoutRemoved(Project project, const ProjectArguments& arguments) {
    for (const std::string& name : arguments.removedComparisons) {
        removeComparison(project, name);
    }
    for (const std::string& folder : arguments.removedRuns) {
        removeRun(project, folder);
    }
    for (const std::string& id : arguments.clearedSteps) {
        project = withoutStep(project, parseWorkStep(id));
    }
    return project;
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
    project = withoutRemoved(std::move(project), arguments);
    if (arguments.mode) {
        project.chosenMode = arguments.mode->empty() ? "" : precisionMode(*arguments.mode).name;
    }
    if (arguments.isHostGiven) {
        requireLastingInputs({arguments.host.snapshot, arguments.host.sshConfig});
        setOwnHost(project, arguments.host);
    }
    ReportDetails& details = project.details;
    details.title = arguments.title.value_or(details.title);
    details.author = arguments.author.value_or(details.author);
    details.notes = arguments.notes.value_or(details.notes);
    details.chip = arguments.chip.value_or(details.chip);
    details.cannVersion = arguments.cannVersion.value_or(details.cannVersion);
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
        throw Error(msg("Give a project file. To create one: npuwb project --new model.npuwb"));
    }
    if (arguments.isNew && arguments.sample) {
        throw Error(msg("Give either --new or --sample."));
    }
    if (arguments.by && arguments.accepts.empty()) {
        throw Error(msg("--by names the person who accepts a step's problems. Give --accept STEP=REASON too."));
    }
    const std::string& path = *arguments.file;
    if (arguments.sample || arguments.isNew) {
        console.claimOutput(path, {});
    } else {
        requireExistingProject(path);
    }
    std::optional<ProjectLock> lock;
    const bool changes = arguments.changesProject() || console.givenEncoding();
    if (changes) {
        lock.emplace(path, console.job());
    }
    Project project = arguments.sample ? sampleProject() : arguments.isNew ? Project() : loadProject(path);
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

Options hostOptionsOf(ProjectArguments& arguments) {
    Options options = optionsOf(arguments.host);
    for (Option& option : options) {
        option.value.take = [&arguments, take = option.value.take](const std::string& word, const std::string& name) {
            arguments.isHostGiven = true;
            take(word, name);
        };
    }
    return options;
}

}  // namespace

Subcommand projectSubcommand() {
    const auto arguments = std::make_shared<ProjectArguments>();
    return {
        .name = "project",
        .summary = msg("Create, show or change a project file, and check its inputs"),
        .examples =
            "  npuwb project --new resnet.npuwb --title 'ResNet-50 on Ascend' --host npu-01\n"
            "  npuwb project resnet.npuwb --mode mixed_float16\n"
            "  npuwb project resnet.npuwb --relink /old/dumps=/data/dumps\n"
            "  npuwb project resnet.npuwb --accept loss='The seeds differ' --by \"$USER\"\n"
            "  npuwb project --sample sample.npuwb\n",
        .options =
            Options{
                {"FILE", &arguments->file, "PATH", msg("The project file")},
                {"--new", &arguments->isNew, "",
                 msg("Create an empty project; other commands add to it with --project FILE")},
                {"--mode", &arguments->mode, "MODE", msg("Choose the precision mode that the migration will use")},
                {"--relink", &arguments->relinks, "OLD=NEW",
                 msg("Tell the project that an input, or a folder of inputs, has moved from OLD to NEW")},
                {"--update", &arguments->update, "",
                 msg("Confirm the current content of all inputs that have changed")},
                {"--title", &arguments->title, "TEXT", msg("Set the report's title")},
                {"--author", &arguments->author, "TEXT", msg("Set the report's author")},
                {"--notes", &arguments->notes, "TEXT", msg("Set the report's notes")},
                {"--chip", &arguments->chip, "TEXT", msg("Set the chip name that the report shows")},
                {"--cann-version", &arguments->cannVersion, "TEXT", msg("Set the CANN version that the report shows")},
                {"--remove-comparison", &arguments->removedComparisons, "NAME",
                 msg("Remove a comparison from the project")},
                {"--remove-run", &arguments->removedRuns, "FOLDER",
                 msg("Remove a run from the project, but keep its folder")},
                {"--clear", &arguments->clearedSteps, "STEP", msg("Remove all work of one step from the project")},
                {"--accept", &arguments->accepts, "STEP=REASON",
                 msg("Accept a step's current problems, with a reason; its verdict does not change")},
                {"--by", &arguments->by, "NAME", msg("With --accept, the name of the person who accepts the problems")},
                {"--withdraw", &arguments->withdrawals, "STEP", msg("Withdraw the acceptance of a step's problems")},
                {"--sample", &arguments->sample, "",
                 msg("Write the built-in sample project to FILE; its data is not from an NPU")}} +
            hostOptionsOf(*arguments),
        .run = [arguments](Console& console) { return runProject(*arguments, console); }};
}

}  // namespace npuwb::cli
