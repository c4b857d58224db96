#include "core/project/step_assessors.h"

#include <algorithm>

#include "core/adapter/step.h"
#include "core/base/strings.h"
#include "core/environment/report.h"
#include "core/environment/step.h"
#include "core/fusion/step.h"
#include "core/logs/report.h"
#include "core/porting/output/numeric_changes.h"
#include "core/porting/port.h"
#include "core/porting/step.h"
#include "core/project/chosen_mode.h"
#include "core/project/comparisons_chapter.h"
#include "core/project/host_checks.h"
#include "core/project/run_kinds.h"
#include "core/project/step.h"

namespace npuwb {
namespace {

void takeVersionsFrom(const EnvResult& result, Migration& migration) {
    std::vector<std::string> chips;
    for (const Chip& chip : result.devices.status.chips) {
        if (!chip.name.empty() && !isAmong(chip.name, chips)) {
            chips.push_back(chip.name);
        }
    }
    const auto labelled = [&](const std::string& value) {
        return isSample(result) ? msg("{} (made up for the sample, not from a device)", value)
                                : msg("{} (from the environment checks)", value);
    };
    if (!chips.empty()) {
        migration.chip = labelled(join(chips, ", "));
    }
    if (!result.setup.cannVersion.empty()) {
        migration.cannVersion = labelled(result.setup.cannVersion);
    }
}

/// The one that the port writes; without a port, the one that the options suit best.
OptionDialect dialectOf(const StepContext& context) {
    if (context.target) {
        return context.target == Target::Tf2 ? OptionDialect::Global : OptionDialect::Session;
    }
    return std::ranges::min({OptionDialect::Session, OptionDialect::Global, OptionDialect::RunConfig}, {},
                            [&](OptionDialect one) { return findProblems(context.project().options, one).size(); });
}

void learnFrom(const RunRecord& run, const RunOutcome& outcome, StepContext& context) {
    context.noteStamp(outcome.stamp());
    const auto cann = run.versions.find("cann");
    if (context.migration.cannVersion.empty() && outcome.stamp().empty() && cann != run.versions.end() &&
        !cann->second.empty()) {
        context.migration.cannVersion = msg("{} (from the run “{}”)", cann->second, describeRun(run));
    }
}

/// Empty if none of these is missing.
Message describeMissingInput(const Migration& migration, const std::vector<std::string>& paths) {
    const auto missing = std::ranges::find_if(migration.inputProblems, [&](const InputProblem& problem) {
        return problem.fault == InputFault::Missing && isAmong(problem.path, paths);
    });
    return missing == migration.inputProblems.end() ? Message() : describe(*missing);
}

}  // namespace

std::optional<StepReport> assessEnvironmentStep(StepContext& context) {
    const Project& project = context.project();
    StepState state = notStarted(WorkStep::Environment);
    Blocks blocks;
    if (const std::optional<EnvResult> checks = checksOf(project); checks && areChecksOf(*checks, project.host)) {
        state = environmentState(*checks);
        takeVersionsFrom(*checks, context.migration);
        blocks = envDocument(*checks).blocks;
    } else if (checks) {
        state = otherHostState(*checks, project.host);
        blocks = {Callout{Tone::Warning, state.summary, {state.nextStep}}};
    }
    if (const Message kept = describeChips(project.devices); !kept.empty()) {
        context.migration.chip = joinMessages({context.migration.chip, kept}, "; ");
    }
    if (!project.logs.empty()) {
        const LogDiagnosis diagnosis = diagnoseLogs(project.logs, context.job);
        context.noteStamp(logStamp(diagnosis));
        append(blocks, logsSection(diagnosis));
    }
    return stepReport(state, std::move(blocks));
}

std::optional<StepReport> assessPortStep(StepContext& context) {
    const Project& project = context.project();
    if (!project.port) {
        return std::nullopt;
    }
    const std::shared_ptr<const PortResult> known = std::move(context.migration.crossChecks.port);
    const std::shared_ptr<const PortResult> analysed =
        known ? known : std::make_shared<const PortResult>(analyseProject(*project.port, context.job));
    const PortResult& result = *analysed;
    context.target = result.target;
    const auto tree = project.portedTree.empty() ? nullptr : analysePortedTree(result, project.portedTree, context.job);
    context.migration.numericChanges = [analysed, tree, decisions = project.decisions](const Job& job) {
        return numericChanges(*analysed, decisions, tree.get(), job);
    };
    return stepReport(portState(result, project.decisions, tree.get()),
                      portChapter(result, project.decisions, tree.get()));
}

std::optional<StepReport> assessConfigureStep(StepContext& context) {
    const OptionSettings& options = context.project().options;
    const std::optional<StepState> state = configureState(options, dialectOf(context));
    return state ? std::optional(stepReport(*state, optionsChapter(options, dialectOf(context), *state)))
                 : std::nullopt;
}

std::optional<StepReport> assessPredictionsStep(StepContext& context) {
    Migration& migration = context.migration;
    const StepContext::LentComparison* lent =
        context.lent && !hasCompleteComparison(context.project()) ? &*context.lent : nullptr;
    Project wanted{.comparisons = context.project().comparisons};
    if (lent != nullptr) {
        putComparison(wanted, "", lent->request);
    }
    std::vector<ComparisonOutcome>& outcomes = migration.comparisonOutcomes;
    for (const NamedComparison& one : wanted.comparisons) {
        const Message missing = describeMissingInput(migration, one.request.paths());
        outcomes.push_back(missing.empty() ? readComparison(one, context.job)
                                           : ComparisonOutcome{one.name, nullptr, missing});
    }
    const std::string& chosen = migration.crossChecks.chosenMode;
    for (const ComparisonOutcome& one : outcomes) {
        if (one.result) {
            migration.comparisons.push_back({outcomes.size() == 1 ? "" : one.name, one.result,
                                             countedCandidates(one.result->request, chosen),
                                             lent != nullptr ? lent->run : Message()});
            // The chapter lists the modes that were only tried, too.
            migration.holdsUnrealData |= one.result->isEmulated();
        }
    }
    if (migration.comparisons.empty()) {
        const auto failed = std::ranges::find_if_not(outcomes, &Message::empty, &ComparisonOutcome::error);
        if (failed != outcomes.end()) {
            throw Error(failed->error);
        }
        return std::nullopt;
    }
    StepState state = comparisonsState(outcomes, chosen);
    Blocks blocks = comparisonsChapter(outcomes, state);
    if (lent != nullptr) {
        if (state.stamp().empty()) {
            state.assessment.stampAs(lent->ofRun.evidence, lent->ofRun.stamp);
        }
        std::get<Callout>(blocks.front()).lines.push_back(msg("These predictions are from the run “{}”.", lent->run));
    }
    return stepReport(state, std::move(blocks));
}

std::optional<StepReport> assessFusionStep(StepContext& context) {
    const FusionInputs& inputs = context.project().fusion;
    std::optional<RunOutcome> outcome;
    if (!inputs.run.empty()) {
        const RunRecord run = loadRun(inputs.run);
        if (run.state == RunState::Running) {
            return StepReport{stillGoingState(run)};
        }
        outcome = assessRun(run, context.job);
    } else if (inputs.folders) {
        outcome = reportFusion(*inputs.folders, context.job);
    }
    StepState state = outcome ? fusionState(*outcome) : notStarted(WorkStep::Fusion);
    Blocks blocks = outcome ? fusionChapter(*outcome) : Blocks();
    const bool areShown =
        inputs.run.empty() && inputs.folders && inputs.profiles == std::vector{inputs.folders->off, inputs.folders->on};
    if (!inputs.profiles.empty() && !areShown) {
        const ProfilePair profiles = readProfilePair(inputs.profiles, ProfileOrder::AsGiven, context.job);
        context.noteStamp(profilePairStamp(profiles));
        if (outcome) {
            blocks.emplace_back(Heading{msg("Profiles")});
        } else {
            state = fusionState(profiles);
        }
        append(blocks, profilesChapter(profiles));
    }
    return stepReport(state, std::move(blocks));
}

std::optional<StepReport> assessRunsStep(StepContext& context) {
    const RunHistory& history = context.migration.crossChecks.history;
    if (history.lead) {
        const PastRun& lead = history.runs[*history.lead];
        // A fusion run compares the outputs of its cases, not the model's.
        if (lead.outcome->comparison && lead.record.kind != runKindOf<FusionRunRequest>()) {
            context.lent = {*lead.outcome->comparison, describeRun(lead.record), lead.outcome->assessment};
        }
    }
    for (const PastRun& run : history.runs) {
        if (run.outcome) {
            learnFrom(run.record, *run.outcome, context);
        }
    }
    return stepReport(history.state, historyChapter(history));
}

}  // namespace npuwb
