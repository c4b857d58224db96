#include "core/project/given_results.h"

#include <limits>
#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "core/project/chosen_mode.h"
#include "core/project/code_marks.h"
#include "core/project/run_history.h"

namespace npuwb {
namespace {

struct GivenResult {
    WorkStep step = WorkStep::Predictions;
    std::string path;
};

/// The results from the NPU. If `mode` is empty, all candidates are included.
std::vector<GivenResult> givenResultsOf(const Project& project, const std::string& mode) {
    std::vector<GivenResult> results;
    for (const NamedComparison& comparison : project.comparisons) {
        for (const std::size_t place : countedCandidates(comparison.request, mode)) {
            results.push_back({WorkStep::Predictions, comparison.request.candidates[place].path});
        }
    }
    if (project.loss) {
        results.push_back({WorkStep::Loss, project.loss->candidate});
        for (const std::string& path : project.loss->moreCandidates) {
            results.push_back({WorkStep::Loss, path});
        }
    }
    if (project.operators) {
        results.push_back({WorkStep::Operators, project.operators->npu});
    }
    return results;
}

std::int64_t dateOfOldestFile(const GivenResult& result, const Job& job) try {
    const auto isNoResult = [&](const std::string& file) {
        const std::string extension = fileExtension(file);
        return isAnyOf(extension, {".md", ".html", ".png", ".jpg", ".py", ".sh", ".yaml", ".yml"}) ||
               (extension == ".log" && result.step != WorkStep::Loss) || lowerCase(fileStem(file)) == "readme";
    };
    Words files = filesOfInput(result.path, PathRole::Data, job);
    if (!std::ranges::all_of(files, isNoResult)) {
        std::erase_if(files, isNoResult);
    }
    std::int64_t oldest = std::numeric_limits<std::int64_t>::max();
    for (const std::string& file : files) {
        oldest = std::min(oldest, stampOf(file).modifiedNanoseconds);
    }
    return oldest;
} catch (const Error&) {
    return 0;
}

CodeMarks codeOfRecord(const InputRecords& records, const std::string& path) {
    const auto record = records.find(path);
    return record == records.end() ? CodeMarks() : record->second.code;
}

/// What is known of the code that made a result.
struct ResultOrigin {
    CodeMarks code;
    std::vector<CodeChange> changesSince;
};

class OriginFinder {
public:
    OriginFinder(const Project& project, const InputRecords& records, CodeMarks asPorted, const Job& job)
        : project_(project),
          records_(records),
          asPorted_(std::move(asPorted)),
          job_(job.silent()),
          present_(presentCodeMarks(project, job)) {}

    const CodeMarks& present() const { return present_; }

    std::vector<CodeChange> changesSince(const CodeMarks& code, WorkStep step) const {
        return findCodeChanges(project_, step == WorkStep::Loss ? withoutWeights(code) : code, present_, job_);
    }

    ResultOrigin originOf(const GivenResult& result, const std::string& digest) const {
        const auto hasContent = [&](const auto& entry) {
            return entry.second.digest == digest && !entry.second.code.empty();
        };
        auto same = records_.find(result.path);
        if (same == records_.end() || !hasContent(*same)) {
            // A renamed file with the same content is the same result.
            same = std::ranges::find_if(records_, hasContent);
        }
        if (same != records_.end()) {
            return {same->second.code, changesSince(same->second.code, result.step)};
        }
        const CodeMarks own = codeOfRecord(records_, result.path);
        ResultOrigin origin{own.empty() ? asPorted_ : own};
        origin.changesSince = changesSince(origin.code, result.step);
        if (!origin.changesSince.empty()) {
            const std::int64_t made = dateOfOldestFile(result, job_);
            std::erase_if(origin.changesSince, [&](const CodeChange& change) { return change.date < made; });
        }
        return origin;
    }

private:
    const Project& project_;
    const InputRecords& records_;
    CodeMarks asPorted_;
    Job job_;
    CodeMarks present_;
};

Assessment::Gap staleGap(const CodeChange& change) {
    return {"stale",
            msg("These results are stale. These have changed since the results were made: {}. Make the results again. "
                "If they come out the same, or the change cannot affect them, use npuwb project --update.",
                change.what),
            "stale:" + shortMark(change.mark)};
}

}  // namespace

StaleResults findStaleResults(const Project& project, const Job& job) {
    std::vector<GivenResult> results = givenResultsOf(project, project.chosenMode);
    if (!project.port || !project.port->isComplete() || project.inputs.empty()) {
        return {};
    }
    std::erase_if(results, [](const GivenResult& one) { return !namesSomething(one.path) || runThatWrote(one.path); });
    if (results.empty()) {
        return {};
    }
    const OriginFinder finder(project, project.inputs, codeOfRecord(project.inputs, project.port->input), job);
    StaleResults stale;
    std::set<std::pair<WorkStep, std::string>> named;
    for (const GivenResult& result : results) {
        // The result is read only if the code has changed.
        if (const CodeMarks own = codeOfRecord(project.inputs, result.path);
            !own.empty() && finder.changesSince(own, result.step).empty()) {
            continue;
        }
        const InputRecord now = recordInput(result.path, PathRole::Data, job.silent()).value_or(InputRecord());
        for (const CodeChange& change : finder.originOf(result, now.digest).changesSince) {
            if (named.insert({result.step, change.mark}).second) {
                stale.emplace_back(result.step, staleGap(change));
            }
        }
    }
    return stale;
}

Project withBoundResults(Project project, const InputRecords& held, const InputRecords& earlier, const Job& job) {
    const std::string sources = project.port ? project.port->input : "";
    const CodeMarks asPorted = codeOfRecord(held, sources);
    const OriginFinder finder(project, earlier, asPorted, job);
    const bool isAllRead = coverAllCode(finder.present(), project);
    for (const GivenResult& result : givenResultsOf(project, "")) {
        if (const auto record = project.inputs.find(result.path); record != project.inputs.end()) {
            const ResultOrigin origin = finder.originOf(result, record->second.digest);
            const bool isFresh = origin.changesSince.empty() && (isAllRead || origin.code.empty());
            record->second.code = isFresh ? finder.present() : origin.code;
        }
    }
    if (const auto record = project.inputs.find(sources); record != project.inputs.end()) {
        const bool isNewTree = !project.portedTree.empty() && !held.contains(project.portedTree);
        record->second.code = asPorted.empty() || isNewTree ? finder.present() : asPorted;
    }
    return project;
}

Project withResultsBoundToSavedCode(Project project) {
    const auto sources = project.inputs.find(project.port ? project.port->input : "");
    if (sources == project.inputs.end() || !sources->second.code.empty()) {
        return project;
    }
    sources->second.code = codeMarksOfRecords(project);
    for (const GivenResult& result : givenResultsOf(project, "")) {
        if (const auto record = project.inputs.find(result.path);
            record != project.inputs.end() && record->second.code.empty()) {
            record->second.code = sources->second.code;
        }
    }
    return project;
}

}  // namespace npuwb
