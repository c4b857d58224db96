// Losses in a table: CSVLogger's files, other tables with titles, and bare columns.

#include <re2/re2.h>

#include <cmath>
#include <numeric>

#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/io/delimited_text.h"
#include "core/loss/read/collector.h"
#include "core/loss/read/lines.h"
#include "core/loss/read/names.h"
#include "core/loss/read/text.h"

namespace npuwb {
namespace {

using LossCells = std::vector<std::string_view>;

struct LossTableHeader {
    /// Empty for bare columns.
    std::string line;
    char separator = ',';
    std::vector<std::string> names;
    std::optional<std::size_t> step;
    std::optional<std::size_t> epoch;
};

std::optional<double> lossCellValue(std::string_view cell) {
    static const RE2 grouped(R"(-?[1-9]\d{0,2}(,\d{3})+\.\d+)");
    if (!contains(cell, ",")) {
        return parseNumber(cell);
    }
    std::string digits(cell);
    if (!RE2::FullMatch(digits, grouped)) {
        return parseNumber(cell, ',');
    }
    std::erase(digits, ',');
    return parseNumber(digits);
}

bool isLossNumber(std::string_view cell) {
    return lossCellValue(cell).has_value();
}

std::optional<LossTableHeader> asLossTableHeader(std::string_view line, std::string_view nextLine) {
    LossCells cells;
    LossCells next;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
        splitCells(line, separator, cells);
        splitCells(nextLine, separator, next);
        LossTableHeader header{
            .line = std::string(line), .separator = separator, .names = {cells.begin(), cells.end()}};
        for (std::size_t i = 0; i < cells.size(); ++i) {
            header.step = namesSteps(cells[i]) ? i : header.step;
            header.epoch = namesEpochs(cells[i]) ? i : header.epoch;
        }
        const bool hasCounter = cells.size() > 1 && (header.step || header.epoch);
        const bool isAboveNumbers =
            next.size() == cells.size() && !next.empty() && isLossNumber(next.back()) &&
            std::ranges::all_of(next, [](auto cell) { return cell.empty() || isLossNumber(cell); });
        const bool isTitles = (hasCounter && separator != ' ') ||
                              (isAboveNumbers && (hasCounter || std::ranges::any_of(cells, namesALoss)));
        if (isTitles && std::ranges::none_of(cells, isLossNumber)) {
            return header;
        }
    }
    return std::nullopt;
}

/// One column of values, or a column of rising steps and one of values.
std::optional<LossTableHeader> asBareColumns(const std::vector<std::string_view>& lines) {
    const Dialect dialect = sniffDialect(lines);
    LossCells cells;
    std::size_t width = 0;
    double step = -1;
    for (const std::string_view line : lines) {
        splitCells(line, dialect.separator, cells);
        width = width == 0 ? cells.size() : width;
        if (cells.size() != width || width > 2 || !std::ranges::all_of(cells, isLossNumber)) {
            return std::nullopt;
        }
        const double previous = std::exchange(step, lossCellValue(cells.front()).value_or(0));
        if (width == 2 && (step <= previous || step != std::floor(step))) {
            return std::nullopt;
        }
    }
    return width == 1 ? LossTableHeader{.separator = dialect.separator, .names = {"value"}}
                      : LossTableHeader{.separator = dialect.separator, .names = {"step", "value"}, .step = 0};
}

std::optional<LossTableHeader> findLossTableHeader(const ByteSource& text) {
    constexpr std::size_t mostTitleLines = 10;
    constexpr std::size_t bareLinesTried = 3;
    const std::string head = text.slice(0, mebibyte / 16);
    std::vector<std::string_view> lines;
    for (std::string_view rest = head; lines.size() <= mostTitleLines && !rest.empty();) {
        if (const std::string_view line = takeLine(rest); !trimmed(line).empty()) {
            lines.push_back(line);
        }
    }
    for (std::size_t i = 0; i < std::min(lines.size(), mostTitleLines); ++i) {
        if (auto header = asLossTableHeader(lines[i], i + 1 < lines.size() ? lines[i + 1] : "")) {
            return header;
        }
    }
    lines.resize(std::min(lines.size(), bareLinesTried));
    return lines.empty() ? std::nullopt : asBareColumns(lines);
}

/// pandas writes a NaN as an empty cell. But a cell is also empty if its loss was not computed for that row: in a row
/// of another kind, or between two validations.
class EmptyCells {
public:
    void note(const LossCells& row, std::size_t column) {
        const auto isOwnKind = [&] {
            for (std::size_t i = 0; i < filledBeside_.size(); ++i) {
                if (!filledBeside_[i] && isLossNumber(row[i])) {
                    return false;
                }
            }
            return true;
        };
        if (!isLossNumber(row[column])) {
            const bool isDue = isOwnKind();
            runs_.back() += isDue ? 1 : 0;
            hasOtherRows_ = hasOtherRows_ || !isDue;
            return;
        }
        filledBeside_.clear();
        for (const std::string_view cell : row) {
            filledBeside_.push_back(!cell.empty());
        }
        runs_.push_back(0);
    }

