#include "core/loss/read/text.h"

#include <re2/re2.h>

#include <cmath>

#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/text_chunks.h"
#include "core/loss/read/keras.h"

namespace npuwb {
namespace {

/// A full-width colon or comma ends a name, so GBK's bytes for these two must do the same.
std::string withWideMarksInUtf8(std::string_view line) {
    std::string text;
    while (!line.empty()) {
        const bool startsPair = line.size() > 1 && static_cast<unsigned char>(line[0]) >= 0x80 &&
                                static_cast<unsigned char>(line[1]) >= 0x40;
        const std::string_view bytes = line.substr(0, startsPair ? 2 : 1);
        text += bytes == "\xA3\xBA" ? "：" : bytes == "\xA3\xAC" ? "，" : bytes;
        line.remove_prefix(bytes.size());
    }
    return text;
}

template <typename Use>
void forEachLossLine(const ByteSource& text, const Job& job, const Use& use) {
    ChunkReader reader(text, {.separators = "\r\n"}, job);
    for (TextChunk chunk; reader.next(chunk);) {
        chunk.text = withoutTerminalCodes(std::move(chunk.text));
        const bool isUnicode = isUtf8(chunk.text);
        for (std::string_view rest = chunk.text; !rest.empty();) {
            if (const std::string_view line = takeLine(rest); !trimmed(line).empty()) {
                isUnicode || isUtf8(line) ? use(line) : use(withWideMarksInUtf8(line));
            }
        }
    }
}

/// Places the values of a line. Steps that start again with each epoch are counted on through the run.
class LossPlacer {
public:
    explicit LossPlacer(const std::string& path) : points_(path) {}

    void add(const LossFields& fields, std::string_view prefix = {}) {
        const LossAxis axis = fields.step ? LossAxis::Step : fields.epoch ? LossAxis::Epoch : LossAxis::Point;
        if (fields.step && fields.epoch && !fields.values.empty()) {
            follow(*fields.step, *fields.epoch);
        }
        const double x = fields.step ? *fields.step + (fields.epoch ? offset_ : 0) : fields.epoch.value_or(0);
        for (const LossField& field : fields.values) {
            points_.add(prefix.empty() ? field.name : std::string(prefix).append(field.name), axis, x, field.value);
        }
    }

    void moveInto(LossLog& log) {
        points_.moveInto(log);
        if (offset_ > 0) {
            log.remarks.push_back(msg("Its steps start again with each epoch, and were counted on through the run."));
        }
    }

private:
    void follow(double step, double epoch) {
        if (!hasStarted_) {
            firstStep_ = step;
        } else if (epoch > epoch_ && (step < step_ || step == firstStep_)) {
            offset_ += step_ + (step == 0 ? 1 : 0);
        }
        hasStarted_ = true;
        step_ = step;
        epoch_ = epoch;
    }

    LossCollector points_;
    bool hasStarted_ = false;
    double firstStep_ = 0;
    double step_ = 0;
    double epoch_ = 0;
    double offset_ = 0;
};

struct LossTableHeader {
    std::string line;
    char separator = ',';
    std::vector<std::string> names;
    std::optional<std::size_t> step;
    std::optional<std::size_t> epoch;
};

std::optional<LossTableHeader> asLossTableHeader(std::string_view line) {
    std::vector<std::string_view> cells;
    for (const char separator : {',', ';', '\t', '|'}) {
        splitCells(line, separator, cells);
        LossTableHeader header{
            .line = std::string(line), .separator = separator, .names = {cells.begin(), cells.end()}};
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::string name = lowerCase(cells[i]);
            if (isAnyOf(name, {"step", "steps", "global_step", "global step", "total_step", "iter", "iteration"})) {
                header.step = i;
            } else if (name == "epoch") {
                header.epoch = i;
            }
        }
        const auto isNumber = [](std::string_view cell) { return parseNumber(cell).has_value(); };
        if (cells.size() > 1 && (header.step || header.epoch) && std::ranges::none_of(cells, isNumber)) {
            return header;
        }
    }
    return std::nullopt;
}

std::optional<LossTableHeader> findLossTableHeader(const ByteSource& text) {
    constexpr int mostTitleLines = 10;
    const std::string head = text.slice(0, mebibyte / 16);
    std::string_view rest = head;
    for (int line = 0; line < mostTitleLines && !rest.empty(); ++line) {
        if (auto header = asLossTableHeader(takeLine(rest))) {
            return header;
        }
    }
    return std::nullopt;
}

/// False if the row has no step. `unread` counts the cells that are neither a number nor marked as missing.
bool readLossRow(const LossTableHeader& header, const std::vector<std::string_view>& cells, LossFields& fields,
                 std::size_t& unread) {
    fields = {};
    std::size_t others = 0;
    for (std::size_t i = 0; i < header.names.size() && i < cells.size(); ++i) {
        const std::optional<double> value = parseNumber(cells[i], contains(cells[i], ",") ? ',' : '.');
        if (i == header.step || i == header.epoch) {
            (i == header.step ? fields.step : fields.epoch) = value && std::isfinite(*value) ? value : std::nullopt;
        } else if (value && !isAnyOf(header.names[i], {"", "Wall time"})) {
            fields.values.push_back({header.names[i], *value});
        } else if (!value && namesALoss(header.names[i]) && !parseCell(cells[i], '.')) {
            ++others;
        }
    }
    unread += others > 0 ? 1 : 0;
    // CSVLogger counts from 0 what the console counts from 1.
    if (fields.epoch) {
        ++*fields.epoch;
    }
    return header.step ? fields.step.has_value() : fields.epoch.has_value();
}

std::vector<std::string> groupNamesOf(const RE2& pattern) {
    const int count = pattern.NumberOfCapturingGroups();
    if (pattern.CapturingGroupNames().empty()) {
        if (count != 1 && count != 2) {
            throw Error(msg("The pattern needs a group in brackets for the loss, after one for the step, as in: {}",
                            R"('it=(\d+) L=(\S+)')"));
        }
        return count == 1 ? std::vector<std::string>{"loss"} : std::vector<std::string>{"step", "loss"};
    }
    std::vector<std::string> names(static_cast<std::size_t>(count));
    for (const auto& [number, name] : pattern.CapturingGroupNames()) {
        names[static_cast<std::size_t>(number - 1)] = name;
    }
    return names;
}

}  // namespace

