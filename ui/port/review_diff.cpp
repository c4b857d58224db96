#include "ui/port/review_diff.h"

#include <utility>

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

void ReviewDiff::showFile(const PortResult& result, const PortedFile& file, std::span<const PortEntry* const> items,
                          const Decisions& decisions, bool isSameFile) {
    const PortedText old = std::exchange(ported_, reviewedText(result, file, decisions));
    edits_ = decisions.edits.contains(file.path) ? decisions.edits.at(file.path) : std::vector<HandEdit>();
    std::map<std::size_t, Tone> marks;
    for (const PortEntry* item : items) {
        const Tone tone = item->isOpen()                                               ? toneOf(item->level)
                          : item->fix != nullptr && item->rule->effect != Effect::None ? Tone::Warning
                                                                                       : Tone::Plain;
        marks[item->finding->line] = std::max(marks[item->finding->line], tone);
    }
    if (std::exchange(marks_, marks) == marks && isSameFile && old.text == ported_.text) {
        return;
    }
    setContent({.title = toQt(Message::verbatim(file.path)),
                .note = decisions.excluded.contains(file.path) ? say("This file is excluded from the port.")
                        : file.isNew                           ? say("A new file.")
                                                               : QString(),
                .language = file.language,
                .lines = std::make_shared<const LineDiff>(diffLines(file.source.text(), ported_.text)),
                .marks = marks},
               isSameFile);
}

std::size_t ReviewDiff::portedLineOf(const PortEntry& item) const {
    if (const std::vector<std::size_t> written = linesOf(item)[1]; !written.empty()) {
        return written.front();
    }
    const std::vector<DiffRow>& rows = panes()->content().lines->rows;
    const auto row = std::ranges::find_if(
        rows, [&](const DiffRow& one) { return one.before >= item.finding->line && one.after != 0; });
    return row == rows.end() ? 1 : row->after;
}

std::array<std::vector<std::size_t>, 2> ReviewDiff::linesOf(const PortEntry& item) const {
    std::array<std::vector<std::size_t>, 2> lines;
    const LineDiff& diff = *panes()->content().lines;
    if (item.fix != nullptr) {
        for (const TextEdit& edit : item.fix->edits) {
            addLines(lines[0], diff.before, edit.range);
        }
        for (const TextRange& range : ported_.written[static_cast<std::size_t>(item.fix - item.file->fixes.data())]) {
            addLines(lines[1], diff.after, range);
        }
    }
    for (std::size_t index = 0; item.edit && index < ported_.edited.size(); ++index) {
        if (const std::optional<PlacedEdit>& placed = ported_.edited[index]; placed && edits_[index] == *item.edit) {
            addLines(lines[1], diff.after, placed->change.range);
        }
    }
    // A fix that only adds to the head of the file is shown at the head. A hand edit is shown at the lines that it
    // wrote.
    if ((item.fix != nullptr && !item.fix->edits.empty()) || lines[1].empty()) {
        lines[0].insert(lines[0].begin(), item.finding->line);
    }
    return lines;
}

}  // namespace npuwb::ui
