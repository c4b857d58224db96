#include "ui/port/review_pane.h"

#include <QAction>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QSettings>
#include <QStackedWidget>
#include <QToolButton>

#include <utility>

#include "core/base/strings.h"
#include "ui/page/layouts.h"
#include "ui/port/edit_pane.h"
#include "ui/port/review_diff.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

QString splitterKey(std::size_t index) {
    return "port/splitter" + QString::number(index);
}

}  // namespace

ReviewPane::ReviewPane(PortSession& session)
    : session_(session), diff_(new ReviewDiff), code_(new QStackedWidget), list_(new TableView) {
    createActions();
    diff_->addTool(actions_.edit);
    editor_ = new EditPane(session_, actions_.edit, diff_->wrapAction());
    code_->addWidget(diff_);
    code_->addWidget(editor_);
    splitters_[0] = splitBetween(Qt::Horizontal, createFiles(), code_, 19);
    splitters_[1] = splitBetween(Qt::Horizontal, createList(), createDetails(), 57);
    splitters_[2] = splitBetween(Qt::Vertical, splitters_[0], splitters_[1], 63);
    setLayout(columnOf({splitters_[2]}));
    setFocusProxy(list_);
    connect(&session_, &PortSession::resultChanged, this, &ReviewPane::showResult);
    connect(&session_, &PortSession::decisionsChanged, this, &ReviewPane::showDecisions);
    connect(diff_->panes(), &DiffPanes::rowClicked, this, &ReviewPane::chooseRow);
}

QWidget* ReviewPane::createFiles() {
    files_ = new FileTree;
    connect(files_, &FileTree::fileChosen, this, [this](const std::string& path) { chooseFile(path); });
    allFiles_ = new QToolButton;
    setRole(allFiles_, "flat");
    allFiles_->setText(say("All"));
    allFiles_->setToolTip(say("Also list the files without a fix or a finding"));
    allFiles_->setCheckable(true);
    connect(allFiles_, &QToolButton::clicked, this, &ReviewPane::fillFiles);
    return titledCard({makeHeading(say("Files")), nullptr, allFiles_}, files_);
}

QWidget* ReviewPane::createList() {
    list_->setObjectName("fixes");
    list_->setSelectionMode(QAbstractItemView::SingleSelection);
    // This follows the selection and not the current row, because Qt also sets the current row when the list only gets
    // the focus.
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        if (!rows.isEmpty() && !list_->signalsBlocked()) {
            select(rows_.at(list_->tableModel().sourceRow(rows.front().top())));
        }
    });
    filter_ = new ComboBox;
    filter_->setObjectName("fixFilter");
    filter_->addItems({say("Fixes and findings"), say("Left to review"), say("Numerics or data"), say("Left out"),
                       say("Findings"), say("Edits and marks")});
    connect(filter_, &QComboBox::currentIndexChanged, this, &ReviewPane::showDecisions);
    words_ = new QLineEdit;
    words_->setPlaceholderText(say("Filter"));
    words_->setFixedWidth(fontMetrics().averageCharWidth() * 14);
    connect(words_, &QLineEdit::textChanged, this, &ReviewPane::showDecisions);
    counter_ = new ElidedLabel;
    counter_->setObjectName("counter");
    counter_->setMinimumWidth(fontMetrics().height() * 6);
    counter_->setFont(scaledFont(1, QFont::DemiBold));
    return titledCard({counter_, nullptr, words_, filter_, iconButtonFor(actions_.previous, "up"),
                       iconButtonFor(actions_.next, "chevron"), iconButtonFor(actions_.undo, "undo"),
                       iconButtonFor(actions_.redo, "redo")},
                      list_);
}

QWidget* ReviewPane::createDetails() {
    ruleIcon_ = new IconLabel;
    ruleName_ = new ElidedLabel;
    ruleName_->setObjectName("ruleName");
    ruleName_->setFont(scaledFont(1, QFont::DemiBold));
    details_ = new BlocksView;
    auto* menu = new QMenu(this);
    menu->addActions(
        {actions_.acceptFile, actions_.rejectFile, actions_.acceptRule, actions_.rejectRule, actions_.acceptRest});
    menu->addSeparator();
    menu->addActions({actions_.markDone, actions_.markIrrelevant, actions_.exclude, actions_.open});
    auto* more = new QPushButton(icon("chevron"), {});
    more->setToolTip(say("More decisions"));
    more->setAccessibleName(more->toolTip());
    more->setMenu(menu);
    more->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    std::vector<QWidget*> top = {ruleIcon_, ruleName_, nullptr};
    for (QAction* action :
         {actions_.accept, actions_.reject, actions_.markDone, actions_.markIrrelevant, actions_.takeBack}) {
        top.push_back(buttons_[action] = makeButton(action));
        // Only the buttons for the selected entry are shown, because all buttons together would widen the window.
        top.back()->hide();
    }
    top.push_back(more);
    return titledCard(top, details_);
}

