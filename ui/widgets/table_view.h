#pragma once

#include <QTableView>

#include <optional>

#include "core/base/error.h"
#include "ui/widgets/table_model.h"

namespace npuwb::ui {

/// The one table: sortable, filterable, copied in full precision, and exported as CSV or a workbook.
class TableView : public QTableView {
    Q_OBJECT

public:
    TableView();

    /// Keeps the current row where it still exists.
    void setTable(Table table);
    void setFilter(const QString& text);
    /// Shown instead of an empty table.
    void setEmptyText(const QString& text) { emptyText_ = text; }
    /// Its cells get a chevron, to show that a click opens a menu.
    void setMenuColumn(int column) { menuColumn_ = column; }
    int menuColumn() const { return menuColumn_; }

    const TableModel& tableModel() const { return *model_; }
    /// Rows are those of the `Table`, whatever the order shown.
    std::optional<std::size_t> currentRow() const { return currentRow_; }
    void setCurrentRow(std::size_t row);
    /// Makes it just as tall as its rows, up to this many.
    void showRowsUpTo(int most);

    void copySelection() const;
    void exportTable();

Q_SIGNALS:
    void currentRowChanged(std::size_t row);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void measureColumns();
    void fitColumns();
    void fitHeight();
    void cycleSort(int column);

    TableModel* model_;
    std::vector<int> naturalWidths_;
    std::optional<std::size_t> currentRow_;
    QString emptyText_;
    int menuColumn_ = -1;
    int mostRowsShown_ = 0;
    int sortColumn_ = -1;
    int sortClicks_ = 0;
};

}  // namespace npuwb::ui
