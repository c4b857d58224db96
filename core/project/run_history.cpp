#include "core/project/run_history.h"

#include <numeric>
#include <set>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/chosen_mode.h"
#include "core/project/run_kinds.h"
#include "core/project/run_settings.h"
#include "core/project/run_subject.h"
#include "core/project/step.h"
#include "core/runs/preview/preview.h"
#include "core/runs/report.h"
#include "core/runs/sweep/sweep.h"

namespace npuwb {
namespace {

constexpr std::size_t mostRunsListed = 12;

/// A run can close the problems only of runs whose weight is not greater than its own.
int weightOf(const PastRun& run) {
    const std::string& kind = run.record.kind;
    if (isTuneRun(run.record)) {
        return run.outcome && run.outcome->assessment.evidence == Evidence::Device ? 2 : 1;
    }
    return kind == runKindOf<SweepRequest>() ? 2 : kind == runKindOf<PreviewRequest>() ? 1 : 0;
}

std::string modeOfSubject(const std::string& subject) {
    return subject.substr(0, subject.find(':'));
}

bool saysNoResult(const Assessment::Check& check) {
    return check.id == "has-result" && check.outcome != Verdict::Pass;
}

/// Those in which values were compared.
std::vector<std::string> modesWithResult(const RunOutcome& outcome) {
    std::vector<std::string> modes;
    for (const CandidateRequest& candidate : outcome.comparison.value_or(CompareRequest()).candidates) {
        modes.push_back(candidate.mode.value_or(""));
    }
    return modes;
}

/// The user ended the run before its first result, so it shows nothing about the model.
bool isVoid(const PastRun& run) {
    return !run.outcome || !run.outcome->assessment.isJudged() ||
           (run.record.state == RunState::Cancelled && !run.outcome->comparison);
}

Message fileList(const std::vector<std::string>& paths) {
    return listOf(distinctNames(paths), 4);
}

/// `counted` is the part of the run that counts under the chosen mode.
StepState leadStateInMode(const PastRun& lead, const Assessment& counted, const std::string& chosen) {
    RunRecord record = lead.record;
    const std::vector<std::string> tried = modesOnlyTried(*lead.outcome, chosen);
    std::erase_if(record.steps, [&](const StepRecord& step) { return isAmong(step.name, tried); });
    RunOutcome outcome = *lead.outcome;
    outcome.assessment = counted;
    StepState state = runState(record, outcome);
    const Verdict verdict = state.assessment.verdict();
    if (!tried.empty()) {
        state.summary = verdict == Verdict::Pass
                            ? msg("Pass: the chosen mode {} passes in “{}”", chosen, describeRun(record))
                        : verdict == Verdict::Fail
                            ? msg("Fail: the chosen mode {} does not pass in “{}”", chosen, describeRun(record))
                            : msg("Suspect: “{}” does not confirm the chosen mode {}", describeRun(record), chosen);
    }
    if (verdict == Verdict::Suspect && !counted.gaps.empty() && !hasResultInMode(outcome, chosen)) {
        state.nextStep = counted.gaps.back().what;
    }
    return state;
}

/// Takes the runs by weight, and the newest first. Keeps the problems that the runs taken earlier have not closed.
class HistoryJudge {
public:
    HistoryJudge(RunHistory& history, const std::vector<std::string>& portedModes, const std::string& chosen,
                 const Job& job)
        : history_(history), portedModes_(portedModes), chosen_(chosen), job_(job) {}

    void take(std::size_t index) {
        PastRun& run = history_.runs[index];
        const bool counts = mayCount(index);
        if (run.record.state == RunState::Running || (!counts && index >= mostRunsListed)) {
            return;
        }
        if (!run.outcome) {
            run.outcome = assessRun(run.record, job_);
        }
        if (!counts || isVoid(run)) {
            return;
        }
        if (!history_.lead) {
            history_.lead = index;
        } else {
            run.open = openPartOf(run, index < *history_.lead);
        }
        const std::set<std::string>& closed = closed_[modelOf(run.record)];
        run.isLastOfItsModel = chosen_.empty() ? closed.empty() : !closed.contains(chosen_);
        for (const std::string& mode : modesWithResult(*run.outcome)) {
            if (closed_[modelOf(run.record)].insert(mode).second && (chosen_.empty() || mode == chosen_)) {
                run.standingModes.push_back(mode);
            }
        }
        seen_.insert({run.record.kind, modelOf(run.record)});
        if (!chosen_.empty() && weightOf(run) > 0) {
            modeRuns_.push_back(&run);
        }
    }

