#include "core/project/project_inputs.h"

#include <filesystem>

#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "core/project/given_results.h"
#include "core/project/project_paths.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

struct UsedInput {
    std::string path;
    PathRole role = PathRole::Data;
    std::vector<WorkStep> steps;

    bool isBuiltIn() const { return path.starts_with(samplePrefix); }
    bool isRecorded() const { return !isBuiltIn() && (role == PathRole::Data || role == PathRole::Sources); }
};

std::vector<UsedInput> usedInputs(const Project& project) {
    std::vector<UsedInput> inputs;
    forEachPath(project, [&](const std::string& path, PathUse use) {
        if (use.role == PathRole::Mention) {
            return;
        }
        const auto known = std::ranges::find(inputs, path, &UsedInput::path);
        if (known == inputs.end()) {
            inputs.push_back({path, use.role, {use.step}});
        } else if (!isAmong(use.step, known->steps)) {
            known->steps.push_back(use.step);
        }
    });
    return inputs;
}

std::optional<InputFault> faultOf(const UsedInput& input, const InputRecord* saved, const Job& job) {
    if (input.isBuiltIn()) {
        return std::nullopt;
    }
    if (saved == nullptr || !input.isRecorded()) {
        return namesSomething(input.path) ? std::nullopt : std::optional(InputFault::Missing);
    }
    const std::optional<InputRecord> now = recordInput(input.path, input.role, job);
    if (!now) {
        return InputFault::Missing;
    }
    return now->bytes == saved->bytes && now->digest == saved->digest ? std::nullopt
                                                                      : std::optional(InputFault::Changed);
}

Project withRecords(Project project, const Words& kept, const Job& job) {
    std::vector<UsedInput> inputs = usedInputs(project);
    // The ported folder is not an input and may be edited, but an edit makes earlier results stale.
    if (!project.portedTree.empty()) {
        inputs.push_back({project.portedTree, PathRole::Sources});
    }
    Progress progress(job, msg("Checking the inputs"), inputs.size());
    std::map<std::string, InputRecord> records;
    for (const UsedInput& input : inputs) {
        progress.advance(1);
        if (!input.isRecorded()) {
            continue;
        }
        const auto saved = project.inputs.find(input.path);
        const bool isKnown = saved != project.inputs.end();
        const std::optional<InputRecord> now =
            isKnown && isAmong(input.path, kept) ? std::nullopt : recordInput(input.path, input.role, job.silent());
        if (now || isKnown) {
            records[input.path] = now ? *now : saved->second;
        }
    }
    project.inputs = std::move(records);
    return project;
}

/// An acceptance does not depend on a named comparison in which it lists no problem.
Project withAcceptedComparisons(Project project) {
    const auto acceptance = project.accepted.find(WorkStep::Predictions);
    const Words problems = acceptance == project.accepted.end() ? Words() : acceptance->second.problems;
    std::erase_if(project.comparisons, [&](const NamedComparison& one) {
        return one.name != mainComparison && std::ranges::none_of(problems, [&](const std::string& problem) {
                   return problem.starts_with(one.name + ":");
               });
    });
    return project;
}

std::vector<std::string> inputMarks(const Project& project, WorkStep step,
                                    const std::function<std::string(const UsedInput&)>& digestOf) {
    // Without predictions of its own, Accuracy has those of a run.
    const WorkStep reader = step == WorkStep::Predictions && project.comparisons.empty() ? WorkStep::Runs : step;
    std::vector<std::string> marks;
    forEachPath(withAcceptedComparisons(project), [&](const std::string& path, PathUse use) {
        const UsedInput input{path, use.role};
        if (use.step == reader && input.isRecorded()) {
            marks.push_back(digestOf(input));
        } else if (use.step == reader && (input.isBuiltIn() || use.role == PathRole::Run)) {
            marks.push_back(fileName(path));
        }
    });
    if (reader == WorkStep::Predictions || reader == WorkStep::Runs) {
        // Which failure matters depends on the mode that the code runs in.
        if (const std::optional<std::string>& mode = project.port ? project.port->mode : project.options.mode) {
            marks.push_back("mode:" + *mode);
        }
    }
    return marks;
}

struct Move {
    std::string from;
    std::string to;

    std::optional<std::string> apply(const std::string& path) const {
        if (!liesWithin(path, from)) {
            return std::nullopt;
        }
        return absolutePath(to + "/" + path.substr(from.size()));
    }
};

/// For a move from /a/run/x.npy to /b/run/x.npy, returns the move from /a to /b.
Move widestMove(const Move& move) {
    fs::path from = parentFolder(move.from);
    fs::path to = parentFolder(move.to);
    while (from.has_filename() && from.filename() == to.filename()) {
        from = from.parent_path();
        to = to.parent_path();
    }
    return {from, to};
}

/// `path` as the project spells it: a user may name it through a link.
std::string spellingIn(const Project& project, const std::string& path) {
    std::error_code ignored;
    const std::string given = absolutePath(path);
    const std::string real = absolutePath(fs::weakly_canonical(given, ignored));
    const std::string inRealFolder = absolutePath(fs::weakly_canonical(parentFolder(given), ignored) / fileName(given));
    for (const std::string& spelling : {path, given, inRealFolder, real}) {
        bool isUsed = false;
        forEachPath(project, [&](const std::string& used, PathUse /*use*/) {
            isUsed = isUsed || (!spelling.empty() && liesWithin(used, spelling));
        });
        if (isUsed) {
            return spelling;
        }
    }
    throw Error::in(
        path,
        msg("the project does not read this path. Give one of its inputs, or a folder that contained some of them."));
}

