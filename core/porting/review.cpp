#include "core/porting/review.h"

#include <utility>

#include "core/base/strings.h"
#include "core/porting/header_text.h"

namespace npuwb {

std::vector<bool> appliedFixes(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    std::vector<bool> applied;
    for (const Fix& fix : file.fixes) {
        const auto decision = decisions.find(fix.id);
        // A port leaves code that was ported by hand alone, so it only offers the lint's fixes.
        const bool byDefault = (fix.rule->kind == RuleClass::Safe || !result.request.safeOnly) &&
                               (!fix.rule->isLint || result.request.lintOnly) && !fix.isOffered;
        applied.push_back(!fix.followsOthers &&
                          (decision == decisions.end() ? byDefault : decision->second == FixDecision::Accepted));
    }
    const auto isApplied = [&](std::size_t index) -> bool { return applied[index]; };
    for (bool changed = true; std::exchange(changed, false);) {
        for (std::size_t index = 0; index < applied.size(); ++index) {
            if (applied[index] && !std::ranges::all_of(file.fixes[index].onlyWith, isApplied)) {
                applied[index] = false;
                changed = true;
            }
        }
    }
    for (std::size_t index = 0; index < applied.size(); ++index) {
        for (const std::size_t needed : file.fixes[index].needs) {
            applied[needed] = applied[needed] || applied[index];
        }
    }
    return applied;
}

bool isUnreviewed(const Fix& fix, const Decisions& decisions) {
    return fix.rule->kind == RuleClass::Review && !fix.rule->isLint && !fix.followsOthers && !fix.isOffered &&
           !decisions.contains(fix.id);
}

std::vector<TextEdit> editsOf(const PortedFile& file, const std::vector<bool>& applied) {
    std::set<HeaderLine> header;
    std::vector<TextEdit> edits;
    for (std::size_t index = 0; index < file.fixes.size(); ++index) {
        if (!applied[index]) {
            continue;
        }
        header.insert(file.fixes[index].header.begin(), file.fixes[index].header.end());
        edits.insert(edits.end(), file.fixes[index].edits.begin(), file.fixes[index].edits.end());
    }
    const std::vector<TextEdit> first = headerEdits(file.source, header);
    edits.insert(edits.begin(), first.begin(), first.end());
    return edits;
}

PortedText portedText(const PortedFile& file, const std::vector<bool>& applied) {
    const std::vector<TextEdit> edits = editsOf(file, applied);
    EditedText edited = applyEdits(file.source.text(), edits);
    PortedText ported{std::move(edited.text), std::vector<std::vector<TextRange>>(file.fixes.size())};
    // The header's edits come first, so the fixes' own are counted from the end.
    for (std::size_t index = file.fixes.size(), end = edits.size(); index-- > 0;) {
        const Fix& fix = file.fixes[index];
        if (!applied[index]) {
            continue;
        }
        end -= fix.edits.size();
        const auto own = std::span(edited.placed).subspan(end, fix.edits.size());
        ported.written[index].assign(own.begin(), own.end());
        if (fix.edits.empty()) {
            const std::size_t offset = fix.header.empty() ? fix.code.begin : fix.header.back().offset;
            const auto edit = std::ranges::find(edits, TextRange{offset, offset}, &TextEdit::range);
            ported.written[index].push_back(
                edit == edits.end() ? TextRange() : edited.placed[static_cast<std::size_t>(edit - edits.begin())]);
        }
    }
    return ported;
}

PortCounts countPort(const PortResult& result, const Decisions& decisions) {
    PortCounts counts;
    const auto countFindings = [&](const std::vector<Finding>& findings) {
        for (const Finding& finding : findings) {
            ++counts.findings.at(static_cast<std::size_t>(finding.level));
        }
    };
    countFindings(result.findings);
    for (const PortedFile& file : result.files) {
        const std::vector<bool> applied = appliedFixes(result, file, decisions);
        counts.filesAnalysed += file.isNew ? 0 : 1;
        counts.filesChanged += isAmong(true, applied) ? 1 : 0;
        counts.lines += file.source.lineCount();
        countFindings(file.findings);
        for (std::size_t index = 0; index < applied.size(); ++index) {
            const Fix& fix = file.fixes[index];
            ++(!applied[index]                     ? counts.notApplied
               : fix.rule->kind == RuleClass::Safe ? counts.safeApplied
                                                   : counts.reviewApplied);
            counts.unreviewed += isUnreviewed(fix, decisions) ? 1 : 0;
            counts.offered += fix.rule->isLint && !applied[index] && !decisions.contains(fix.id) ? 1 : 0;
            counts.findings.at(static_cast<std::size_t>(fix.finding.level)) +=
                fix.rule->isLint && !applied[index] ? 1 : 0;
        }
    }
    return counts;
}

}  // namespace npuwb
