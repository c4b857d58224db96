#include "core/project/cross_checks.h"

#include <set>

#include "core/adapter/precision_modes.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/porting/port.h"
#include "core/project/chosen_mode.h"
#include "core/project/comparisons.h"
#include "core/project/given_results.h"
#include "core/project/host_checks.h"
#include "core/project/kept_evidence.h"
#include "core/project/left_out_models.h"
#include "core/project/project_inputs.h"
#include "core/project/run_kinds.h"
#include "core/project/run_settings.h"
#include "core/runs/capture/capture.h"
#include "core/runs/preview/preview.h"
#include "core/runs/sweep/result.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {
namespace {

/// Whether the run computed this result on a CPU.
bool isFromCpu(const RunRecord& run, const std::string& path) {
    return run.kind == runKindOf<CaptureRequest>() || liesWithin(path, run.outputOf(sweepReferenceStep)) ||
           liesWithin(path, run.outputOf(sweepRepeatStep));
}

bool triesModes(const RunRecord& run) {
    return run.kind == runKindOf<PreviewRequest>() || run.kind == runKindOf<SweepRequest>() || isTuneRun(run);
}

/// Parsing is costly, so only a file that holds the label's word is parsed.
bool saysItIsEmulated(const std::string& path, const Job& job) try {
    constexpr std::string_view label = "emulated";
    if (!isAnyOf(fileExtension(path), {".json", ".npz"})) {
        return false;
    }
    const Bytes file = openFile(path);
    bool mayBe = fileExtension(path) == ".npz";
    for (std::uint64_t at = 0; !mayBe && at < file->size(); at += mebibyte) {
        job.throwIfCancelled();
        mayBe = contains(file->slice(at, mebibyte + label.size()), label);
    }
    return mayBe && readTensorFile(file, job).emulated;
} catch (const Error&) {
    // The step itself reports why the file cannot be read.
    return false;
}

class CrossChecker {
public:
    CrossChecker(const Project& project, Job job) : project_(project), job_(std::move(job)) {
        job_.encoding = project.encoding;
        result_.chosenMode = mainModeName(project.chosenMode);
    }

    CrossChecks run() {
        using enum WorkStep;
        attempt(Environment, &CrossChecker::checkHost);
        attempt(portingStep(), &CrossChecker::readPortedSettings);
        attempt(Configure, &CrossChecker::readConfiguredMode);
        attempt(Runs, &CrossChecker::checkRuns);
        attempt(Predictions, &CrossChecker::checkPredictions);
        attempt(Operators, &CrossChecker::checkDumps);
        attempt(Fusion, &CrossChecker::checkFusionRun);
        attempt(Port, &CrossChecker::checkGivenResults);
        checkPortedSettings();
        addGaps(Runs, findUncheckedModels(result_.tested));
        for (const auto& [step, acceptance] : project_.accepted) {
            if (acceptance.inputs) {
                result_.inputMarks[step] = presentInputMarks(project_, step, job_);
            }
        }
        return std::move(result_);
    }

private:
    bool hasPort() const { return project_.port && project_.port->isComplete(); }
    bool hasPredictions() const { return hasCompleteComparison(project_); }
    /// Without a port, the options are copied into the code by hand.
    WorkStep portingStep() const { return hasPort() ? WorkStep::Port : WorkStep::Configure; }

    void attempt(WorkStep step, void (CrossChecker::*check)()) {
        try {
            (this->*check)();
        } catch (const Cancelled&) {
            throw;
        } catch (...) {
            result_.errors.emplace(step, Error::current().message());
        }
    }

    void addGaps(WorkStep step, const std::vector<Assessment::Gap>& gaps) {
        std::ranges::copy(gaps, std::back_inserter(result_.findings[step].gaps));
    }

    void checkHost() {
        const std::optional<EnvResult> checks = checksOf(project_);
        if (checks && !areChecksOf(*checks, project_.host)) {
            result_.states[WorkStep::Environment] = otherHostState(*checks, project_.host);
        }
    }

    void addPorted(std::vector<PrecisionSettings> all, const Message& source) {
        for (PrecisionSettings& settings : all) {
            settings.source = source;
            const auto isSame = [&](const PrecisionSettings& other) {
                return other.text() == settings.text() && differingOptions(other, settings).empty();
            };
            if (std::ranges::none_of(result_.ported, isSame)) {
                result_.ported.push_back(std::move(settings));
            }
        }
    }

