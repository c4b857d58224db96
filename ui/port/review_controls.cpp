// The widgets and commands of ReviewPane.

#include <QAction>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>

#include "ui/code/diff_view.h"
#include "ui/port/api_hover.h"
#include "ui/port/review_pane.h"
#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/action_button.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/table_view.h"

namespace npuwb::ui {
namespace {

QString splitterKey(std::size_t index) {
    return "port/splitter" + QString::number(index);
}

}  // namespace

ReviewPane::ReviewPane(PortSession& session) : session_(session), diff_(new DiffView) {
    explainAdapterNames(*diff_->panes());
    list_ = new TableView;
    createActions();
    diff_->panes()->setCaptions(say("Original"), say("Ported"));
    splitters_[0] = splitBetween(Qt::Horizontal, createFiles(), diff_, 19);
    splitters_[1] = splitBetween(Qt::Horizontal, createList(), createDetails(), 57);
    splitters_[2] = splitBetween(Qt::Vertical, splitters_[0], splitters_[1], 63);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(splitters_[2]);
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

}  // namespace npuwb::ui
