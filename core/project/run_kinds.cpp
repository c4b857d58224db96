#include "core/project/run_kinds.h"

#include <algorithm>

#include "core/base/strings.h"
#include "core/fusion/report.h"
#include "core/fusion/run.h"
#include "core/io/files.h"
#include "core/runs/capture/capture.h"
#include "core/runs/preview/preview.h"
#include "core/runs/report.h"
#include "core/runs/sweep/sweep.h"
#include "core/runs/tune/tune.h"

namespace npuwb {
namespace {

struct RunKind {
    template <typename Request>
    RunKind(Message name, RunPlan (*plan)(const Request&), RunOutcome (*assessor)(const RunRecord&, const Job&))
        : id(runKindOf<Request>()),
          title(std::move(name)),
          planAgain([plan](const RunRecord& run) { return plan(requestOf<Request>(run)); }),
          assess(assessor) {}

    std::string id;
    Message title;
    std::function<RunPlan(const RunRecord&)> planAgain;
    RunOutcome (*assess)(const RunRecord&, const Job&);
};

/// Null for a kind of a later version.
const RunKind* findRunKind(const RunRecord& run) {
    static const std::vector<RunKind> kinds = {
        {msg("Sweep"), planSweep, assessSweep},
        {msg("Preview"), planPreview, assessPreview},
        {msg("Tuning"), planTune, assessTune},
        {msg("Capture"), planCapture, assessCapture},
        {msg("Fusion run"), planFusionRun, assessFusionRun},
    };
    const auto kind = std::ranges::find(kinds, run.kind, &RunKind::id);
    return kind == kinds.end() ? nullptr : &*kind;
}

const RunKind& kindOfRun(const RunRecord& run) {
    const RunKind* kind = findRunKind(run);
    if (kind == nullptr) {
        throw Error::in(run.folder, msg("this version does not support runs of the kind {}. Upgrade to open it.",
                                        inQuotes(run.kind)));
    }
    return *kind;
}

/// "lost", "cpu:failed" and so on.
std::vector<std::string> mishapsOf(const RunRecord& run) {
    std::vector<std::string> mishaps(run.state == RunState::Lost ? 1 : 0, std::string(runStateId(run.state)));
    for (const StepRecord& step : run.steps) {
        if (toneOf(step.outcome) == Tone::Bad) {
            mishaps.push_back(step.name + ":" + std::string(stepOutcomeId(step.outcome)));
        }
    }
    return mishaps;
}

}  // namespace

RunOutcome assessRun(const RunRecord& run, const Job& job) try {
    return kindOfRun(run).assess(run, run.withEncoding(job));
} catch (const Json::exception& problem) {
    throw Error::in(run.folder, msg("a result file of this run is damaged ({}). Repeat the run.", damageOf(problem)));
}

RunPlan planAgain(const RunRecord& run) {
    return kindOfRun(run).planAgain(run);
}

Message describeRun(const RunRecord& run) {
    const RunKind* kind = findRunKind(run);
    return msg("{} of {}", kind != nullptr ? kind->title : Message::verbatim(run.kind), run.title);
}

StepState runState(const RunRecord& run, const RunOutcome& outcome) {
    const std::vector<std::string> mishaps = mishapsOf(run);
    Assessment own = outcome.assessment;
    if (run.state == RunState::Cancelled && mishaps.empty()) {
        // The user cancelled the run, so its missing results are not a failure. The run does not pass either.
        if (std::erase_if(own.checks, [](const Assessment::Check& check) {
                return check.id == "has-result" && check.outcome == Verdict::Fail;
            }) > 0) {
            own.gaps.push_back({"", msg("The run was cancelled before it finished."), "cancelled"});
        }
    } else if (!mishaps.empty() && outcome.verdict() != Verdict::Pass) {
        // These say why the run has no result. Accepting one reason must not cover another.
        std::erase_if(own.checks,
                      [](const Assessment::Check& check) { return check.id == "has-result" && check.subject.empty(); });
        for (const std::string& mishap : mishaps) {
            own.checks.push_back({.id = "ended-well", .outcome = outcome.verdict(), .problem = mishap});
        }
    }
    StepState state{.assessment = {.evidence = own.evidence},
                    .summary = outcome.title(describeRun(run)),
                    .nextStep = run.state == RunState::Cancelled ? msg("Repeat the run.")
                                : !mishaps.empty()
                                    ? msg("Read the log of the step that did not finish, and repeat the run.")
                                : outcome.comparison ? msg("Study the differences in Accuracy.")
                                : !outcome.referenceFolder.empty()
                                    ? msg("Dump the NPU run, and compare the dump with this reference in Operators.")
                                    : msg("Read the outcome, and start the next run.")};
    state.assessment.include(own, run.kind + ":" + run.title);
    return state;
}

StepState stillGoingState(const RunRecord& run) {
    return {.summary = msg("{} may still be running", describeRun(run)), .nextStep = msg("Rejoin it, or cancel it.")};
}

Blocks runChapter(const RunRecord& run, const RunOutcome& outcome) {
    Blocks blocks = beforeFirstHeading(outcome.blocks);
    FactList facts = runFacts(run);
    facts.facts.back().value = Message::verbatim(fileName(run.folder));
    append(blocks, {Heading{describeRun(run)}, facts});
    return blocks;
}

}  // namespace npuwb
