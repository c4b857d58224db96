#include "core/tensor/table_reader.h"

#include <limits>

#include "core/base/strings.h"
#include "core/io/text_chunks.h"
#include "core/tensor/array_builder.h"
#include "core/tensor/printed_values.h"
#include "core/tensor/table_entries.h"
#include "core/tensor/table_layout.h"
#include "core/tensor/value_store.h"

namespace npuwb {
namespace {

/// A bad row near a quote, which may be only a part of a row with a cell of several lines.
struct FaultNearQuote : Error {
    explicit FaultNearQuote(const Error& error) : Error(error) {}
};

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
    /// The cells of the text columns, row by row, as views into the chunk.
    std::vector<std::string_view> texts;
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
        out_.texts.clear();
        out_.totals = {};
        out_.fault.reset();
        for (std::string_view rest = chunk_; !rest.empty() && !out_.fault;) {
            if (const std::string_view line = takeLine(rest); !isCommentOrBlank(line) || isRowOfText(line)) {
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

    /// A token can start with "#", and a transcript can be empty.
    bool isRowOfText(std::string_view line) {
        splitCells(line, layout_.dialect.separator, cells_);
        cells_.resize(std::max<std::size_t>(cells_.size(), 1), line);
        if (cells_.size() != layout_.isText.size() || !layout_.isText.front() || layout_.isList.front()) {
            return false;
        }
        for (std::size_t column = 0; column < cells_.size(); ++column) {
            if (layout_.isData[column] && !parseTableCell(cells_[column], layout_.dialect.decimalMark)) {
                return false;
            }
        }
        return true;
    }

    void parseRow(std::string_view line) {
        splitCells(line, layout_.dialect.separator, cells_);
        cells_.resize(std::max<std::size_t>(cells_.size(), 1), line);
        if (std::ranges::all_of(cells_, &std::string_view::empty) && !layout_.isOneText()) {
            ++out_.totals.emptyRows;
            out_.totals.rows += layout_.emptyRowsAreNan ? 1 : 0;
            out_.values.insert(out_.values.end(), layout_.emptyRowsAreNan ? dataColumns_ : 0,
                               std::numeric_limits<double>::quiet_NaN());
            return;
        }
        if (dataColumns_ > 0 && !layout_.isData.front() && !isDigit(line.front()) && isTotalLabel(cells_.front())) {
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
            } else if (layout_.isText[column]) {
                out_.texts.push_back(cells_[column]);
            } else if (layout_.isMargin[column] && !cells_[column].empty()) {
                fail(cells_[column],
                     msg("{} is in a column that is empty in the rows above. Remove it, or give the column a header.",
                         inQuotes(cells_[column])));
            }
        }
        if (isUneven && !allowsUnevenRows_) {
            fail(line, msg("the table is ragged: this row has {} cells, but the others have {}. If this is the last "
                           "row, the file may be truncated. Otherwise complete or remove the row.",
                           cells_.size(), width));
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
        const std::optional<double> value = parseTableCell(cell, layout_.dialect.decimalMark);
        if (!value) {
            return fail(cell, contains(cell, "...")
                                  ? lostValues()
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

/// Gathers the cells of one column of text or of printed lists.
class TextColumn {
public:
    TextColumn(const TableLayout& layout, std::size_t column)
        : key_(!layout.header.empty() && !layout.header[column].empty() ? layout.header[column]
               : layout.header.empty() || layout.isList[column]         ? unnamedColumnKey(column)
                                                                        : std::string(indexKey)),
          isList_(layout.isList[column]) {}

    void add(std::string_view cell, std::uint64_t offset) {
        std::string text(cell);
        for (std::size_t quote = 0; (quote = text.find("\"\"", quote)) != std::string::npos;) {
            text.erase(quote++, 1);
        }
        if (isList_) {
            lists_.addString(std::move(text), offset);
        } else {
            texts_.push_back(std::move(text));
        }
    }

    /// For lines of text: the end of the header's line, and blank lines after the last one.
    void dropOuterBlanks(bool hasHeader) {
        while (!texts_.empty() && texts_.back().empty()) {
            texts_.pop_back();
        }
        texts_.erase(texts_.begin(), texts_.begin() + (hasHeader && !texts_.empty() ? 1 : 0));
    }

    std::size_t size() const { return texts_.size(); }

    ArrayEntry finish(const Bytes& text, const std::shared_ptr<TextPlaces>& places) && {
        const Shape shape = {texts_.size()};
        ArrayEntry entry = isList_ ? std::move(lists_).finish(text, places, true).front()
                                   : entryOf("", textArray(shape, std::move(texts_)));
        entry.key = key_;
        return entry;
    }

private:
    std::string key_;
    bool isList_;
    ArrayBuilder lists_;
    std::vector<std::string> texts_;
};

TableColumns readColumns(const Bytes& text, const TableLayout& layout, const Job& job);

std::function<Array(const Job&)> matrixReading(const Bytes& text, const TableLayout& layout) {
    return [text, layout](const Job& job) {
        const std::optional<Array> matrix = readColumns(text, layout, job).matrix;
        return matrix ? *matrix : throw emptyFile(text->name());
    };
}

Array matrixOf(ValueStore values, const RowTotals& totals, const Bytes& text, const TableLayout& layout) {
    const std::size_t count = values.size();
    const Shape shape =
        totals.unevenRows || totals.rows == count ? Shape{count} : Shape{totals.rows, count / totals.rows};
    Array array{.tensor = std::move(values).toTensor(
                    shape, totals.hasFractions || layout.emptyRowsAreNan ? DType::Float64 : DType::Int64),
                .shapeIsFree = layout.dialect.separator == ' ' || shape.size() == 1,
                .fromText = true,
                .notes = layout.notes};
    std::vector<std::string> names;
    for (std::size_t column = 0; column < layout.header.size(); ++column) {
        if (layout.isData[column]) {
            names.push_back(layout.header[column].empty() ? unnamedColumnKey(column) : layout.header[column]);
        }
    }
    if (!names.empty() && !totals.unevenRows) {
        array.columnNames = shareTexts(std::move(names));
    }
    if (totals.hasSumRows) {
        array.notes.push_back(msg("The row of totals is not compared."));
    }
    if (totals.hasEmptyCells) {
        array.notes.push_back(msg("Empty cells are read as NaN."));
    }
    if (layout.emptyRowsAreNan) {
        array.notes.push_back(
            msg("Rows of empty cells ({}) are read as NaN, because the shape then matches the other side.",
                totals.emptyRows));
    } else if (totals.emptyRows > 0) {
        array.notes.push_back(msg("Rows of empty cells ({}) are skipped.", totals.emptyRows));
        TableLayout withNanRows = layout;
        withNanRows.emptyRowsAreNan = true;
        array.otherReadings.push_back(matrixReading(text, withNanRows));
    }
    return array;
}

TableColumns readColumns(const Bytes& text, const TableLayout& layout, const Job& job) {
    ValueStore values;
    std::vector<TextColumn> texts;
    for (std::size_t column = 0; column < layout.isText.size(); ++column) {
        if (layout.isText[column]) {
            texts.emplace_back(layout, column);
        }
    }
    RowTotals totals;
    const auto parse = [&](const TextChunk& chunk, ParsedRows& rows) { RowParser(layout, chunk.text, rows).run(); };
    const auto collect = [&](const TextChunk& chunk, const ParsedRows& rows) {
        if (rows.fault) {
            const Error error = errorAt(*text, chunk.offset + rows.fault->first, rows.fault->second);
            if (contains(chunk.text, "\"")) {
                throw FaultNearQuote(error);
            }
            throw Error(error);
        }
        if (chunk.offset == layout.dataOffset) {
            requireMemory(text->name(),
                          text->size() / chunk.text.size() *
                              (rows.values.size() * sizeof(double) + rows.texts.size() * 4 * sizeof(std::string)));
        }
        values.append(rows.values);
        for (std::size_t i = 0; i < rows.texts.size(); ++i) {
            texts[i % texts.size()].add(
                rows.texts[i], chunk.offset + static_cast<std::size_t>(rows.texts[i].data() - chunk.text.data()));
        }
        totals.add(rows.totals);
    };
    parseInChunks<ParsedRows>(*text, {.separators = layout.isOneText() ? "\n" : "\n\r", .start = layout.dataOffset},
                              job, parse, collect);
    if (layout.isOneText()) {
        texts.front().dropOuterBlanks(layout.dataOffset > 0);
        totals.rows = texts.front().size();
    }
    // One line of words is more likely an error message than a result.
    if (totals.rows == 0 || (values.size() == 0 && totals.rows == 1 && layout.header.empty())) {
        throw Error::in(
            text->name(),
            msg("the table is empty: no row below {} contains only numbers. Check that this is the prediction file.",
                inQuotes(trimmed(text->slice(0, 40)))));
    }
    TableColumns table{.scope = "table"};
    if (values.size() > 0) {
        table.matrix = matrixOf(std::move(values), totals, text, layout);
    }
    const auto places = std::make_shared<TextPlaces>();
    for (TextColumn& column : texts) {
        table.others.push_back(std::move(column).finish(text, places));
    }
    return table;
}

TableColumns readTableText(const Bytes& text, std::optional<Dialect> dialect, const Job& job) {
    const std::vector<TableLayout> layouts = detectTableLayouts(*text, dialect);
    TableColumns table = readColumns(text, layouts.front(), job);
    for (std::size_t i = 1; i < layouts.size() && table.matrix; ++i) {
        table.matrix->otherReadings.push_back(matrixReading(text, layouts[i]));
    }
    return table;
}

/// Blanks out the line ends inside quoted cells, which NumPy's long lists have. Says whether there were any.
class QuotedLineJoiner {
public:
    bool join(std::string& block) {
        bool hasJoined = false;
        for (char& c : block) {
            const bool isLineEnd = c == '\n' || c == '\r';
            if (c == '"' && (isInside_ || mayOpen_)) {
                isInside_ = !isInside_;
                mayOpen_ = true;
            } else if (isInside_ && isLineEnd) {
                c = ' ';
                hasJoined = true;
            } else {
                mayOpen_ = isLineEnd || c == ',' || c == ';' || c == '\t';
            }
        }
        return hasJoined;
    }

    bool isInsideQuotes() const { return isInside_; }

private:
    bool isInside_ = false;
    bool mayOpen_ = true;
};

/// Null if no cell has several lines, or if a quote never closes.
Bytes withCellsOnOneLine(const Bytes& text, const Job& job) {
    requireTextSize(text->name(), text->size());
    QuotedLineJoiner joiner;
    Spool joined(text->name());
    bool hasJoined = false;
    for (std::uint64_t offset = 0; offset < text->size(); offset += mebibyte) {
        job.throwIfCancelled();
        std::string block = text->slice(offset, mebibyte);
        hasJoined |= joiner.join(block);
        joined.append(block);
    }
    return hasJoined && !joiner.isInsideQuotes() ? joined.finish() : nullptr;
}

Bytes tabSeparated(const std::string& name, const SheetRows& rows) {
    const std::size_t width = std::ranges::max_element(rows, {}, &SheetRows::value_type::size)->size();
    requireMemory(name, 16 * width * rows.size());
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < width; ++column) {
            text += column == 0 ? "\"" : "\t\"";
            for (const char c : column < row.size() ? row[column] : "") {
                text.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
            }
            text += '"';
        }
        text += '\n';
    }
    return bytesInMemory(name, std::move(text));
}

}  // namespace

TensorFile readTableFile(const Bytes& text, const Job& job) {
    TensorFile file{.name = text->name(), .format = "text"};
    std::string head = text->slice(0, mebibyte);
    Bytes joined = QuotedLineJoiner().join(head) ? withCellsOnOneLine(text, job) : nullptr;
    try {
        addTable(file, readTableText(joined ? joined : text, std::nullopt, job));
    } catch (const FaultNearQuote&) {
        if (joined || !(joined = withCellsOnOneLine(text, job))) {
            throw;
        }
        addTable(file, readTableText(joined, std::nullopt, job));
    }
    return file;
}

TensorFile readSheetTables(const std::string& name, std::vector<Sheet> sheets, const Job& job) {
    std::erase_if(sheets,
                  [](const Sheet& sheet) { return std::ranges::all_of(sheet.rows, &SheetRows::value_type::empty); });
    TensorFile file{.name = name, .format = "xlsx"};
    for (const Sheet& sheet : sheets) {
        const std::string key = sheets.size() > 1 ? sheet.name : "";
        try {
            TableColumns table =
                readTableText(tabSeparated(name + ":" + sheet.name, sheet.rows), Dialect{'\t', '.'}, job);
            table.key = key;
            table.scope = sheet.name;
            addTable(file, std::move(table));
        } catch (const Error& error) {
            file.entries.push_back(
                {.key = key, .open = [error](const ArrayHints&, const Job&) -> Array { throw Error(error); }});
        }
    }
    return file;
}

}  // namespace npuwb
