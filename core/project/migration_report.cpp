#include <fmt/chrono.h>

#include "core/accuracy/report/evidence.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/io/bytes.h"
#include "core/io/files.h"
#include "core/project/migration_first_page.h"
#include "core/project/step.h"
#include "core/report/paper.h"

namespace npuwb {
namespace {

constexpr int chapterLevel = 0;

Message migrationSubtitle(const Migration& migration) {
    const std::string_view author = trimmed(migration.project.details.author);
    return joinMessages(
        {msg("Migration to Ascend NPUs"), Message::verbatim(fileName(migration.projectPath)), Message::verbatim(author),
         Message::verbatim(fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr)))),
         Message::verbatim("NPU Workbench " + std::string(productVersion()))},
        " · ");
}

Blocks notesSection(const Migration& migration) {
    Blocks blocks;
    for (const std::string_view line : split(migration.project.details.notes, '\n')) {
        if (!trimmed(line).empty()) {
            blocks.emplace_back(Paragraph{Message::verbatim(trimmed(line))});
        }
    }
    blocks.insert(blocks.begin(), blocks.empty() ? 0 : 1, Heading{msg("Notes")});
    return blocks;
}

Blocks chapterOf(const Message& title, Blocks body) {
    body.insert(body.begin(), body.empty() ? 0 : 1, Heading{title, chapterLevel});
    return body;
}

Blocks stepChapterBody(const Migration& migration, const AssessedStep& step, const TermsByStep& terms, const Job& job) {
    constexpr std::size_t mostTerms = 24;
    Blocks body = step.chapter ? step.chapter(job) : Blocks();
    if (!step.error.empty()) {
        // In place of the verdict. The comparisons that could be read still follow.
        body.resize(std::max<std::size_t>(body.size(), 1));
        body.front() = Callout{Tone::Bad, msg("This step could not be assessed"), {step.error}};
        return body;
    }
    auto rest = body.begin();
    Blocks blocks = crossCheckBlocks(migration, step);
    if (!step.state.verdict()) {
        const bool hasSummary = step.state.summary != notStarted(step.step).summary;
        blocks.emplace_back(Callout{Tone::Info, msg("This step has no verdict"),
                                    std::vector(hasSummary && body.empty() ? 1 : 0, step.state.summary)});
    } else if (rest != body.end() && std::holds_alternative<Callout>(*rest)) {
        const auto& verdict = std::get<Callout>(*rest++);
        blocks.emplace_back(terms.contains(step.step) ? withOwnTerms(verdict, terms.at(step.step), mostTerms)
                                                      : verdict);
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
    Blocks blocks = {Heading{msg("Appendix: inputs"), chapterLevel}};
    if (paths.empty()) {
        blocks.emplace_back(Paragraph{msg("The project reads no file."), Tone::Muted});
        return blocks;
    }
    // If there is no input problem, the assessment has just confirmed the saved records.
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
                 Cell::of(path.starts_with(samplePrefix) ? msg("built in") : msg("not recorded"), Tone::Muted)});
        } else {
            table.rows.push_back({hasProblem ? Cell::of(msg("{} (changed)", name), Tone::Warning) : Cell::of(name),
                                  Cell::verbatim(formatBytes(record->second.bytes)),
                                  {.text = Message::verbatim(record->second.digest), .isCode = true}});
        }
    }
    append(blocks, {table, Paragraph{msg("A digest marked sha256 is what sha256sum prints. A digest marked sampled "
                                         "covers blocks spread over a large file. A folder's digest covers the names, "
                                         "sizes and content of its files; large files are sampled."),
                                     Tone::Muted}});
    return blocks;
}

/// Puts the parts together, and marks those that hold nothing emulated or synthetic.
class ReportWriter {
public:
    ReportWriter(const Migration& migration, Job job)
        : migration_(migration),
          job_(std::move(job)),
          counted_(countedResultsOf(migration)),
          outputs_(worstCountedFirst(counted_)),
          terms_(findOwnTerms(migration, job_)) {
        job_.encoding = migration.project.encoding;
    }

    Document write() {
        add(notesSection(migration_), true);
        add(chapterOf(msg("Worst samples"), worstSampleSections(outputs_, job_)), countsOnlyReal());
        addNumerics();
        for (const AssessedStep& step : migration_.steps) {
            job_.throwIfCancelled();
            if (hasChapter(step)) {
                addStep(step);
            }
        }
        if (!passing_.empty()) {
            const bool startsReal = std::get<Heading>(passing_.front()).needsNoStamp;
            add({Heading{msg("Appendix: checks that pass"), chapterLevel}}, startsReal);
            append(rest_, passing_);
        }
        add(inputsChapter(migration_, job_), true);
        std::get<Heading>(rest_.front()).endsFirstPage = true;

        Document document{migrationTitle(migration_), migrationSubtitle(migration_), migrationStamp(migration_),
                          migrationFirstPage(migration_, outputs_, terms_)};
        append(document.blocks, rest_);
        return document;
    }

private:
    void add(Blocks blocks, bool holdsOnlyReal) { append(rest_, needingNoStamp(std::move(blocks), holdsOnlyReal)); }

    const AssessedStep& stepOf(WorkStep step) const {
        return *std::ranges::find(migration_.steps, step, &AssessedStep::step);
    }
    bool isReal(WorkStep step) const { return !stepOf(step).holdsUnrealData; }
    /// Even then, the modes that were only tried may be emulated.
    bool countsOnlyReal() const { return stepOf(WorkStep::Predictions).state.stamp().empty(); }

    void addNumerics() {
        const CrossChecks& checks = migration_.crossChecks;
        if (migration_.numericChanges) {
            add(chapterOf(msg("Code changes that affect the numbers"), migration_.numericChanges(job_)),
                isReal(WorkStep::Port));
        }
        if (Blocks settings = settingsBlocks(checks.ported, checks.tested); !settings.empty()) {
            settings.insert(settings.begin(),
                            Heading{msg("Tested settings"), migration_.numericChanges ? 1 : chapterLevel});
            add(settings, std::ranges::none_of(checks.tested, &TestedSettings::isEmulated));
        }
    }

    void addStep(const AssessedStep& step) {
        Blocks body = stepChapterBody(migration_, step, terms_, job_);
        Blocks passing = step.step == WorkStep::Predictions ? passingCheckSections(outputs_) : Blocks();
        // Several series of a loss each have a table of windows, which only their own headings tell apart.
        const bool hasSeveralSeries = std::ranges::count_if(body, [](const Block& block) {
                                          const auto* heading = std::get_if<Heading>(&block);
                                          return heading != nullptr && heading->text == msg("Windows");
                                      }) > 1;
        std::ranges::move(takePassingRows(body, {msg("Checks"), hasSeveralSeries ? Message() : msg("Windows")}),
                          std::back_inserter(passing));
        passing.insert(passing.begin(), passing.empty() ? 0 : 1, Heading{workStepTitle(step.step)});
        append(passing_, needingNoStamp(std::move(passing),
                                        step.step == WorkStep::Predictions ? countsOnlyReal() : isReal(step.step)));
        body.insert(body.begin(), Heading{workStepTitle(step.step), chapterLevel});
        add(std::move(body), isReal(step.step));
    }

    const Migration& migration_;
    Job job_;
    std::vector<CountedResult> counted_;
    std::vector<CountedOutput> outputs_;
    TermsByStep terms_;
    /// All after the first page.
    Blocks rest_;
    Blocks passing_;
};

}  // namespace

Document migrationDocument(const Migration& migration, const Job& job) {
    return ReportWriter(migration, job).write();
}

}  // namespace npuwb