void readLossLines(const ByteSource& text, LossLog& log, const Job& job) {
    KerasLossReader keras(log.path);
    LossPlacer placer(log.path);
    LossFields fields;
    std::size_t lines = 0;
    std::string mention;
    forEachLossLine(text, job, [&](std::string_view line) {
        ++lines;
        if (mention.empty() && namesALoss(line)) {
            mention = trimmed(line);
        }
        if (keras.read(line)) {
            return;
        }
        scanLossFields(line, fields);
        if (!fields.step && !fields.epoch) {
            std::erase_if(fields.values, [](const LossField& field) { return !namesALoss(field.name); });
        }
        placer.add(fields, contains(line, "Saving dict for global step") ? "eval/" : "");
    });
    keras.moveInto(log);
    const auto fromKeras = static_cast<std::ptrdiff_t>(log.series.size());
    log.form = fromKeras > 0 ? msg("Keras log") : msg("Text log");
    placer.moveInto(log);
    // What is stated once is a setting, such as "loss_scale = 1024".
    const auto isSetting = [](const LossSeries& series) {
        return series.x.size() == 1 && (series.axis == LossAxis::Point || !namesALoss(series.name));
    };
    log.series.erase(std::remove_if(log.series.begin() + fromKeras, log.series.end(), isSetting), log.series.end());
    if (!log.series.empty()) {
        return;
    }
    const Message found =
        lines == 0        ? msg("the file is empty.")
        : mention.empty() ? msg("no loss curve was found. Lines read: {}; none mentions a loss.", formatCount(lines))
                          : msg("no loss curve was found. Lines read: {}; the first to mention a "
                                "loss is {}.",
                                formatCount(lines), inQuotes(mention));
    throw Error::in(log.path, joinMessages({found, msg("Give a log with lines such as “step 10, loss: 0.5” or a "
                                                       "finished Keras epoch, or describe its lines with a pattern, "
                                                       "as in: {}",
                                                       R"(--pattern 'it=(\d+) L=(\S+)')")}));
}

void readLossTable(const ByteSource& text, LossLog& log, const Job& job) {
    const std::optional<LossTableHeader> header = findLossTableHeader(text);
    if (!header) {
        return;
    }
    LossPlacer placer(log.path);
    LossFields fields;
    std::vector<std::string_view> cells;
    std::size_t unread = 0;
    bool hasStarted = false;
    forEachLossLine(text, job, [&](std::string_view line) {
        hasStarted = hasStarted || line == header->line;
        splitCells(line, header->separator, cells);
        if (!hasStarted || line == header->line || std::ranges::all_of(cells, &std::string_view::empty)) {
            return;
        }
        const bool fits =
            cells.size() >= header->names.size() && std::all_of(cells.begin() + std::ssize(header->names), cells.end(),
                                                                [](std::string_view cell) { return cell.empty(); });
        if (fits && readLossRow(*header, cells, fields, unread)) {
            placer.add(fields);
        } else {
            ++unread;
        }
    });
    placer.moveInto(log);
    log.form = msg("Table");
    if (unread > 0 && !log.series.empty()) {
        log.remarks.push_back(msg("Rows that could not be read: {}.", formatCount(unread)));
    }
}

void readLossByPattern(const ByteSource& text, const std::string& pattern, LossLog& log, const Job& job) {
    const RE2 expression(pattern, RE2::Quiet);
    if (!expression.ok()) {
        throw Error(msg("The pattern is not a valid regular expression ({}). One that is: {}", expression.error(),
                        R"('it=(?P<step>\d+) L=(?P<loss>\S+)')"));
    }
    const std::vector<std::string> names = groupNamesOf(expression);
    std::vector<re2::StringPiece> groups(names.size() + 1);
    LossPlacer placer(log.path);
    std::size_t unread = 0;
    forEachLossLine(text, job, [&](std::string_view line) {
        if (!expression.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups.data(),
                              static_cast<int>(groups.size()))) {
            return;
        }
        LossFields fields;
        for (std::size_t i = 0; i < names.size(); ++i) {
            std::string_view group(groups[i + 1].data(), groups[i + 1].size());
            if (names[i].empty() || group.empty()) {
                continue;
            }
            // "\S+" also takes the punctuation after a number.
            group = trimmed(group.substr(0, std::min(group.find_last_not_of(",;:)]}") + 1, findTimestamp(group))));
            const std::optional<double> value = parseNumber(group);
            const bool isCounter = isAnyOf(names[i], {"step", "epoch"});
            if (!value || (isCounter && !std::isfinite(*value))) {
                ++unread;
                return;
            }
            if (isCounter) {
                (names[i] == "step" ? fields.step : fields.epoch) = value;
            } else {
                fields.values.push_back({names[i], *value});
            }
        }
        placer.add(fields);
    });
    placer.moveInto(log);
    log.form = msg("Text, read by the pattern");
    log.isReadByPattern = !log.series.empty();
    if (unread > 0) {
        log.remarks.push_back(msg("Lines that match the pattern but give no number: {}.", formatCount(unread)));
    }
}

}  // namespace npuwb
