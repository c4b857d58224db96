#include "core/porting/output/edit_entries.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/porting/output/review_rules.h"
#include "core/porting/port.h"

namespace npuwb {
namespace {

/// The key uses the line in the original, so that a finding has the same key in two versions of the text.
using FindingKey = std::tuple<std::string, std::string, std::size_t>;

FindingKey keyAt(const Finding& finding, std::size_t line) {
    return {finding.rule, finding.message.text(Language::English), line};
}

struct EditEffects {
    std::vector<Finding> faults;
    std::multiset<FindingKey> fixed;
};

/// What is left to do in one file, taken alone.
std::vector<Finding> analyseAlone(const PortRequest& request, const PortedFile& file, std::string_view text) {
    const PortResult result = analyseText(request, file.path, portedBytesOf(file, text));
    std::vector<Finding> findings;
    for (const PortEntry& entry : listEntries(result, {})) {
        if (entry.finding->file != file.path || entry.settled != Settled::No ||
            (entry.fix != nullptr && !entry.takesDecision())) {
            continue;
        }
        Finding& finding = findings.emplace_back(*entry.finding);
        if (entry.fix != nullptr && !entry.rule->isLint) {
            const bool isEssential = entry.rule->level == Level::Error || isStartUpRule(entry.rule->id);
            finding.level = isEssential ? Level::Error : Level::Warning;
        }
    }
    return findings;
}

/// Both texts are analysed without the other source files. Findings that are caused by the missing files appear in
/// both, and cancel out.
EditEffects compareAnalyses(const PortRequest& request, const PortedFile& file, const std::string& ported,
                            const std::string& edited) {
    std::vector<Finding> after;
    try {
        after = analyseAlone(request, file, edited);
    } catch (const Error& error) {
        return {{{reviewRules().editNotWritable.id, Level::Error, file.path, 0, error.message()}}};
    }
    const auto keysOf = [&](const std::vector<Finding>& findings, const std::string& text) {
        const std::vector<std::size_t> lines = originalLines(file.source.text(), text);
        std::vector<FindingKey> keys;
        for (const Finding& finding : findings) {
            keys.push_back(keyAt(finding, lines[std::min(finding.line, lines.size() - 1)]));
        }
        return keys;
    };
    const std::vector<FindingKey> before = keysOf(analyseAlone(request, file, ported), ported);
    const std::vector<FindingKey> now = keysOf(after, edited);
    EditEffects effects{.fixed = {before.begin(), before.end()}};
    std::vector<std::size_t> moved;
    for (std::size_t index = 0; index < after.size(); ++index) {
        if (!effects.fixed.extract(now[index])) {
            moved.push_back(index);
        }
    }
    for (const std::size_t index : moved) {
        const auto same = effects.fixed.lower_bound(keyAt(after[index], 0));
        if (same != effects.fixed.end() && *same == keyAt(after[index], std::get<2>(*same))) {
            effects.fixed.erase(same);
        } else if (after[index].level != Level::Info) {
            effects.faults.push_back(after[index]);
        }
    }
    // Text that cannot be parsed has no other findings, but that does not mean that they are fixed.
    if (std::ranges::count(after, "syntax-error", &Finding::rule) > 0) {
        effects.fixed.clear();
    }
    return effects;
}

EditEffects effectsOfEdits(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    PortRequest request = result.request;
    request.target = result.target;
    request.workbook.reset();
    // With an empty list, the analysis would decide again whether this file is an entry script.
    request.entryScripts = {file.isEntry ? file.path : "another file"};
    const std::string ported = portedText(file, appliedFixes(result, file, decisions)).text;
    const std::string edited = reviewedText(result, file, decisions).text;
    if (ported == edited) {
        return {};
    }
    // Every view of a port lists its entries, so the last result for each file is cached.
    using Question = std::tuple<PortRequest, std::string, std::string, std::string>;
    thread_local std::map<std::string, std::pair<Question, EditEffects>> known;
    Question question{request, file.source.encode(file.source.text()), ported, edited};
    auto& [asked, answer] = known[file.path];
    if (asked != question) {
        answer = compareAnalyses(request, file, ported, edited);
        asked = std::move(question);
    }
    return answer;
}

PortEntry entryOfEdit(const HandEdit& edit, const std::string& path, const PortedFile* file,
                      const std::optional<PlacedEdit>& placed) {
    const Message what = edit.added.empty() ? plural(edit.removed.size(), "{} line is removed", "{} lines are removed",
                                                     edit.removed.size())
                                            : plural(edit.added.size(), "{} line is written by hand",
                                                     "{} lines are written by hand", edit.added.size());
    PortEntry entry =
        placed ? makeEntry(reviewRules().handEdit, file, {.line = placed->line, .message = what})
               : makeEntry(reviewRules().editNotApplied, file,
                           {.file = path,
                            .line = edit.line,
                            .message = edit.isMasked
                                           ? msg("A hand edit is not applied, because it contained a secret that the "
                                                 "project file does not store")
                                           : msg("A hand edit is not applied, because it does not match the code")});
    entry.isApplied = placed.has_value();
    entry.edit = std::make_shared<const HandEdit>(edit);
    return entry;
}

}  // namespace

std::vector<Finding> faultsOfEdits(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    return effectsOfEdits(result, file, decisions).faults;
}

void addEditEntries(const PortResult& result, const PortedFile& file, const Decisions& decisions,
                    PortEntries& entries) {
    EditEffects effects = effectsOfEdits(result, file, decisions);
    for (PortEntry& entry : entries) {
        if (!entry.isApplied && entry.settled == Settled::No &&
            effects.fixed.extract(keyAt(*entry.finding, entry.finding->line))) {
            entry.settled = Settled::ByEdit;
            entry.isOffered = entry.isUnreviewed = false;
        }
    }
    const PortedText ported = reviewedText(result, file, decisions);
    const std::vector<HandEdit>& edits = decisions.edits.at(file.path);
    for (std::size_t index = 0; index < edits.size(); ++index) {
        entries.push_back(entryOfEdit(edits[index], file.path, &file, ported.edited[index]));
    }
    const std::vector<std::size_t> lines = originalLines(file.source.text(), ported.text);
    for (Finding& fault : effects.faults) {
        const Rule& unwritable = reviewRules().editNotWritable;
        const Rule& rule = fault.rule == unwritable.id ? unwritable : ruleById(fault.rule);
        if (fault.line != 0) {
            fault.message = msg("After the hand edit, at line {} of the ported file: {}", fault.line, fault.message);
        }
        fault.line = lines[std::min(fault.line, lines.size() - 1)];
        entries.push_back(makeEntry(rule, &file, std::move(fault)));
    }
}

PortEntries editsWithoutFile(const PortResult& result, const Decisions& decisions) {
    PortEntries entries;
    for (const auto& [path, edits] : decisions.edits) {
        if (std::ranges::find(result.files, path, &PortedFile::path) == result.files.end()) {
            for (const HandEdit& edit : edits) {
                entries.push_back(entryOfEdit(edit, path, nullptr, std::nullopt));
            }
        }
    }
    return entries;
}

}  // namespace npuwb