    /// Called after all runs are taken, with the leading run.
    void finish(PastRun& lead) {
        Assessment ofLead = countedPartOf(lead);
        std::set<RunSubject> lacking;
        for (PastRun* run : modeRuns_) {
            if (!hasChosenResult(*run, weightOf(lead)) && lacking.insert(modelOf(run->record)).second) {
                (run == &lead ? ofLead : run->open)
                    .gaps.push_back({chosen_,
                                     msg("“{}” has no result in the chosen mode {}. Repeat the run with that mode, or "
                                         "choose another.",
                                         describeRun(run->record), chosen_),
                                     chosen_ + ":no-result"});
            }
        }
        history_.state =
            isTakenWhole(lead) ? runState(lead.record, *lead.outcome) : leadStateInMode(lead, ofLead, chosen_);
        history_.state.chosenMode = chosen_;
        for (const PastRun* run : modeRuns_) {
            for (const std::string& mode : run == &lead ? Words() : modesOnlyTried(*run->outcome, chosen_)) {
                history_.state.assessment.leftOut.push_back(
                    join({run->record.kind, run->record.title, triedName(mode)}, ":"));
            }
        }
    }

private:
    /// Captures and fusion runs do not try modes.
    bool isTakenWhole(const PastRun& run) const { return chosen_.empty() || weightOf(run) == 0; }

    Assessment countedPartOf(const PastRun& run) const {
        return isTakenWhole(run) ? run.outcome->assessment : assessRunInMode(*run.outcome, chosen_);
    }

    /// Whether the run's model has a result in the chosen mode. An emulated result does not count if the leading run is
    /// from a device.
    bool hasChosenResult(const PastRun& run, int leadWeight) {
        return std::ranges::any_of(modeRuns_, [&](const PastRun* other) {
            return modelOf(other->record) == modelOf(run.record) && hasResultInMode(*other->outcome, chosen_) &&
                   weightOf(*other) >= std::min(weightOf(run), leadWeight);
        });
    }

    const RunSubject& modelOf(const RunRecord& run) {
        const auto [model, isNew] = models_.try_emplace(&run);
        return isNew ? model->second = whatWasRun(run) : model->second;
    }

    bool mayCount(std::size_t index) {
        if (!history_.lead) {
            return true;
        }
        const RunRecord& run = history_.runs[index].record;
        const bool isOlder = index > *history_.lead;
        const int weight = weightOf(history_.runs[index]);
        if (weight == 0) {
            return !isOlder && !seen_.contains({run.kind, modelOf(run)});
        }
        const Json modes = Json::parse(run.request).value("modes", Json::array());
        const bool isRepeated = !modes.empty() && std::all_of(modes.begin(), modes.end(), [&](const Json& mode) {
            return mode.is_string() && closed_[modelOf(run)].contains(mode.get<std::string>());
        });
        return !isRepeated && (!isOlder || weight >= weightOf(history_.runs[*history_.lead]));
    }

