#include "core/porting/output/entries.h"

#include <fmt/core.h>

#include "core/base/strings.h"
#include "core/io/sample_paths.h"
#include "core/porting/fix_settling.h"
#include "core/porting/output/edit_entries.h"
#include "core/porting/output/review_rules.h"

namespace npuwb {
namespace {

PortEntry entryOfFinding(const Finding& finding, const PortedFile* file) {
    return {.finding = &finding, .rule = &ruleById(finding.rule), .file = file, .level = finding.level};
}

PortEntry entryOfFix(const Fix& fix, bool isApplied, const PortedFile& file, const Decisions& decisions) {
    const bool isEssential = !fix.rule->isLint && (fix.rule->level == Level::Error || isStartUpRule(fix.rule->id));
    return {.finding = &fix.finding,
            .rule = fix.rule,
            .fix = &fix,
            .isApplied = isApplied,
            .file = &file,
            .id = fix.id,
            .level = isEssential && !isApplied ? Level::Error : fix.finding.level,
            .isUnreviewed = isUnreviewed(fix, decisions),
            .isOffered = (fix.isOffered || fix.rule->isLint) && !isApplied && !decisions.fixes.contains(fix.id)};
}

/// An id includes the number of identical findings. So when one of them disappears, its mark never moves to another
/// finding.
void nameAndMark(std::span<PortEntry> entries, const Decisions& decisions) {
    std::map<std::string, std::vector<PortEntry*>> alike;
    for (PortEntry& entry : entries) {
        if (!entry.id.empty()) {
            continue;
        }
        const std::string said = entry.finding->message.text(Language::English).append(codeLineOf(entry));
        alike[fmt::format("{}:{}:{:08x}", entry.rule->id, entry.finding->file, hashOfCode(said))].push_back(&entry);
    }
    for (const auto& [id, equal] : alike) {
        for (std::size_t index = 0; index < equal.size(); ++index) {
            equal[index]->id = equal.size() == 1 ? id : fmt::format("{}:{}/{}", id, index + 1, equal.size());
        }
    }
    for (PortEntry& entry : entries) {
        if (const auto mark = decisions.marks.find(entry.id); mark != decisions.marks.end() && entry.takesMark()) {
            entry.settled = mark->second.isDone ? Settled::Done : Settled::NotRelevant;
            entry.note = mark->second.note;
            entry.isOffered = entry.isUnreviewed = false;
        }
    }
}

PortEntries entriesOfFile(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    if (const auto excluded = decisions.excluded.find(file.path); excluded != decisions.excluded.end()) {
        PortEntry entry =
            makeEntry(reviewRules().fileExcluded, &file, {.message = msg("It is copied without porting")});
        entry.settled = Settled::Excluded;
        entry.note = excluded->second;
        return {entry};
    }
    PortEntries entries;
    const std::vector<bool> applied = appliedFixes(result, file, decisions);
    for (std::size_t index = 0; index < applied.size(); ++index) {
        if (const Fix& fix = file.fixes[index]; applied[index] || !fix.followsOthers) {
            entries.push_back(entryOfFix(fix, applied[index], file, decisions));
        }
    }
    for (const Finding& finding : file.findings) {
        entries.push_back(entryOfFinding(finding, &file));
    }
    for (const Finding& finding : file.unreached) {
        PortEntry& entry = entries.emplace_back(entryOfFinding(finding, &file));
        entry.isReached = false;
        entry.level = std::min(entry.level, Level::Warning);
    }
    for (const Finding& finding : file.silenced) {
        entries.emplace_back(entryOfFinding(finding, &file)).settled = Settled::Silenced;
    }
    if (decisions.edits.contains(file.path)) {
        addEditEntries(result, file, decisions, entries);
    }
    std::ranges::stable_sort(entries, {}, [](const PortEntry& entry) { return entry.finding->line; });
    return entries;
}

/// Whether every fix that would start the adapter is excluded, silenced or switched off. Rejecting a fix does not count
/// here.
bool neverStartsAdapter(const PortResult& result, const Decisions& decisions, const PortEntries& entries) {
    const auto starts = [](const PortEntry& entry) {
        return (startsAdapter(entry.rule->id) && entry.settled != Settled::Silenced && entry.file != nullptr &&
                (entry.file->isEntry || entry.takesDecision())) ||
               entry.rule->id == "already-ported";
    };
    const bool isSwitchedOff = std::ranges::any_of(result.request.disabledRules, startsAdapter);
    const auto isHeldBack = [&](const PortedFile& file) {
        return (file.isEntry && (isSwitchedOff || decisions.excluded.contains(file.path))) ||
               std::ranges::any_of(file.silenced, startsAdapter, &Finding::rule);
    };
    return !result.request.lintOnly && std::ranges::any_of(result.files, isHeldBack) &&
           std::ranges::none_of(entries, starts);
}

/// The analysis reports each distribution fix that a safe-only port leaves out, because it does not know the decisions.
/// That finding is dropped if the user has approved the fix.
bool isAnsweredByFix(const Finding& finding, const PortResult& result, const Decisions& decisions) {
    const auto file = std::ranges::lower_bound(result.files, finding.file, {}, &PortedFile::path);
    if (finding.rule != "distribution-incomplete" || file == result.files.end() || file->path != finding.file) {
        return false;
    }
    const std::vector<bool> applied = appliedFixes(result, *file, decisions);
    for (std::size_t index = 0; index < applied.size(); ++index) {
        const Fix& fix = file->fixes[index];
        if (!applied[index] && !fix.rule->modes.empty() && file->source.lineOf(fix.code.begin) == finding.line) {
            return false;
        }
    }
    return true;
}

/// Entries with a higher value are listed first.
int urgencyOf(const PortEntry& entry) {
    if (entry.level == Level::Error && !entry.isApplied) {
        return isStartUpRule(entry.rule->id) || entry.rule->id == "syntax-error" ? 6 : 5;
    }
    if (entry.takesDecision() && (entry.rule->kind == RuleClass::Review || entry.fix->isOffered)) {
        return 4;
    }
    return entry.fix == nullptr && entry.level == Level::Warning ? 3 : entry.isApplied || entry.fix != nullptr ? 2 : 1;
}

}  // namespace

bool PortEntry::isOpen() const {
    return settled == Settled::No && !isApplied && (fix == nullptr || rule->isLint || level == Level::Error);
}

bool PortEntry::takesMark() const {
    return !ownFinding && !isApplied && !isStartUpRule(rule->id) && settled <= Settled::NotRelevant &&
           (fix == nullptr || rule->isLint || level == Level::Error);
}

PortEntry makeEntry(const Rule& rule, const PortedFile* file, Finding finding) {
    finding.rule = rule.id;
    finding.level = std::max(finding.level, rule.check == nullptr && !rule.isLint ? rule.level : Level::Info);
    finding.file = file != nullptr ? file->path : finding.file;
    const auto own = std::make_shared<const Finding>(std::move(finding));
    return {.finding = own.get(), .rule = &rule, .file = file, .level = own->level, .ownFinding = own};
}

std::string_view codeLineOf(const PortEntry& entry) {
    if (entry.file == nullptr || entry.finding->line == 0 || entry.finding->line > entry.file->source.lineCount()) {
        return {};
    }
    const SourceText& source = entry.file->source;
    const std::string_view text = source.text();
    const auto first = std::partition_point(text.begin(), text.end(), [&](const char& byte) {
        return source.lineOf(static_cast<std::size_t>(&byte - text.data())) < entry.finding->line;
    });
    const auto start = static_cast<std::size_t>(first - text.begin());
    return text.substr(start, source.lineEnd(start) - start);
}

PortEntries listEntries(const PortResult& result, const Decisions& decisions) {
    PortEntries entries;
    for (const Finding& finding : result.findings) {
        if (!decisions.excluded.contains(finding.file) && !isAnsweredByFix(finding, result, decisions)) {
            entries.push_back(entryOfFinding(finding, nullptr));
        }
    }
    std::ranges::move(editsWithoutFile(result, decisions), std::back_inserter(entries));
    for (const PortedFile& file : result.files) {
        std::ranges::move(entriesOfFile(result, file, decisions), std::back_inserter(entries));
    }
    if (neverStartsAdapter(result, decisions, entries)) {
        entries.insert(entries.begin(), makeEntry(reviewRules().npuNotUsed, nullptr,
                                                  {.message = msg("No entry script starts the adapter")}));
    }
    nameAndMark(entries, decisions);
    return entries;
}

std::vector<PortEntries> groupByRule(const PortEntries& entries) {
    std::map<std::pair<bool, std::string_view>, PortEntries> byRule;
    for (const PortEntry& entry : entries) {
        byRule[{entry.isReached, entry.rule->id}].push_back(entry);
    }
    std::vector<PortEntries> groups;
    for (auto& [key, group] : byRule) {
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::greater(), [](const PortEntries& group) {
        return std::tuple(group.front().isReached, urgencyOf(*std::ranges::max_element(group, {}, urgencyOf)),
                          group.front().rule->effect);
    });
    return groups;
}

Message settledWords(Settled settled) {
    switch (settled) {
    case Settled::Done: return msg("marked as done");
    case Settled::NotRelevant: return msg("not relevant");
    case Settled::Silenced: return msg("silenced");
    case Settled::Excluded: return msg("excluded");
    case Settled::ByEdit: return msg("fixed by hand");
    default: return {};
    }
}

PortCounts countEntries(const PortResult& result, const PortEntries& entries) {
    PortCounts counts;
    for (const PortedFile& file : result.files) {
        counts.filesAnalysed += file.isNew ? 0 : 1;
        counts.lines += file.source.lineCount();
    }
    std::set<const PortedFile*> changed;
    for (const PortEntry& entry : entries) {
        if (entry.isApplied) {
            changed.insert(entry.file);
            ++(entry.edit ? counts.edits : counts.applied);
        }
        counts.unreviewed += entry.isUnreviewed ? 1 : 0;
        counts.offered += entry.isOffered ? 1 : 0;
        counts.errors += entry.isError() ? 1 : 0;
        counts.errorsWithFix += entry.isError() && entry.fix != nullptr ? 1 : 0;
        counts.warnings += entry.isOpen() && entry.isReached && entry.level == Level::Warning ? 1 : 0;
        counts.missingFixes += entry.isMissingFix && !entry.isError() ? 1 : 0;
        counts.setAside += entry.settled != Settled::No && entry.settled != Settled::ByEdit ? 1 : 0;
    }
    counts.filesChanged = changed.size();
    return counts;
}

PortCounts countPort(const PortResult& result, const Decisions& decisions) {
    return countEntries(result, listEntries(result, decisions));
}

std::string placeOf(const Finding& finding) {
    return finding.line == 0 ? finding.file : finding.file + ":" + lineLabelOf(finding);
}

std::vector<std::string> entryScriptsOf(const PortResult& result) {
    std::vector<std::string> paths;
    for (const PortedFile& file : result.files) {
        if (file.isEntry) {
            paths.push_back(file.path);
        }
    }
    return paths;
}

ApiTally tallyApis(const PortResult& result) {
    ApiTally tally;
    std::set<std::string_view> seen;
    for (const PortedFile& file : result.files) {
        for (const ApiUse& use : file.apiUses) {
            ++tally.calls.at(static_cast<std::size_t>(use.status));
            tally.distinct.at(static_cast<std::size_t>(use.status)) += seen.insert(use.name).second ? 1 : 0;
        }
    }
    return tally;
}

Assessment assessEntries(const PortResult& result, const PortEntries& entries) {
    Assessment assessment{.allowsWarnings = true};
    for (const PortEntry& entry : entries) {
        const Finding& finding = *entry.finding;
        if (entry.isError()) {
            assessment.checks.push_back(
                {.id = finding.rule, .subject = finding.file, .problem = finding.rule + ":" + finding.file});
        }
        if (entry.isUnreviewed) {
            assessment.gaps.push_back(
                {finding.file, msg("A fix of {} is not reviewed.", finding.rule), "unreviewed:" + entry.id});
        }
        if (entry.isMissingFix && !entry.isError()) {
            assessment.gaps.push_back({finding.file, finding.message, "missing:" + finding.rule + ":" + finding.file});
        }
        if (entry.settled != Settled::No && entry.settled != Settled::ByEdit) {
            assessment.leftOut.push_back(entry.settled == Settled::Excluded ? finding.file : entry.id);
        }
    }
    if (assessment.checks.empty()) {
        assessment.checks.push_back({"errors", "", Verdict::Pass, 0, 0});
    }
    assessment.stampAs(Evidence::Synthetic, isUnpackedSample(result.request.input) ? msg("Sample") : Message());
    return assessment;
}

Assessment assessPort(const PortResult& result, const Decisions& decisions) {
    return assessEntries(result, listEntries(result, decisions));
}

}  // namespace npuwb
