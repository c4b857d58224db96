#include "ui/port/review_items.h"

#include "core/base/strings.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

Cell statusCell(const Message& word, Tone tone, const Message& hint = {}) {
    return {.text = word, .tone = tone, .isStatus = true, .hint = hint};
}

Message lintClassOf(const PortEntry& item) {
    return msg("lint: {}", levelWord(item.finding->level));
}

Cell classCell(const PortEntry& item) {
    const Rule& rule = *item.rule;
    if (rule.isLint) {
        return Cell::of(lintClassOf(item), toneOf(item.finding->level));
    }
    return rule.effect == Effect::None ? Cell::of(ruleClassWord(rule.kind), Tone::Muted)
                                       : Cell{.text = effectWords(rule.effect), .tone = Tone::Bad, .hint = rule.caveat};
}

Cell placeCell(const Finding& finding) {
    if (finding.file.empty()) {
        return Cell::of(msg("all files"), Tone::Muted);
    }
    const std::string line = finding.line == 0 ? "" : ":" + lineLabelOf(finding);
    return {.text = Message::verbatim(fileName(finding.file) + line), .hint = Message::verbatim(finding.file + line)};
}

}  // namespace

bool passes(const PortEntry& item, ReviewFilter filter) {
    switch (filter) {
    case ReviewFilter::Unreviewed: return item.isUnreviewed;
    case ReviewFilter::WithEffect: return item.rule->effect != Effect::None;
    case ReviewFilter::Rejected: return item.takesDecision() && !item.isApplied;
    case ReviewFilter::Findings: return item.isOpen() || item.rule->isLint;
    case ReviewFilter::ByHand: return item.edit || item.settled != Settled::No;
    default: return true;
    }
}

bool isSameGroup(const PortEntry& first, const PortEntry& second) {
    return first.rule == second.rule && first.isReached == second.isReached;
}

Cell stateOf(const PortEntry& item, const Decisions& decisions) {
    if (item.settled != Settled::No) {
        const bool isDone = item.settled == Settled::Done || item.settled == Settled::ByEdit;
        return statusCell(settledWords(item.settled), isDone ? Tone::Good : Tone::Muted, Message::verbatim(item.note));
    }
    if (!item.isReached) {
        return statusCell(msg("not reached"), Tone::Muted,
                          msg("No entry script reaches this code, so this is not an error."));
    }
    if (item.edit && item.isApplied) {
        return statusCell(msg("edited"), Tone::Good);
    }
    if (item.fix == nullptr) {
        return statusCell(levelWord(item.level), toneOf(item.level));
    }
    if (item.fix->followsOthers) {
        return statusCell(msg("needed"), Tone::Good,
                          msg("You do not need to decide on this fix. It is applied whenever another fix needs it."));
    }
    const Message error = item.isError() ? msg("Without this fix, the ported code has an error.") : Message();
    const Tone toneIfLeftOut = item.isError() ? Tone::Bad : Tone::Muted;
    if (item.isOffered) {
        return statusCell(msg("fix offered"), toneOf(item.level),
                          joinMessages({msg("It is not applied until you approve it."), error}));
    }
    if (item.isUnreviewed) {
        return statusCell(
            msg("to review"), std::max(toneIfLeftOut, Tone::Warning),
            item.isApplied ? Message() : joinMessages({msg("With the current decisions, it is not applied."), error}));
    }
    if (const auto decided = decisions.fixes.find(item.id);
        decided != decisions.fixes.end() && decided->second == FixDecision::Rejected) {
        return item.isApplied ? statusCell(msg("needed"), Tone::Good, msg("You rejected it, but another fix needs it."))
                              : statusCell(msg("rejected"), toneIfLeftOut, error);
    }
    return item.isApplied ? statusCell(msg("approved"), Tone::Good)
                          : statusCell(msg("held back"), toneIfLeftOut,
                                       joinMessages({msg("It depends on a fix that is not applied."), error}));
}

std::vector<Column> reviewColumns() {
    return {{msg("State"), Align::Left},
            {msg("Rule"), Align::Left},
            {msg("Place"), Align::Left},
            {msg("Class"), Align::Left}};
}

std::vector<Cell> reviewRow(const PortEntry& item, const Decisions& decisions) {
    return {stateOf(item, decisions), Cell{.text = Message::verbatim(item.rule->id), .hint = item.finding->message},
            placeCell(*item.finding), classCell(item)};
}

Blocks explainItem(const PortEntry& item, const Decisions& decisions) {
    const Rule& rule = *item.rule;
    Blocks blocks = {Paragraph{item.finding->message}};
    if (item.edit && !item.isApplied && !item.edit->added.empty()) {
        blocks.emplace_back(Code{msg("Your text"), join(item.edit->added, "\n")});
    }
    // A lint rule's caveat is about its fix, which not every finding has.
    if ((!rule.caveat.empty() || rule.effect != Effect::None) && (item.fix != nullptr || !rule.isLint)) {
        blocks.emplace_back(Callout{rule.effect == Effect::None ? Tone::Warning : Tone::Bad,
                                    rule.effect == Effect::DropsData         ? msg("This drops data")
                                    : rule.effect == Effect::ChangesNumerics ? msg("This changes numerics")
                                    : rule.kind == RuleClass::Safe           ? msg("To check")
                                                                             : msg("This may change behaviour"),
                                    rule.caveat.empty() ? std::vector<Message>() : std::vector{rule.caveat}});
    }
    FactList facts{
        {{item.fix == nullptr && item.isOpen() && !rule.isLint ? msg("What to do") : msg("Why"), rule.reason}}};
    if (const Message hint = stateOf(item, decisions).hint; !hint.empty()) {
        facts.facts.insert(facts.facts.begin(), {item.note.empty() ? msg("State") : msg("Note"), hint});
    }
    facts.facts.push_back({msg("Class"), rule.isLint ? lintClassOf(item) : ruleClassWord(rule.kind)});
    if (!item.ownFinding && item.file != nullptr && (rule.isLint || item.file->language == SourceLanguage::Python) &&
        rule.id != "syntax-error") {
        facts.facts.push_back({msg("To silence it"), Message::verbatim("# npuwb: ignore[" + rule.id + "]")});
    }
    blocks.emplace_back(facts);
    return blocks;
}

FileBadge badgeOf(const PortedFile& file, std::span<const PortEntry* const> items) {
    std::size_t unreviewed = 0;
    std::size_t findings = 0;
    Tone tone = Tone::Muted;
    for (const PortEntry* item : items) {
        unreviewed += item->isUnreviewed ? 1 : 0;
        findings += item->isOpen() ? 1 : 0;
        tone = std::max({tone, item->isOpen() && item->isReached ? toneOf(item->level) : Tone::Muted,
                         item->fix != nullptr || item->isApplied ? Tone::Good : Tone::Muted});
    }
    const bool isExcluded = !items.empty() && items.front()->settled == Settled::Excluded;
    return {.path = file.path,
            .text = items.empty() || isExcluded ? QString() : QString::number(items.size()),
            .toolTip = isExcluded
                           ? say("It is copied without porting")
                           : say("Fixes: {} ({} to review). Findings: {}.", file.fixes.size(), unreviewed, findings),
            .tone = unreviewed > 0 ? std::max(tone, Tone::Warning) : tone,
            .icon = isExcluded ? "close" : ""};
}

}  // namespace npuwb::ui