/// A mode that came from a file's name sets its tolerance, which a new name must not change.
void keepGuessedModes(const CompareRequest& before, CompareRequest& after) {
    for (std::size_t i = 0; i < after.candidates.size(); ++i) {
        CandidateRequest& candidate = after.candidates[i];
        const PrecisionMode* guess = guessPrecisionMode(before.candidates.at(i).path, before.reference);
        if (!candidate.mode && guess != nullptr && guess != guessPrecisionMode(candidate.path, after.reference)) {
            candidate.mode = guess->name;
        }
    }
}

}  // namespace

std::vector<std::string> inputPaths(const Project& project) {
    std::vector<std::string> paths;
    for (const UsedInput& input : usedInputs(project)) {
        paths.push_back(input.path);
    }
    return paths;
}

Project withRecordedInputs(Project project, const Job& job) {
    return withBoundResults(withRecords(std::move(project), {}, job), {}, {}, job);
}

Project withRecordedNewInputs(Project project, const Job& job) {
    const InputRecords earlier = project.inputs;
    const Words kept = recordedPaths(project);
    return withRenewedInputs(std::move(project), kept, earlier, job);
}

Project withRenewedInputs(Project project, const Words& kept, const InputRecords& earlier, const Job& job) {
    const InputRecords held = project.inputs;
    return withBoundResults(withRecords(std::move(project), kept, job), held, earlier, job);
}

std::vector<std::string> recordedPaths(const Project& project) {
    std::vector<std::string> paths;
    for (const auto& record : project.inputs) {
        paths.push_back(record.first);
    }
    return paths;
}

std::vector<InputProblem> checkInputs(const Project& project, const Job& job) {
    const std::vector<UsedInput> inputs = usedInputs(project);
    Progress progress(job, msg("Checking the inputs"), inputs.size());
    std::vector<InputProblem> problems;
    for (const UsedInput& input : inputs) {
        progress.advance(1);
        const auto found = project.inputs.find(input.path);
        const InputRecord* saved = found == project.inputs.end() ? nullptr : &found->second;
        if (const std::optional<InputFault> fault = faultOf(input, saved, job.silent())) {
            const bool isKnownFolder = input.role == PathRole::Sources || input.role == PathRole::Run ||
                                       (project.operators && input.path == project.operators->npu);
            problems.push_back(
                {input.path, *fault, saved != nullptr ? isOfFolder(*saved) : isKnownFolder, input.steps});
        }
    }
    return problems;
}

std::vector<std::string> savedInputMarks(const Project& project, WorkStep step) {
    return inputMarks(project, step, [&](const UsedInput& input) {
        const auto record = project.inputs.find(input.path);
        return record == project.inputs.end() ? "unrecorded" : record->second.digest;
    });
}

std::vector<std::string> presentInputMarks(const Project& project, WorkStep step, const Job& job) {
    return inputMarks(project, step, [&](const UsedInput& input) {
        return recordInput(input.path, input.role, job.silent()).value_or(InputRecord{0, "missing"}).digest;
    });
}

Project withBoundAcceptances(Project project) {
    for (auto& [step, acceptance] : project.accepted) {
        if (!acceptance.figures && !acceptance.inputs) {
            acceptance.inputs = savedInputMarks(project, step);
        }
    }
    return project;
}

Message describe(const InputProblem& problem) {
    std::vector<Message> titles;
    std::ranges::transform(problem.steps, std::back_inserter(titles), workStepTitle);
    const Message steps = joinMessages(titles, ", ");
    if (problem.fault == InputFault::Changed) {
        return msg(
            "{} ({}) has changed since the project was saved. Check the results, then confirm the changed input.",
            problem.path, steps);
    }
    return msg("{} ({}) is missing or cannot be read. Put it back, or relink it to where it is now.", problem.path,
               steps);
}

Project withRelinkedInput(const Project& project, const std::string& oldPath, const std::string& newPath) {
    const Move move{spellingIn(project, oldPath), absolutePath(newPath)};
    if (!pathExists(move.to)) {
        throw Error::in(newPath,
                        msg("there is nothing at this path. Give the path where {} is now.", fileName(oldPath)));
    }
    const Move widest = widestMove(move);
    bool isAnyMoved = false;
    Project relinked = withMappedPaths(project, [&](const std::string& path) {
        std::optional<std::string> moved = move.apply(path);
        if (!moved && !pathExists(path)) {
            moved = widest.apply(path);
        }
        if (!moved || !pathExists(*moved)) {
            return path;
        }
        isAnyMoved = true;
        return *moved;
    });
    if (!isAnyMoved) {
        throw Error::in(
            newPath,
            msg("it contains none of the inputs that were in {}. Give the folder that contains them.", oldPath));
    }
    for (std::size_t i = 0; i < project.comparisons.size(); ++i) {
        keepGuessedModes(project.comparisons[i].request, relinked.comparisons.at(i).request);
    }
    return relinked;
}

}  // namespace npuwb
