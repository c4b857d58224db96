#include <fmt/chrono.h>

#include <filesystem>

#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/project/acceptance.h"
#include "core/project/migration.h"
#include "core/project/step.h"

namespace npuwb {
namespace {

constexpr int chapterLevel = 0;

Message migrationStamp(const Migration& migration) {
    return migration.holdsUnrealData ? msg("Holds emulated or synthetic data, not from an NPU") : Message();
}

bool isStarted(const AssessedStep& step) {
    return step.chapter || step.state.summary != notStarted(step.step).summary;
}

Cell stepVerdictCell(const AssessedStep& step) {
    if (step.state.verdict()) {
        return Cell::status(*step.state.verdict());
    }
    if (!step.error.empty()) {
        return {.text = msg("error"), .tone = Tone::Bad, .isStatus = true};
    }
    return Cell::of(isStarted(step) ? msg("no verdict") : msg("not done"), Tone::Muted);
}

/// Without the columns that would be empty.
Table stepSummaryTable(const Migration& migration) {
    Table table{{{msg("Step"), Align::Left},
                 {msg("Verdict"), Align::Left},
                 {msg("Acceptance"), Align::Left},
                 {msg("Result"), Align::Left},
                 {msg("Data"), Align::Left}}};
    for (const AssessedStep& step : migration.steps) {
        const Standing standing = standingOf(migration, step.step);
        table.rows.push_back({Cell::of(workStepTitle(step.step)), stepVerdictCell(step),
                              standing == Standing::Accepted ? Cell::of(msg("accepted"))
                              : standing == Standing::Lapsed ? Cell::of(msg("lapsed"), Tone::Bad)
                                                             : Cell::of({}, Tone::Muted),
                              Cell::of(step.state.summary, isStarted(step) ? Tone::Plain : Tone::Muted),
                              Cell::of(step.state.stamp(), step.state.stamp().empty() ? Tone::Muted : Tone::Warning)});
    }
    for (const int column : {4, 2}) {
        if (std::ranges::all_of(table.rows, [&](const auto& row) { return (row.begin() + column)->text.empty(); })) {
            table.columns.erase(table.columns.begin() + column);
            for (std::vector<Cell>& row : table.rows) {
                row.erase(row.begin() + column);
            }
        }
    }
    return table;
}

/// Empty unless the step has both a problem and an acceptance.
Blocks acceptanceBlocks(const Migration& migration, const AssessedStep& step) {
    const Standing standing = standingOf(migration, step.step);
    const Acceptance* acceptance = acceptanceOf(migration, step.step);
    if (acceptance == nullptr || !step.state.verdict() || standing == Standing::Passed) {
        return {};
    }
    const Message title = workStepTitle(step.step);
    const Message verdict = verdictWord(*step.state.verdict());
    const Message signer = acceptance->by.empty() ? msg("Accepted on {}; no name was given.", acceptance->date)
                                                  : msg("Accepted by {} on {}.", acceptance->by, acceptance->date);
    const Message reason = msg("Reason: {}", acceptance->reason);
    if (standing == Standing::Accepted) {
        return {Callout{
            Tone::Info, msg("{}: {}, accepted", title, verdict), {reason, signer, describeBinding(*acceptance)}}};
    }
    std::vector<Message> lines = whyLapsed(step.state, *acceptance);
    lines.insert(lines.end(), {reason, signer});
    return {Callout{Tone::Bad, msg("{}: {}, and its acceptance has lapsed", title, verdict), lines}};
}

/// Empty unless the step's result is stale, is for other settings, or does not meet a requirement.
Blocks crossCheckBlocks(const Migration& migration, const AssessedStep& step) {
    Callout callout{Tone::Warning, msg("{} cannot pass", workStepTitle(step.step))};
    const auto found = migration.crossChecks.findings.find(step.step);
    Blocks blocks;
    if (found != migration.crossChecks.findings.end() && step.state.verdict()) {
        std::ranges::transform(found->second.gaps, std::back_inserter(callout.lines), &Assessment::Gap::what);
        if (!found->second.leftOut.empty()) {
            blocks.emplace_back(Paragraph{
                msg("{}: not checked from here: {}.", workStepTitle(step.step), listOf(found->second.leftOut)),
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

/// Relative to the project's folder for what lies in it, as that is the same on every machine.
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

/// Empty if no input of that step, or of any, has changed.
Blocks changedInputBlocks(const Migration& migration, std::optional<WorkStep> step = std::nullopt) {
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
                    {listOf(changed), msg("The verdicts are for the inputs as they are now.")}}};
}

Callout outlookCallout(const Migration& migration) {
    const Outlook outlook = outlookOf(migration);
    if (!outlook.step) {
        return {outlook.tone, outlook.title};
    }
    return {outlook.tone, outlook.title, {msg("Next, in {}: {}", workStepTitle(*outlook.step), outlook.nextStep)}};
}

FactList migrationFacts(const Migration& migration) {
    const ReportDetails& details = migration.project.details;
    const auto known = [](const Message& value) { return value.empty() ? msg("not known") : value; };
    FactList list{
        {{msg("Author"), trimmed(details.author).empty() ? msg("not given") : Message::verbatim(details.author)},
         {msg("Date"), Message::verbatim(fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr))))},
         {msg("Chip"), known(migration.chip)},
         {msg("CANN version"), known(migration.cannVersion)}}};
    if (!migration.projectPath.empty()) {
        list.facts.push_back({msg("Project"), Message::verbatim(fileName(migration.projectPath))});
    }
    return list;
}

Blocks stepSummary(const Migration& migration) {
    Blocks blocks = {stepSummaryTable(migration)};
    append(blocks, settingsBlocks(migration.crossChecks.ported, migration.crossChecks.tested));
    for (const AssessedStep& step : migration.steps) {
        append(blocks, crossCheckBlocks(migration, step));
        append(blocks, acceptanceBlocks(migration, step));
    }
    append(blocks, changedInputBlocks(migration));
    return blocks;
}

Blocks stepChapter(const Migration& migration, const AssessedStep& step, const Job& job) {
    Blocks blocks = {Heading{workStepTitle(step.step), chapterLevel}};
    if (!step.error.empty()) {
        blocks.emplace_back(Callout{Tone::Bad, msg("This step could not be assessed"), {step.error}});
        return blocks;
    }
    const Blocks body = step.chapter ? step.chapter(job) : Blocks();
    auto rest = body.begin();
    append(blocks, crossCheckBlocks(migration, step));
    if (!step.state.verdict()) {
        const bool hasSummary = step.state.summary != notStarted(step.step).summary;
        blocks.emplace_back(hasSummary ? Callout{Tone::Info,
                                                 msg("This step has no verdict"),
                                                 {body.empty() ? step.state.summary : step.state.nextStep}}
                                       : Callout{Tone::Muted, msg("This step was not done")});
    } else if (rest != body.end()) {
        blocks.push_back(*rest++);
    }
    append(blocks, acceptanceBlocks(migration, step));
    append(blocks, changedInputBlocks(migration, step.step));
    if (!step.state.stamp().empty()) {
        blocks.emplace_back(Paragraph{msg("Data in this chapter: {}", step.state.stamp()), Tone::Warning});
    }
    blocks.insert(blocks.end(), rest, body.end());
    return blocks;
}

Blocks inputsChapter(const Migration& migration, const Job& job) {
    const std::vector<std::string> paths = inputPaths(migration.project);
    Blocks blocks = {Heading{msg("Inputs"), chapterLevel}};
    if (paths.empty()) {
        blocks.emplace_back(Paragraph{msg("The project reads no file."), Tone::Muted});
        return blocks;
    }
    // Without a problem, the assessment has just found the saved records to be true.
    const std::map<std::string, InputRecord> records =
        (migration.inputProblems.empty() ? withRecordedNewInputs : withRecordedInputs)(migration.project, job).inputs;
    Table table{{{msg("Input"), Align::Left}, {msg("Size")}, {msg("Digest"), Align::Left}}};
    for (const std::string& path : paths) {
        const Message name = Message::verbatim(shownInputPath(migration, path));
        const auto problem = std::ranges::find(migration.inputProblems, path, &InputProblem::path);
        const bool hasProblem = problem != migration.inputProblems.end();
        const auto record = records.find(path);
        if (hasProblem && problem->fault == InputFault::Missing) {
            table.rows.push_back({Cell::of(name, Tone::Bad), Cell(), Cell::of(msg("missing"), Tone::Bad)});
        } else if (record == records.end()) {
            table.rows.push_back(
                {Cell::of(name), Cell(),
                 Cell::of(path.starts_with(samplePrefix) ? msg("built in") : msg("none is kept"), Tone::Muted)});
        } else {
            table.rows.push_back({hasProblem ? Cell::of(msg("{} (changed)", name), Tone::Warning) : Cell::of(name),
                                  Cell::verbatim(formatBytes(record->second.bytes)),
                                  {.text = Message::verbatim(record->second.digest), .isCode = true}});
        }
    }
    append(
        blocks,
        {table,
         Paragraph{
             msg("A digest marked sha256 is what sha256sum prints. One marked sampled covers blocks spread over a "
                 "large file. A folder's covers the names, sizes and content of its files, sampled if they are large."),
             Tone::Muted}});
    return blocks;
}

Blocks signatureChapter(const Migration& migration) {
    const Outlook outlook = outlookOf(migration);
    return {Heading{msg("Review"), chapterLevel}, Callout{outlook.tone, outlook.title},
            FactList{{{msg("Reviewer"), {}}, {msg("Date"), {}}, {msg("Signature"), {}}}}};
}

}  // namespace

Message migrationTitle(const Migration& migration) {
    const std::string_view title = trimmed(migration.project.details.title);
    return title.empty() ? msg("Migration report") : Message::verbatim(title);
}

Document migrationDocument(const Migration& migration, const Job& job) {
    Document document{migrationTitle(migration),
                      msg("Migration to Ascend NPUs · NPU Workbench {}", productVersion()),
                      migrationStamp(migration),
                      {outlookCallout(migration), migrationFacts(migration), Heading{msg("Summary")}}};
    Blocks& blocks = document.blocks;
    append(blocks, stepSummary(migration));
    if (const std::string_view notes = trimmed(migration.project.details.notes); !notes.empty()) {
        blocks.emplace_back(Heading{msg("Notes")});
        for (const std::string_view line : split(notes, '\n')) {
            if (!trimmed(line).empty()) {
                blocks.emplace_back(Paragraph{Message::verbatim(trimmed(line))});
            }
        }
    }
    for (const AssessedStep& step : migration.steps) {
        job.throwIfCancelled();
        append(blocks, stepChapter(migration, step, job));
    }
    append(blocks, inputsChapter(migration, job));
    append(blocks, signatureChapter(migration));
    return document;
}

Blocks migrationTerminalReport(const Migration& migration, const Job& /*job*/) {
    Blocks blocks = {Heading{migrationTitle(migration)}};
    if (migration.holdsUnrealData) {
        blocks.emplace_back(Paragraph{migrationStamp(migration), Tone::Warning});
    }
    append(blocks, stepSummary(migration));
    for (const AssessedStep& step : migration.steps) {
        if (!step.error.empty()) {
            blocks.emplace_back(
                Callout{Tone::Bad, msg("{}: {}", workStepTitle(step.step), step.state.summary), {step.error}});
        }
    }
    blocks.emplace_back(outlookCallout(migration));
    return blocks;
}

}  // namespace npuwb
