#include "core/project/migration_summary.h"

#include <filesystem>
#include <set>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/chosen_mode.h"
#include "core/project/step.h"
#include "core/report/paper.h"

namespace npuwb {
namespace {

Cell stepVerdictCell(const AssessedStep& step, const TermsByStep& terms) {
    if (step.state.verdict()) {
        return verdictCellOnTerms(*step.state.verdict(), terms.contains(step.step));
    }
    if (!step.error.empty()) {
        return {.text = msg("error"), .tone = Tone::Bad, .isStatus = true};
    }
    return Cell::of(isStarted(step) ? msg("no verdict") : msg("not done"), Tone::Muted);
}

}  // namespace

Message migrationStamp(const Migration& migration) {
    return migration.holdsUnrealData ? msg("Contains emulated or synthetic data, not from an NPU") : Message();
}

bool isStarted(const AssessedStep& step) {
    return step.chapter || step.state.summary != notStarted(step.step).summary;
}

std::vector<CountedResult> countedResultsOf(const Migration& migration) {
    std::vector<CountedResult> results;
    for (const AssessedComparison& one : migration.comparisons) {
        if (!one.counted.empty()) {
            results.push_back({one.name, withOnlyCandidates(*one.result, one.counted)});
        }
    }
    return results;
}

Callout outlookOnTerms(const Migration& migration, const TermsByStep& terms, std::size_t most) {
    std::vector<OwnTerm> all;
    std::set<std::string> said;
    for (const auto& [step, ofStep] : terms) {
        std::ranges::copy_if(ofStep, std::back_inserter(all),
                             [&](const OwnTerm& term) { return said.insert(term.text.text()).second; });
    }
    const Outlook outlook = outlookOf(migration);
    return withOwnTerms({outlook.tone, outlook.title}, all, most);
}

Table stepSummaryTable(const Migration& migration, const TermsByStep& terms) {
    Table table{{{msg("Step"), Align::Left},
                 {msg("Verdict"), Align::Left},
                 {msg("Acceptance"), Align::Left},
                 {msg("Result"), Align::Left},
                 {msg("Data"), Align::Left}}};
    for (const AssessedStep& step : migration.steps) {
        const Standing standing = standingOf(migration, step.step);
        table.rows.push_back({Cell::of(workStepTitle(step.step)), stepVerdictCell(step, terms),
                              standing == Standing::Accepted ? Cell::of(msg("accepted"))
                              : standing == Standing::Lapsed ? Cell::of(msg("expired"), Tone::Bad)
                                                             : Cell::of({}, Tone::Muted),
                              Cell::of(step.state.summary, isStarted(step) ? Tone::Plain : Tone::Muted),
                              Cell::of(step.state.stamp(), step.state.stamp().empty() ? Tone::Muted : Tone::Warning)});
    }
    return table;
}

Message describeSigner(const Acceptance& acceptance) {
    return acceptance.by.empty() ? msg("Accepted on {}; no name was given.", acceptance.date)
                                 : msg("Accepted by {} on {}.", acceptance.by, acceptance.date);
}

Blocks acceptanceBlocks(const Migration& migration, const AssessedStep& step) {
    const Standing standing = standingOf(migration, step.step);
    const Acceptance* acceptance = acceptanceOf(migration, step.step);
    if (acceptance == nullptr || !step.state.verdict() || standing == Standing::Passed) {
        return {};
    }
    const Message title = workStepTitle(step.step);
    const Message verdict = verdictWord(*step.state.verdict());
    const Message signer = describeSigner(*acceptance);
    const Message reason = msg("Reason: {}", acceptance->reason);
    if (standing == Standing::Accepted) {
        return {Callout{
            Tone::Info, msg("{}: {}, accepted", title, verdict), {reason, signer, describeBinding(*acceptance)}}};
    }
    std::vector<Message> lines = whyLapsed(step.state, *acceptance);
    lines.insert(lines.end(), {reason, signer});
    return {Callout{Tone::Bad, msg("{}: {}, and its acceptance has expired", title, verdict), lines}};
}

Blocks crossCheckBlocks(const Migration& migration, const AssessedStep& step) {
    Callout callout{Tone::Warning, msg("{} cannot pass", workStepTitle(step.step))};
    const auto found = migration.crossChecks.findings.find(step.step);
    Blocks blocks;
    if (found != migration.crossChecks.findings.end() && step.state.verdict()) {
        std::ranges::transform(found->second.gaps, std::back_inserter(callout.lines), &Assessment::Gap::what);
        if (!found->second.leftOut.empty()) {
            blocks.emplace_back(Paragraph{msg("{}: cannot be checked from this machine: {}.", workStepTitle(step.step),
                                              listOf(found->second.leftOut)),
                                          Tone::Muted});
        }
    }
    if (const Message why = whyUnmet(migration, step); !why.empty()) {
        callout.lines.push_back(why);
    }
    if (!callout.lines.empty()) {
        blocks.insert(blocks.begin(), callout);
    }
    return blocks;
}

std::string shownInputPath(const Migration& migration, const std::string& path) {
    if (const std::size_t sample = path.find("/npu-workbench/sample-"); sample != std::string::npos) {
        return path.substr(path.find('/', sample + 1) + 1);
    }
    if (migration.projectPath.empty()) {
        return path;
    }
    const std::string relative =
        std::filesystem::path(path).lexically_relative(parentFolder(absolutePath(migration.projectPath))).string();
    return relative.empty() || relative.starts_with("../../") ? path : relative;
}

Blocks changedInputBlocks(const Migration& migration, std::optional<WorkStep> step) {
    std::vector<std::string> changed;
    for (const InputProblem& problem : migration.inputProblems) {
        if (problem.fault == InputFault::Changed && (!step || isAmong(*step, problem.steps))) {
            changed.push_back(shownInputPath(migration, problem.path));
        }
    }
    if (changed.empty()) {
        return {};
    }
    return {Callout{Tone::Warning,
                    msg("Changed since the project was saved"),
                    {listOf(changed, step ? 10 : 4), msg("The verdicts are for the inputs as they are now.")}}};
}

Message migrationTitle(const Migration& migration) {
    const std::string_view title = trimmed(migration.project.details.title);
    return title.empty() ? msg("Migration report") : Message::verbatim(title);
}

Blocks migrationTerminalReport(const Migration& migration, const Job& job) {
    constexpr std::size_t mostTerms = 12;
    const TermsByStep terms = findOwnTerms(migration, job);
    Blocks blocks = {Heading{migrationTitle(migration)}};
    if (migration.holdsUnrealData) {
        blocks.emplace_back(Paragraph{migrationStamp(migration), Tone::Warning});
    }
    blocks.emplace_back(withoutEmptyColumns(stepSummaryTable(migration, terms)));
    append(blocks, settingsBlocks(migration.crossChecks.ported, migration.crossChecks.tested));
    for (const AssessedStep& step : migration.steps) {
        append(blocks, crossCheckBlocks(migration, step));
        append(blocks, acceptanceBlocks(migration, step));
    }
    append(blocks, changedInputBlocks(migration));
    for (const AssessedStep& step : migration.steps) {
        if (!step.error.empty()) {
            blocks.emplace_back(
                Callout{Tone::Bad, msg("{}: {}", workStepTitle(step.step), step.state.summary), {step.error}});
        }
    }
    Callout verdict = outlookOnTerms(migration, terms, mostTerms);
    if (const Outlook outlook = outlookOf(migration); outlook.step) {
        verdict.lines.push_back(msg("Next, in {}: {}", workStepTitle(*outlook.step), outlook.nextStep));
    }
    blocks.emplace_back(verdict);
    return blocks;
}

}  // namespace npuwb
