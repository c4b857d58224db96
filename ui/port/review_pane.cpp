#include "ui/port/review_pane.h"

#include <QAction>
#include <QLineEdit>
#include <QScrollBar>
#include <QToolButton>

#include <utility>

#include "core/base/strings.h"
#include "ui/code/diff_view.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

template <typename Condition>
std::optional<std::size_t> firstWhere(const std::vector<ReviewItem>& items, const Condition& condition) {
    const auto found = std::ranges::find_if(items, condition);
    return found == items.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - items.begin()));
}

void addLines(std::vector<std::size_t>& numbers, const TextLines& lines, const TextRange& range) {
    for (std::size_t line = lines.lineOf(range.begin); !range.empty() && line <= lines.lineOf(range.end - 1); ++line) {
        numbers.push_back(line);
    }
}

}  // namespace

void ReviewPane::showResult() {
    const PortPointer old = std::exchange(result_, session_.result());
    const bool isSameProject = old && old->request.input == result_->request.input;
    const std::string key = current_ && isSameProject ? items_[*current_].key() : "";
    const bool keepsPlace = wantedFile_.empty() && isSameProject;
    const std::string path = keepsPlace && file_ != nullptr ? file_->path : wantedFile_;
    wantedFile_.clear();
    items_ = reviewItems(*result_, session_.decisions());
    current_.reset();
    file_ = nullptr;
    fillList();
    const auto file = std::ranges::find(result_->files, path, &PortedFile::path);
    const auto same = firstWhere(items_, [&](const ReviewItem& item) { return keepsPlace && item.key() == key; });
    const auto waiting = firstWhere(
        items_, [&](const ReviewItem& item) { return passes(item, ReviewFilter::Unreviewed, session_.decisions()); });
    if (same) {
        select(same);
    } else if (file != result_->files.end()) {
        chooseFile(path);
    } else if (!items_.empty()) {
        select(waiting.value_or(0));
    } else {
        showFile(result_->files.empty() ? nullptr : &result_->files.front());
        select(std::nullopt);
    }
    fillFiles();
}

void ReviewPane::showDecisions() {
    items_ = reviewItems(*result_, session_.decisions());
    fillList();
    fillFiles();
    showFile(file_);
    // An item that the filter now hides hands over to the next.
    const auto next = std::ranges::lower_bound(listed_, current_.value_or(0));
    select(!current_ || listed_.empty() ? current_ : next == listed_.end() ? listed_.front() : *next);
}

std::span<const ReviewItem> ReviewPane::itemsOf(const PortedFile& file) const {
    const auto indexOf = [this](const ReviewItem& item) {
        return item.file == nullptr ? std::ssize(result_->files) : item.file - result_->files.data();
    };
    return std::ranges::equal_range(items_, &file - result_->files.data(), {}, indexOf);
}

void ReviewPane::fillFiles() {
    std::vector<FileBadge> badges;
    for (const PortedFile& file : result_->files) {
        if (const auto items = itemsOf(file); !items.empty() || allFiles_->isChecked() || &file == file_) {
            badges.push_back(badgeOf(file, items, session_.decisions()));
        }
    }
    files_->setFiles(badges);
    files_->setCurrentPath(file_ == nullptr ? "" : file_->path);
}

void ReviewPane::fillList() {
    const Decisions& decisions = session_.decisions();
    const std::string words = lowerCase(words_->text().trimmed().toStdString());
    std::vector<ReviewItem> shown;
    listed_.clear();
    for (std::size_t i = 0; i < items_.size(); ++i) {
        const Finding& finding = *items_[i].finding;
        if (passes(items_[i], static_cast<ReviewFilter>(filter_->currentIndex()), decisions) &&
            (words.empty() ||
             contains(lowerCase(join({finding.file, finding.rule, finding.message.text()}, " ")), words))) {
            listed_.push_back(i);
            shown.push_back(items_[i]);
        }
    }
    const QSignalBlocker quiet(list_);
    const int scroll = list_->verticalScrollBar()->value();
    list_->setEmptyText(items_.empty() ? say("Nothing in this project needs a change.")
                                       : say("No row matches this filter."));
    list_->setTable(reviewTable(shown, decisions));
    list_->verticalScrollBar()->setValue(scroll);

    const std::size_t left = countPort(*result_, decisions).unreviewed;
    const QString counter = left == 0 ? say("Nothing left to review") : say("{} left to review", left);
    counter_->setText(shown.size() == items_.size() ? counter
                                                    : counter + " · " + say("{} of {}", shown.size(), items_.size()));
    actions_.acceptRest->setEnabled(left > 0);
}

