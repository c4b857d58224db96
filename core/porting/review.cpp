#include "core/porting/review.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/porting/header_text.h"

namespace npuwb {
namespace {

void requireFixName(const PortResult& result, const std::string& word) {
    if (!contains(word, ":")) {
        if (ruleById(word).kind == RuleClass::Manual) {
            throw Error(
                msg("The rule {} only reports findings, so it has no fix to approve or reject. To switch it off, use "
                    "--disable.",
                    word));
        }
        return;
    }
    std::vector<std::string> ids;
    for (const PortedFile& file : result.files) {
        std::ranges::transform(file.fixes, std::back_inserter(ids), &Fix::id);
    }
    if (!isAmong(word, ids)) {
        const std::vector<std::string> near = nearestNames(word, ids);
        throw Error(joinMessages({msg("No fix has the id {}. The id of a fix changes when its code changes. --dry-run "
                                      "--json lists the current ids.",
                                      word),
                                  near.empty() ? Message() : msg("The most similar are: {}.", listOf(near))}));
    }
}

/// Where an offset of a text is after these edits, which went to `placed`.
std::size_t offsetAfter(std::size_t offset, bool isEnd, const std::vector<TextEdit>& edits,
                        const std::vector<TextRange>& placed) {
    std::size_t moved = offset;
    for (std::size_t index = 0; index < edits.size(); ++index) {
        const TextRange& old = edits[index].range;
        if (old.begin < offset && offset < old.end) {
            return isEnd ? placed[index].end : placed[index].begin;
        }
        if (old.end <= offset && (!isEnd || old.begin < offset)) {
            moved = moved + edits[index].text.size() - (old.end - old.begin);
        }
    }
    return moved;
}

}  // namespace

void decideByName(const PortResult& result, const std::vector<std::string>& accepted,
                  const std::vector<std::string>& rejected, Decisions& decisions) {
    std::map<std::string, FixDecision> named;
    for (const FixDecision decision : {FixDecision::Accepted, FixDecision::Rejected}) {
        for (const std::string& word : decision == FixDecision::Accepted ? accepted : rejected) {
            requireFixName(result, word);
            if (named.try_emplace(word, decision).first->second != decision) {
                throw Error(msg("Both --accept and --reject name {}. Give only one of the two.", word));
            }
        }
    }
    for (const PortedFile& file : result.files) {
        for (const Fix& fix : file.fixes) {
            const auto found = named.find(named.contains(fix.id) ? fix.id : fix.rule->id);
            if (found != named.end() && !fix.followsOthers) {
                decisions.fixes[fix.id] = found->second;
            }
        }
    }
}

std::vector<bool> appliedFixes(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    if (decisions.excluded.contains(file.path)) {
        return std::vector<bool>(file.fixes.size());
    }
    std::vector<bool> applied;
    for (const Fix& fix : file.fixes) {
        const auto decision = decisions.fixes.find(fix.id);
        // A port does not change code that was ported by hand, so it only offers the lint's fixes.
        const bool byDefault = (fix.rule->kind == RuleClass::Safe || !result.request.safeOnly) &&
                               (!fix.rule->isLint || result.request.lintOnly) && !fix.isOffered;
        applied.push_back(!fix.followsOthers &&
                          (decision == decisions.fixes.end() ? byDefault : decision->second == FixDecision::Accepted));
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
           !decisions.fixes.contains(fix.id) && !decisions.excluded.contains(fix.finding.file);
}

bool startsAdapter(std::string_view rule) {
    return isAnyOf(rule, {"device-open", "npu-import", "compat-enable"});
}

bool isStartUpRule(std::string_view rule) {
    return startsAdapter(rule) || isAnyOf(rule, {"session-config", "estimator-config", "keras-session"});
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

PortedText reviewedText(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    PortedText ported = portedText(file, appliedFixes(result, file, decisions));
    const auto edits = decisions.edits.find(file.path);
    if (edits == decisions.edits.end() || decisions.excluded.contains(file.path)) {
        return ported;
    }
    ported.edited = placeHandEdits(file.source.text(), ported.text, edits->second);
    std::vector<TextEdit> changes;
    for (const std::optional<PlacedEdit>& edit : ported.edited) {
        if (edit) {
            changes.push_back(edit->change);
        }
    }
    EditedText edited = applyEdits(ported.text, changes);
    ported.text = std::move(edited.text);
    for (std::vector<TextRange>& ranges : ported.written) {
        for (TextRange& range : ranges) {
            const std::size_t begin = offsetAfter(range.begin, false, changes, edited.placed);
            range = {begin, std::max(begin, offsetAfter(range.end, true, changes, edited.placed))};
        }
    }
    for (std::size_t next = 0; std::optional<PlacedEdit> & edit : ported.edited) {
        if (edit) {
            edit->change.range = edited.placed[next++];
        }
    }
    return ported;
}

bool isChangedByPort(const PortResult& result, const PortedFile& file, const Decisions& decisions) {
    return isAmong(true, appliedFixes(result, file, decisions)) ||
           (decisions.edits.contains(file.path) && reviewedText(result, file, decisions).text != file.source.text());
}

std::size_t hashOfPort(const PortResult& result, const Decisions& decisions) {
    const std::hash<std::string> hashOf;
    std::size_t hash = hashOf(realPath(result.request.input));
    for (const PortedFile& file : result.files) {
        hash += hashOf(file.path + '\0' + reviewedText(result, file, decisions).text);
    }
    return hash;
}

Decisions withEditedText(const PortResult& result, const PortedFile& file, Decisions decisions, std::string_view text) {
    const std::string ported = portedText(file, appliedFixes(result, file, decisions)).text;
    std::vector<HandEdit> edits = findHandEdits(file.source.text(), ported, text);
    const std::vector<HandEdit> old = std::move(decisions.edits[file.path]);
    const std::vector<std::optional<PlacedEdit>> placed = placeHandEdits(file.source.text(), ported, old);
    for (std::size_t index = 0; index < old.size(); ++index) {
        if (!placed[index]) {
            edits.push_back(old[index]);
        }
    }
    decisions.edits.erase(file.path);
    if (!edits.empty()) {
        decisions.edits[file.path] = std::move(edits);
    }
    return decisions;
}

std::string portedBytesOf(const PortedFile& file, std::string_view text) {
    std::string bytes = file.source.encode(text);
    const auto readsAs = [](std::string_view written, std::string_view wanted) {
        try {
            return SourceText::decode(written).text() == wanted;
        } catch (const Error&) {
            return false;
        }
    };
    // The bytes keep the file's encoding, so Python would misread them under another coding line.
    if (!readsAs(bytes, text) && readsAs(file.source.encode(file.source.text()), file.source.text())) {
        throw Error(
            msg("The edited file would be decoded as different text when it is read again. Keep the file's coding line "
                "as it was, and remove any zero byte."));
    }
    return bytes;
}

}  // namespace npuwb
