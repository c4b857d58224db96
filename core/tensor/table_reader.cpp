#include "core/tensor/table_reader.h"

#include <limits>

#include "core/base/strings.h"
#include "core/base/text_converter.h"
#include "core/base/unicode.h"
#include "core/io/text_chunks.h"
#include "core/tensor/table_layout.h"
#include "core/tensor/value_store.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// The same for a name in UTF-8 and in GBK, so that the rows of two such tables match.
std::size_t rowIdOf(std::string_view name) {
    std::string bytes;
    // A short GBK name can be valid UTF-8 by chance. Both spellings then take one more pass, and end alike.
    for (int pass = 0; pass < 3 && characterCount(name) < name.size() && isUtf8(name); ++pass) {
        thread_local TextConverter toGbk("UTF-8", "GB18030");
        std::string converted;
        if (std::string_view rest = name; !toGbk.convert(rest, converted)) {
            break;
        }
        name = bytes = std::move(converted);
    }
    return std::hash<std::string_view>()(name);
}

struct RowTotals {
    std::size_t rows = 0;
    std::size_t emptyRows = 0;
    bool unevenRows = false;
    bool hasFractions = false;
    bool hasEmptyCells = false;
    bool hasSumRows = false;

    void add(const RowTotals& other) {
        rows += other.rows;
        emptyRows += other.emptyRows;
        unevenRows |= other.unevenRows;
        hasFractions |= other.hasFractions;
        hasEmptyCells |= other.hasEmptyCells;
        hasSumRows |= other.hasSumRows;
    }
};

struct ParsedRows {
    std::vector<double> values;
    std::vector<std::size_t> rowIds;
    RowTotals totals;
    /// The first fault, by its offset in the chunk. It is thrown in file order.
    std::optional<std::pair<std::size_t, Message>> fault;
};

class RowParser {
public:
    RowParser(const TableLayout& layout, std::string_view chunk, ParsedRows& out)
        : layout_(layout),
          chunk_(chunk),
          out_(out),
          dataColumns_(static_cast<std::size_t>(std::ranges::count(layout.isData, true))),
          allowsUnevenRows_(layout.dialect.separator == ' ' && dataColumns_ == layout.isData.size()) {}

    void run() {
        out_.values.clear();
        out_.rowIds.clear();
        out_.totals = {};
        out_.fault.reset();
        for (std::string_view rest = chunk_; !rest.empty() && !out_.fault;) {
            if (const std::string_view line = takeLine(rest); !isCommentOrBlank(line)) {
                parseRow(line);
            }
        }
    }

private:
    void fail(std::string_view place, const Message& problem) {
        if (!out_.fault) {
            out_.fault = {static_cast<std::size_t>(place.data() - chunk_.data()), problem};
        }
    }

    void parseRow(std::string_view line) {
        splitCells(line, layout_.dialect.separator, cells_);
        if (std::ranges::all_of(cells_, &std::string_view::empty)) {
            ++out_.totals.emptyRows;
            out_.totals.rows += layout_.emptyRowsAreNan ? 1 : 0;
            out_.values.insert(out_.values.end(), layout_.emptyRowsAreNan ? dataColumns_ : 0,
                               std::numeric_limits<double>::quiet_NaN());
            return;
        }
        if (!layout_.isData.front() && !isDigit(line.front()) && isTotalLabel(cells_.front())) {
            out_.totals.hasSumRows = true;
            return;
        }
        fitToMargins();
        const std::size_t width = layout_.isData.size();
        const bool isUneven = cells_.size() != width;
        for (std::size_t column = 0; column < cells_.size() && column < (allowsUnevenRows_ ? cells_.size() : width);
             ++column) {
            if (column >= width || layout_.isData[column]) {
                addCell(cells_[column]);
            } else if (layout_.isMargin[column] && !cells_[column].empty()) {
                fail(cells_[column], msg("{} stands in a column that is empty in the rows above. Remove it, or give "
                                         "the column a header.",
                                         inQuotes(cells_[column])));
            }
        }
        if (isUneven && !allowsUnevenRows_) {
            fail(line, msg("the table is ragged: this row has {} cells, but the others have {}. If it is the last one, "
                           "the file may be truncated; otherwise complete or remove the row.",
                           cells_.size(), width));
        }
        if (layout_.idColumn && *layout_.idColumn < cells_.size()) {
            out_.rowIds.push_back(rowIdOf(cells_[*layout_.idColumn]));
        }
        out_.totals.unevenRows |= isUneven;
        ++out_.totals.rows;
    }

    /// Spreadsheets write the separators after the last value on some rows and not on others.
    void fitToMargins() {
        const std::size_t width = layout_.isData.size();
        while (cells_.size() > width && cells_.back().empty()) {
            cells_.pop_back();
        }
        while (cells_.size() < width && layout_.isMargin[cells_.size()]) {
            cells_.emplace_back();
        }
    }

