#pragma once

#include <QBoxLayout>
#include <QEvent>
#include <QWidget>

#include <algorithm>

namespace npuwb::ui {

/// Two rows of controls side by side, or one above the other where room is short.
class WrappingPair : public QWidget {
public:
    WrappingPair(QLayout* first, QLayout* second) : box_(new QBoxLayout(QBoxLayout::LeftToRight, this)) {
        box_->setContentsMargins(0, 0, 0, 0);
        box_->setSpacing(6);
        box_->addLayout(first, 1);
        box_->addLayout(second);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    }

    QSize minimumSizeHint() const override {
        return {std::max(leastWidthOf(0), leastWidthOf(1)), box_->minimumSize().height()};
    }

protected:
    bool event(QEvent* event) override {
        if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
            // The first row may hold a label that stretches, and is elided.
            const bool fits = leastWidthOf(0) + box_->spacing() + box_->itemAt(1)->sizeHint().width() <= width();
            box_->setDirection(fits ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
        }
        return QWidget::event(event);
    }

private:
    int leastWidthOf(int row) const { return box_->itemAt(row)->minimumSize().width(); }

    QBoxLayout* box_;
};

}  // namespace npuwb::ui
