#include "ui/port/review_items.h"

#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

const Rule& ruleOf(const ReviewItem& item) {
    return item.fix != nullptr ? *item.fix->rule : ruleById(item.finding->rule);
}

bool isDecided(const ReviewItem& item, const Decisions& decisions, FixDecision decision) {
    const auto found = decisions.find(item.fix->id);
    return found != decisions.end() && found->second == decision;
}

Cell statusCell(const Message& word, Tone tone, const Message& hint = {}) {
    return {.text = word, .tone = tone, .isStatus = true, .hint = hint};
}

Message lintClassOf(const ReviewItem& item) {
    return msg("lint: {}", levelWord(item.finding->level));
}

Cell classCell(const ReviewItem& item) {
    const Rule& rule = ruleOf(item);
    if (rule.isLint) {
        return Cell::of(lintClassOf(item), toneOf(item.finding->level));
    }
    return rule.effect == Effect::None ? Cell::of(ruleClassWord(rule.kind), Tone::Muted)
                                       : Cell{.text = effectWords(rule.effect), .tone = Tone::Bad, .hint = rule.caveat};
}

Cell placeCell(const Finding& finding) {
    if (finding.file.empty()) {
        return Cell::of(msg("project"), Tone::Muted);
    }
    const std::string line = finding.line == 0 ? "" : ":" + lineLabelOf(finding);
    return {.text = Message::verbatim(fileName(finding.file) + line), .hint = Message::verbatim(finding.file + line)};
}

}  // namespace

std::string ReviewItem::key() const {
    return fix != nullptr ? fix->id
                          : finding->rule + " " + finding->file + ":" + std::to_string(finding->line) + ":" +
                                std::to_string(finding->column) + " " + finding->message.text();
}

std::vector<ReviewItem> reviewItems(const PortResult& result, const Decisions& decisions) {
    std::vector<ReviewItem> items;
    for (const PortedFile& file : result.files) {
        const auto first = std::ssize(items);
        const std::vector<bool> applied = appliedFixes(result, file, decisions);
        for (std::size_t i = 0; i < file.fixes.size(); ++i) {
            items.push_back({&file, &file.fixes[i], &file.fixes[i].finding, applied[i]});
        }
        for (const Finding& finding : file.findings) {
            items.push_back({&file, nullptr, &finding});
        }
        std::stable_sort(items.begin() + first, items.end(), [](const ReviewItem& left, const ReviewItem& right) {
            return left.finding->line < right.finding->line;
        });
    }
    for (const Finding& finding : result.findings) {
        items.push_back({nullptr, nullptr, &finding});
    }
    return items;
}

bool passes(const ReviewItem& item, ReviewFilter filter, const Decisions& decisions) {
    switch (filter) {
    case ReviewFilter::Unreviewed: return item.takesDecision() && isUnreviewed(*item.fix, decisions);
    case ReviewFilter::WithEffect: return ruleOf(item).effect != Effect::None;
    case ReviewFilter::Rejected: return item.takesDecision() && !item.isApplied;
    case ReviewFilter::Findings: return item.fix == nullptr || item.fix->rule->isLint;
    default: return true;
    }
}

Cell stateOf(const ReviewItem& item, const Decisions& decisions) {
    if (item.fix == nullptr) {
        return statusCell(levelWord(item.finding->level), toneOf(item.finding->level));
    }
    if (item.fix->followsOthers) {
        return statusCell(item.isApplied ? msg("needed") : msg("not needed"), item.isApplied ? Tone::Good : Tone::Muted,
                          msg("It takes no decision: it is applied whenever another fix needs it."));
    }
    if (item.fix->rule->isLint && !item.isApplied && !decisions.contains(item.fix->id)) {
        return statusCell(msg("fix offered"), toneOf(item.finding->level), msg("It is left out until you accept it."));
    }
    if (isUnreviewed(*item.fix, decisions)) {
        return statusCell(msg("to review"), Tone::Warning,
                          item.isApplied ? Message() : msg("As things stand, it is left out."));
    }
    if (isDecided(item, decisions, FixDecision::Rejected)) {
        return item.isApplied ? statusCell(msg("needed"), Tone::Good, msg("You rejected it, but another fix needs it."))
                              : statusCell(msg("rejected"), Tone::Muted);
    }
    return item.isApplied ? statusCell(msg("accepted"), Tone::Good)
                          : statusCell(msg("held back"), Tone::Muted, msg("It depends on a fix that is left out."));
}

Table reviewTable(const std::vector<ReviewItem>& items, const Decisions& decisions) {
    Table table{{{msg("State"), Align::Left},
                 {msg("Place"), Align::Left},
                 {msg("Rule"), Align::Left},
                 {msg("Class"), Align::Left}}};
    for (const ReviewItem& item : items) {
        table.rows.push_back({stateOf(item, decisions), placeCell(*item.finding),
                              Cell{.text = Message::verbatim(item.finding->rule), .hint = item.finding->message},
                              classCell(item)});
    }
    return table;
}

Blocks explainItem(const ReviewItem& item, const Decisions& decisions) {
    const Rule& rule = ruleOf(item);
    Blocks blocks = {Paragraph{item.finding->message}};
    // A lint rule's caveat is about its fix, which not every finding has.
    if ((!rule.caveat.empty() || rule.effect != Effect::None) && (item.fix != nullptr || !rule.isLint)) {
        blocks.emplace_back(Callout{rule.effect == Effect::None ? Tone::Warning : Tone::Bad,
                                    rule.effect == Effect::DropsData         ? msg("This drops data")
                                    : rule.effect == Effect::ChangesNumerics ? msg("This changes numerics")
                                                                             : msg("This may change behaviour"),
                                    rule.caveat.empty() ? std::vector<Message>() : std::vector{rule.caveat}});
    }
    FactList facts{{{item.fix == nullptr && !rule.isLint ? msg("What to do") : msg("Why"), rule.reason}}};
    if (const Message hint = stateOf(item, decisions).hint; !hint.empty()) {
        facts.facts.push_back({msg("State"), hint});
    }
    facts.facts.push_back({msg("Class"), rule.isLint ? lintClassOf(item) : ruleClassWord(rule.kind)});
    if (rule.isLint) {
        facts.facts.push_back({msg("To silence it"), Message::verbatim("# npuwb: ignore[" + rule.id + "]")});
    }
    blocks.emplace_back(facts);
    return blocks;
}

FileBadge badgeOf(const PortedFile& file, std::span<const ReviewItem> items, const Decisions& decisions) {
    std::size_t unreviewed = 0;
    Tone tone = items.empty() ? Tone::Muted : file.fixes.empty() ? Tone::Info : Tone::Good;
    for (const ReviewItem& item : items) {
        unreviewed += passes(item, ReviewFilter::Unreviewed, decisions) ? 1 : 0;
        const bool isOpen = item.fix == nullptr || (item.fix->rule->isLint && !item.isApplied);
        tone = std::max(tone, isOpen ? toneOf(item.finding->level) : Tone::Muted);
    }
    return {.path = file.path,
            .text = items.empty() ? QString() : QString::number(items.size()),
            .toolTip = say("Fixes: {}, of which to review: {}. Findings: {}.", file.fixes.size(), unreviewed,
                           file.findings.size()),
            .tone = unreviewed > 0 ? std::max(tone, Tone::Warning) : tone};
}

}  // namespace npuwb::ui
