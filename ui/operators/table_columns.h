#pragma once

#include <algorithm>

#include "core/report/table.h"

namespace npuwb::ui {

/// For a pane that is narrower than a report. A title that the table does not have is ignored.
inline void dropColumn(Table& table, const Message& title) {
    const auto found = std::ranges::find(table.columns, title, &Column::title);
    if (found == table.columns.end()) {
        return;
    }
    for (std::vector<Cell>& row : table.rows) {
        row.erase(row.begin() + (found - table.columns.begin()));
    }
    table.columns.erase(found);
}

}  // namespace npuwb::ui