    void addCell(std::string_view cell) {
        const std::optional<double> value = parseCell(cell, layout_.dialect.decimalMark);
        if (!value) {
            return fail(cell, contains(cell, "...")
                                  ? msg("NumPy printed \"...\" in place of most values, so they are lost. Save the "
                                        "array with np.save, or as JSON after .tolist().")
                                  : msg("{} is not a number. Keep only plain numbers below the header: no units, "
                                        "totals or thousands separators.",
                                        inQuotes(cell)));
        }
        out_.values.push_back(*value);
        out_.totals.hasEmptyCells |= cell.empty();
        out_.totals.hasFractions = out_.totals.hasFractions || !isAllDigits(cell.substr(cell.starts_with('-') ? 1 : 0));
    }

    const TableLayout& layout_;
    std::string_view chunk_;
    ParsedRows& out_;
    std::size_t dataColumns_;
    bool allowsUnevenRows_;
    std::vector<std::string_view> cells_;
};

Array readTable(const Bytes& text, const TableLayout& layout, const Job& job) {
    ValueStore values;
    std::vector<std::size_t> rowIds;
    RowTotals totals;
    const auto parse = [&](const TextChunk& chunk, ParsedRows& rows) { RowParser(layout, chunk.text, rows).run(); };
    const auto collect = [&](const TextChunk& chunk, const ParsedRows& rows) {
        if (rows.fault) {
            throw errorAt(*text, chunk.offset + rows.fault->first, rows.fault->second);
        }
        if (chunk.offset == layout.dataOffset) {
            requireMemory(text->name(), text->size() / chunk.text.size() * rows.values.size() * sizeof(double));
        }
        values.append(rows.values);
        rowIds.insert(rowIds.end(), rows.rowIds.begin(), rows.rowIds.end());
        totals.add(rows.totals);
    };
    parseInChunks<ParsedRows>(*text, {.separators = "\n\r", .start = layout.dataOffset}, job, parse, collect);
    if (values.size() == 0) {
        throw Error::in(
            text->name(),
            msg("it is empty of numbers: no row below {} holds only numbers. Check that this is the prediction file.",
                inQuotes(trimmed(text->slice(0, 40)))));
    }

    const std::size_t count = values.size();
    const Shape shape =
        totals.unevenRows || totals.rows == count ? Shape{count} : Shape{totals.rows, count / totals.rows};
    Array array{.tensor = std::move(values).toTensor(
                    shape, totals.hasFractions || layout.emptyRowsAreNan ? DType::Float64 : DType::Int64),
                .shapeIsFree = layout.dialect.separator == ' ' || shape.size() == 1,
                .fromText = true,
                .notes = layout.notes};
    for (std::size_t column = 0; column < layout.header.size(); ++column) {
        if (layout.isData[column]) {
            array.columnNames.push_back(layout.header[column]);
        }
    }
    if (rowIds.size() == totals.rows) {
        array.rowIds = std::make_shared<const std::vector<std::size_t>>(std::move(rowIds));
    }
    if (totals.hasSumRows) {
        array.notes.push_back(msg("The row of totals is not compared."));
    }
    if (totals.hasEmptyCells) {
        array.notes.push_back(msg("Empty cells are read as NaN."));
    }
    if (layout.emptyRowsAreNan) {
        array.notes.push_back(msg("Rows of empty cells ({}) are read as NaN, since that gives the other side's shape.",
                                  totals.emptyRows));
    } else if (totals.emptyRows > 0) {
        array.notes.push_back(msg("Rows of empty cells ({}) are skipped.", totals.emptyRows));
        TableLayout withNanRows = layout;
        withNanRows.emptyRowsAreNan = true;
        array.otherReadings.emplace_back(
            [text, withNanRows](const Job& later) { return readTable(text, withNanRows, later); });
    }
    return array;
}

Array withShapeHint(Array array, const std::string& file, const std::optional<Shape>& shape) {
    if (!array.shapeIsFree || !shape) {
        return array;
    }
    if (elementCount(*shape) != array.tensor.count()) {
        throw Error::in(file, msg("it has {} values, but the shape {} needs {}. Check --shape.", array.tensor.count(),
                                  formatShape(*shape), elementCount(*shape)));
    }
    array.tensor = array.tensor.reshaped(*shape);
    array.shapeIsFree = false;
    return array;
}

}  // namespace

TensorFile readTableFile(const Bytes& text, const Job& job) {
    const std::vector<TableLayout> layouts = detectTableLayouts(*text);
    Array table = readTable(text, layouts.front(), job);
    for (std::size_t i = 1; i < layouts.size(); ++i) {
        table.otherReadings.emplace_back(
            [text, other = layouts[i]](const Job& later) { return readTable(text, other, later); });
    }
    TensorFile file{.name = text->name(), .format = "text"};
    file.entries.push_back({.open = [table, name = text->name()](const ArrayHints& hints, const Job&) {
        return withShapeHint(table, name, hints.shape);
    }});
    for (std::size_t column = 0; column < table.columnNames.size() && table.tensor.shape().size() == 2; ++column) {
        const auto open = [tensor = table.tensor, rowIds = table.rowIds, column](const ArrayHints&, const Job&) {
            return Array{.tensor = columnOf(tensor, column), .fromText = true, .rowIds = rowIds};
        };
        if (!table.columnNames[column].empty()) {
            file.entries.push_back(
                {.key = table.columnNames[column], .depth = 1, .kind = ArrayEntry::Kind::Other, .open = open});
        }
    }
    return file;
}

}  // namespace npuwb