    void readPortedSettings() {
        if (!hasPredictions() && project_.runs.empty() && result_.chosenMode.empty()) {
            return;
        }
        if (!hasPort()) {
            if (const PrecisionSettings chosen = settingsOfOptions(project_.options, "/");
                !chosen.mode.empty() || !chosen.othersInEffect().empty()) {
                addPorted({chosen}, workStepTitle(WorkStep::Configure));
            }
            return;
        }
        result_.port = std::make_shared<const PortResult>(analyseProject(*project_.port, job_));
        const bool hasPython =
            std::ranges::count(result_.port->files, SourceLanguage::Python, &PortedFile::language) > 0;
        // The user runs the ported folder, and may have edited it.
        if (hasPython && isFolder(project_.portedTree)) {
            addPorted(settingsOfTree(project_.portedTree, job_), Message::verbatim(fileName(project_.portedTree)));
        } else {
            addPorted(settingsOfPort(*result_.port, project_.decisions, job_), workStepTitle(WorkStep::Port));
        }
    }

    void checkPortedSettings() {
        const std::string& chosen = result_.chosenMode;
        std::vector<PrecisionSettings> inChosenMode;
        for (const PrecisionSettings& settings : result_.ported) {
            if (chosen.empty() || settings.mode == chosen) {
                inChosenMode.push_back(settings);
            } else if (hasPort()) {
                addGaps(WorkStep::Port, findOtherMode(settings.mode, msg("the ported code"), chosen));
            }
        }
        // If the project has a port, its options may leave the mode unset, but must not set a different mode.
        if (!hasPort() || project_.options.mode || !configuredMode_.empty()) {
            addGaps(WorkStep::Configure, findOtherMode(configuredMode_, workStepTitle(WorkStep::Configure), chosen));
        }
        addGaps(portingStep(), findUntested(inChosenMode, result_.tested));
        addGaps(portingStep(), findUntestedModels(inChosenMode, result_.tested));
    }

    void readConfiguredMode() {
        if (!result_.chosenMode.empty()) {
            configuredMode_ = settingsOfOptions(project_.options, "/").mode;
        }
    }

    const Assessment& freshnessOf(const RunRecord& run) {
        if (!freshness_.contains(run.folder)) {
            freshness_[run.folder] = assessFreshness(run, job_);
        }
        return freshness_.at(run.folder);
    }

    void addFreshness(WorkStep step, const RunRecord& run) {
        if (checkedRuns_.insert({step, run.folder}).second) {
            const Assessment& freshness = freshnessOf(run);
            Assessment& findings = result_.findings[step];
            findings.gaps.insert(findings.gaps.end(), freshness.gaps.begin(), freshness.gaps.end());
            findings.leftOut.insert(findings.leftOut.end(), freshness.leftOut.begin(), freshness.leftOut.end());
        }
    }

    const RunOutcome& outcomeOf(const RunRecord& run) {
        for (const PastRun& past : result_.history.runs) {
            if (past.record.folder == run.folder && past.outcome) {
                return *past.outcome;
            }
        }
        if (!outcomes_.contains(run.folder)) {
            outcomes_.emplace(run.folder, assessRun(run, job_));
        }
        return outcomes_.at(run.folder);
    }

    bool isEmulation(const RunRecord& run) {
        return isTuneRun(run) ? outcomeOf(run).assessment.evidence != Evidence::Device
                              : run.kind == runKindOf<PreviewRequest>();
    }

    /// A search also keeps its reference and other trials, which were not made with the settings that it found.
    bool isSideResult(const RunRecord& run, const std::string& path) {
        return isTuneRun(run) && std::ranges::count(outcomeOf(run).comparison.value_or(CompareRequest()).candidates,
                                                    path, &CandidateRequest::path) == 0;
    }

    Message doubtOnKeptNames(const RunRecord& run, const std::string& mode) {
        if (!keptEvidence_) {
            keptEvidence_.emplace(project_, *result_.port, job_);
        }
        return keptEvidence_->doubtOn(run, mode, freshnessOf(run).gaps.empty());
    }

