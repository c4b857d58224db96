// The commands of the review: what they do to the decisions, and when they can be given.

#include <QAction>
#include <QDesktopServices>
#include <QStackedWidget>
#include <QUrl>

#include "ui/port/edit_pane.h"
#include "ui/port/port_dialogs.h"
#include "ui/port/review_diff.h"
#include "ui/port/review_pane.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/question.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {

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
        .accept = decorated(decision("acceptFix", say("Approve"), Scope::Fix, Accepted, "A"), "check",
                            say("Approve this fix")),
        .reject = decorated(decision("rejectFix", say("Reject"), Scope::Fix, Rejected, "R"), "close",
                            say("Keep the original code")),
        .acceptFile = decision("acceptFile", say("Approve all in this file"), Scope::File, Accepted, "Alt+A"),
        .rejectFile = decision("rejectFile", say("Reject all in this file"), Scope::File, Rejected, "Alt+R"),
        .acceptRule =
            decision("acceptRule", say("Approve this rule everywhere"), Scope::Rule, Accepted, "Ctrl+Shift+A"),
        .rejectRule = decision("rejectRule", say("Reject this rule everywhere"), Scope::Rule, Rejected, "Ctrl+Shift+R"),
        .acceptRest = decision("acceptRest", say("Approve all that are left"), Scope::Unreviewed, Accepted, ""),
        .undo = makeAction(
            this, "undo", say("Undo"), [stack] { stack->undo(); }, QKeySequence("Ctrl+Z")),
        .redo = makeAction(
            this, "redo", say("Redo"), [stack] { stack->redo(); }, QKeySequence("Ctrl+Shift+Z")),
        .next = makeAction(
            this, "nextFix", say("Next fix or finding"), [this] { step(1); }, QKeySequence("F7")),
        .previous = makeAction(
            this, "previousFix", say("Previous fix or finding"), [this] { step(-1); }, QKeySequence("Shift+F7")),
    };
    createHandActions();
    actions_.undo->setEnabled(false);
    actions_.redo->setEnabled(false);
    connect(stack, &QUndoStack::canUndoChanged, actions_.undo, &QAction::setEnabled);
    connect(stack, &QUndoStack::canRedoChanged, actions_.redo, &QAction::setEnabled);
}

std::vector<QAction*> ReviewPane::commands() const {
    std::vector<QAction*> all = {actions_.next,       actions_.previous,   actions_.accept,     actions_.reject,
                                 actions_.acceptFile, actions_.rejectFile, actions_.acceptRule, actions_.rejectRule,
                                 actions_.acceptRest, actions_.undo,       actions_.redo,       nullptr};
    all.insert(all.end(), {actions_.edit, actions_.open, actions_.markDone, actions_.markIrrelevant, actions_.takeBack,
                           actions_.exclude, nullptr});
    std::ranges::copy(diff_->commands(), std::back_inserter(all));
    return all;
}

void ReviewPane::createHandActions() {
    actions_.edit = makeAction(
        this, "editPorted", say("Edit"), [this] { showEditor(code_->currentWidget() != editor_); }, QKeySequence("F2"));
    actions_.edit->setCheckable(true);
    actions_.edit->setToolTip(say("Edit the ported side of this file"));
    actions_.open = makeAction(
        this, "openInEditor", say("Open in editor"), [this] { openInEditor(); }, QKeySequence("F4"));
    actions_.markDone = decorated(makeAction(this, "markDone", say("Done…"), [this] { mark(true); }), "check",
                                  say("Mark this finding as done"));
    actions_.markIrrelevant =
        decorated(makeAction(this, "markIrrelevant", say("Not relevant…"), [this] { mark(false); }), "close",
                  say("Mark this finding as not relevant"));
    actions_.takeBack = decorated(makeAction(this, "takeBack", say("Take back"), [this] { takeBack(); }), "undo");
    actions_.exclude = makeAction(this, "excludeFile", say("Exclude this file…"), [this] { excludeFile(); });
}

void ReviewPane::enableActions() {
    const PortEntry* item = currentItem();
    const bool canDecide = item != nullptr && item->takesDecision();
    for (QAction* action : {actions_.accept, actions_.reject, actions_.acceptRule, actions_.rejectRule}) {
        action->setEnabled(canDecide);
    }
    const bool isIncluded = file_ != nullptr && !session_.decisions().excluded.contains(file_->path);
    for (QAction* action : {actions_.acceptFile, actions_.rejectFile}) {
        action->setEnabled(isIncluded && !file_->fixes.empty());
    }
    for (QAction* action : {actions_.markDone, actions_.markIrrelevant}) {
        action->setEnabled(item != nullptr && item->takesMark());
    }
    const Settled settled = item == nullptr ? Settled::No : item->settled;
    const bool isEdit = item != nullptr && item->edit;
    const bool isMarked = settled == Settled::Done || settled == Settled::NotRelevant;
    actions_.takeBack->setEnabled(isEdit || isMarked || settled == Settled::Excluded);
    actions_.takeBack->setText(isEdit                         ? say("Discard the edit")
                               : settled == Settled::Excluded ? say("Include the file")
                                                              : say("Remove the mark"));
    actions_.exclude->setEnabled(isIncluded);
    // A file that could not be read has no text, and an edit would replace all of it.
    actions_.edit->setEnabled(isIncluded && (file_->isNew || !file_->source.text().empty() || file_->stamp.size == 0));
    actions_.open->setEnabled(file_ != nullptr && (!file_->isNew || !portedTree_.empty()));
    for (const auto& [action, button] : buttons_) {
        const bool isForFix = action == actions_.accept || action == actions_.reject;
        button->setVisible(action->isEnabled() &&
                           (isForFix || action == actions_.takeBack || (!canDecide && !isMarked)));
    }
}

