#include "ui/widgets/fitting_row.h"

#include <QHelpEvent>
#include <QStyleOptionButton>
#include <QStylePainter>
#include <QToolTip>

#include <algorithm>
#include <utility>

namespace npuwb::ui {
namespace {

bool isPrimaryButton(const QWidget* button) {
    return button->property("role") == "primary";
}

}  // namespace

void FoldingButton::setFolded(bool isFolded) {
    if (std::exchange(isFolded_, isFolded) != isFolded) {
        updateGeometry();
        update();
    }
}

int FoldingButton::textWidth() const {
    return icon().isNull() ? 0 : fontMetrics().horizontalAdvance(text());
}

QSize FoldingButton::sizeHint() const {
    return QPushButton::sizeHint() - QSize(isFolded_ ? textWidth() : 0, 0);
}

void FoldingButton::paintEvent(QPaintEvent* /*event*/) {
    QStyleOptionButton option;
    initStyleOption(&option);
    if (isFolded_ && textWidth() > 0) {
        option.text.clear();
    }
    QStylePainter(this).drawControl(QStyle::CE_PushButton, option);
}

bool FoldingButton::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !isFolded_) {
        return QPushButton::event(event);
    }
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), QString(text() + "\n" + toolTip()).trimmed(),
                       this);
    return true;
}

std::vector<FoldingButton*> FittingRow::buttons() const {
    std::vector<FoldingButton*> found;
    for (int index = 0; index < count(); ++index) {
        QWidget* item = itemAt(index)->widget();
        if (item == nullptr || item->isHidden()) {
            continue;
        }
        const QWidgetList widgets = item->findChildren<QWidget*>(Qt::FindDirectChildrenOnly) << item;
        for (QWidget* widget : widgets) {
            if (auto* button = dynamic_cast<FoldingButton*>(widget); button != nullptr && !button->isHidden()) {
                found.insert(found.begin(), button);
            }
        }
    }
    std::ranges::stable_sort(found, {}, isPrimaryButton);
    return found;
}

QSize FittingRow::minimumSize() const {
    QSize size = QHBoxLayout::minimumSize();
    for (const FoldingButton* button : buttons()) {
        size.rwidth() -= button->isFolded() ? 0 : button->textWidth();
    }
    return size;
}

void FittingRow::setGeometry(const QRect& area) {
    // Both are computed with no button folded, so that the layout does not depend on the previous layout.
    int lacking = sizeHint().width() - area.width();
    int lackingAtLeast = QHBoxLayout::minimumSize().width() - area.width();
    for (int index = 0; index < count(); ++index) {
        if (const QLayoutItem* item = itemAt(index); stretch(index) > 0) {
            lacking -= std::max(0, item->sizeHint().width() - std::max(labelRoom_, item->minimumSize().width()));
        }
    }
    const std::vector<FoldingButton*> all = buttons();
    for (const FoldingButton* button : all) {
        lacking += button->isFolded() ? button->textWidth() : 0;
        lackingAtLeast += button->isFolded() ? button->textWidth() : 0;
    }
    for (FoldingButton* button : all) {
        const bool folds = (isPrimaryButton(button) ? lackingAtLeast : lacking) > 0;
        lacking -= folds ? button->textWidth() : 0;
        lackingAtLeast -= folds ? button->textWidth() : 0;
        if (folds != button->isFolded()) {
            button->setFolded(folds);
            if (button->parentWidget() != parentWidget()) {
                button->parentWidget()->updateGeometry();
            }
            invalidate();
        }
    }
    QHBoxLayout::setGeometry(area);
}

}  // namespace npuwb::ui
