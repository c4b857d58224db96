#include "ui/code/diff_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>
#include <QToolButton>

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

DiffView::DiffView()
    : panes_(new DiffPanes),
      title_(new ElidedLabel),
      added_(makeLabel({}, "added")),
      removed_(makeLabel({}, "removed")),
      note_(makeProse({}, "muted")),
      search_(new QLineEdit),
      hits_(makeLabel({}, "muted")) {
    setRole(this, "card");
    const auto startSearch = [this] {
        search_->setFocus();
        search_->selectAll();
    };
    commands_ = {makeAction(this, "find", say("Find"), startSearch, QKeySequence::Find),
                 makeAction(
                     this, "findNext", say("Find next"), [this] { find(1); }, QKeySequence("F3")),
                 makeAction(
                     this, "findPrevious", say("Find previous"), [this] { find(-1); }, QKeySequence("Shift+F3"))};
    note_->setContentsMargins(11, 0, 11, 6);
    note_->hide();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 3);
    column->setSpacing(0);
    column->addLayout(createToolBar());
    column->addWidget(note_);
    column->addWidget(panes_, 1);
}

QLayout* DiffView::createToolBar() {
    title_->setObjectName("diffTitle");
    title_->setFont(scaledFont(1, QFont::DemiBold));
    search_->setObjectName("search");
    search_->setPlaceholderText(say("Find"));
    search_->setFixedWidth(fontMetrics().averageCharWidth() * 20);
    connect(search_, &QLineEdit::textChanged, this, [this] { find(0); });
    connect(search_, &QLineEdit::returnPressed, this, [this] { find(1); });

    auto* context = new ComboBox;
    context->setObjectName("context");
    context->setAccessibleName(say("Context"));
    for (const qulonglong lines : {3, 10, 25}) {
        context->addItem(say("{} lines of context", lines), lines);
    }
    context->addItem(say("Whole file"), qulonglong{SIZE_MAX});
    connect(context, &QComboBox::currentIndexChanged, this,
            [this, context] { panes_->setContext(context->currentData().toULongLong()); });

    auto* unified = new QAction(say("Unified"), this);
    unified->setObjectName("unified");
    unified->setCheckable(true);
    unified->setShortcut(QKeySequence("Ctrl+U"));
    unified->setToolTip(say("Show both sides in one pane"));
    connect(unified, &QAction::toggled, panes_, &DiffPanes::setUnified);
    commands_.push_back(unified);

    wrap_ = new QAction(say("Wrap"), this);
    wrap_->setObjectName("wrapLines");
    wrap_->setCheckable(true);
    wrap_->setShortcut(QKeySequence("Alt+Z"));
    wrap_->setToolTip(say("Wrap long lines"));
    connect(wrap_, &QAction::toggled, panes_, &DiffPanes::setWrapped);
    commands_.push_back(wrap_);

    QBoxLayout* row = tools_ = new QHBoxLayout;
    row->setContentsMargins(11, 5, 6, 5);
    row->setSpacing(6);
    row->addWidget(title_);
    row->addWidget(added_);
    row->addWidget(removed_);
    row->addStretch();
    row->addWidget(hits_);
    row->addWidget(search_);
    row->addWidget(context);
    addTool(unified);
    addTool(wrap_);
    return row;
}

QWidget* toolButtonFor(QAction* action) {
    auto* button = new QToolButton;
    setRole(button, "flat");
    button->setDefaultAction(action);
    return button;
}

void DiffView::addTool(QAction* action) {
    tools_->addWidget(toolButtonFor(action));
}

void DiffView::setContent(DiffContent content, bool isSameFile) {
    title_->setText(content.title);
    added_->setText(content.lines->added > 0 ? "+" + QString::number(content.lines->added) : "");
    removed_->setText(content.lines->removed > 0 ? "−" + QString::number(content.lines->removed) : "");
    note_->setText(content.note);
    note_->setVisible(!content.note.isEmpty());
    hits_->clear();
    panes_->setContent(std::move(content), isSameFile);
}

void DiffView::find(int direction) {
    const auto [number, count] = panes_->find(search_->text().toStdString(), direction);
    hits_->setText(search_->text().isEmpty() ? QString()
                   : count == 0              ? say("No match")
                                             : say("{} of {}", number, count));
}

}  // namespace npuwb::ui
