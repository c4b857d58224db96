#include "core/tensor/table_layout.h"

#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/tensor/key_words.h"
#include "core/tensor/printed_values.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {
namespace {

using Cells = std::vector<std::string_view>;
using TextLines = std::vector<std::string_view>;

constexpr std::size_t sampledLines = 200;

/// The start of a text, long enough to hold a few whole lines.
std::string readHead(const ByteSource& text) {
    for (std::uint64_t size = mebibyte / 4;; size *= 4) {
        std::string head = text.slice(0, size);
        if (head.size() == text.size()) {
            return head;
        }
        const auto lineEnds = std::ranges::count_if(head, [](char c) { return c == '\n' || c == '\r'; });
        // Cutting a line short loses nothing but its width, and only blank-separated text has lines this long.
        if (lineEnds >= 16 || size >= 16 * mebibyte) {
            return head.erase(std::min(head.size(), head.find_last_of(lineEnds > 0 ? "\r\n" : " \t,;")));
        }
    }
}

bool isEmptyRow(std::string_view line) {
    return line.find_first_not_of(",;|\t\" ") == std::string_view::npos;
}

bool isFractional(std::string_view cell, char decimalMark) {
    const std::optional<double> value = parseTableCell(cell, decimalMark);
    return value && std::isfinite(*value) && cell.find_first_of(".,eE") != std::string_view::npos &&
           std::ranges::any_of(cell, isDigit);
}

bool isPrintedList(std::string_view cell) {
    if (!isPrintedValue(cell) || parsePrintedNumber(cell)) {
        return false;
    }
    const std::string plain = withoutPrintWrappers(std::string(cell));
    return trimmed(plain).ends_with(']') &&
           plain.find_first_not_of("[] \t0123456789.+-eEnaifTruFls") == std::string::npos;
}

/// A separator that gives each row the same cells, none of which is several numbers. It keeps "img 7" in one piece.
std::optional<Dialect> evenDialectOf(const TextLines& body) {
    Cells cells;
    for (const Dialect dialect : {Dialect{'\t', '.'}, {'\t', ','}, {';', '.'}, {';', ','}, {'|', '.'}, {',', '.'}}) {
        const auto isWhole = [&](std::string_view cell) {
            return parseCell(cell, dialect.decimalMark) ||
                   cell.find_first_not_of("0123456789.,;+-eE \t|\"") != std::string_view::npos;
        };
        splitCells(body.front(), dialect.separator, cells);
        const std::size_t width = cells.size();
        if (width > 1 && std::ranges::all_of(body, [&](std::string_view line) {
                splitCells(line, dialect.separator, cells);
                return cells.size() == width && std::ranges::all_of(cells, isWhole);
            })) {
            return dialect;
        }
    }
    return std::nullopt;
}

/// Lines that neither start nor end with a number: sentences, labels or printed lists.
bool areWholeLines(const TextLines& body, Dialect dialect) {
    Cells cells;
    return 2 * std::ranges::count_if(
                   body,
                   [&](std::string_view line) {
                       splitCells(line, dialect.separator, cells);
                       return std::ranges::none_of(std::array{cells.front(), cells.back()}, [&](std::string_view cell) {
                           return cell.find_first_not_of("0123456789.,;'%+-eE") == std::string_view::npos ||
                                  parseCell(cell, dialect.decimalMark);
                       });
                   }) >
           std::ssize(body);
}

Dialect dialectOf(const TextLines& body) {
    if (const std::optional<Dialect> even = evenDialectOf(body)) {
        return *even;
    }
    const Dialect likeliest = sniffDialect(body);
    return areWholeLines(body, likeliest) ? Dialect{'\n', '.'} : likeliest;
}

/// Works out the layout of sampled lines under one dialect.
class LayoutFinder {
public:
    LayoutFinder(std::string_view head, const TextLines& lines, Dialect dialect)
        : head_(head), lines_(lines), dialect_(dialect), rows_(lines.size()) {
        for (std::size_t i = 0; i < lines.size(); ++i) {
            splitCells(lines[i], dialect.separator, rows_[i]);
        }
        studyBody();
        firstData_ = findFirstDataRow();
    }