    Assessment openPartOf(const PastRun& run, bool isAfterLead) {
        const RunRecord& record = run.record;
        const std::set<std::string>& closed = closed_[modelOf(record)];
        const bool isLast = isAfterLead && !seen_.contains({record.kind, modelOf(record)});
        // Without a reference, the run never reached its modes.
        const StepRecord* reference = record.step(sweepReferenceStep);
        const bool triedModes = record.state != RunState::Cancelled &&
                                (reference == nullptr || reference->outcome == StepOutcome::Succeeded);
        const auto isClosed = [&](const std::string& subject) {
            if (!isTakenWhole(run)) {
                // A problem of the whole run is also a problem of the run's result in the chosen mode.
                const bool hasLastWord = !closed.contains(chosen_) && runTriesMode(record, chosen_);
                return modeOfRunSubject(subject).empty() ? !isLast && !(hasLastWord && triedModes)
                                                         : closed.contains(chosen_);
            }
            const std::string mode = modeOfSubject(subject);
            const bool isUnused = !closed.empty() && !portedModes_.empty() && !isAmong(mode, portedModes_);
            return mode.empty() ? !isLast : closed.contains(mode) || isUnused;
        };
        Assessment counted = countedPartOf(run);
        Assessment open{std::move(counted.checks), std::move(counted.gaps)};
        std::erase_if(open.checks, [&](const Assessment::Check& check) {
            return check.outcome == Verdict::Pass || isClosed(check.subject) || (saysNoResult(check) && !triedModes);
        });
        const std::vector<std::string> compared = modesWithResult(*run.outcome);
        std::erase_if(open.gaps, [&](const Assessment::Gap& gap) {
            return isClosed(gap.subject) || (!triedModes && !isAmong(modeOfSubject(gap.subject), compared));
        });
        return open;
    }

    std::map<const RunRecord*, RunSubject> models_;
    RunHistory& history_;
    const std::vector<std::string>& portedModes_;
    const std::string& chosen_;
    const Job& job_;
    /// The runs that count and try modes, while one is chosen.
    std::vector<PastRun*> modeRuns_;
    /// The modes that have a result, by what was run.
    std::map<RunSubject, std::set<std::string>> closed_;
    std::set<std::pair<std::string, RunSubject>> seen_;
};

Message describeOpenRun(const PastRun& run) {
    return msg("“{}” in {} has problems that no later run has resolved: {}.", describeRun(run.record),
               fileName(run.record.folder), listOf(run.open.problems(), 4));
}

void addOpenRuns(RunHistory& history) {
    StepState& state = history.state;
    for (const PastRun& run : history.runs) {
        if (!run.open.isJudged()) {
            continue;
        }
        if (run.open.verdict() > state.assessment.verdict()) {
            state.summary = describeOpenRun(run);
            const bool lacksOnlyMode = run.open.problems() == Words{state.chosenMode + ":no-result"};
            state.nextStep = lacksOnlyMode ? run.open.gaps.front().what
                                           : msg("Fix the cause and repeat that run, or accept its problems.");
        }
        state.assessment.include(run.open, run.record.kind + ":" + run.record.title);
    }
}

/// The leading run passes in it, and no open problem of another run concerns it.
bool runsPassInMode(const RunHistory& history, const PastRun& lead, const std::string& mode) {
    const auto passes = [&](const Assessment& assessment) {
        return assessRunInMode({.assessment = assessment}, mode).problems().empty();
    };
    return weightOf(lead) > 0 && hasResultInMode(*lead.outcome, mode) && passes(lead.outcome->assessment) &&
           std::ranges::all_of(history.runs, passes, &PastRun::open);
}

/// The run's own verdict includes the modes that were only tried, so the step's verdict replaces it.
Blocks leadChapter(const PastRun& lead, const StepState& state) {
    Blocks blocks = runChapter(lead.record, *lead.outcome);
    const std::vector<std::string> tried = modesOnlyTried(*lead.outcome, state.chosenMode);
    if (Callout* verdict = std::get_if<Callout>(&blocks.front());
        verdict != nullptr && !tried.empty() && weightOf(lead) > 0) {
        verdict->tone = toneOf(state.assessment.verdict());
        verdict->title = state.summary;
        verdict->lines.push_back(msg("These were only tried, so they do not count: {}.", listOf(tried)));
    }
    return blocks;
}

Table historyTable(const RunHistory& history) {
    Table table{{{msg("Run"), Align::Left},
                 {msg("Host"), Align::Left},
                 {msg("State"), Align::Left},
                 {msg("Verdict"), Align::Left},
                 {msg("Counts"), Align::Left},
                 {msg("Data"), Align::Left}}};
    for (std::size_t index = 0; index < history.runs.size(); ++index) {
        const PastRun& run = history.runs[index];
        const bool counts = index == history.lead || run.open.isJudged();
        if (index < mostRunsListed || counts) {
            table.rows.push_back({Cell::of(describeRun(run.record)), Cell::of(hostLabel(run.record.host)),
                                  Cell::of(runStateWord(run.record.state)),
                                  isVoid(run) ? Cell() : Cell::status(run.outcome->verdict()),
                                  counts ? Cell::of(msg("yes")) : Cell(),
                                  run.outcome ? Cell::of(run.outcome->stamp(), Tone::Warning) : Cell()});
        }
    }
    return table;
}

}  // namespace

RunHistory assessHistory(const std::vector<std::string>& folders, const std::vector<std::string>& portedModes,
                         const std::string& chosenMode, const Job& job) {
    RunHistory history{.state = notStarted(WorkStep::Runs)};
    for (const std::string& folder : folders) {
        PastRun& run = history.runs.emplace_back(PastRun{loadRun(folder)});
        // Only a tune run's outcome shows whether it used a device.
        if (isTuneRun(run.record) && run.record.state != RunState::Running) {
            run.outcome = assessRun(run.record, job);
        }
    }
    std::ranges::reverse(history.runs);
    // Opening an old run in the window lists it last, which does not make it the newest.
    std::ranges::stable_sort(history.runs, std::greater(), [](const PastRun& run) { return run.record.startedAt; });
    std::vector<std::size_t> order(history.runs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
        const PastRun& run = history.runs[at];
        return std::pair(!chosenMode.empty() && runTriesMode(run.record, chosenMode), weightOf(run));
    });
    HistoryJudge judge(history, portedModes, chosenMode, job);
    for (const std::size_t index : order) {
        judge.take(index);
    }
    if (history.lead) {
        PastRun& lead = history.runs[*history.lead];
        judge.finish(lead);
        addOpenRuns(history);
        suggestChoosingMode(history.state,
                            [&](const std::string& mode) { return runsPassInMode(history, lead, mode); });
    } else if (!history.runs.empty()) {
        const RunRecord& newest = history.runs.front().record;
        history.state = newest.state == RunState::Running
                            ? stillGoingState(newest)
                            : StepState{.summary = msg("{} ended before its first result", describeRun(newest)),
                                        .nextStep = msg("Repeat the run.")};
    }
    return history;
}

