#include "core/porting/output/report.h"

#include <fmt/chrono.h>

#include <map>

#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/version.h"
#include "core/porting/output/entries.h"

namespace npuwb {
namespace {

template <typename Test>
std::vector<PortEntries> groupsWhere(const PortEntries& entries, const Test& isWanted) {
    PortEntries wanted;
    std::ranges::copy_if(entries, std::back_inserter(wanted), isWanted);
    return groupByRule(wanted);
}

Table portedTable(const PortEntries& entries) {
    Table table{{{msg("Rule"), Align::Left},
                 {msg("Class"), Align::Left},
                 {msg("Applied")},
                 {msg("Not applied")},
                 {msg("Files")},
                 {msg("Effect"), Align::Left}}};
    for (const PortEntries& group : groupsWhere(entries, [](const PortEntry& entry) {
             return entry.fix != nullptr && (entry.isApplied || !entry.rule->isLint);
         })) {
        const Rule& rule = *group.front().rule;
        const auto applied = static_cast<std::size_t>(std::ranges::count(group, true, &PortEntry::isApplied));
        std::set<std::string> files;
        for (const PortEntry& entry : group) {
            files.insert(entry.finding->file);
        }
        table.rows.push_back(
            {Cell::verbatim(rule.id), Cell::of(ruleClassWord(rule.kind)), Cell::count(applied),
             Cell::count(group.size() - applied, Tone::Warning), Cell::count(files.size()),
             Cell::of(effectWords(rule.effect), rule.effect == Effect::None ? Tone::Muted : Tone::Warning)});
    }
    return table;
}

struct Remark {
    Message said;
    std::vector<std::string> places;
};

/// Each distinct message once, with all the places that it applies to.
std::vector<Remark> remarksOf(const PortEntries& group, const Decisions& decisions) {
    std::vector<Remark> remarks;
    std::map<std::string, std::size_t> indexOfText;
    for (const PortEntry& entry : group) {
        const Message state = entry.fix == nullptr ? Message()
                              : entry.isOffered    ? (entry.rule->isLint ? msg("(has a fix)") : msg("(fix offered)"))
                              : !entry.isApplied   ? msg("(not applied)")
                              : decisions.fixes.contains(entry.id) ? msg("(approved)")
                              : entry.rule->isLint                 ? msg("(fixed)")
                                                                   : Message();
        const Message said = joinMessages({entry.finding->message, state});
        const auto [found, isNew] = indexOfText.try_emplace(said.text(), remarks.size());
        if (isNew) {
            remarks.push_back({said, {}});
        }
        if (!entry.finding->file.empty()) {
            remarks[found->second].places.push_back(placeOf(*entry.finding));
        }
    }
    return remarks;
}

/// One box for a rule: what it means, then the first places.
Callout calloutOf(const PortEntries& group, const Decisions& decisions) {
    constexpr std::size_t mostListed = 8;
    const PortEntry& first = group.front();
    const Level level = std::ranges::max(group, {}, &PortEntry::level).level;
    const bool isPortingFix = first.fix != nullptr && !first.rule->isLint && !first.isError();
    const Message kind = isPortingFix ? effectWords(first.rule->effect) : levelWord(level);
    Callout callout{
        toneOf(level),
        joinMessages({Message::verbatim(first.rule->id), kind,
                      first.finding->file.empty() ? msg("all source code")
                                                  : plural(group.size(), "{} place", "{} places", group.size())},
                     " · "),
        {isPortingFix && !first.rule->caveat.empty() ? first.rule->caveat : first.rule->reason}};
    const std::vector<Remark> remarks = remarksOf(group, decisions);
    for (const Remark& remark : std::span(remarks).first(std::min(remarks.size(), mostListed))) {
        const Message places =
            remark.places.empty()
                ? Message()
                : joinMessages({Message::verbatim("["), listOf(remark.places, mostListed), Message::verbatim("]")}, "");
        callout.lines.push_back(joinMessages({Message::verbatim("•"), remark.said, places}));
    }
    if (remarks.size() > mostListed) {
        callout.lines.push_back(msg("… and {} more.", remarks.size() - mostListed));
    }
    return callout;
}

template <typename Test>
Blocks sectionOf(const Message& title, const PortEntries& entries, const Decisions& decisions, const Test& isWanted) {
    Blocks blocks;
    for (const PortEntries& group : groupsWhere(entries, isWanted)) {
        blocks.emplace_back(calloutOf(group, decisions));
        for (const PortEntry& entry : group) {
            if (entry.edit && !entry.edit->added.empty()) {
                blocks.emplace_back(
                    Code{msg("Your text for {}", placeOf(*entry.finding)), maskSecrets(join(entry.edit->added, "\n"))});
            }
        }
    }
    if (!blocks.empty()) {
        blocks.insert(blocks.begin(), Heading{title});
    }
    return blocks;
}

/// All entries are listed, because the verdict depends on the user's decision for each.
Blocks setAsideSection(const PortEntries& entries) {
    Blocks blocks;
    for (const PortEntries& group :
         groupsWhere(entries, [](const PortEntry& entry) { return entry.settled != Settled::No; })) {
        Callout callout{Tone::Muted, Message::verbatim(group.front().rule->id)};
        for (const PortEntry& entry : group) {
            const Message state = entry.settled == Settled::Excluded
                                      ? settledWords(entry.settled)
                                      : joinMessages({levelWord(entry.level), settledWords(entry.settled)}, ", ");
            callout.lines.push_back(
                msg("• {} ({}): {}",
                    entry.finding->file.empty() ? msg("all source code") : toArgument(placeOf(*entry.finding)), state,
                    joinMessages({entry.finding->message, entry.note.empty() ? Message() : msg("Note: {}", entry.note)},
                                 " · ")));
        }
        blocks.emplace_back(callout);
    }
    if (!blocks.empty()) {
        blocks.insert(blocks.begin(), {Heading{msg("Set aside in the review")},
                                       Paragraph{msg("These do not affect the verdict."), Tone::Muted}});
    }
    return blocks;
}

Table apiTable(const PortResult& result) {
    Table table{{{msg("Status in the list"), Align::Left}, {msg("Calls")}, {msg("Distinct APIs")}}};
    const ApiTally tally = tallyApis(result);
    for (std::size_t index = 0; index < apiStatusCount; ++index) {
        const auto status = static_cast<ApiStatus>(index);
        const Tone tone = status == ApiStatus::Unsupported  ? Tone::Bad
                          : status == ApiStatus::Deprecated ? Tone::Warning
                                                            : Tone::Plain;
        if (tally.calls.at(index) > 0) {
            table.rows.push_back({Cell::of(apiStatusWords(status), tone), Cell::count(tally.calls.at(index)),
                                  Cell::count(tally.distinct.at(index))});
        }
    }
    return table;
}

FactList settingsOf(const PortResult& result, const PortCounts& counts) {
    const PortRequest& request = result.request;
    const std::vector<std::string> entryScripts = entryScriptsOf(result);
    FactList list{{{msg("Sources"), plural(counts.filesAnalysed, "{} file, {} lines", "{} files, {} lines",
                                           formatCount(counts.filesAnalysed), formatCount(counts.lines))}}};
    if (!request.lintOnly) {
        list.facts.push_back({msg("Entry scripts"), entryScripts.empty() ? msg("none") : listOf(entryScripts, 6)});
    }
    if (request.distributed != Distributed::None && !request.lintOnly) {
        list.facts.push_back({msg("Distribution"), Message::verbatim(distributedId(request.distributed))});
    }
    if (request.mode && !request.lintOnly) {
        list.facts.push_back({msg("Precision mode"), Message::verbatim(*request.mode)});
    }
    if (!request.kept.empty() && !request.lintOnly) {
        list.facts.push_back({msg("Kept in float32"), listOf(request.kept, 40)});
    }
    if (!request.options.empty()) {
        list.facts.push_back({msg("Adapter options"), Message::verbatim(join(optionWords(request.options), " "))});
    }
    if (!request.disabledRules.empty()) {
        list.facts.push_back(
            {msg("Rules switched off"), listOf({request.disabledRules.begin(), request.disabledRules.end()}, 100)});
    }
    return list;
}

}  // namespace

Callout portHeadline(const PortResult& result, const PortEntries& entries) {
    const PortCounts counts = countEntries(result, entries);
    const bool lintOnly = result.request.lintOnly;
    const std::size_t applied = counts.applied;
    const std::size_t errors = counts.errors;
    const std::size_t warnings = counts.warnings;
    std::vector<Message> parts;
    if (errors > 0) {
        parts.push_back(counts.errorsWithFix > 0 ? plural(errors, "{} error", "{} errors", formatCount(errors))
                                                 : plural(errors, "{} error to fix by hand", "{} errors to fix by hand",
                                                          formatCount(errors)));
    }
    if (applied > 0) {
        parts.push_back(plural(applied, "{} fix in {}", "{} fixes in {}", formatCount(applied),
                               plural(counts.filesChanged, "{} file", "{} files", formatCount(counts.filesChanged))));
    } else if (counts.edits == 0) {
        parts.push_back(lintOnly && errors + warnings == 0 ? msg("No error or warning") : msg("Nothing changes"));
    }
    if (counts.edits > 0) {
        parts.push_back(plural(counts.edits, "{} hand edit", "{} hand edits", formatCount(counts.edits)));
    }
    if (counts.unreviewed > 0) {
        parts.push_back(msg("{} to review", formatCount(counts.unreviewed)));
    }
    if (lintOnly && warnings > 0) {
        parts.push_back(plural(warnings, "{} warning", "{} warnings", formatCount(warnings)));
    }
    const auto ofLint = static_cast<std::size_t>(std::ranges::count_if(entries, [](const PortEntry& entry) {
        return entry.rule->isLint && entry.isOpen() && entry.isReached && entry.level == Level::Warning;
    }));
    if (!lintOnly && ofLint > 0) {
        parts.push_back(plural(ofLint, "{} lint warning", "{} lint warnings", formatCount(ofLint)));
    }
    if (counts.offered > 0) {
        parts.push_back(plural(counts.offered, "{} fix offered", "{} fixes offered", formatCount(counts.offered)));
    }
    if (counts.missingFixes > 0) {
        parts.push_back(msg("{} missing from the ported code", formatCount(counts.missingFixes)));
    }
    if (counts.setAside > 0) {
        parts.push_back(msg("{} set aside", formatCount(counts.setAside)));
    }
    return {toneOf(assessEntries(result, entries).verdict()),
            joinMessages(parts, " · "),
            {lintOnly ? msg("Only the lint rules ran; nothing is ported.")
                      : msg("The target is {}, because {}.", targetId(result.target), result.targetReason)}};
}

Message portNextStep(const PortResult& result, const Decisions& decisions) {
    const PortCounts counts = countPort(result, decisions);
    if (counts.unreviewed > 0) {
        return msg("Approve or reject the fixes that may change behaviour.");
    }
    if (counts.errorsWithFix > 0) {
        return msg("Approve the fixes that are listed as errors, or make those changes by hand.");
    }
    if (result.request.lintOnly) {
        return counts.filesChanged > 0 ? msg("Apply the fixes, and correct the other findings by hand.")
               : counts.errors > 0     ? msg("Fix the errors by hand, then analyse again.")
                                       : msg("Run it on the NPU, and compare its predictions with the CPU's.");
    }
    return counts.errors > 0 ? msg("Apply the port, then fix its errors by hand.")
                             : msg("Apply the port, run it on the NPU, and compare its predictions with the CPU's.");
}

Blocks portSummary(const PortResult& result, const Decisions& decisions, const PortedTree* tree) {
    const PortEntries entries = listEntries(result, decisions, tree);
    Blocks blocks = {portHeadline(result, entries), settingsOf(result, countEntries(result, entries))};
    if (tree != nullptr) {
        blocks.emplace_back(
            Paragraph{msg("The findings and their line numbers refer to the current contents of the ported folder {}.",
                          fileName(tree->folder))});
    }
    const auto addSection = [&](const Message& title, const auto& isWanted) {
        append(blocks, sectionOf(title, entries, decisions, [&](const PortEntry& entry) {
                   return entry.settled == Settled::No && entry.isReached && !entry.isError() && isWanted(entry);
               }));
    };
    const auto isPortingFix = [](const PortEntry& entry) { return entry.fix != nullptr && !entry.rule->isLint; };
    const auto isPortingFinding = [](const PortEntry& entry) {
        return entry.fix == nullptr && !entry.rule->isLint && !entry.edit;
    };
    append(blocks,
           sectionOf(msg("What stops the code from running on the NPU"), entries, decisions, &PortEntry::isError));
    append(blocks, setAsideSection(entries));
    if (const Table ported = portedTable(entries); !ported.rows.empty()) {
        append(blocks, {Heading{result.request.lintOnly ? msg("What was fixed") : msg("What was ported")}, ported});
    }
    addSection(msg("What needs review"), [&](const PortEntry& entry) {
        return isPortingFix(entry) && !entry.isOffered &&
               (entry.rule->kind == RuleClass::Review || entry.fix->isOffered);
    });
    addSection(msg("Fixes that are offered"),
               [&](const PortEntry& entry) { return isPortingFix(entry) && entry.isOffered; });
    addSection(msg("What was edited by hand"), [](const PortEntry& entry) { return entry.edit != nullptr; });
    addSection(msg("What to change by hand"),
               [&](const PortEntry& entry) { return isPortingFinding(entry) && entry.level != Level::Info; });
    addSection(msg("What the lint found"), [](const PortEntry& entry) { return entry.rule->isLint; });
    addSection(msg("Advice"),
               [&](const PortEntry& entry) { return isPortingFinding(entry) && entry.level == Level::Info; });
    append(blocks, sectionOf(msg("In code that no entry script reaches"), entries, decisions,
                             [](const PortEntry& entry) { return !entry.isReached && entry.settled == Settled::No; }));
    if (const Table apis = apiTable(result); !apis.rows.empty()) {
        append(blocks,
               {Heading{msg("API support")}, Paragraph{msg("API support comes from {}.", result.apiSource)}, apis});
    }
    return blocks;
}

Document portReport(const PortResult& result, const Decisions& decisions, const PortedTree* tree) {
    Document document{
        .title = result.request.lintOnly ? msg("Lint report") : msg("Porting report"),
        .subtitle = msg("Source folder {} · {} · NPU Workbench {}", fileName(absolutePath(result.request.input)),
                        fmt::format("{:%Y-%m-%d %H:%M %Z}", fmt::localtime(std::time(nullptr))), productVersion()),
        .blocks = portSummary(result, decisions, tree)};
    append(document.blocks,
           {Heading{msg("Method")},
            Paragraph{msg("The source code was read, not run. Names are followed through imports and aliases. A fix "
                          "changes only the code that it is about. A safe fix keeps the behaviour, and a review fix "
                          "may change it. This report does not show that the ported code runs on an NPU.")},
            Code{msg("To repeat this port, without the review's decisions"), commandLine(result.request)}});
    return document;
}

}  // namespace npuwb
