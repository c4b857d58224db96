#include "core/porting/review.h"

#include <utility>

#include "core/base/strings.h"
#include "core/porting/header_text.h"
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
    std::vector<TextEdit> edits(headerEditCount);
    for (std::size_t index = 0; index < file.fixes.size(); ++index) {
        if (!applied[index]) {
            continue;
        }
        header.insert(file.fixes[index].header.begin(), file.fixes[index].header.end());
        edits.insert(edits.end(), file.fixes[index].edits.begin(), file.fixes[index].edits.end());
    }
    std::ranges::move(headerEdits(file, header), edits.begin());
    return edits;
}

PortedText portedText(const PortedFile& file, const std::vector<bool>& applied) {
    EditedText edited = applyEdits(file.source.text(), editsOf(file, applied));

    PortedText ported{std::move(edited.text), std::vector<std::vector<TextRange>>(file.fixes.size())};
    for (std::size_t index = 0, next = headerEditCount; index < file.fixes.size(); ++index) {
        if (!applied[index]) {
            continue;
        }
        if (file.fixes[index].edits.empty()) {
            ported.written[index].push_back(edited.placed[headerEditOf(file, file.fixes[index])]);
        }
        for (std::size_t i = 0; i < file.fixes[index].edits.size(); ++i) {
            ported.written[index].push_back(edited.placed[next++]);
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
