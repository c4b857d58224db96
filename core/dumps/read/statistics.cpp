#include "core/dumps/read/statistics.h"

#include <cmath>
#include <map>
#include <span>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

struct StatisticsHeader {
    char separator = ',';
    std::size_t width = 0;
    /// By their titles in lower case, without blanks and signs.
    std::map<std::string, std::size_t> columns;
};

std::optional<StatisticsHeader> parseStatisticsHeader(std::string_view line) {
    std::vector<std::string_view> cells;
    for (const char separator : {',', ';', '\t', '|'}) {
        splitCells(line, separator, cells);
        StatisticsHeader header{separator, cells.size()};
        for (std::size_t column = 0; column < cells.size(); ++column) {
            header.columns.emplace(join(wordsOf(cells[column]), ""), column);
        }
        if (header.columns.contains("inputoutput") && header.columns.contains("index")) {
            return header;
        }
    }
    return std::nullopt;
}

bool isBlankStatistic(std::string_view cell) {
    return isAnyOf(cell, {"", "-", "NA", "N/A"});
}

struct StatisticsRow {
    const std::string& file;
    std::size_t line;
    const StatisticsHeader& header;
    const std::vector<std::string_view>& cells;

    Error unreadable(const Message& problem) const {
        return Error::in(file, msg("line {} cannot be read: {} Use the file as the dump wrote it.", line, problem));
    }

    std::string_view text(const std::string& title) const {
        const auto column = header.columns.find(title);
        const std::string_view cell =
            column == header.columns.end() || column->second >= cells.size() ? "" : cells[column->second];
        return isBlankStatistic(cell) ? "" : cell;
    }

    std::optional<double> number(const std::string& title) const {
        const std::string_view cell = text(title);
        std::optional<double> value = parseNumber(cell);
        value = value || header.separator == ',' ? value : parseNumber(cell, ',');
        if (!value && !cell.empty()) {
            throw unreadable(msg("{} is not a number.", inQuotes(cell)));
        }
        return value;
    }

    std::optional<std::uint64_t> count(const std::string& title) const {
        const std::optional<double> value = number(title);
        if (!value) {
            return std::nullopt;
        }
        if (*value < 0 || *value > 0x1p63 || *value != std::floor(*value)) {
            throw unreadable(msg("{} is not a count.", inQuotes(text(title))));
        }
        return static_cast<std::uint64_t>(*value);
    }

    Shape shape() const {
        Shape sizes;
        const std::string cell = lowerCase(text("shape"));
        for (const std::string_view part : cell.empty() ? std::vector<std::string_view>() : split(cell, 'x')) {
            const std::optional<std::uint64_t> size = parseInteger(part);
            if (!size) {
                throw unreadable(msg("{} is not a shape.", inQuotes(cell)));
            }
            sizes.push_back(*size);
        }
        return sizes;
    }

    /// For a type without statistics the device leaves the count out, or writes nothing else.
    bool isShortRowWithoutFigures() const {
        const auto shape = header.columns.find("shape");
        if (cells.size() + 1 != header.width || shape == header.columns.end() || shape->second >= cells.size()) {
            return false;
        }
        const std::span<const std::string_view> figures = std::span(cells).subspan(shape->second + 1);
        const auto blanks = static_cast<std::size_t>(std::ranges::count_if(figures, isBlankStatistic));
        return blanks > 0 && blanks + 1 >= figures.size();
    }

    TensorStatistics read() const {
        const bool isShort = isShortRowWithoutFigures();
        if (!isShort && (cells.size() < header.width ||
                         std::any_of(cells.begin() + static_cast<std::ptrdiff_t>(header.width), cells.end(),
                                     [](std::string_view cell) { return !cell.empty(); }))) {
            throw unreadable(msg("it has {} cells, and the header has {}.", cells.size(), header.width));
        }
        const std::string side = lowerCase(text("inputoutput"));
        const std::optional<std::uint64_t> index = count("index");
        if (!isAnyOf(side, {"input", "output"}) || !index) {
            throw unreadable(msg("it does not say which input or output it describes."));
        }
        if (isShort) {
            return {side == "output", *index, displayable(text("datatype")), displayable(text("format")), shape()};
        }
        return {.isOutput = side == "output",
                .index = *index,
                .dtype = displayable(text("datatype")),
                .layout = displayable(text("format")),
                .shape = shape(),
                .bytes = count("datasize"),
                .count = count("count"),
                .maximum = number("maxvalue"),
                .minimum = number("minvalue"),
                .mean = number("avgvalue"),
                .l2Norm = number(header.columns.contains("l2norm") ? "l2norm" : "l2normvalue"),
                .nanCount = count("nancount"),
                .negativeInfCount = count("negativeinfcount"),
                .positiveInfCount = count("positiveinfcount")};
    }
};

}  // namespace

bool TensorStatistics::hasNan() const {
    if (nanCount) {
        return *nanCount > 0;
    }
    // The mean is also NaN if the tensor has both +Inf and -Inf, or has no values.
    const auto isNan = [](std::optional<double> value) { return std::isnan(value.value_or(0)); };
    return count != 0U && (isNan(maximum) || isNan(minimum) || isNan(l2Norm) || (isNan(mean) && !hasInf()));
}

bool TensorStatistics::hasInf() const {
    if (negativeInfCount.value_or(0) > 0 || positiveInfCount.value_or(0) > 0) {
        return true;
    }
    const auto isInf = [](std::optional<double> value) { return std::isinf(value.value_or(0)); };
    return !(negativeInfCount && positiveInfCount) && count != 0U &&
           (isInf(maximum) || isInf(minimum) || (!maximum && !minimum && isInf(mean)));
}

bool TensorStatistics::isSaturated() const {
    constexpr double largestFloat16 = 65504;
    return lowerCase(dtype) == "dt_float16" && (maximum == largestFloat16 || minimum == -largestFloat16);
}

std::vector<TensorStatistics> readDumpStatistics(const Bytes& file, const Job& job) {
    const Bytes text = file->size() <= limits::sourceBytes ? decodeText(file, job) : nullptr;
    const std::string content = text ? text->slice(0, text->size()) : "";
    std::optional<StatisticsHeader> header;
    std::vector<TensorStatistics> rows;
    std::vector<std::string_view> cells;
    std::string_view rest = content;
    for (std::size_t lineNumber = 1; !rest.empty(); ++lineNumber) {
        const std::string_view line = takeLine(rest);
        if (const std::optional<StatisticsHeader> titles = parseStatisticsHeader(line)) {
            header = titles;
        } else if (header) {
            splitCells(line, header->separator, cells);
            if (!std::ranges::all_of(cells, &std::string_view::empty)) {
                rows.push_back(StatisticsRow{file->name(), lineNumber, *header, cells}.read());
            }
        }
    }
    if (!header) {
        throw Error::in(file->name(), msg("it is not a statistics dump: it starts with {}, and no line has the columns "
                                          "Input/Output and Index. Use the file as the dump wrote it.",
                                          inQuotes(file->slice(0, 200))));
    }
    return rows;
}

}  // namespace npuwb