void ReviewPane::restoreLayout(const QSettings& settings) {
    for (std::size_t i = 0; i < splitters_.size(); ++i) {
        splitters_[i]->restoreState(settings.value(splitterKey(i)).toByteArray());
    }
}

void ReviewPane::saveLayout(QSettings& settings) const {
    for (std::size_t i = 0; result_ && i < splitters_.size(); ++i) {
        settings.setValue(splitterKey(i), splitters_[i]->saveState());
    }
}

void ReviewPane::loadItems() {
    items_.clear();
    for (PortEntries& group : groupByRule(listEntries(*result_, session_.decisions()))) {
        std::ranges::move(group, std::back_inserter(items_));
    }
    itemsByFile_.clear();
    for (const PortEntry& item : items_) {
        itemsByFile_[item.file].push_back(&item);
    }
    for (auto& [file, items] : itemsByFile_) {
        std::ranges::stable_sort(items, {}, [](const PortEntry* item) { return item->finding->line; });
    }
    current_.reset();
    fillList();
}

std::optional<std::size_t> ReviewPane::itemWithId(const std::string& id) const {
    const auto found = std::ranges::find(items_, id, &PortEntry::id);
    return found == items_.end() ? std::nullopt : std::optional(indexOf(&*found));
}

void ReviewPane::showResult() {
    const PortPointer old = std::exchange(result_, session_.result());
    const bool keepsPlace = wantedFile_.empty() && old && old->request.input == result_->request.input;
    const std::string id = current_ && keepsPlace ? currentItem()->id : "";
    const std::string path = keepsPlace && file_ != nullptr ? file_->path : wantedFile_;
    wantedFile_.clear();
    file_ = nullptr;
    if (!keepsPlace) {
        unfolded_.clear();
        actions_.edit->setChecked(false);
        code_->setCurrentWidget(diff_);
    }
    loadItems();
    const auto start = std::ranges::max_element(
        items_, {}, [](const PortEntry& item) { return std::pair(item.isUnreviewed, item.file != nullptr); });
    if (const auto same = itemWithId(id)) {
        select(same);
    } else if (std::ranges::count(result_->files, path, &PortedFile::path) > 0) {
        chooseFile(path);
    } else if (!items_.empty()) {
        select(indexOf(&*start));
    } else {
        showFile(result_->files.empty() ? nullptr : &result_->files.front());
        select(std::nullopt);
    }
    fillFiles();
}

void ReviewPane::showDecisions() {
    const std::string id = current_ ? currentItem()->id : "";
    loadItems();
    fillFiles();
    showFile(file_);
    const std::optional<std::size_t> same = itemWithId(id);
    if (!same && file_ != nullptr) {
        return chooseFile(file_->path, false);
    }
    // If the filter hides the selected item, the next item is selected, unless that would take the user out of the
    // editor.
    const auto next = std::ranges::lower_bound(listed_, same.value_or(0));
    const bool isEditing = code_->currentWidget() == editor_;
    select(isEditing || listed_.empty() ? same : next == listed_.end() ? listed_.front() : *next, !isEditing);
}

std::span<const PortEntry* const> ReviewPane::itemsOf(const PortedFile& file) const {
    const auto found = itemsByFile_.find(&file);
    return found == itemsByFile_.end() ? std::span<const PortEntry* const>() : found->second;
}

void ReviewPane::fillFiles() {
    std::vector<FileBadge> badges;
    for (const PortedFile& file : result_->files) {
        if (const auto items = itemsOf(file); !items.empty() || allFiles_->isChecked() || &file == file_) {
            badges.push_back(badgeOf(file, items));
        }
    }
    files_->setFiles(badges);
    files_->setCurrentPath(file_ == nullptr ? "" : file_->path);
}

