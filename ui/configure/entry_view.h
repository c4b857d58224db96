#pragma once

#include <QStyledItemDelegate>
#include <QWidget>

#include "core/adapter/api_search.h"
#include "core/report/document.h"

class QLabel;

namespace npuwb::ui {

class BlocksView;

/// One entry of the reference in full.
class EntryView : public QWidget {
public:
    EntryView();

    void display(const ApiEntry& entry, Blocks notes = {});

private:
    QLabel* name_;
    QLabel* subtitle_;
    QLabel* summary_;
    BlocksView* details_;
};

/// Paints an entry in a list: its name and its origin above its summary.
class EntryDelegate : public QStyledItemDelegate {
public:
    static constexpr int originRole = Qt::UserRole;
    static constexpr int summaryRole = Qt::AccessibleDescriptionRole;

    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

}  // namespace npuwb::ui
