#include "core/project/given_results.h"

#include "core/io/files.h"
#include "core/porting/port.h"
#include "core/porting/project_tree.h"
#include "core/porting/source_reading.h"
#include "core/project/chosen_mode.h"
#include "core/project/run_history.h"

namespace npuwb {
namespace {

/// The oldest of each step's results from the NPU.
std::map<WorkStep, std::int64_t> datesOfGivenResults(const Project& project) {
    std::map<WorkStep, std::int64_t> written;
    const auto note = [&](WorkStep step, const std::string& path) {
        if (pathExists(path) && !runThatWrote(path)) {
            const std::int64_t date = stampOf(path).modifiedNanoseconds;
            written[step] = std::min(written.try_emplace(step, date).first->second, date);
        }
    };
    for (const NamedComparison& comparison : project.comparisons) {
        for (const std::size_t place : countedCandidates(comparison.request, project.chosenMode)) {
            note(WorkStep::Predictions, comparison.request.candidates[place].path);
        }
    }
    const LossRequest loss = project.loss.value_or(LossRequest());
    note(WorkStep::Loss, loss.candidate);
    for (const std::string& path : loss.moreCandidates) {
        note(WorkStep::Loss, path);
    }
    note(WorkStep::Operators, project.operators ? project.operators->npu : "");
    return written;
}

void addResultsOlderThan(const std::string& sources, const Project& project, const Job& job, StaleResults& stale) {
    const auto saved = project.inputs.find(sources);
    if (saved == project.inputs.end()) {
        return;
    }
    const std::optional<InputRecord> now = recordInput(sources, PathRole::Sources, job);
    if (!now || now == saved->second) {
        return;
    }
    std::int64_t edited = 0;
    for (const TreeEntry& entry : walkProject(sources, job).entries) {
        if (languageOfFile(sources, entry) != SourceLanguage::Other) {
            edited = std::max(edited, stampOf(sources + "/" + entry.path).modifiedNanoseconds);
        }
    }
    for (const auto& [step, time] : datesOfGivenResults(project)) {
        if (time <= edited) {
            stale.emplace_back(
                step,
                Assessment::Gap{
                    "stale",
                    msg("These results are stale: the code in {} has changed since they were saved with the project. "
                        "Make them again, or take the code as it is now if the change cannot affect them.",
                        fileName(sources)),
                    "stale:" + shortMark(now->digest)});
        }
    }
}

}  // namespace

StaleResults findStaleResults(const Project& project, const Job& job) {
    StaleResults stale;
    if (project.port && project.port->isComplete()) {
        addResultsOlderThan(project.port->input, project, job, stale);
        addResultsOlderThan(project.portedTree, project, job, stale);
    }
    return stale;
}

}  // namespace npuwb