    std::vector<TableLayout> layouts() const {
        std::vector<TableLayout> all = layoutsByHeader();
        // An empty column with a name is either all NaN or not meant as data.
        TableLayout narrower = all.front();
        for (std::size_t column = 0; column < width_; ++column) {
            if (narrower.isData[column] &&
                allCells(firstData_, column, [](std::string_view cell) { return cell.empty(); })) {
                narrower.isData[column] = false;
                narrower.isMargin[column] = true;
                narrower.notes.push_back(msg("Column {} is empty and is not compared.", column + 1));
            }
        }
        if (narrower.isData != all.front().isData) {
            all.push_back(narrower);
        }
        if (all.front().header.empty() && startsWithRowNumbers()) {
            TableLayout indexed = all.front();
            indexed.isData.front() = false;
            indexed.notes.push_back(msg("Column {} is an index and is not compared.", 1));
            all.insert(all.begin(), indexed);
        }
        return all;
    }

private:
    std::vector<TableLayout> layoutsByHeader() const {
        // pandas names its columns 0, 1, 2. Only the rows below show that such a row is a header and not data.
        if (firstData_ + 1 >= rows_.size() || hasHeader(firstData_) || !countsUp(rows_[firstData_], 0)) {
            return {layoutFrom(firstData_)};
        }
        const bool likelyHeader = width_ > 1 && hasFractions_ && dialect_.separator != ' ';
        return {layoutFrom(firstData_ + (likelyHeader ? 1 : 0)), layoutFrom(firstData_ + (likelyHeader ? 0 : 1))};
    }

    bool isText(std::string_view cell) const {
        return !parseTableCell(cell, dialect_.decimalMark) && !isPrintedList(cell);
    }

    /// Titles and headers are few, so the later half of the sample shows what a data row looks like.
    void studyBody() {
        std::map<std::size_t, std::size_t> rowsOfWidth;
        const std::size_t first = rows_.size() < 6 ? rows_.size() - 1 : rows_.size() / 2;
        const auto isNumber = [this](std::string_view cell) {
            return parseNumber(cell, dialect_.decimalMark).has_value();
        };
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (i >= first || std::ranges::all_of(rows_[i], isNumber)) {
                ++rowsOfWidth[rows_[i].size()];
            }
        }
        width_ = std::ranges::max_element(rowsOfWidth, {}, [](const auto& entry) {
                     return std::pair(entry.second, entry.first);
                 })->first;
        isLabel_.resize(width_);
        isList_.resize(width_);
        for (std::size_t column = 0; column < width_; ++column) {
            studyColumn(column, std::min(first, rows_.size() - std::min<std::size_t>(2, rows_.size())));
        }
    }

    void studyColumn(std::size_t column, std::size_t firstRow) {
        std::size_t filled = 0;
        std::size_t words = 0;
        std::size_t fractions = 0;
        std::size_t lists = 0;
        for (std::size_t i = firstRow; i < rows_.size(); ++i) {
            const std::string_view cell = rows_[i].size() == width_ ? rows_[i][column] : "";
            filled += cell.empty() ? 0 : 1;
            words += isText(cell) && !looksNumeric(cell) ? 1 : 0;
            fractions += isFractional(cell, dialect_.decimalMark) ? 1 : 0;
            lists += isPrintedList(cell) ? 1 : 0;
        }
        hasFractions_ |= fractions + lists > 0;
        isList_[column] = lists > 0 && lists >= words;
        // A single word among numbers is reported as a fault. It does not make the column text.
        const bool hasWords = words > 1 || (words == 1 && filled == 1 &&
                                            (rows_.size() > 2 || (rows_.size() == 1 && dialect_.separator != ' ')));
        isLabel_[column] = !isList_[column] && hasWords && (fractions == 0 || 2 * words > filled);
    }

