#include "core/report/table_export.h"

#include <xlsxwriter.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

std::string exportedText(const Cell& cell) {
    return cell.isNumber() ? cell.exact() : maskSecrets(cell.exact());
}

/// The library would silently drop what does not fit in a sheet.
void requireSheetSize(const Table& table, const std::string& path) {
    constexpr std::size_t longestCell = 32767;
    const auto isTooLong = [](const Cell& cell) {
        return !cell.isNumber() && characterCount(exportedText(cell)) > longestCell;
    };
    if (table.rows.size() >= LXW_ROW_MAX || table.columns.size() > LXW_COL_MAX ||
        std::ranges::any_of(table.rows, [&](const auto& row) { return std::ranges::any_of(row, isTooLong); })) {
        throw Error::in(path,
                        msg("the table is over a sheet's limit of {} rows, {} columns or {} characters in a cell. "
                            "Save it as CSV instead.",
                            formatCount(LXW_ROW_MAX), formatCount(LXW_COL_MAX), formatCount(longestCell)));
    }
}

void fillSheet(lxw_workbook* workbook, const Table& table) {
    lxw_worksheet* sheet = workbook_add_worksheet(workbook, nullptr);
    lxw_format* bold = workbook_add_format(workbook);
    format_set_bold(bold);
    worksheet_freeze_panes(sheet, 1, 0);
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const auto column = static_cast<lxw_col_t>(index);
        worksheet_set_column(sheet, column, column, table.columns[index].align == Align::Left ? 28 : 16, nullptr);
        worksheet_write_string(sheet, 0, column, table.columns[index].title.text().c_str(), bold);
        for (lxw_row_t row = 0; row < table.rows.size(); ++row) {
            const Cell& cell = table.rows[row][index];
            // The library would write NaN and Inf as numbers, which no reader accepts.
            if (cell.isNumber() && std::isfinite(*cell.value)) {
                worksheet_write_number(sheet, row + 1, column, *cell.value, nullptr);
            } else {
                worksheet_write_string(sheet, row + 1, column, exportedText(cell).c_str(), nullptr);
            }
        }
    }
}

}  // namespace

std::string toWorkbook(const Table& table, const std::string& path) {
    requireSheetSize(table, path);
    const TemporaryFolder scratch;
    const std::string draft = scratch.path("table.xlsx");
    lxw_workbook* workbook = workbook_new(draft.c_str());
    if (workbook == nullptr) {
        throw std::bad_alloc();
    }
    fillSheet(workbook, table);
    if (const lxw_error status = workbook_close(workbook); status != LXW_NO_ERROR) {
        throw Error::in(path,
                        msg("cannot create the workbook: {} Save the table as CSV instead.", lxw_strerror(status)));
    }
    return readFile(draft);
}

std::string toCsv(const Table& table) {
    std::vector<std::string> cells;
    cells.reserve(table.columns.size());
    for (const Column& column : table.columns) {
        cells.push_back(csvText(column.title.text()));
    }
    std::string csv = "\xEF\xBB\xBF" + join(cells, ",") + "\r\n";
    for (const std::vector<Cell>& row : table.rows) {
        cells.clear();
        for (const Cell& cell : row) {
            cells.push_back(csvText(exportedText(cell)));
        }
        csv += join(cells, ",") + "\r\n";
    }
    return csv;
}

void saveTable(const Table& table, const OutputFile& file) {
    file.write(fileExtension(file.path()) == ".xlsx" ? toWorkbook(table, file.path()) : toCsv(table));
}

}  // namespace npuwb
