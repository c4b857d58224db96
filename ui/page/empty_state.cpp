#include "ui/page/empty_state.h"

#include <QBoxLayout>
#include <QPushButton>

#include "ui/report/blocks_view.h"
#include "ui/theme/icons.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

namespace npuwb::ui {

EmptyState::EmptyState(const std::vector<QAction*>& actions, const QString& hint, const QString& code)
    : icon_(new IconLabel(icon("drop", Tone::Info), 3)), title_(makeProse()), explanation_(makeProse({}, "muted")) {
    setRole(this, "drop");
    title_->setFont(scaledFont(1.35, QFont::DemiBold));
    title_->setAlignment(Qt::AlignCenter);
    explanation_->setAlignment(Qt::AlignCenter);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QAction* action : actions) {
        buttons->addWidget(makeButton(action, action == actions.front() ? "primary" : ""));
    }
    buttons->addStretch();

    auto* content = new QWidget;
    content->setMaximumWidth(fontMetrics().averageCharWidth() * 88);
    auto* column = new QVBoxLayout(content);
    column->setSpacing(10);
    column->addStretch();
    column->addWidget(icon_, 0, Qt::AlignHCenter);
    column->addWidget(title_);
    column->addWidget(explanation_);
    column->addSpacing(4);
    column->addLayout(buttons);
    if (!code.isEmpty()) {
        column->addSpacing(18);
        column->addWidget(makeCodeBox(hint, code));
    }
    column->addStretch();

    auto* row = new QHBoxLayout(this);
    row->addStretch(1);
    row->addWidget(content, 100);
    row->addStretch(1);
}

void EmptyState::setText(const QString& title, const QString& explanation) {
    title_->setText(title);
    explanation_->setText(explanation);
}

void EmptyState::setIcon(const QIcon& icon) {
    icon_->setIcon(icon);
}

}  // namespace npuwb::ui
