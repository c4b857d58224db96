#include "ui/widgets/table_model.h"

#include <cmath>

#include "core/base/strings.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

bool isLess(const Cell& left, const Cell& right) {
    if (!left.value && !right.value) {
        return naturalLess(left.text.text(), right.text.text());
    }
    const auto rank = [](const Cell& cell) {
        return !cell.value               ? std::pair(0, 0.0)
               : std::isnan(*cell.value) ? std::pair(2, 0.0)
                                         : std::pair(1, *cell.value);
    };
    return rank(left) < rank(right);
}

int alignmentOf(const Column& column) {
    return static_cast<int>(Qt::AlignVCenter | (column.align == Align::Left ? Qt::AlignLeft : Qt::AlignRight));
}

}  // namespace

QString shownTextOf(const Cell& cell) {
    return cell.text.empty() ? toQt(cell.display()) : toQt(cell.text);
}

void TableModel::setTable(Table table) {
    beginResetModel();
    table_ = std::move(table);
    chooseRows();
    endResetModel();
}

void TableModel::setFilter(const QString& text) {
    filter_ = text.trimmed();
    beginResetModel();
    chooseRows();
    endResetModel();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column;
    sortOrder_ = order;
    setFilter(filter_);
}

void TableModel::chooseRows() {
    rows_.clear();
    const auto matches = [this](const Cell& cell) { return shownTextOf(cell).contains(filter_, Qt::CaseInsensitive); };
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
        if (filter_.isEmpty() || std::ranges::any_of(table_.rows[row], matches)) {
            rows_.push_back(row);
        }
    }
    if (sortColumn_ < 0 || sortColumn_ >= columnCount()) {
        return;
    }
    const auto cellOf = [this](std::size_t row) -> const Cell& {
        return table_.rows[row][static_cast<std::size_t>(sortColumn_)];
    };
    std::ranges::stable_sort(
        rows_,
        [this](const Cell& a, const Cell& b) { return sortOrder_ == Qt::AscendingOrder ? isLess(a, b) : isLess(b, a); },
        cellOf);
}

Table TableModel::shownTable() const {
    Table shown{table_.columns};
    for (const std::size_t row : rows_) {
        shown.rows.push_back(table_.rows[row]);
    }
    return shown;
}

const Cell& TableModel::cellAt(const QModelIndex& index) const {
    return table_.rows[sourceRow(index.row())].at(static_cast<std::size_t>(index.column()));
}

int TableModel::shownRow(std::size_t sourceRow) const {
    const auto found = std::ranges::find(rows_, sourceRow);
    return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Cell& cell = cellAt(index);
    switch (role) {
    case Qt::DisplayRole: return shownTextOf(cell);
    case Qt::ToolTipRole:
        return toolTipOf(!cell.hint.empty() ? toQt(cell.hint) : cell.value ? toQt(cell.exact()) : shownTextOf(cell));
    case Qt::TextAlignmentRole: return alignmentOf(table_.columns[static_cast<std::size_t>(index.column())]);
    default: return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const Column& column = table_.columns[static_cast<std::size_t>(section)];
    switch (role) {
    case Qt::DisplayRole:
        return QString(section != sortColumn_ ? "" : sortOrder_ == Qt::AscendingOrder ? "↑" : "↓") + toQt(column.title);
    case Qt::ToolTipRole: return toolTipOf(toQt(column.hint));
    case Qt::TextAlignmentRole: return alignmentOf(column);
    default: return {};
    }
}

}  // namespace npuwb::ui
