#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/io/bytes.h"

namespace npuwb {

using SheetRows = std::vector<std::vector<std::string>>;

struct Sheet {
    std::string name;
    SheetRows rows;
};

struct SheetBounds {
    std::size_t sheets = std::numeric_limits<std::size_t>::max();
    std::size_t columns = std::numeric_limits<std::size_t>::max();
};

/// The cells of an xlsx file, as text. Another zip archive has no sheets.
std::vector<Sheet> readSheets(const Bytes& workbook, SheetBounds bounds = {});

/// The first 64 columns of an xlsx file's first sheet, as text. Throws `Error` for anything else.
SheetRows readFirstSheet(const Bytes& workbook);

}  // namespace npuwb
