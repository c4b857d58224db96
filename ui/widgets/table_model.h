#pragma once

#include <QAbstractTableModel>

#include <vector>

#include "core/report/table.h"

namespace npuwb::ui {

QString shownTextOf(const Cell& cell);

/// Sorts and filters a `Table`. Sorting is by raw value, with NaN as the largest.
class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the sort order and the filter.
    void setTable(Table table);
    void setFilter(const QString& text);
    void sort(int column, Qt::SortOrder order) override;

    const Table& table() const { return table_; }
    /// The rows shown, in the order shown.
    Table shownTable() const;
    const Cell& cellAt(const QModelIndex& index) const;
    std::size_t sourceRow(int row) const { return rows_.at(static_cast<std::size_t>(row)); }
    /// -1 if the filter hides it.
    int shownRow(std::size_t sourceRow) const;
    bool isFiltered() const { return !filter_.isEmpty(); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void chooseRows();

    Table table_;
    std::vector<std::size_t> rows_;
    QString filter_;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
};

}  // namespace npuwb::ui
