#pragma once

#include "core/report/document.h"

// Prepares blocks for a printed report.
namespace npuwb {

/// Without hints for the window, and without a chart that it has shown already.
Document forPaper(Document document);

/// Cuts the middle out of each name, path or other user text that is over `mostBytes`. Mask secrets first, because a
/// cut secret is not recognised.
Blocks withShortTexts(Blocks blocks, std::size_t mostBytes);

/// If `isSo`, marks these blocks, from their first heading on, as free of emulated and synthetic data.
Blocks needingNoStamp(Blocks blocks, bool isSo = true);

/// Removes the passing rows from each table that follows one of these headings, and returns them as tables. If a table
/// loses its last row, its heading is removed too.
std::vector<Table> takePassingRows(Blocks& blocks, const std::vector<Message>& headings);

/// Drops the columns in which no cell has a text or a value.
Table withoutEmptyColumns(Table table);

}  // namespace npuwb