Blocks historyChapter(const RunHistory& history) {
    Blocks blocks;
    for (const PastRun& run : history.runs) {
        if (run.open.isJudged()) {
            blocks.emplace_back(Callout{toneOf(run.open.verdict()), describeOpenRun(run)});
        }
    }
    if (history.lead) {
        append(blocks, leadChapter(history.runs[*history.lead], history.state));
    }
    if (history.runs.size() > 1) {
        const Table table = historyTable(history);
        append(blocks, {Heading{msg("History")},
                        Paragraph{msg("{} of {} runs, the newest first. A failure on a device is resolved only by a "
                                      "later run of the same model or script on a device.",
                                      table.rows.size(), history.runs.size()),
                                  Tone::Muted},
                        table});
    }
    return blocks;
}

Assessment assessFreshness(const RunRecord& run, const Job& job) {
    const SourceChanges changes = findSourceChanges(run, job);
    Assessment assessment;
    for (const std::string& path : changes.unchecked) {
        assessment.leftOut.push_back("changes-of:" + path);
    }
    if (run.sources && run.sources->unrecorded > 0) {
        assessment.leftOut.push_back("changes-of:" + std::to_string(run.sources->unrecorded) + "-more-files");
    }
    if (changes.isStale()) {
        assessment.gaps.push_back(
            {"stale",
             joinMessages(
                 {msg("The result of “{}” is stale.", describeRun(run)),
                  changes.changed.empty() ? Message() : msg("Changed since the run: {}.", fileList(changes.changed)),
                  changes.missing.empty() ? Message() : msg("Missing: {}.", fileList(changes.missing)),
                  msg("Repeat the run.")}),
             join({run.kind, run.title, "stale", changes.mark}, ":")});
    }
    return assessment;
}

std::optional<RunRecord> runThatWrote(const std::string& path) {
    // A step's results are in RUN/STEP/out.
    for (std::string place = path; place.starts_with('/') && place.size() > 1; place = parentFolder(place)) {
        if (const std::string run = parentFolder(parentFolder(place)); fileName(place) == "out" && isRunFolder(run)) {
            return loadRun(run);
        }
    }
    return std::nullopt;
}

}  // namespace npuwb