    /// "1,234.5" and "12 %" are badly formatted numbers, which must be reported and not skipped as labels.
    static bool looksNumeric(std::string_view cell) {
        return cell.find_first_not_of("0123456789.,'%+-eE \u00A0") == std::string_view::npos &&
               cell.find_first_of(".,%") != std::string_view::npos;
    }

    /// Whether the cells from `from` on are 0, 1, 2..., ignoring empty cells.
    bool countsUp(const Cells& row, std::size_t from) const {
        double next = 0;
        return std::all_of(row.begin() + static_cast<std::ptrdiff_t>(from), row.end(), [&](std::string_view cell) {
            return cell.empty() || parseNumber(cell, dialect_.decimalMark) == next++;
        });
    }

    /// Compared as data, row numbers would outweigh the predictions beside them.
    bool startsWithRowNumbers() const {
        for (std::size_t i = firstData_; i < rows_.size(); ++i) {
            if (rows_[i].front() != std::to_string(i - firstData_)) {
                return false;
            }
        }
        return width_ > 1 && hasFractions_ && rows_.size() >= firstData_ + 3;
    }

    /// pandas leaves the cell above its index empty. A NaN also gives an empty cell, but has no row numbers below it.
    bool isPandasHeader(std::size_t index) const {
        const Cells& row = rows_[index];
        if (row.size() < 2 || !row.front().empty()) {
            return false;
        }
        Cells below;
        for (std::size_t i = index + 1; i < rows_.size(); ++i) {
            below.push_back(rows_[i].front());
        }
        return countsUp(row, 1) || (below.size() > 1 && !isAmong("", below) && countsUp(below, 0));
    }