    /// The number of empty cells beyond the column's usual run of them.
    std::size_t unexplained() const {
        std::vector<std::size_t> sorted = runs_;
        std::ranges::sort(sorted);
        const bool hasValues = runs_.size() > 1;
        const std::size_t usual = hasValues ? sorted[sorted.size() / 2] : 0;
        // Rows before the first value cannot be told by their kind.
        return std::accumulate(
            runs_.begin() + (hasValues && (hasOtherRows_ || runs_.size() < fewestLossPoints) ? 1 : 0), runs_.end(),
            std::size_t{0}, [&](std::size_t sum, std::size_t run) { return sum + run - std::min(run, usual); });
    }

private:
    std::vector<bool> filledBeside_;
    std::vector<std::size_t> runs_ = {0};
    bool hasOtherRows_ = false;
};

/// False if the row has no step, or if a loss in it is neither a number nor marked as missing.
bool readLossRow(const LossTableHeader& header, const LossCells& cells, LossFields& fields) {
    fields = {};
    for (std::size_t i = 0; i < header.names.size(); ++i) {
        const std::optional<double> value = lossCellValue(cells[i]);
        if (i == header.step || i == header.epoch) {
            (i == header.step ? fields.step : fields.epoch) = value && std::isfinite(*value) ? value : std::nullopt;
        } else if (value && !isAnyOf(header.names[i], {"", "Wall time"})) {
            fields.values.push_back({header.names[i], *value});
        } else if (!value && namesALoss(header.names[i]) && !parseCell(cells[i], '.')) {
            return false;
        }
    }
    // CSVLogger counts from 0 what the console counts from 1.
    if (fields.epoch) {
        ++*fields.epoch;
    }
    return header.step ? fields.step.has_value() : !header.epoch || fields.epoch.has_value();
}

}  // namespace

void readLossTable(const ByteSource& text, LossLog& log, const Job& job) {
    const std::optional<LossTableHeader> header = findLossTableHeader(text);
    if (!header) {
        return;
    }
    const std::size_t width = header->names.size();
    std::map<std::size_t, EmptyCells> emptyCells;
    for (std::size_t i = 0; i < width; ++i) {
        if (namesALoss(header->names[i])) {
            emptyCells.try_emplace(i);
        }
    }
    LossCollector points(log.path);
    LossFields fields;
    LossCells cells;
    std::size_t unread = 0;
    bool hasStarted = header->line.empty();
    forEachLossLine(text, log, job, [&](std::string_view line) {
        hasStarted = hasStarted || line == header->line;
        splitCells(line, header->separator, cells);
        while (cells.size() > width && cells.back().empty()) {
            cells.pop_back();
        }
        const bool isBlankRow = width > 1 && std::ranges::all_of(cells, &std::string_view::empty);
        if (!hasStarted || line == header->line || isBlankRow) {
            return false;
        }
        if (cells.size() != width || !readLossRow(*header, cells, fields)) {
            ++unread;
            return false;
        }
        points.add(fields);
        for (auto& [column, empty] : emptyCells) {
            empty.note(cells, column);
        }
        return true;
    });
    points.moveInto(log);
    log.form = msg("Table");
    if (log.series.empty()) {
        return;
    }
    if (unread > 0) {
        log.gaps.push_back(msg("Rows that could not be read: {}.", formatCount(unread)));
    }
    for (const auto& [column, empty] : emptyCells) {
        if (const std::size_t count = empty.unexplained(); count > 0) {
            log.gaps.push_back(msg("Empty cells in the column {}: {}. pandas writes a NaN as an empty cell.",
                                   inQuotes(header->names[column]), formatCount(count)));
        }
    }
}

}  // namespace npuwb
