#include "core/porting/output/ported_tree.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/porting/lint/lint_pass.h"
#include "core/porting/output/lost_names.h"
#include "core/porting/output/review_rules.h"
#include "core/porting/port.h"

namespace npuwb {
namespace {

using RuleInFile = std::pair<const Rule*, std::string>;

PortEntry treeFault(const std::string& file, Message what) {
    return makeEntry(reviewRules().treeIncomplete, nullptr, {.file = file, .message = std::move(what)});
}

PortEntries missingParts(const PortResult& port, const Decisions& decisions, const PortedTree& tree) {
    if (!tree.failure.empty()) {
        return {treeFault("", tree.failure)};
    }
    PortEntries entries;
    for (const PortedFile& file : port.files) {
        if (decisions.excluded.contains(file.path) || (file.isNew && !isChangedByPort(port, file, decisions))) {
            continue;
        }
        const auto now = std::ranges::lower_bound(tree.analysis.files, file.path, {}, &PortedFile::path);
        const bool isAnalysed = now != tree.analysis.files.end() && now->path == file.path;
        if (std::ranges::binary_search(tree.missing, file.path)) {
            entries.push_back(treeFault(file.path, msg("This file is missing from the ported folder")));
        } else if (isAnalysed && file.isEntry && !now->isEntry && !mentionsAdapter(now->source.text()) &&
                   mentionsAdapter(reviewedText(port, file, decisions).text)) {
            entries.push_back(treeFault(file.path, msg("The ported code is missing from this entry script")));
        }
    }
    for (const Finding& lost : tree.lostNames) {
        if (!decisions.excluded.contains(lost.file)) {
            const auto file = std::ranges::lower_bound(tree.analysis.files, lost.file, {}, &PortedFile::path);
            PortEntry& entry = entries.emplace_back(makeEntry(reviewRules().nameUndefined, &*file, lost));
            entry.id = lost.rule + ":" + placeOf(lost);
            entry.settled =
                contains(codeLineOf(entry), "npuwb: ignore[name-undefined]") ? Settled::Silenced : Settled::No;
        }
    }
    return entries;
}

/// A fix may rewrite the line of a marked finding, which then has another id in the ported folder.
void carryMarks(const PortResult& port, const Decisions& decisions, const PortEntries& planned, PortEntries& found) {
    std::set<std::string_view> plannedIds;
    std::set<std::string_view> foundIds;
    for (const PortEntry& entry : planned) {
        plannedIds.insert(entry.id);
    }
    for (const PortEntry& entry : found) {
        foundIds.insert(entry.id);
    }
    for (const PortEntry& marked : planned) {
        if (marked.settled == Settled::No || !marked.takesMark() || marked.file == nullptr ||
            foundIds.contains(marked.id) ||
            contains(reviewedText(port, *marked.file, decisions).text, codeLineOf(marked))) {
            continue;
        }
        const auto same = std::ranges::find_if(found, [&](const PortEntry& entry) {
            return entry.settled == Settled::No && entry.rule == marked.rule && !plannedIds.contains(entry.id) &&
                   entry.finding->file == marked.finding->file && entry.finding->message == marked.finding->message;
        });
        if (same != found.end()) {
            same->settled = marked.settled;
            same->note = marked.note;
        }
    }
}

/// No more fixes are applied to a ported folder, so each fix that its analysis proposes is missing from it.
PortEntries entriesOfTree(const Decisions& decisions, const PortedTree& tree) {
    Decisions inTree{.marks = decisions.marks, .excluded = decisions.excluded};
    for (const PortedFile& file : tree.analysis.files) {
        for (const Fix& fix : file.fixes) {
            inTree.fixes[fix.id] = FixDecision::Rejected;
        }
    }
    return listEntries(tree.analysis, inTree);
}

bool isNeededPortingFix(const PortEntry& entry) {
    return entry.takesDecision() && !entry.rule->isLint && !entry.fix->isOffered;
}

}  // namespace

std::shared_ptr<const PortedTree> analysePortedTree(const PortResult& port, const std::string& folder, const Job& job) {
    const auto tree = std::make_shared<PortedTree>(PortedTree{folder});
    if (!isFolder(folder)) {
        tree->failure = msg("The ported folder {} is missing", folder);
        return tree;
    }
    PortRequest request = port.request;
    request.input = folder;
    request.target = port.target;
    request.entryScripts.clear();
    // The user may change the mode and the kept operators in the ported code. The report then checks whether those
    // settings were tested.
    request.disabledRules.insert({"precision-mode-manual", "keep-dtype-list"});
    for (const PortedFile& file : port.files) {
        if (!pathExists(folder + "/" + file.path)) {
            tree->missing.push_back(file.path);
        } else if (file.isEntry && !port.request.entryScripts.empty()) {
            request.entryScripts.push_back(folder + "/" + file.path);
        }
    }
    try {
        tree->analysis = analyseProject(request, job);
        tree->lostNames = findLostNames(port, tree->analysis, job);
    } catch (const Error& error) {
        tree->failure = error.message();
    }
    return tree;
}

PortEntries listEntries(const PortResult& port, const Decisions& decisions, const PortedTree* written) {
    PortEntries planned = listEntries(port, decisions);
    if (written == nullptr) {
        return planned;
    }
    const PortedTree& tree = *written;
    PortEntries found = entriesOfTree(decisions, tree);
    carryMarks(port, decisions, planned, found);
    PortEntries entries = missingParts(port, decisions, tree);
    std::map<RuleInFile, std::vector<const PortEntry*>> leftOut;
    for (const PortEntry& entry : planned) {
        if (entry.isApplied || (entry.edit && entry.isError()) || entry.rule == &reviewRules().npuNotUsed) {
            entries.push_back(entry);
        } else if (entry.fix != nullptr) {
            leftOut[{entry.rule, entry.finding->file}].push_back(&entry);
        }
    }
    for (PortEntry& entry : found) {
        std::vector<const PortEntry*>& expected = leftOut[{entry.rule, entry.finding->file}];
        if (entry.fix != nullptr && !expected.empty()) {
            entry.isUnreviewed = expected.back()->isUnreviewed && entry.settled == Settled::No;
            entry.isOffered = expected.back()->isOffered && entry.settled == Settled::No;
            entry.id = entry.isUnreviewed ? expected.back()->id : entry.id;
            expected.pop_back();
        } else if (isNeededPortingFix(entry) && entry.settled == Settled::No) {
            const Finding& fix = *entry.finding;
            entry = makeEntry(*entry.rule, entry.file,
                              {.level = std::max(entry.level, Level::Warning),
                               .line = fix.line,
                               .message = msg("The ported code still needs this fix: {}", fix.message),
                               .column = fix.column});
            entry.isMissingFix = true;
        } else if (isAnyOf(entry.rule->id, {"already-ported", "launch-script-kept"}) ||
                   (entry.rule == &reviewRules().npuNotUsed &&
                    std::ranges::count(planned, entry.rule, &PortEntry::rule) > 0)) {
            continue;
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

}  // namespace npuwb