void ReviewPane::fillList() {
    const Decisions& decisions = session_.decisions();
    const std::string words = lowerCase(words_->text().trimmed().toStdString());
    listed_.clear();
    for (std::size_t i = 0; i < items_.size(); ++i) {
        const Finding& finding = *items_[i].finding;
        if (passes(items_[i], static_cast<ReviewFilter>(filter_->currentIndex())) &&
            (words.empty() ||
             contains(lowerCase(join({finding.file, finding.rule, finding.message.text()}, " ")), words))) {
            listed_.push_back(i);
        }
    }
    constexpr std::ptrdiff_t longestOpenGroup = 5;
    Table table{reviewColumns()};
    rows_.clear();
    for (auto first = listed_.begin(); first != listed_.end();) {
        const PortEntry& head = items_[*first];
        const auto end =
            std::find_if(first, listed_.end(), [&](std::size_t i) { return !isSameGroup(items_[i], head); });
        const bool isFolded = end - first > longestOpenGroup && !unfolded_.contains({head.rule, head.isReached}) &&
                              std::all_of(first, end, [&](std::size_t i) {
                                  return stateOf(items_[i], decisions).text == stateOf(head, decisions).text;
                              });
        for (const std::size_t i : std::span(first, isFolded ? first + 1 : end)) {
            rows_.push_back(i);
            table.rows.push_back(reviewRow(items_[i], decisions));
        }
        if (isFolded) {
            table.rows.back()[2] = {
                .text = plural(static_cast<std::size_t>(end - first), "{} place", "{} places", end - first),
                .hint = msg("Select this row to list them.")};
        }
        first = end;
    }
    const QSignalBlocker quiet(list_);
    const int scroll = list_->verticalScrollBar()->value();
    list_->setEmptyText(items_.empty() ? say("Nothing in your code needs a change.")
                                       : say("No row matches this filter."));
    list_->setTable(std::move(table));
    list_->verticalScrollBar()->setValue(scroll);

    const auto left = std::ranges::count_if(items_, &PortEntry::isUnreviewed);
    const QString counter = left == 0 ? say("Nothing left to review") : say("{} left to review", left);
    counter_->setText(
        listed_.size() == items_.size() ? counter : counter + " · " + say("{} of {}", listed_.size(), items_.size()));
    actions_.acceptRest->setEnabled(left > 0);
}

void ReviewPane::select(std::optional<std::size_t> item, bool scrolls) {
    current_ = item;
    if (item && unfolded_.emplace(items_[*item].rule, items_[*item].isReached).second) {
        fillList();
    }
    const auto row = std::ranges::find(rows_, item);
    {
        const QSignalBlocker quiet(list_);
        row == rows_.end() ? list_->clearSelection()
                           : list_->setCurrentRow(static_cast<std::size_t>(row - rows_.begin()));
    }
    if (item) {
        const PortEntry& chosen = items_[*item];
        if (chosen.file != file_ || file_ == nullptr) {
            showFile(chosen.file);
        }
        const auto [before, after] = diff_->linesOf(chosen);
        diff_->panes()->showLines(before, after, scrolls);
        if (scrolls && code_->currentWidget() == editor_) {
            editor_->goToLine(diff_->portedLineOf(chosen));
        }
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

void ReviewPane::showFile(const PortedFile* file) {
    const bool isSameFile = std::exchange(file_, file) == file;
    files_->setCurrentPath(file == nullptr ? "" : file->path);
    enableActions();
    if (code_->currentWidget() == editor_) {
        actions_.edit->isEnabled() ? editor_->showFile(result_, *file) : showEditor(false);
    }
    if (file == nullptr) {
        return diff_->setContent({.title = toQt(Message::verbatim(fileName(result_->request.input))),
                                  .note = say("There is no source code to show for this row.")});
    }
    diff_->showFile(*result_, *file, itemsOf(*file), session_.decisions(), isSameFile);
}

void ReviewPane::chooseFile(const std::string& path, bool scrolls) {
    const PortedFile* file = &*std::ranges::find(result_->files, path, &PortedFile::path);
    showFile(file);
    // Selects the file's first listed item that needs a decision, or else its first listed item.
    const auto items = itemsOf(*file);
    const auto best = std::ranges::max_element(items, {}, [&](const PortEntry* item) {
        return std::pair(std::ranges::binary_search(listed_, indexOf(item)), item->isUnreviewed);
    });
    select(best == items.end() ? std::nullopt : std::optional(indexOf(*best)), scrolls);
}

/// Repeated clicks go through the items of one row.
void ReviewPane::chooseRow(const DiffRow& row) {
    std::vector<std::size_t> here;
    for (const PortEntry* item : itemsOf(*file_)) {
        const auto [before, after] = diff_->linesOf(*item);
        if ((row.before != 0 && isAmong(row.before, before)) || isAmong(row.after, after)) {
            here.push_back(indexOf(item));
        }
    }
    if (!here.empty()) {
        const auto now = std::ranges::find(here, current_);
        select(now == here.end() || now + 1 == here.end() ? here.front() : *(now + 1), false);
    }
}

}  // namespace npuwb::ui
