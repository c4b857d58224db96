#pragma once

#include <QBoxLayout>
#include <QSplitter>

#include "ui/widgets/controls.h"

namespace npuwb::ui {

/// `firstShare` is in per cent.
inline QSplitter* splitBetween(Qt::Orientation orientation, QWidget* first, QWidget* second, int firstShare) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(8);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({100 * firstShare, 100 * (100 - firstShare)});
    return splitter;
}

/// A card with a row of widgets above its content; null stands for the stretch in that row.
inline QFrame* titledCard(const std::vector<QWidget*>& top, QWidget* content) {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 2, 3, 2);
    row->setSpacing(6);
    row->addStrut(ComboBox().sizeHint().height());
    for (QWidget* widget : top) {
        widget == nullptr ? row->addStretch() : row->addWidget(widget);
    }
    QFrame* card = makeCard("card", 3);
    layoutOf(card)->setSpacing(0);
    layoutOf(card)->addLayout(row);
    layoutOf(card)->addWidget(content, 1);
    return card;
}

}  // namespace npuwb::ui