    void addTested(const RunRecord& run, const std::vector<std::string>& modes, bool isStanding) {
        const std::optional<PrecisionSettings::Others> others = otherSettingsOf(run, job_);
        for (const std::string& mode : modes) {
            if (!testedInRuns_.insert({run.folder, mode}).second) {
                continue;
            }
            TestedSettings one{{.mode = mode, .others = others, .source = describeRun(run)}, isEmulation(run), {mode}};
            if (isStanding) {
                one.standsFor = whatWasRun(run);
                one.otherModels = modelsLeftOutBy(run);
            }
            one.doubt = result_.port ? doubtOnHostTree(run) : Message();
            if (result_.port && one.doubt.empty() && !one.keptNames().empty()) {
                one.doubt = doubtOnKeptNames(run, mode);
            }
            result_.tested.push_back(std::move(one));
        }
    }

    void checkRuns() {
        std::vector<std::string> modes;
        std::ranges::transform(result_.ported, std::back_inserter(modes), &PrecisionSettings::mode);
        result_.history = assessHistory(project_.runs, isAmong("", modes) ? Words() : modes, result_.chosenMode, job_);
        const RunHistory& history = result_.history;
        if (!history.lead) {
            return;
        }
        result_.states[WorkStep::Runs] = history.state;
        const PastRun& lead = history.runs[*history.lead];
        addFreshness(WorkStep::Runs, lead.record);
        if (!hasPredictions() && triesModes(lead.record) && lead.outcome->comparison) {
            addFreshness(WorkStep::Predictions, lead.record);
        }
        for (const PastRun& run : history.runs) {
            if (triesModes(run.record) && !run.standingModes.empty() &&
                (&run == &lead || freshnessOf(run.record).gaps.empty())) {
                addTested(run.record, run.standingModes, true);
            }
            if (run.isLastOfItsModel && !run.standingModes.empty()) {
                addFreshness(WorkStep::Runs, run.record);
                checkSweptTree(run.record);
            }
        }
    }

    void checkSweptTree(const RunRecord& run) {
        const std::vector<std::string> other = portedCodeUnlikeTheSwept(run, project_, result_.port.get(), job_);
        if (!other.empty()) {
            const Message gap = project_.portedTree.empty()
                                    ? msg("The code that the port would write is not the code that was swept. These "
                                          "files differ: {}. Write the port, and sweep the ported folder.",
                                          listOf(other, 4))
                                    : msg("The code in {} is not the code that was swept. These files differ: {}. "
                                          "Sweep the code in that folder.",
                                          fileName(project_.portedTree), listOf(other, 4));
            result_.findings[portingStep()].gaps.push_back({"unswept", gap, "unswept:" + run.title});
        }
    }

    /// Result files do not show where they were computed, so the proof must come from the run.
    void checkProof(const RunRecord& run, const std::string& path) {
        if (run.kind != runKindOf<SweepRequest>()) {
            return;
        }
        if (!sweeps_.contains(run.folder)) {
            sweeps_.emplace(run.folder, readSweep(run, job_));
        }
        const SweepResult& sweep = sweeps_.at(run.folder);
        for (const SweepEntry& mode : sweep.modes) {
            if (liesWithin(path, run.outputOf(mode.step)) && !sweep.isProven(mode)) {
                result_.findings[WorkStep::Predictions].gaps.push_back(
                    {"unproven",
                     msg("“{}” has no proof that its result in {} came from the NPU.", describeRun(run), mode.step),
                     "unproven:" + mode.step});
            }
        }
    }

    /// A result that was opened from a run's folder is stale or emulated if that run is.
    std::optional<RunRecord> traceToRun(WorkStep step, const std::string& path) {
        std::optional<RunRecord> run = runThatWrote(path);
        if (run) {
            addFreshness(step, *run);
            if (isFromCpu(*run, path) || isEmulation(*run) || isSideResult(*run, path)) {
                result_.findings[step].stampAs(Evidence::Emulated, msg("Computed on CPU"));
            }
        }
        return run;
    }

    void checkPredictions() {
        for (const auto& [name, request] : project_.comparisons) {
            try {
                if (request.isComplete()) {
                    checkComparison(request);
                }
            } catch (const Error& error) {
                if (project_.comparisons.size() == 1) {
                    throw;
                }
                addGaps(WorkStep::Predictions, {unreadableComparisonGap(name, error.message())});
            }
        }
    }

