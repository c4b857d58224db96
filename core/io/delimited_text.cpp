#include "core/io/delimited_text.h"

#include <array>
#include <limits>

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view withoutPadding(std::string_view cell) {
    cell = trimmed(cell);
    if (cell.empty() || (isDigit(cell.back()) && static_cast<unsigned char>(cell.front()) < 0x80)) {
        return cell;
    }
    // In Latin-1 and GBK, the first two spaces have different bytes.
    const bool isUnicode = isUtf8(cell);
    for (const std::string_view space :
         {isUnicode ? "\u00A0" : "\xA0", isUnicode ? "\u3000" : "\xA1\xA1", "\u200B", "\uFEFF"}) {
        while (cell.starts_with(space)) {
            cell = trimmed(cell.substr(space.size()));
        }
        while (cell.ends_with(space)) {
            cell = trimmed(cell.substr(0, cell.size() - space.size()));
        }
    }
    return cell;
}

std::size_t closingQuote(std::string_view line, std::size_t opening) {
    std::size_t quote = line.find('"', opening + 1);
    while (quote != npos && quote + 1 < line.size() && line[quote + 1] == '"') {
        quote = line.find('"', quote + 2);
    }
    return quote;
}

std::size_t nextSeparator(std::string_view line, std::size_t from, char separator) {
    if (separator != ' ') {
        return std::min(line.find(separator, from), line.size());
    }
    while (from < line.size() && line[from] != ' ' && line[from] != '\t') {
        ++from;
    }
    return from;
}

}  // namespace

std::string_view takeLine(std::string_view& text) {
    // A window keeps the search linear in files that have only one of the two line ends.
    constexpr std::size_t window = 512;
    std::size_t end = npos;
    for (std::size_t start = 0; end == npos && start < text.size(); start += window) {
        const std::string_view part = text.substr(start, window);
        const std::size_t feed = part.find('\n');
        const std::size_t found = std::min(feed, part.substr(0, feed).find('\r'));
        end = found == npos ? npos : start + found;
    }
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(end == npos ? text.size() : end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    return line;
}

void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
    cells.clear();
    for (std::size_t start = 0; start <= line.size();) {
        while (start < line.size() && (line[start] == ' ' || (separator == ' ' && line[start] == '\t'))) {
            ++start;
        }
        if (start == line.size() && separator == ' ') {
            break;
        }
        const std::size_t quote = start < line.size() && line[start] == '"' ? closingQuote(line, start) : npos;
        const std::size_t end = nextSeparator(line, quote == npos ? start : quote, separator);
        const bool isQuoted = quote != npos && trimmed(line.substr(quote + 1, end - quote - 1)).empty();
        cells.push_back(
            withoutPadding(isQuoted ? line.substr(start + 1, quote - start - 1) : line.substr(start, end - start)));
        start = end + 1;
    }
}

std::optional<double> parseCell(std::string_view cell, char decimalMark) {
    if (const auto number = parseNumber(cell, decimalMark)) {
        return number;
    }
    if (cell.size() > 7) {
        return std::nullopt;
    }
    const std::string word = lowerCase(cell);
    if (isAnyOf(word, {"", "na", "n/a", "#n/a", "<na>", "null", "none", "#num!", "#div/0!"})) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    if (isAnyOf(word, {"true", "false"})) {
        return word == "true" ? 1 : 0;
    }
    return std::nullopt;
}

Dialect sniffDialect(const std::vector<std::string_view>& rows) {
    // On a tie the earlier one wins.
    constexpr std::array<Dialect, 10> dialects = {{{',', '.'},
                                                   {';', '.'},
                                                   {';', ','},
                                                   {'\t', '.'},
                                                   {'\t', ','},
                                                   {'|', '.'},
                                                   {'|', ','},
                                                   {' ', '.'},
                                                   {' ', ','},
                                                   {',', ','}}};
    Dialect best;
    std::size_t leastText = std::numeric_limits<std::size_t>::max();
    std::vector<std::string_view> cells;
    for (const Dialect& dialect : dialects) {
        std::size_t text = 0;
        bool splits = dialect.separator == ' ';
        for (const std::string_view row : rows) {
            splitCells(row, dialect.separator, cells);
            splits |= cells.size() > 1;
            for (const std::string_view cell : cells) {
                text += parseCell(cell, dialect.decimalMark) ? 0 : cell.size();
            }
        }
        if (splits && text < leastText) {
            leastText = text;
            best = dialect;
        }
    }
    return best;
}

std::string inertText(std::string_view text) {
    const bool looksLikeFormula = !text.empty() && contains("=+-@\t\r", text.substr(0, 1)) && !parseNumber(text);
    return std::string(looksLikeFormula ? "'" : "").append(text);
}

std::string csvText(std::string_view text) {
    std::string cell;
    for (const char c : inertText(text)) {
        cell.append(c == '"' ? 2 : 1, c);
    }
    return cell.find_first_of(",\"\n\r;") == std::string::npos ? cell : '"' + cell + '"';
}

bool isTotalLabel(std::string_view cell) {
    // The Chinese words in GBK too, in which Excel saves a table on a Chinese system.
    return isAnyOf(lowerCase(cell), {"total", "totals", "sum", "合计", "总计", "\xBA\xCF\xBC\xC6", "\xD7\xDC\xBC\xC6"});
}

}  // namespace npuwb
