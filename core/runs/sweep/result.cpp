#include "core/runs/sweep/result.h"

#include <limits>

#include "core/accuracy/compare.h"
#include "core/base/error.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/runs/report.h"

namespace npuwb {
namespace {

Message whyNoResult(const SweepRequest& request) {
    return request.record ? msg("The script made no call that --record {} covers. Choose the kind of call that it "
                                "makes, in its own process.",
                                recordingId(*request.record))
                          : msg("The script ended well, but did not write {}. A file from an earlier run does not "
                                "count. Check the path, which starts at the script's tree.",
                                request.result);
}

void readSweepTiming(const std::string& path, SweepEntry& entry) {
    if (!pathExists(path)) {
        return;
    }
    const Json timing = parseJson(*openFile(path));
    try {
        entry.seconds = timing.at("seconds").get<double>();
        entry.calls = timing.at("calls");
        entry.isCutShort = timing.at("cut_short");
    } catch (const Json::exception&) {
        throw Error::in(path, msg("it is damaged. Repeat the run."));
    }
}

SweepEntry readSweepEntry(const SweepResult& sweep, std::string_view name, const Job& job) {
    const RunRecord& run = sweep.run;
    SweepEntry entry{.step = std::string(name)};
    if (pathExists(run.logOf(name))) {
        entry.evidence = readNpuEvidence(*openFile(run.logOf(name)), job);
    }
    const StepRecord* step = run.step(name);
    const std::string result = savedResultOf(sweep.request, run.outputOf(name), name);
    if (step == nullptr || step->outcome != StepOutcome::Succeeded) {
        entry.failure = modelMistake(run.outputOf(name));
        if (entry.failure) {
            entry.failure->title = msg("{}: {}", name, entry.failure->title);
        } else if (step != nullptr) {
            entry.failure = explainFailure(run, *step);
        }
        entry.failure = entry.failure.value_or(Callout{Tone::Muted, msg("{} was not run", name)});
    } else if (!namesSomething(result)) {
        entry.failure = {Tone::Bad,
                         msg("{} gave no result", name),
                         {whyNoResult(sweep.request), msg("The log is {}", run.logOf(name))}};
    } else {
        entry.result = result;
        readSweepTiming(run.outputOf(name) + "/timing.json", entry);
    }
    return entry;
}

CompareRequest sweepComparison(const SweepResult& sweep) {
    CompareRequest request = sweep.request.judging.comparison();
    request.reference = sweep.reference.result;
    request.key = sweep.request.key;
    request.allKeys = !request.key;
    for (const std::string& key : sweep.request.excluded) {
        request.outputs[key].excluded = true;
    }
    return request;
}

/// Nothing if it cannot be compared, which becomes the entry's failure.
std::optional<CompareResult> compareAlone(const SweepResult& sweep, SweepEntry& entry, const Job& job) {
    CompareRequest request = sweepComparison(sweep);
    request.candidates = {{.path = entry.result}};
    try {
        return compare(request, job);
    } catch (const Error& error) {
        entry.failure = {Tone::Bad, msg("The result of {} cannot be compared", entry.step), {error.message()}};
        entry.result.clear();
        return std::nullopt;
    }
}

std::optional<CompareResult> compareModes(const SweepResult& sweep, const Job& job) {
    CompareRequest request = sweepComparison(sweep);
    request.recommend = true;
    for (const SweepEntry& mode : sweep.modes) {
        if (!mode.result.empty()) {
            request.candidates.push_back(
                {mode.result, mode.step, mode.seconds, !mode.evidence.isProof(), sweep.run.isDoubtful()});
        }
    }
    return request.isComplete() ? std::optional(compare(request, job)) : std::nullopt;
}

double worstErrorOf(const CompareResult& result) {
    double worst = 0;
    for (const Comparison& comparison : result.comparisons) {
        const Metrics& metrics = comparison.metrics();
        if (metrics.nonFiniteMismatches > 0) {
            return std::numeric_limits<double>::infinity();
        }
        worst = std::max(worst, metrics.maxScaledDiff.value_or(0));
    }
    return worst;
}

}  // namespace

Assessment SweepResult::assessment() const {
    const bool isProven =
        comparison && std::ranges::all_of(modes, [](const SweepEntry& mode) { return mode.evidence.isProof(); });
    Assessment assessment{.evidence = isProven ? Evidence::Device : Evidence::GivenFiles};
    for (const SweepEntry& mode : modes) {
        assessment.includeAsOne(assessMode(comparison, mode.step), mode.step);
    }
    if (modes.empty()) {
        assessment.checks.push_back({"has-result", "", Verdict::Fail});
    }
    return assessment;
}

SweepResult readSweep(const RunRecord& run, const Job& job) {
    SweepResult sweep{.run = run, .request = requestOf<SweepRequest>(run)};
    sweep.reference = readSweepEntry(sweep, sweepReferenceStep, job);
    for (const std::string& mode : sweep.request.modes) {
        sweep.modes.push_back(readSweepEntry(sweep, mode, job));
    }
    sweep.modelNotes = modelNotes(run.outputOf(sweepReferenceStep));
    if (sweep.reference.result.empty()) {
        return sweep;
    }
    try {
        sweep.comparison = compareModes(sweep, job);
    } catch (const Error&) {
        // One mode's bad file must not cost the others their verdicts.
        for (SweepEntry& mode : sweep.modes) {
            if (!mode.result.empty()) {
                compareAlone(sweep, mode, job);
            }
        }
        sweep.comparison = compareModes(sweep, job);
    }
    if (sweep.request.referenceTwice) {
        SweepEntry repeat = readSweepEntry(sweep, sweepRepeatStep, job);
        if (const auto again = repeat.result.empty() ? std::nullopt : compareAlone(sweep, repeat, job)) {
            sweep.randomness = worstErrorOf(*again);
        }
        sweep.repeat = repeat;
    }
    if (sweep.request.check) {
        sweep.check = readSweepEntry(sweep, sweepCheckStep, job);
    }
    return sweep;
}

}  // namespace npuwb
