#include "core/project/migration_first_page.h"

#include "core/accuracy/report/evidence.h"
#include "core/base/strings.h"
#include "core/project/run_kinds.h"
#include "core/project/step.h"
#include "core/report/paper.h"

namespace npuwb {
namespace {

constexpr std::size_t mostNamedOnFirstPage = 4;

Message firstFewOf(std::vector<Message> all, std::string_view separator) {
    std::vector<Message> distinct;
    for (Message& one : all) {
        if (!isAmong(one, distinct)) {
            distinct.push_back(std::move(one));
        }
    }
    const std::size_t count = distinct.size();
    distinct.resize(std::min(count, mostNamedOnFirstPage));
    const Message listed = joinMessages(distinct, separator);
    return count == distinct.size() ? listed : msg("{} and {} more", listed, count - distinct.size());
}

Message describeChosenMode(const std::string& name) {
    const PrecisionMode* mode = findPrecisionMode(name);
    if (mode == nullptr) {
        return name.empty() ? msg("No mode is chosen, so every mode that was compared counts.")
                            : Message::verbatim(name);
    }
    return msg("{} ({})", name,
               joinMessages({Message::verbatim(mode->option + "=" + mode->value), !mode->hf32   ? Message()
                                                                                  : *mode->hf32 ? msg("HF32 on")
                                                                                                : msg("HF32 off")},
                            ", "));
}

Message describeKept(const PrecisionSettings& settings) {
    const std::set<std::string> names = settings.keptNames();
    return plural(names.size(), "{} operator: {}", "{} operators: {}", names.size(),
                  listOf({names.begin(), names.end()}, 3));
}

/// The ported code's settings and kept operators. If the code keeps none, lists those that the chosen mode was tested
/// with.
std::vector<Fact> settingsFacts(const Migration& migration) {
    std::vector<Fact> facts = {{msg("Chosen mode"), describeChosenMode(migration.project.chosenMode)}};
    std::vector<Message> ported;
    std::vector<Message> kept;
    for (PrecisionSettings settings : migration.crossChecks.ported) {
        if (!settings.keptNames().empty()) {
            kept.push_back(describeKept(settings));
            settings.others->erase(keptOperatorsKey);
        }
        ported.push_back(settings.text());
    }
    const PrecisionMode* chosen = findPrecisionMode(migration.project.chosenMode);
    for (const TestedSettings& tested : migration.crossChecks.tested) {
        if (kept.empty() && chosen != nullptr && tested.mode == chosen->name && !tested.keptNames().empty()) {
            kept.push_back(msg("In “{}”, but not in the ported code: {}", tested.source, describeKept(tested)));
        }
    }
    if (!ported.empty()) {
        facts.push_back({msg("Ported code"), firstFewOf(ported, "; ")});
    }
    if (!kept.empty()) {
        facts.push_back({msg("Kept in float32"), firstFewOf(kept, "; ")});
    }
    return facts;
}

const AssessedStep& accuracyStepOf(const Migration& migration) {
    return *std::ranges::find(migration.steps, WorkStep::Predictions, &AssessedStep::step);
}

Message describeEvidence(const Migration& migration) {
    const Assessment& assessment = accuracyStepOf(migration).state.assessment;
    std::vector<Message> sources;
    bool hasGivenFiles = false;
    bool isUnproven = std::ranges::count(assessment.gaps, "unproven", &Assessment::Gap::subject) > 0;
    for (const AssessedComparison& one : migration.comparisons) {
        for (const std::size_t candidate : one.counted) {
            const CandidateRequest& request = one.result->request.candidates.at(candidate);
            const std::optional<RunRecord> run = one.run.empty() ? runThatWrote(request.path) : std::nullopt;
            const Message origin = run ? describeRun(*run) : one.run;
            sources.push_back(origin.empty() ? msg("Files that the user gave") : msg("The run “{}”", origin));
            hasGivenFiles |= origin.empty();
            isUnproven |= request.unproven;
        }
    }
    const Message worth = !assessment.stamp.empty() ? msg("{}: not from an NPU.", assessment.stamp)
                          : isUnproven              ? msg("There is no proof that an NPU computed the results.")
                          : hasGivenFiles           ? msg("Nothing shows which device computed these files.")
                                                    : msg("The log shows that the NPU computed the results.");
    return joinMessages({msg("{}.", firstFewOf(sources, "; ")), worth});
}

/// The modes that do not count, each with its worst verdict.
Message describeTriedModes(const Migration& migration) {
    std::map<std::pair<std::string, bool>, Verdict> worst;
    for (const AssessedComparison& assessed : migration.comparisons) {
        for (const Comparison& one : assessed.result->comparisons) {
            if (!isAmong(one.candidate, assessed.counted)) {
                Verdict& verdict = worst[{one.modeName, one.isEmulated()}];
                verdict = std::max(verdict, one.verdict());
            }
        }
    }
    std::vector<Message> modes;
    modes.reserve(worst.size());
    for (const auto& [mode, verdict] : worst) {
        const auto& [name, isEmulated] = mode;
        modes.push_back(isEmulated ? msg("{} ({}, emulated)", name, verdictWord(verdict))
                                   : msg("{} ({})", name, verdictWord(verdict)));
    }
    return firstFewOf(modes, ", ");
}

FactList firstPageFacts(const Migration& migration, std::span<const CountedOutput> outputs) {
    FactList list{settingsFacts(migration)};
    if (const Message tried = describeTriedModes(migration); !tried.empty()) {
        list.facts.push_back({msg("Only tried"), tried});
    }
    std::vector<Message> references;
    for (const CountedOutput& output : outputs) {
        references.push_back(Message::verbatim(output.source->result.referenceName));
    }
    list.facts.push_back({msg("Compared"), outputs.empty() ? msg("No predictions count for the verdict.")
                                                           : msg("{}, against {}", describeSamples(outputs),
                                                                 firstFewOf(references, ", "))});
    if (!outputs.empty()) {
        list.facts.push_back({msg("Evidence"), describeEvidence(migration)});
    }
    const auto known = [](const Message& value) { return value.empty() ? msg("not known") : value; };
    list.facts.push_back({msg("Chip"), known(migration.chip)});
    list.facts.push_back({msg("CANN version"), known(migration.cannVersion)});
    return list;
}

/// For the steps whose summary only counts them.
Message describeFailingChecks(const AssessedStep& step) {
    std::vector<Message> ids;
    for (const Assessment::Check& check : step.state.assessment.checks) {
        if (check.outcome == Verdict::Fail && step.step <= WorkStep::Configure) {
            ids.push_back(Message::verbatim(check.id));
        }
    }
    return ids.empty() ? Message() : msg("Failing: {}", firstFewOf(ids, ", "));
}

/// The step's result, its first gap, and its acceptance.
Message describeStanding(const Migration& migration, const AssessedStep& step) {
    // A stale result or untested settings matter more than the step's own gaps.
    const auto crossed = migration.crossChecks.findings.find(step.step);
    const bool isCrossed = crossed != migration.crossChecks.findings.end() && !crossed->second.gaps.empty();
    const std::vector<Assessment::Gap>& gaps = step.state.assessment.gaps;
    std::vector<Message> parts = {step.state.summary, describeFailingChecks(step), step.error,
                                  whyUnmet(migration, step)};
    if (!gaps.empty()) {
        parts.push_back(joinMessages({(isCrossed ? crossed->second.gaps : gaps).front().what,
                                      gaps.size() > 1 ? msg("… and {} more.", gaps.size() - 1) : Message()}));
    }
    const Standing standing = standingOf(migration, step.step);
    if (standing == Standing::Accepted || standing == Standing::Lapsed) {
        const Acceptance& acceptance = *acceptanceOf(migration, step.step);
        parts.push_back(standing == Standing::Lapsed
                            ? whyLapsed(step.state, acceptance).front()
                            : joinMessages({describeSigner(acceptance), msg("Reason: {}", acceptance.reason)}));
    }
    return joinMessages(parts, " · ");
}

Blocks stepsAtAGlance(const Migration& migration, const TermsByStep& terms) {
    constexpr std::size_t resultColumn = 3;
    Table table = stepSummaryTable(migration, terms);
    std::vector<std::vector<Cell>> rows;
    std::vector<Message> notDone;
    for (std::size_t index = 0; index < migration.steps.size(); ++index) {
        const AssessedStep& step = migration.steps[index];
        if (!hasChapter(step) && whyUnmet(migration, step).empty()) {
            notDone.push_back(workStepTitle(step.step));
            continue;
        }
        std::vector<Cell>& row = rows.emplace_back(table.rows[index]);
        row[resultColumn].text = describeStanding(migration, step);
        if (!step.state.stamp().empty()) {
            row.back().text = step.state.assessment.evidence == Evidence::Emulated ? msg("emulated") : msg("synthetic");
        }
    }
    table.rows = std::move(rows);
    Blocks blocks = {Heading{msg("Steps, and what is still open"), 2}};
    if (!table.rows.empty()) {
        blocks.emplace_back(withoutEmptyColumns(std::move(table)));
    }
    if (!notDone.empty()) {
        blocks.emplace_back(Paragraph{msg("Not done: {}.", joinMessages(notDone, ", ")), Tone::Muted});
    }
    return blocks;
}

}  // namespace

bool hasChapter(const AssessedStep& step) {
    return isStarted(step) || !step.error.empty();
}

Blocks migrationFirstPage(const Migration& migration, std::span<const CountedOutput> outputs,
                          const TermsByStep& terms) {
    constexpr std::size_t mostTerms = 3;
    Blocks blocks = {outlookOnTerms(migration, terms, mostTerms), firstPageFacts(migration, outputs)};
    append(blocks, accuracyAtAGlance(outputs));
    append(blocks, stepsAtAGlance(migration, terms));
    append(blocks, changedInputBlocks(migration));
    blocks.emplace_back(FactList{{{msg("Reviewer"), {}}, {msg("Date"), {}}, {msg("Signature"), {}}}});
    return blocks;
}

}  // namespace npuwb