void ReviewPane::select(std::optional<std::size_t> item, bool scrolls) {
    current_ = item;
    const auto row = std::ranges::find(listed_, item);
    {
        const QSignalBlocker quiet(list_);
        row == listed_.end() ? list_->clearSelection()
                             : list_->setCurrentRow(static_cast<std::size_t>(row - listed_.begin()));
    }
    if (item) {
        const ReviewItem& chosen = items_[*item];
        if (chosen.file != file_ || file_ == nullptr) {
            showFile(chosen.file);
        }
        const auto [before, after] = linesOf(chosen);
        diff_->panes()->showLines(before, after, scrolls);
        const Tone tone = stateOf(chosen, session_.decisions()).tone;
        ruleIcon_->setIcon(icon(iconNameOf(tone), tone));
        ruleName_->setText(toQt(chosen.finding->rule));
        details_->setBlocks(explainItem(chosen, session_.decisions()));
    } else {
        ruleIcon_->setIcon({});
        ruleName_->clear();
        details_->setBlocks({Paragraph{msg("This file has no fix and no finding."), Tone::Muted}});
    }
    enableActions();
}

std::array<std::vector<std::size_t>, 2> ReviewPane::linesOf(const ReviewItem& item) const {
    std::array<std::vector<std::size_t>, 2> lines;
    const LineDiff& diff = *diff_->panes()->content().lines;
    if (item.fix != nullptr) {
        for (const TextEdit& edit : item.fix->edits) {
            addLines(lines[0], diff.before, edit.range);
        }
        for (const TextRange& range : written_[static_cast<std::size_t>(item.fix - file_->fixes.data())]) {
            addLines(lines[1], diff.after, range);
        }
    }
    // A fix that only adds to the head of the file is shown there.
    if (item.fix == nullptr || !item.fix->edits.empty() || lines[1].empty()) {
        lines[0].insert(lines[0].begin(), item.finding->line);
    }
    return lines;
}

void ReviewPane::showFile(const PortedFile* file) {
    const bool isSameFile = std::exchange(file_, file) == file;
    files_->setCurrentPath(file == nullptr ? "" : file->path);
    if (file == nullptr) {
        return diff_->setContent({.title = toQt(Message::verbatim(fileName(result_->request.input))),
                                  .note = say("There is no source to show for this.")});
    }
    const std::vector<bool> applied = appliedFixes(*result_, *file, session_.decisions());
    if (isSameFile && applied == applied_) {
        return;
    }
    applied_ = applied;
    PortedText ported = portedText(*file, applied);
    written_ = std::move(ported.written);
    DiffContent content{
        .title = toQt(Message::verbatim(file->path)),
        .note = file->isNew ? say("A new file.") : QString(),
        .language = file->language,
        .lines = std::make_shared<const LineDiff>(diffLines(file->source.text(), std::move(ported.text)))};
    for (const ReviewItem& item : itemsOf(*file)) {
        const bool isOpen = item.fix == nullptr || (item.fix->rule->isLint && !item.isApplied);
        const Tone tone = isOpen                                   ? toneOf(item.finding->level)
                          : item.fix->rule->effect != Effect::None ? Tone::Warning
                                                                   : Tone::Plain;
        content.marks[item.finding->line] = std::max(content.marks[item.finding->line], tone);
    }
    diff_->setContent(std::move(content), isSameFile);
}

void ReviewPane::chooseFile(const std::string& path) {
    const PortedFile* file = &*std::ranges::find(result_->files, path, &PortedFile::path);
    showFile(file);
    // Its first item that the list shows, and of those the first that awaits a decision.
    const auto items = itemsOf(*file);
    const auto indexOf = [this](const ReviewItem& item) { return static_cast<std::size_t>(&item - items_.data()); };
    const auto best = std::ranges::max_element(items, {}, [&](const ReviewItem& item) {
        return std::pair(std::ranges::binary_search(listed_, indexOf(item)),
                         passes(item, ReviewFilter::Unreviewed, session_.decisions()));
    });
    select(best == items.end() ? std::nullopt : std::optional(indexOf(*best)));
}

/// Repeated clicks go through the items of one row.
void ReviewPane::chooseRow(const DiffRow& row) {
    std::vector<std::size_t> here;
    for (const ReviewItem& item : itemsOf(*file_)) {
        const auto [before, after] = linesOf(item);
        if ((row.before != 0 && isAmong(row.before, before)) || isAmong(row.after, after)) {
            here.push_back(static_cast<std::size_t>(&item - items_.data()));
        }
    }
    if (!here.empty()) {
        const auto next = isAmong(current_, here) ? std::ranges::upper_bound(here, *current_) : here.begin();
        select(next == here.end() ? here.front() : *next, false);
    }
}

}  // namespace npuwb::ui
