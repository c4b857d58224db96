#pragma once

#include "core/report/document.h"

// What makes blocks fit for a printed report.
namespace npuwb {

/// Without hints for the window, and without a chart that it has shown already.
Document forPaper(Document document);

/// Cuts the middle out of each name, path or other text of the user's that is over `mostBytes`. Mask secrets first,
/// since part of one is not known as a secret.
Blocks withShortTexts(Blocks blocks, std::size_t mostBytes);

/// Says of these blocks, from their first heading on, that none holds emulated or synthetic data, if `isSo`.
Blocks needingNoStamp(Blocks blocks, bool isSo = true);

/// Takes the rows that pass out of each table that follows one of these headings, and gives those tables. A heading
/// goes with its table's last row.
std::vector<Table> takePassingRows(Blocks& blocks, const std::vector<Message>& headings);

/// Drops the columns in which no cell has a text or a value.
Table withoutEmptyColumns(Table table);

}  // namespace npuwb