    void checkComparison(const CompareRequest& request) {
        for (const std::size_t place : countedCandidates(request, result_.chosenMode)) {
            const CandidateRequest& candidate = request.candidates[place];
            const PrecisionMode* mode = candidate.mode ? findPrecisionMode(*candidate.mode)
                                                       : guessPrecisionMode(candidate.path, request.reference);
            const std::optional<RunRecord> run = traceToRun(WorkStep::Predictions, candidate.path);
            if (run) {
                checkProof(*run, candidate.path);
            }
            if (run && mode != nullptr && triesModes(*run) && !isSideResult(*run, candidate.path)) {
                addTested(*run, {mode->name}, false);
                continue;
            }
            const std::string name = mode != nullptr ? mode->name : "";
            const std::string file =
                fileName(candidate.path.substr(candidate.path.starts_with(samplePrefix) ? samplePrefix.size() : 0));
            result_.tested.push_back({{.mode = name, .source = Message::verbatim(file)},
                                      saysItIsEmulated(candidate.path, job_),
                                      {candidate.mode.value_or(name), file}});
        }
    }

    void checkDumps() {
        if (project_.operators && project_.operators->isComplete()) {
            traceToRun(WorkStep::Operators, project_.operators->npu);
            if (const std::optional<RunRecord> capture = runThatWrote(project_.operators->reference)) {
                addFreshness(WorkStep::Operators, *capture);
            }
        }
    }

    void checkFusionRun() {
        if (!project_.fusion.run.empty()) {
            addFreshness(WorkStep::Fusion, loadRun(project_.fusion.run));
        }
    }

    void checkGivenResults() {
        for (const auto& [step, gap] : findStaleResults(project_, job_)) {
            result_.findings[step].gaps.push_back(gap);
        }
    }

    const Project& project_;
    Job job_;
    CrossChecks result_;
    std::string configuredMode_;
    std::optional<KeptEvidence> keptEvidence_;
    std::map<std::string, Assessment> freshness_;
    std::map<std::string, SweepResult> sweeps_;
    std::map<std::string, RunOutcome> outcomes_;
    std::set<std::pair<WorkStep, std::string>> checkedRuns_;
    std::set<std::pair<std::string, std::string>> testedInRuns_;
};

}  // namespace

StepState CrossChecks::applyTo(WorkStep step, StepState state) const {
    if (const auto own = states.find(step); own != states.end()) {
        state = own->second;
    }
    if (!state.verdict()) {
        return state;
    }
    Assessment& assessment = state.assessment;
    if (const auto error = errors.find(step); error != errors.end()) {
        return {{.gaps = {{"", error->second, "unreadable"}}}, msg("Could not be assessed"), error->second};
    }
    if (const auto found = findings.find(step); found != findings.end()) {
        const Assessment& more = found->second;
        if (!more.gaps.empty() && state.verdict() == Verdict::Pass) {
            const std::string& subject = more.gaps.front().subject;
            state.summary = subject == "stale"        ? msg("Suspect: the result is stale")
                            : subject == "unproven"   ? msg("Suspect: no proof that the NPU ran")
                            : subject == "unchecked"  ? msg("Suspect: a model was not checked")
                            : subject == "unswept"    ? msg("Suspect: this code was not swept")
                            : subject == "other-mode" ? msg("Suspect: the chosen mode is not set here")
                            : subject.empty()         ? msg("Could not be assessed")
                                                      : msg("Suspect: these settings were not tested");
        }
        if (!more.gaps.empty() && state.verdict() != Verdict::Fail) {
            state.nextStep = more.gaps.front().what;
        }
        assessment.gaps.insert(assessment.gaps.end(), more.gaps.begin(), more.gaps.end());
        assessment.leftOut.insert(assessment.leftOut.end(), more.leftOut.begin(), more.leftOut.end());
        if (assessment.stamp.empty()) {
            assessment.stampAs(more.evidence, more.stamp);
        }
    }
    if (const auto marks = inputMarks.find(step); marks != inputMarks.end()) {
        state.inputMarks = marks->second;
    }
    if (step == WorkStep::Predictions || step == WorkStep::Runs) {
        state.failingPortedModes = findFailingModes(ported, tested, assessment);
    }
    return state;
}

CrossChecks crossCheck(const Project& project, const Job& job) {
    return CrossChecker(project, job).run();
}

}  // namespace npuwb
