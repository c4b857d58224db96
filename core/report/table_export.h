#pragma once

#include <string>

#include "core/report/output_file.h"
#include "core/report/table.h"

namespace npuwb {

/// UTF-8 with a byte order mark, without which Excel misreads Chinese. Numbers are in full precision.
std::string toCsv(const Table& table);

/// The bytes of an xlsx file. `path` is only named in errors.
std::string toWorkbook(const Table& table, const std::string& path);

/// Writes a workbook if the name ends in `.xlsx`, and CSV otherwise; either without secrets.
void saveTable(const Table& table, const OutputFile& file);

}  // namespace npuwb