    bool isDataRow(const Cells& row) const {
        std::size_t words = 0;
        std::size_t numbers = 0;
        std::size_t fractions = 0;
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (row.size() == width_ && isLabel_[column]) {
                continue;
            }
            const bool isWord = isText(row[column]);
            words += isWord ? 1 : 0;
            numbers += !isWord && !row[column].empty() ? 1 : 0;
            fractions +=
                isFractional(row[column], dialect_.decimalMark) || (isWord && looksNumeric(row[column])) ? 1 : 0;
        }
        // A row of fractions with one word in it is a damaged data row, and must not be taken for a title.
        return (words == 0 && numbers > 0) || (row.size() == width_ && fractions >= std::max<std::size_t>(words, 1));
    }

    /// A named row right below a whole header is data, even if its values are missing or damaged.
    bool isDamagedFirstRow(std::size_t index) const {
        const Cells& row = rows_[index];
        if (!hasHeader(index) || row.size() != width_ || !isAmong(true, isLabel_)) {
            return false;
        }
        for (std::size_t column = 0; column < width_; ++column) {
            const std::string_view cell = row[column];
            const bool mayBeValue =
                cell.empty() || isFractional(cell.substr(cell.rfind(' ') + 1), dialect_.decimalMark);
            if (isLabel_[column] ? cell.empty() : rows_[index - 1][column].empty() || !mayBeValue) {
                return false;
            }
        }
        return true;
    }

    std::size_t findFirstDataRow() const {
        if (!isAmong(false, isLabel_)) {
            const auto full = std::ranges::find(rows_, width_, &Cells::size);
            return static_cast<std::size_t>(full - rows_.begin()) + (hasKnownTitles(*full) ? 1 : 0);
        }
        std::size_t first = 0;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (isPandasHeader(i) || (!isDataRow(rows_[i]) && !isDamagedFirstRow(i))) {
                first = i + 1;
            } else if (rows_[i].size() == width_) {
                break;
            }
        }
        return first;
    }

    bool hasHeader(std::size_t firstData) const { return firstData > 0 && rows_[firstData - 1].size() == width_; }

    template <typename Test>
    bool allCells(std::size_t firstData, std::size_t column, const Test& test) const {
        return std::all_of(rows_.begin() + static_cast<std::ptrdiff_t>(firstData), rows_.end(),
                           [&](const Cells& row) { return column >= row.size() || test(row[column]); });
    }

    bool holdsCodes(std::size_t firstData, std::size_t column) const {
        return !allCells(firstData, column, std::not_fn(isDigitCode)) && allCells(firstData, column, isAllDigits) &&
               dialect_.decimalMark == '.' && (width_ != 2 || hasFractions_ || firstData > 0);
    }

    /// If all cells are words, a header is recognised by its well-known titles.
    bool hasKnownTitles(const Cells& row) const {
        const auto isKnown = [](std::string_view title) {
            return isIdKey(title) || isAnswerKey(title) || isCounterKey(title);
        };
        const auto isTitle = [](std::string_view title) {
            return wordsOf(title).size() <= 3 && std::ranges::count(title, ' ') <= 1 &&
                   title.find_first_of("0123456789./") == std::string_view::npos;
        };
        return std::ranges::any_of(row, isKnown) && std::ranges::all_of(row, isTitle);
    }

    void classifyColumns(TableLayout& layout, std::size_t firstData) const {
        bool isFirstUsed = true;
        for (std::size_t column = 0; column < width_; ++column) {
            const std::string name = layout.header.empty() ? "" : layout.header[column];
            const bool isMargin =
                name.empty() && allCells(firstData, column, [](std::string_view cell) { return cell.empty(); });
            const bool isNamedIndex = (isCounterKey(name) || isAnyOf(lowerCase(name), {"id", "sample", "sample_id"})) &&
                                      allCells(firstData, column, isAllDigits);
            const bool isIndex =
                isFirstUsed && !isMargin && width_ > 1 && !layout.header.empty() && (name.empty() || isNamedIndex);
            isFirstUsed &= isMargin;
            layout.isMargin.push_back(isMargin);
            layout.isText.push_back(!isMargin && (isIndex || isLabel_[column] || isList_[column] || isProseKey(name) ||
                                                  holdsCodes(firstData, column)));
            layout.isList.push_back(isList_[column]);
            layout.isData.push_back(!isMargin && !layout.isText.back());
        }
    }

    TableLayout layoutFrom(std::size_t firstData) const {
        TableLayout layout{.dialect = dialect_};
        if (firstData > 0) {
            const std::string_view above = lines_[firstData - 1];
            layout.dataOffset = static_cast<std::uint64_t>(above.data() + above.size() - head_.data());
            layout.notes.push_back(plural(firstData, "The first row is read as a header: {1}.",
                                          "The first {0} rows are read as titles and header. The last of them is {1}.",
                                          firstData, inQuotes(wholeCharacters(trimmed(above), 60))));
        } else {
            layout.dataOffset = lowerCase(head_.substr(0, 4)) == "sep=" ? head_.find_first_of("\r\n") : 0;
        }
        for (std::size_t column = 0; hasHeader(firstData) && column < width_; ++column) {
            layout.header.push_back(displayable(rows_[firstData - 1][column]));
        }
        if (dialect_.decimalMark == ',') {
            layout.notes.push_back(msg("Commas are read as decimal marks."));
        }
        classifyColumns(layout, firstData);
        return layout;
    }

    std::string_view head_;
    const TextLines& lines_;
    Dialect dialect_;
    std::vector<Cells> rows_;
    std::size_t width_ = 0;
    std::vector<bool> isLabel_;
    std::vector<bool> isList_;
    bool hasFractions_ = false;
    std::size_t firstData_ = 0;
};

