#include "ui/page/step_history.h"

#include <QAction>
#include <QApplication>
#include <QLineEdit>

#include <utility>

#include "core/project/project_json.h"
#include "ui/page/page.h"
#include "ui/theme/text.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

StepHistory::StepHistory(Page& page)
    : QObject(&page),
      page_(page),
      undo_(makeAction(
          &page, "undoStep", say("Undo"), [this] { move(past_, future_); }, QKeySequence("Ctrl+Z"))),
      redo_(makeAction(
          &page, "redoStep", say("Redo"), [this] { move(future_, past_); }, QKeySequence("Ctrl+Shift+Z"))) {
    delay_.setSingleShot(true);
    connect(&delay_, &QTimer::timeout, this, &StepHistory::settle);
    // Deferred, because a page emits this signal in the middle of a change, and often many times.
    connect(&page_, &Page::workChanged, this, [this] { delay_.start(0); });
    connect(qApp, &QApplication::focusChanged, this, [this] {
        if (delay_.isActive()) {
            settle();
        }
    });
    clear();
}

void StepHistory::clear() {
    present_ = held();
    past_.clear();
    future_.clear();
    enableActions();
}

Project StepHistory::held() const {
    Project part;
    page_.storeIn(part);
    return part;
}

void StepHistory::settle() {
    // A running request may still fail, and then the page goes back by itself. Half-typed text is not an undo step
    // either.
    const auto* field = qobject_cast<const QLineEdit*>(page_.focusWidget());
    if (page_.isBusy() || (field != nullptr && field->hasFocus() && field->isModified())) {
        delay_.start(50);
    } else {
        record();
    }
    enableActions();
}

void StepHistory::record() {
    if (Project now = held(); !holdSameWork(now, present_)) {
        past_.push_back(std::exchange(present_, std::move(now)));
        future_.clear();
    }
}

void StepHistory::move(std::vector<Project>& from, std::vector<Project>& to) {
    record();
    if (!from.empty()) {
        to.push_back(present_);
        page_.restoreKeepingTab(from.back());
        from.pop_back();
        present_ = held();
        Q_EMIT page_.workChanged();
    }
    enableActions();
}

void StepHistory::enableActions() {
    undo_->setEnabled(!past_.empty() || !holdSameWork(held(), present_));
    redo_->setEnabled(!future_.empty());
}

}  // namespace npuwb::ui
