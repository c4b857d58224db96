#include "core/runs/sweep/result.h"

#include <limits>
#include <span>

#include "core/accuracy/compare.h"
#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/file_patterns.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/runs/report.h"
#include "core/runs/sweep/proof.h"

namespace npuwb {
namespace {

Message whyNoResult(const SweepRequest& request) {
    return request.record ? msg("The script made no call that --record {} covers. Choose the kind of call that it "
                                "makes, in its own process.",
                                recordingId(*request.record))
                          : msg("The script ended without an error, but did not write {}. A file from an earlier run "
                                "does not count. Check the path, which is relative to the script's source folder.",
                                request.result);
}

void readSweepTiming(const std::string& path, SweepEntry& entry) {
    if (!pathExists(path)) {
        return;
    }
    const Json timing = parseJson(*openFile(path));
    try {
        entry.seconds = timing.at("seconds").get<double>();
        if (const Json noise = timing.value("noise", Json()); !noise.is_null()) {
            entry.noise = noise.get<double>();
        }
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
    const ChipModes& chip = modesOfChip(sweep.chip());
    const bool hasEnded = step != nullptr && step->outcome == StepOutcome::Succeeded;
    if (isAmong(name, chip.lacking)) {
        entry.isUntried = true;
        entry.failure = {Tone::Warning,
                         msg("The chip {} does not support the mode {}", sweep.chip(), name),
                         {msg("The mode was not run. The chip supports these modes: {}.", listOf(chip.swept))}};
    } else if (!hasEnded && !entry.evidence.lackingSetting.empty()) {
        entry.isUntried = true;
        entry.failure = proofGaps(sweep, entry).front();
    } else if (!hasEnded && !entry.evidence.gaveNoResult) {
        entry.isUntried =
            step == nullptr || (step->outcome != StepOutcome::Failed && step->outcome != StepOutcome::TimedOut);
        entry.failure = modelMistake(run.outputOf(name));
        if (entry.failure) {
            entry.failure->title = msg("{}: {}", name, entry.failure->title);
        } else if (step != nullptr) {
            entry.failure = explainFailure(run, *step);
        }
        entry.failure = entry.failure.value_or(Callout{Tone::Muted, msg("{} was not run", name)});
    } else if (!hasEnded || !namesSomething(result)) {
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
    for (const SweepEntry& mode : sweep.modes) {
        if (!mode.result.empty()) {
            request.candidates.push_back(
                {mode.result, mode.step, mode.seconds, !sweep.isProven(mode), sweep.run.isDoubtful()});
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

/// Times vary more between two processes than between the passes of one. A single time may also include a cold start.
double noiseOf(const SweepEntry& mode) {
    const double seconds = mode.seconds.value_or(0);
    return mode.noise ? std::max(*mode.noise, 0.05 * seconds) : std::max(0.25 * seconds, 0.5);
}

/// Those of the request, and any other that has a step.
std::vector<std::string> sweptModes(const SweepResult& sweep) {
    std::vector<std::string> modes = sweep.request.modes;
    for (const StepRecord& step : sweep.run.steps) {
        if (findPrecisionMode(step.name) != nullptr && !isAmong(step.name, modes)) {
            modes.push_back(step.name);
        }
    }
    return modes;
}

}  // namespace

std::string SweepResult::chip() const {
    const auto found = run.versions.find("chip");
    return found == run.versions.end() ? "" : found->second;
}

std::optional<double> SweepResult::toleranceOf(const SweepEntry& mode) const {
    std::optional<double> widest;
    for (const Comparison& one : comparison ? std::span(comparison->comparisons) : std::span<const Comparison>()) {
        if (one.modeName == mode.step) {
            widest = std::max(widest.value_or(0), one.tolerance);
        }
    }
    return widest;
}

bool SweepResult::isProven(const SweepEntry& mode) const {
    return !mode.result.empty() && mode.evidence.isProof() && proofGaps(*this, mode).empty();
}

Assessment SweepResult::assessmentOf(const SweepEntry& mode) const {
    // If the reference failed, nothing could be run, and that is the sweep's failure.
    if (mode.isUntried && mode.failure && (reference.isUntried || !reference.result.empty())) {
        return {.gaps = {{"", mode.failure->title}}};
    }
    if (reference.isUntried && reference.failure) {
        return {.gaps = {{"", reference.failure->title}}};
    }
    Assessment assessment = assessMode(comparison, mode.step);
    for (const Callout& gap : proofGaps(*this, mode)) {
        assessment.gaps.push_back({"", gap.title});
    }
    if (const std::optional<Callout> gap = keptOperatorsGap(*this, mode)) {
        assessment.gaps.push_back({"", gap->title});
    }
    if (const std::optional<Offload> offload = offloadOf(*this, mode)) {
        assessment.checks.push_back({"offloaded-share", "", suspectIf(offload->share() < leastOffloadedShare),
                                     offload->share(), leastOffloadedShare});
    } else if (mode.evidence.usesSession && !check) {
        assessment.leftOut.emplace_back("offloaded-share");
    }
    // If a second CPU run differs from the reference by more than the tolerance, a mode can match only by chance.
    if (const std::optional<double> tolerance = toleranceOf(mode); randomness && tolerance) {
        assessment.checks.push_back({"repeatable", "", suspectIf(*randomness > *tolerance), randomness, tolerance});
    }
    for (const std::string& output : mode.evidence.outputsFrom(OutputOrigin::Data)) {
        assessment.leftOut.push_back("origin:" + output);
    }
    if (!mode.result.empty() && (mode.isCutShort || reference.isCutShort)) {
        assessment.gaps.push_back({"", msg("Only the first 1 GiB of outputs was recorded.")});
    }
    return assessment;
}

std::vector<Message> SweepResult::runGaps() const {
    std::vector<Message> gaps;
    if (run.state != RunState::Finished) {
        gaps.push_back(run.state == RunState::Cancelled ? msg("The run was cancelled before it finished.")
                                                        : msg("The run did not finish."));
    }
    const bool hasProof = std::ranges::any_of(modes, [&](const SweepEntry& mode) { return isProven(mode); });
    if (check && hasProof && (check->failure || !check->evidence.isProof())) {
        gaps.push_back(msg("The check run did not repeat the result on the NPU. Read its log, or use --no-check."));
    }
    if (repeat && repeat->failure) {
        gaps.push_back(msg("The second CPU run gave no result, so the model may be random."));
    }
    const auto lacksTime = [](const SweepEntry& entry) { return !entry.result.empty() && !entry.seconds; };
    if (lacksTime(reference) || (repeat && lacksTime(*repeat)) || std::ranges::any_of(modes, lacksTime)) {
        gaps.push_back(msg("A step's timing.json is missing, so its result may be incomplete. Repeat the run."));
    }
    return gaps;
}

Assessment SweepResult::assessment() const {
    const bool isFromDevice = comparison && std::ranges::all_of(modes, [&](const SweepEntry& mode) {
                                  return mode.result.empty() || isProven(mode);
                              });
    Assessment assessment{.evidence = isFromDevice ? Evidence::Device : Evidence::GivenFiles};
    for (const SweepEntry& mode : modes) {
        assessment.includeAsOne(assessmentOf(mode), mode.step);
    }
    for (const Message& gap : runGaps()) {
        assessment.gaps.push_back({"run", gap});
    }
    if (modes.empty() && run.state == RunState::Finished) {
        assessment.checks.push_back({"has-result", "", Verdict::Fail});
    }
    // The CPU needs no proof, and the check run is made for its log alone.
    assessment.leftOut.push_back(std::string(sweepReferenceStep) + ":log");
    if (repeat) {
        assessment.leftOut.push_back(std::string(sweepRepeatStep) + ":log");
    }
    if (check) {
        assessment.leftOut.push_back(std::string(sweepCheckStep) + ":out");
    }
    return assessment;
}

std::optional<Recommendation> SweepResult::recommendation() const {
    std::vector<const SweepEntry*> passing;
    for (const SweepEntry& mode : modes) {
        if (mode.seconds && verdictOf(mode) == Verdict::Pass) {
            passing.push_back(&mode);
        }
    }
    if (passing.empty()) {
        return std::nullopt;
    }
    const bool isOnlyOne = passing.size() == 1;
    const SweepEntry* fastest = std::ranges::min(passing, {}, &SweepEntry::seconds);
    std::erase_if(passing, [&](const SweepEntry* mode) {
        return mode->seconds.value_or(0) - fastest->seconds.value_or(0) > noiseOf(*mode) + noiseOf(*fastest);
    });
    // The tiers are listed from the most precise.
    const SweepEntry* best = std::ranges::min(passing, {}, [](const SweepEntry* mode) {
        return std::ranges::find(toleranceTiers(), precisionMode(mode->step).tier.id, &ToleranceTier::id);
    });
    return Recommendation{best->step, !isOnlyOne && passing.size() == 1, isOnlyOne};
}

SweepResult readSweep(const RunRecord& run, const Job& job) {
    SweepResult sweep{.run = run, .request = requestOf<SweepRequest>(run)};
    sweep.reference = readSweepEntry(sweep, sweepReferenceStep, job);
    for (const std::string& mode : sweptModes(sweep)) {
        sweep.modes.push_back(readSweepEntry(sweep, mode, job));
    }
    sweep.modelNotes = modelNotes(run.outputOf(sweepReferenceStep));
    if (sweep.reference.result.empty()) {
        return sweep;
    }
    if (sweep.request.check) {
        sweep.check = readSweepEntry(sweep, sweepCheckStep, job);
    }
    try {
        sweep.comparison = compareModes(sweep, job);
    } catch (const Error&) {
        // A bad file of one mode must not prevent the verdicts of the other modes.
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
    if (const std::optional<Recommendation> best = sweep.recommendation(); best && sweep.comparison) {
        // The comparison knows the times but not their noise.
        sweep.comparison->request.recommend = best->isFastest;
    }
    return sweep;
}

}  // namespace npuwb