/// "0,25" on every line is two columns of integers, or one column with decimal commas.
bool mayBeDecimalCommas(const TextLines& body) {
    return std::ranges::all_of(
               body, [](std::string_view line) { return !contains(line, ".") && parseCell(trimmed(line), ','); }) &&
           std::ranges::any_of(body, [](std::string_view line) { return contains(line, ","); });
}

bool mustBeDecimalCommas(const TextLines& lines, const TextLines& body) {
    const bool hasOneColumnHeader = !contains(lines.front(), ",") && !parseCell(trimmed(lines.front()), ',') &&
                                    contains(lines[1], ",") && parseCell(trimmed(lines[1]), ',');
    const bool allBelowOne =
        std::ranges::all_of(body, [](std::string_view line) { return line.starts_with("0,") && line.size() > 5; });
    return hasOneColumnHeader || allBelowOne || std::ranges::any_of(body, [](std::string_view line) {
               const std::string_view fraction = trimmed(line.substr(line.find(',') + 1));
               return !contains(line, ",") || line.starts_with("-0,") ||
                      (fraction.size() > 1 && fraction.starts_with('0')) ||
                      fraction.find_first_of("eE") != std::string_view::npos;
           });
}

}  // namespace

std::optional<double> parseTableCell(std::string_view cell, char decimalMark) {
    const std::optional<double> plain = parseCell(cell, decimalMark);
    return plain ? plain : parsePrintedNumber(cell);
}

bool isCommentOrBlank(std::string_view line) {
    const std::size_t first = line.find_first_not_of(" \x1a");
    if (first == std::string_view::npos) {
        return true;
    }
    if (line.starts_with("```")) {
        return true;
    }
    // "#N/A" and "#NUM!" are a spreadsheet's cells.
    return line[first] == '#' && !parseCell(line.substr(first, line.find_first_of(",;\t|", first) - first), '.');
}

std::vector<TableLayout> detectTableLayouts(const ByteSource& text, std::optional<Dialect> known) {
    const std::string head = readHead(text);
    std::string_view rest = head;
    if (lowerCase(head.substr(0, 4)) == "sep=") {
        takeLine(rest);
    }
    TextLines lines;
    while (!rest.empty() && lines.size() < sampledLines) {
        if (const std::string_view line = takeLine(rest); !isCommentOrBlank(line) && !isEmptyRow(line)) {
            lines.push_back(line);
        }
    }
    if (lines.empty()) {
        throw emptyFile(text.name());
    }
    if (known) {
        return LayoutFinder(head, lines, *known).layouts();
    }

    TextLines body(lines.begin() + static_cast<std::ptrdiff_t>(lines.size() < 6 ? lines.size() - 1 : lines.size() / 2),
                   lines.end());
    std::ranges::copy_if(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(body.size()),
                         std::back_inserter(body), [](std::string_view line) {
                             return line.find_first_not_of("0123456789.,;+-eE\t\" ") == std::string_view::npos;
                         });
    if (!mayBeDecimalCommas(body)) {
        const std::vector<TableLayout> layouts = LayoutFinder(head, lines, dialectOf(body)).layouts();
        const TableLayout& first = layouts.front();
        // Sentences can have equally many commas by chance.
        const bool isProse = fileExtension(text.name()) == ".txt" && first.dialect.separator == ',' &&
                             !isAmong(true, first.isData) && !isAmong(true, first.isList);
        return isProse ? LayoutFinder(head, lines, {'\n', '.'}).layouts() : layouts;
    }

    std::vector<TableLayout> layouts = LayoutFinder(head, lines, {' ', ','}).layouts();
    if (lines.size() < 2 || !mustBeDecimalCommas(lines, body)) {
        TableLayout twoColumns = LayoutFinder(head, lines, {',', '.'}).layouts().front();
        twoColumns.notes.push_back(msg(
            "Read as two columns of integers. If the commas are decimal marks, save the file with decimal points."));
        layouts.insert(layouts.begin(), twoColumns);
    }
    return layouts;
}

}  // namespace npuwb