void ReviewPane::decide(Scope scope, FixDecision decision) {
    std::vector<const Fix*> fixes;
    for (const PortEntry& item : items_) {
        // An offered fix may lose data, so the user must approve each one individually.
        const bool needsOwnDecision = item.isOffered && !item.rule->isLint && decision == FixDecision::Accepted;
        if (item.takesDecision() && (scope == Scope::Fix || !needsOwnDecision) &&
            (scope == Scope::Fix    ? &item == currentItem()
             : scope == Scope::Rule ? item.rule == currentItem()->rule
             : scope == Scope::File ? item.file == file_
                                    : item.isUnreviewed)) {
            fixes.push_back(item.fix);
        }
    }
    session_.decide(fixes, decision);
    if (scope == Scope::Fix) {
        moveOn();
    }
}

/// Selects the next fix that needs a decision. The selection stays if there is none, or if the user is editing this
/// file.
void ReviewPane::moveOn() {
    const auto awaits = [this](std::size_t index) { return items_[index].isUnreviewed || items_[index].isOffered; };
    std::vector<std::size_t> order = listed_;
    std::ranges::rotate(order, std::ranges::lower_bound(order, current_.value_or(0)));
    if (const auto next = std::ranges::find_if(order, awaits);
        next != order.end() && code_->currentWidget() != editor_) {
        select(*next);
    }
}

void ReviewPane::step(int direction) {
    const TableModel& model = list_->tableModel();
    const int count = model.rowCount();
    if (count > 0) {
        const int row = current_ ? list_->currentIndex().row() + direction : direction > 0 ? 0 : -1;
        select(rows_[model.sourceRow((row + count) % count)]);
    }
}

void ReviewPane::mark(bool isDone) {
    // An analysis may end while the dialog is open.
    const std::string id = currentItem()->id;
    const auto note = askForNote(this, isDone ? say("Mark as done") : say("Mark as not relevant"),
                                 isDone ? say("What did you do about it?") : say("Why does it not matter here?"),
                                 std::string(currentItem()->note), true);
    if (note) {
        Decisions decisions = session_.decisions();
        decisions.marks[id] = {isDone, *note};
        session_.change(decisions);
    }
}

void ReviewPane::excludeFile() {
    const std::string path = file_->path;
    if (const auto note =
            askForNote(this, say("Exclude a file"), say("{} will be copied without porting. Why?", path), {}, false)) {
        Decisions decisions = session_.decisions();
        decisions.excluded[path] = *note;
        session_.change(decisions);
    }
}

void ReviewPane::takeBack() {
    const PortEntry& item = *currentItem();
    const std::string& path = item.finding->file;
    Decisions decisions = session_.decisions();
    if (item.edit) {
        std::erase(decisions.edits[path], *item.edit);
        std::erase_if(decisions.edits, [](const auto& ofFile) { return ofFile.second.empty(); });
    } else if (item.settled == Settled::Excluded) {
        decisions.excluded.erase(path);
    } else {
        decisions.marks.erase(item.id);
    }
    session_.change(decisions);
}

void ReviewPane::showEditor(bool isShown) {
    actions_.edit->setChecked(isShown);
    code_->setCurrentWidget(isShown ? static_cast<QWidget*>(editor_) : diff_);
    if (!isShown) {
        return list_->setFocus();
    }
    editor_->showFile(result_, *file_);
    editor_->goToLine(current_ && currentItem()->file == file_ ? diff_->portedLineOf(*currentItem()) : 1);
    editor_->setFocus();
}

void ReviewPane::openInEditor() {
    const std::string path = (portedTree_.empty() ? result_->request.input : portedTree_) + "/" + file_->path;
    if (!pathExists(path) || !QDesktopServices::openUrl(QUrl::fromLocalFile(toQt(path)))) {
        askQuestion(
            this, say("Open in editor"),
            say("{} could not be opened. Check that the file exists, and that your desktop has an editor for it.",
                path),
            {{"closeNotice", say("Close")}}, "closeNotice");
    }
}

}  // namespace npuwb::ui
