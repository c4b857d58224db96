#include "ui/port/review_diff.h"

#include "ui/port/api_hover.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

namespace {

void addLines(std::vector<std::size_t>& numbers, const TextLines& lines, const TextRange& range) {
    for (std::size_t line = lines.lineOf(range.begin); !range.empty() && line <= lines.lineOf(range.end - 1); ++line) {
        numbers.push_back(line);
    }
}

}  // namespace

ReviewDiff::ReviewDiff() {
    explainAdapterNames(*panes());
    panes()->setCaptions(say("Original"), say("Ported"));
}

void ReviewDiff::showFile(const PortResult& result, const PortedFile& file, std::span<const ReviewItem> items,
                          const Decisions& decisions, bool isSameFile) {
    const std::vector<bool> applied = appliedFixes(result, file, decisions);
    if (isSameFile && applied == applied_) {
        return;
    }
    applied_ = applied;
    PortedText ported = portedText(file, applied);
    written_ = std::move(ported.written);
    DiffContent content{
        .title = toQt(Message::verbatim(file.path)),
        .note = file.isNew ? say("A new file.") : QString(),
        .language = file.language,
        .lines = std::make_shared<const LineDiff>(diffLines(file.source.text(), std::move(ported.text)))};
    for (const ReviewItem& item : items) {
        const bool isOpen = item.fix == nullptr || (item.fix->rule->isLint && !item.isApplied);
        const Tone tone = isOpen                                   ? toneOf(item.finding->level)
                          : item.fix->rule->effect != Effect::None ? Tone::Warning
                                                                   : Tone::Plain;
        content.marks[item.finding->line] = std::max(content.marks[item.finding->line], tone);
    }
    setContent(std::move(content), isSameFile);
}

std::array<std::vector<std::size_t>, 2> ReviewDiff::linesOf(const ReviewItem& item) const {
    std::array<std::vector<std::size_t>, 2> lines;
    const LineDiff& diff = *panes()->content().lines;
    if (item.fix != nullptr) {
        for (const TextEdit& edit : item.fix->edits) {
            addLines(lines[0], diff.before, edit.range);
        }
        for (const TextRange& range : written_[static_cast<std::size_t>(item.fix - item.file->fixes.data())]) {
            addLines(lines[1], diff.after, range);
        }
    }
    // A fix that only adds to the head of the file is shown there.
    if (item.fix == nullptr || !item.fix->edits.empty() || lines[1].empty()) {
        lines[0].insert(lines[0].begin(), item.finding->line);
    }
    return lines;
}

}  // namespace npuwb::ui
