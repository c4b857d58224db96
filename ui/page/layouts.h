#pragma once

#include <QBoxLayout>
#include <QScrollArea>

#include "ui/widgets/controls.h"
#include "ui/widgets/fitting_row.h"

namespace npuwb::ui {

struct Gap {
    int pixels = 0;
};

/// A widget or a layout with its stretch factor. `nullptr` stands for empty space that stretches.
struct BoxItem {
    BoxItem(QWidget* one, int factor = 0) : widget(one), stretch(factor) {}
    BoxItem(QLayout* one, int factor = 0) : layout(one), stretch(factor) {}
    BoxItem(Gap one) : gap(one) {}
    BoxItem(std::nullptr_t) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    Gap gap;
    int stretch = 0;
};

inline QBoxLayout* filledBox(QBoxLayout* box, std::initializer_list<BoxItem> items, int spacing, QMargins margins) {
    box->setContentsMargins(margins);
    box->setSpacing(spacing);
    for (const BoxItem& item : items) {
        item.widget != nullptr   ? box->addWidget(item.widget, item.stretch)
        : item.layout != nullptr ? box->addLayout(item.layout, item.stretch)
        : item.gap.pixels > 0    ? box->addSpacing(item.gap.pixels)
                                 : box->addStretch();
    }
    return box;
}

/// A `spacing` of -1 is that of the parent.
inline QBoxLayout* rowOf(std::initializer_list<BoxItem> items, int spacing = -1, QMargins margins = {}) {
    return filledBox(new QHBoxLayout, items, spacing, margins);
}

/// Its buttons lose their text where room is short.
inline QBoxLayout* fittingRowOf(std::initializer_list<BoxItem> items, int spacing = -1, QMargins margins = {}) {
    return filledBox(new FittingRow, items, spacing, margins);
}

inline QBoxLayout* columnOf(std::initializer_list<BoxItem> items, int spacing = -1, QMargins margins = {}) {
    return filledBox(new QVBoxLayout, items, spacing, margins);
}

inline QWidget* paneOf(QLayout* layout) {
    auto* pane = new QWidget;
    pane->setLayout(layout);
    return pane;
}

inline QScrollArea* scrollingPaneOf(QLayout* layout) {
    QWidget* content = paneOf(layout);
    setRole(content, "plain");
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setWidget(content);
    return area;
}

}  // namespace npuwb::ui
