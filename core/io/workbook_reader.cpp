#include "core/io/workbook_reader.h"

#include <pugixml.hpp>

#include <algorithm>
#include <deque>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/io/zip_archive.h"

namespace npuwb {
namespace {

class WorkbookParts {
public:
    explicit WorkbookParts(const Bytes& file) : name_(file->name()), archive_(file) {}

    /// An empty document if the part is missing.
    pugi::xml_document load(const std::string& part) {
        pugi::xml_document document;
        const auto member = std::ranges::find(archive_.members(), part, &ZipArchive::Member::name);
        if (member == archive_.members().end()) {
            return document;
        }
        count(member->size);
        // The document points into the text, and keeps each cell's value in the cell's own node.
        std::string& xml = texts_.emplace_back(archive_.unpack(*member, {})->slice(0, member->size));
        if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_default | pugi::parse_embed_pcdata)) {
            throw Error::in(name_, msg("its part {} is damaged. Copy the workbook again.", part));
        }
        return document;
    }

    /// Counts bytes against the size limit. A shared string counts each time that it is used.
    void count(std::uint64_t bytes) {
        if (bytes > limits::workbookBytes - unpacked_) {
            throw Error::in(
                name_, msg("the unpacked workbook is larger than the limit of {}. Check that this is the right file.",
                           formatBytes(limits::workbookBytes)));
        }
        unpacked_ += bytes;
    }

private:
    std::string name_;
    ZipArchive archive_;
    std::deque<std::string> texts_;
    std::uint64_t unpacked_ = 0;
};

/// Formatted text is split into runs.
std::string textOf(const pugi::xml_node& string) {
    std::string text = string.child_value("t");
    for (const pugi::xml_node& run : string.children("r")) {
        text += run.child_value("t");
    }
    return text;
}

/// "C7" is column 2. Empty cells are left out of the file, so a cell's place cannot be counted.
std::optional<std::size_t> columnOf(std::string_view reference) {
    std::size_t column = 0;
    for (std::size_t i = 0;
         i < std::min<std::size_t>(reference.size(), 3) && reference[i] >= 'A' && reference[i] <= 'Z'; ++i) {
        column = column * 26 + static_cast<std::size_t>(reference[i] - 'A' + 1);
    }
    return column == 0 ? std::nullopt : std::optional(column - 1);
}

SheetRows rowsOfSheet(const pugi::xml_node& sheet, const std::vector<std::string>& shared, std::size_t mostColumns,
                      WorkbookParts& parts) {
    SheetRows rows;
    for (const pugi::xml_node& row : sheet.child("sheetData").children("row")) {
        // Empty rows are left out of the file too.
        const std::size_t number = std::max<std::size_t>(row.attribute("r").as_uint(), rows.size() + 1);
        parts.count((number - rows.size()) * sizeof(SheetRows::value_type));
        rows.resize(number);
        std::vector<std::string>& cells = rows.back();
        cells.reserve(number > 1 ? rows[number - 2].size() : 0);
        for (const pugi::xml_node& cell : row.children("c")) {
            const std::size_t column = columnOf(cell.attribute("r").value()).value_or(cells.size());
            if (column >= mostColumns) {
                break;
            }
            const std::string_view type = cell.attribute("t").value();
            const pugi::xml_text value = cell.child("v").text();
            const std::size_t index = type == "s" ? value.as_ullong() : 0;
            const std::size_t newCells = column + 1 - std::min(cells.size(), column + 1);
            parts.count(newCells * sizeof(std::string) +
                        (type == "s" && index < shared.size() ? shared[index].size() : 0));
            cells.resize(cells.size() + newCells);
            cells[column] = type == "s"           ? (index < shared.size() ? shared[index] : "")
                            : type == "inlineStr" ? textOf(cell.child("is"))
                                                  : value.get();
        }
    }
    return rows;
}

}  // namespace

std::vector<Sheet> readSheets(const Bytes& workbook, SheetBounds bounds) {
    WorkbookParts parts(workbook);
    std::vector<std::string> shared;
    const pugi::xml_document strings = parts.load("xl/sharedStrings.xml");
    for (const pugi::xml_node& string : strings.child("sst").children("si")) {
        shared.push_back(textOf(string));
    }
    const pugi::xml_document index = parts.load("xl/workbook.xml");
    const pugi::xml_document links = parts.load("xl/_rels/workbook.xml.rels");
    std::vector<Sheet> sheets;
    for (const pugi::xml_node& entry : index.child("workbook").child("sheets").children("sheet")) {
        if (sheets.size() == bounds.sheets) {
            break;
        }
        const std::string target = links.child("Relationships")
                                       .find_child_by_attribute("Id", entry.attribute("r:id").value())
                                       .attribute("Target")
                                       .value();
        const pugi::xml_document part = parts.load(target.starts_with('/') ? target.substr(1) : "xl/" + target);
        if (!part.child("worksheet").empty()) {
            sheets.push_back(
                {entry.attribute("name").value(), rowsOfSheet(part.child("worksheet"), shared, bounds.columns, parts)});
        } else if (part.child("chartsheet").empty()) {
            throw Error::in(workbook->name(), msg("its part {} is damaged. Copy the workbook again.", target));
        }
    }
    return sheets;
}

SheetRows readFirstSheet(const Bytes& workbook) {
    std::vector<Sheet> sheets = isZip(*workbook) ? readSheets(workbook, {1, 64}) : std::vector<Sheet>();
    if (sheets.empty()) {
        throw Error::in(workbook->name(),
                        msg("this is not an xlsx workbook. Choose the vendor's API support list, or save it as xlsx."));
    }
    SheetRows& rows = sheets.front().rows;
    rows.erase(rows.begin(), std::ranges::find_if_not(rows, &SheetRows::value_type::empty));
    return std::move(rows);
}

}  // namespace npuwb
