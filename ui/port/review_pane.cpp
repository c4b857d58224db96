#include "ui/port/review_pane.h"

#include <QAction>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QSettings>
#include <QToolButton>

#include <utility>

#include "core/base/strings.h"
#include "ui/page/layouts.h"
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

template <typename Condition>
std::optional<std::size_t> firstWhere(const std::vector<ReviewItem>& items, const Condition& condition) {
    const auto found = std::ranges::find_if(items, condition);
    return found == items.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - items.begin()));
}

QString splitterKey(std::size_t index) {
    return "port/splitter" + QString::number(index);
}

}  // namespace

ReviewPane::ReviewPane(PortSession& session) : session_(session), diff_(new ReviewDiff), list_(new TableView) {
    createActions();
    splitters_[0] = splitBetween(Qt::Horizontal, createFiles(), diff_, 19);
    splitters_[1] = splitBetween(Qt::Horizontal, createList(), createDetails(), 57);
    splitters_[2] = splitBetween(Qt::Vertical, splitters_[0], splitters_[1], 63);
    setLayout(columnOf({splitters_[2]}));
    setFocusProxy(list_);
    connect(&session_, &PortSession::resultChanged, this, &ReviewPane::showResult);
    connect(&session_, &PortSession::decisionsChanged, this, &ReviewPane::showDecisions);
    connect(diff_->panes(), &DiffPanes::rowClicked, this, &ReviewPane::chooseRow);
}

void ReviewPane::createActions() {
    const auto decision = [this](const char* name, const QString& text, Scope scope, FixDecision choice,
                                 const char* keys) {
        QAction* action = makeAction(
            this, name, text, [=, this] { decide(scope, choice); }, QKeySequence(keys));
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
        // In a pane or the file tree, a letter is typed to find something, and must not decide anything.
        (scope == Scope::Fix ? static_cast<QWidget*>(list_) : this)->addAction(action);
        return action;
    };
    using enum FixDecision;
    QUndoStack* stack = session_.undoStack();
    actions_ = {
        .accept =
            decorated(decision("acceptFix", say("Accept"), Scope::Fix, Accepted, "A"), "check", say("Accept this fix")),
        .reject = decorated(decision("rejectFix", say("Reject"), Scope::Fix, Rejected, "R"), "close",
                            say("Keep the original code")),
        .acceptFile = decision("acceptFile", say("Accept all in this file"), Scope::File, Accepted, "Alt+A"),
        .rejectFile = decision("rejectFile", say("Reject all in this file"), Scope::File, Rejected, "Alt+R"),
        .acceptRule = decision("acceptRule", say("Accept this rule everywhere"), Scope::Rule, Accepted, "Ctrl+Shift+A"),
        .rejectRule = decision("rejectRule", say("Reject this rule everywhere"), Scope::Rule, Rejected, "Ctrl+Shift+R"),
        .acceptRest = decision("acceptRest", say("Accept all that are left"), Scope::Unreviewed, Accepted, ""),
        .undo = makeAction(
            this, "undo", say("Undo"), [stack] { stack->undo(); }, QKeySequence("Ctrl+Z")),
        .redo = makeAction(
            this, "redo", say("Redo"), [stack] { stack->redo(); }, QKeySequence("Ctrl+Shift+Z")),
        .next = makeAction(
            this, "nextFix", say("Next fix or finding"), [this] { step(1); }, QKeySequence("F7")),
        .previous = makeAction(
            this, "previousFix", say("Previous fix or finding"), [this] { step(-1); }, QKeySequence("Shift+F7")),
    };
    actions_.undo->setEnabled(false);
    actions_.redo->setEnabled(false);
    connect(stack, &QUndoStack::canUndoChanged, actions_.undo, &QAction::setEnabled);
    connect(stack, &QUndoStack::canRedoChanged, actions_.redo, &QAction::setEnabled);
}

std::vector<QAction*> ReviewPane::commands() const {
    std::vector<QAction*> all = {actions_.next,       actions_.previous,   actions_.accept,     actions_.reject,
                                 actions_.acceptFile, actions_.rejectFile, actions_.acceptRule, actions_.rejectRule,
                                 actions_.acceptRest, actions_.undo,       actions_.redo,       nullptr};
    std::ranges::copy(diff_->commands(), std::back_inserter(all));
    return all;
}

QWidget* ReviewPane::createFiles() {
    files_ = new FileTree;
    connect(files_, &FileTree::fileChosen, this, &ReviewPane::chooseFile);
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
    // Not the current row, which Qt also sets when the list merely gets the focus.
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        if (!rows.isEmpty() && !list_->signalsBlocked()) {
            select(listed_.at(list_->tableModel().sourceRow(rows.front().top())));
        }
    });
    filter_ = new ComboBox;
    filter_->setObjectName("fixFilter");
    filter_->addItems(
        {say("Fixes and findings"), say("Left to review"), say("Numerics or data"), say("Left out"), say("Findings")});
    connect(filter_, &QComboBox::currentIndexChanged, this, &ReviewPane::showDecisions);
    words_ = new QLineEdit;
    words_->setPlaceholderText(say("Filter"));
    words_->setFixedWidth(fontMetrics().averageCharWidth() * 14);
    connect(words_, &QLineEdit::textChanged, this, &ReviewPane::showDecisions);
    counter_ = new ElidedLabel;
    counter_->setObjectName("counter");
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
    auto* more = new QPushButton(icon("chevron"), {});
    more->setToolTip(say("Decide on a whole file or rule"));
    more->setAccessibleName(more->toolTip());
    more->setMenu(menu);
    more->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    return titledCard({ruleIcon_, ruleName_, nullptr, makeButton(actions_.accept), makeButton(actions_.reject), more},
                      details_);
}

void ReviewPane::enableActions() {
    const bool canDecide = current_ && items_[*current_].takesDecision();
    for (QAction* action : {actions_.accept, actions_.reject, actions_.acceptRule, actions_.rejectRule}) {
        action->setEnabled(canDecide);
    }
    for (QAction* action : {actions_.acceptFile, actions_.rejectFile}) {
        action->setEnabled(file_ != nullptr && !file_->fixes.empty());
    }
}

void ReviewPane::decide(Scope scope, FixDecision decision) {
    std::vector<const Fix*> fixes;
    for (const ReviewItem& item : items_) {
        if (item.takesDecision() && (scope == Scope::Fix    ? item.fix == items_[current_.value()].fix
                                     : scope == Scope::Rule ? item.fix->rule == items_[current_.value()].fix->rule
                                     : scope == Scope::File ? item.file == file_
                                                            : isUnreviewed(*item.fix, session_.decisions()))) {
            fixes.push_back(item.fix);
        }
    }
    session_.decide(fixes, decision);
}

void ReviewPane::step(int direction) {
    const TableModel& model = list_->tableModel();
    const int count = model.rowCount();
    if (count > 0) {
        const int row = current_ ? list_->currentIndex().row() + direction : direction > 0 ? 0 : -1;
        select(listed_[model.sourceRow((row + count) % count)]);
    }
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
        const auto [before, after] = diff_->linesOf(chosen);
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

void ReviewPane::showFile(const PortedFile* file) {
    const bool isSameFile = std::exchange(file_, file) == file;
    files_->setCurrentPath(file == nullptr ? "" : file->path);
    if (file == nullptr) {
        return diff_->setContent({.title = toQt(Message::verbatim(fileName(result_->request.input))),
                                  .note = say("There is no source to show for this.")});
    }
    diff_->showFile(*result_, *file, itemsOf(*file), session_.decisions(), isSameFile);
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
        const auto [before, after] = diff_->linesOf(item);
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
