#pragma once

#include <string>
#include <vector>

#include "core/io/bytes.h"

namespace npuwb {

using SheetRows = std::vector<std::vector<std::string>>;

/// The first 64 columns of an xlsx file's first sheet, as text. Throws `Error` for anything else.
SheetRows readFirstSheet(const Bytes& workbook);

}  // namespace npuwb
