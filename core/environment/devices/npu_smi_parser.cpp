#include <cmath>
#include <utility>

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/environment/devices/npu_smi.h"
#include "core/environment/devices/npu_smi_rows.h"

namespace npuwb {
namespace {

using SmiWords = std::vector<std::string_view>;

std::string_view smiWordAt(const SmiWords& words, std::size_t index) {
    return index < words.size() ? words[index] : std::string_view();
}

std::string_view textAfter(std::string_view text, std::string_view marker) {
    const std::size_t at = text.find(marker);
    return at == std::string_view::npos ? std::string_view() : trimmed(text.substr(at + marker.size()));
}

std::optional<double> smiNumber(std::string_view word) {
    const std::optional<double> value = parseNumber(word);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::string> smiText(std::string_view text) {
    return isAnyOf(text, {"", "NA", "N/A", "-"}) ? std::nullopt : std::optional<std::string>(text);
}

std::string joinedWords(const SmiWords& words, std::size_t first = 0) {
    return first < words.size() ? join({words.begin() + static_cast<std::ptrdiff_t>(first), words.end()}, " ") : "";
}

/// A scalar, or `value / total`.
struct SmiAmount {
    std::optional<double> value;
    std::optional<double> total;
    bool isPair = false;
};

std::vector<SmiAmount> smiAmounts(std::string_view cell) {
    std::vector<SmiAmount> amounts;
    bool awaitsTotal = false;
    for (const std::string_view word : blankSeparated(cell)) {
        const SmiWords parts = word == "N/A" ? SmiWords{word} : split(word, '/');
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (i > 0 && !amounts.empty()) {
                awaitsTotal = amounts.back().isPair = true;
            }
            if (parts[i].empty()) {
                continue;
            }
            (std::exchange(awaitsTotal, false) ? amounts.back().total : amounts.emplace_back().value) =
                smiNumber(parts[i]);
        }
    }
    return amounts;
}

/// The titles in a header cell, such as "util(%)" of "NPU Util(%)": each has its unit.
std::vector<std::string> smiTitles(std::string_view cell) {
    std::vector<std::string> titles;
    for (const std::string_view word : blankSeparated(cell)) {
        if (contains(word, "(")) {
            titles.push_back(lowerCase(word));
        }
    }
    return titles;
}

void fillAmounts(Chip& chip, const std::vector<std::string>& titles, const std::vector<SmiAmount>& amounts) {
    for (std::size_t i = 0; i < std::min(titles.size(), amounts.size()); ++i) {
        const std::string& title = titles[i];
        if (title.starts_with("power")) {
            chip.powerWatts = amounts[i].value;
        } else if (title.starts_with("temp")) {
            chip.temperatureCelsius = amounts[i].value;
        } else if (title.starts_with("aicore") || title.starts_with("util")) {
            chip.aiCorePercent = amounts[i].value;
        } else if (title.starts_with("memory")) {
            chip.memoryUsedMb = amounts[i].value;
            chip.memoryTotalMb = amounts[i].total;
        } else if (title.starts_with("hbm")) {
            chip.hbmUsedMb = amounts[i].value;
            chip.hbmTotalMb = amounts[i].total;
        }
    }
}

std::optional<SmiFailure> smiFailureIn(std::string_view line) {
    if (const std::string_view rest = textAfter(line, "error while loading shared libraries:"); !rest.empty()) {
        return SmiFailure{.kind = "missing-library", .library = std::string(rest.substr(0, rest.find(':')))};
    }
    if (!contains(line, "dcmi mod") || !contains(line, "initialize") || !contains(line, "failed")) {
        return std::nullopt;
    }
    const std::string_view code = textAfter(line, "ret is");
    return SmiFailure{.kind = contains(line, "device is used") ? "device-in-use" : "dcmi-init",
                      .code = parseInteger<std::int64_t>(code.substr(0, code.find_first_not_of("-0123456789")))};
}

bool isSmiBanner(const SmiRow& row) {
    const std::string_view cell = row.cells.empty() ? row.rest : row.cells.front();
    return cell.starts_with("npu-smi ") && contains(cell, "Version:");
}

bool isChipHeader(const SmiRow& row) {
    return row.cells.size() >= 3 && row.cells.front().starts_with("NPU") && row.cells[row.cells.size() - 2] == "Health";
}

/// Takes a text line by line, and keeps the last table that it finds.
class SmiParser {
public:
    void take(std::string_view line) {
        const std::string spaced = joinedWords(blankSeparated(line));
        const SmiRow row(spaced);
        if (isSmiBanner(row)) {
            takeBanner(row);
        } else if (isChipHeader(row)) {
            takeChipHeader(row);
        } else if (contains(smiWordAt(row.cells, 1), "Process id") && row.cells.front().starts_with("NPU")) {
            dropOpenChip();
            part_ = Part::Processes;
            cellCount_ = row.cells.size();
            listsContainerPid_ = contains(spaced, "in container");
            status_.processes.emplace();
        } else if (std::optional<SmiFailure> failure = smiFailureIn(spaced)) {
            status_.error = std::move(failure);
        } else if (part_ == Part::Header && isAmong("Bus-Id", row.cells) && row.cells.size() == cellCount_) {
            part_ = Part::Chips;
            secondIdTitle_ = smiWordAt(blankSeparated(row.cells.front()), 1);
            lowerTitles_ = smiTitles(row.cells.back());
        } else if (part_ == Part::Chips) {
            takeChipRow(row);
        } else if (part_ == Part::Processes) {
            takeProcessRow(row);
        }
    }

    DeviceStatus finish() {
        endTable();
        const bool isUseful = !status_.chips.empty() || status_.error || earlier_.chips.empty();
        return std::move(isUseful ? status_ : earlier_);
    }

private:
    enum class Part { Outside, Header, Chips, Processes };

    void dropOpenChip() {
        status_.incomplete = status_.incomplete || open_.has_value();
        open_.reset();
    }

    void endTable() {
        dropOpenChip();
        status_.incomplete = status_.incomplete || part_ == Part::Header;
        part_ = Part::Outside;
    }

    void startAnotherTable() {
        endTable();
        if (!status_.chips.empty()) {
            earlier_ = std::move(status_);
        }
        status_ = {};
    }

    void takeBanner(const SmiRow& row) {
        startAnotherTable();
        const bool isCut = row.cells.empty();
        const std::string_view cell = isCut ? row.rest : row.cells.front();
        const std::string_view version = smiWordAt(blankSeparated(cell), 1);
        status_.version = version.starts_with("Version:") ? std::nullopt : smiText(version);
        status_.driverVersion = isCut ? std::nullopt : smiText(textAfter(cell, "Version:"));
        status_.incomplete = isCut;
    }

    void takeChipHeader(const SmiRow& row) {
        if (part_ != Part::Outside) {
            startAnotherTable();
        }
        status_.error.reset();
        part_ = Part::Header;
        cellCount_ = row.cells.size();
        upperTitles_ = smiTitles(row.cells.back());
    }

    void takeChipRow(const SmiRow& row) {
        const SmiWords left = blankSeparated(row.cells.empty() ? row.rest : row.cells.front());
        const std::optional<std::int64_t> id = parseInteger<std::int64_t>(smiWordAt(left, 0));
        if (row.cells.size() < cellCount_) {
            status_.incomplete = status_.incomplete || id.has_value();
            return;
        }
        const std::string_view middle = row.cells[cellCount_ - 2];
        const std::vector<SmiAmount> amounts = smiAmounts(row.cells[cellCount_ - 1]);
        // A chip's lower row is recognised by its cells, not by alternating. That way, a lost line never joins rows of
        // two chips.
        const bool isLower =
            contains(middle, ":") || (amounts.size() > 1 && amounts[1].isPair) || (open_ && !smiText(middle));
        if (!isLower && id) {
            dropOpenChip();
            open_ = Chip{.npuId = *id,
                         .name = cellCount_ > 3 ? std::string(row.cells[1]) : joinedWords(left, 1),
                         .health = std::string(middle)};
            fillAmounts(*open_, upperTitles_, amounts);
        } else if (isLower && open_ && amounts.size() >= lowerTitles_.size()) {
            open_->chipId = id;
            if (!secondIdTitle_.empty()) {
                (secondIdTitle_ == "Device" ? open_->deviceId : open_->physicalId) =
                    parseInteger<std::int64_t>(smiWordAt(left, 1));
            }
            open_->busId = smiText(middle);
            fillAmounts(*open_, lowerTitles_, amounts);
            status_.chips.push_back(std::move(*open_));
            open_.reset();
        } else if (isLower) {
            open_.reset();
            status_.incomplete = true;
        }
    }

    void takeProcessRow(const SmiRow& row) {
        const SmiWords left = blankSeparated(row.cells.empty() ? row.rest : row.cells.front());
        const std::optional<std::int64_t> npuId = parseInteger<std::int64_t>(smiWordAt(left, 0));
        if (!npuId || !status_.processes) {
            return;
        }
        const std::size_t cellsAfterName = listsContainerPid_ ? 2 : 1;
        const std::optional<std::int64_t> pid = parseInteger<std::int64_t>(smiWordAt(row.cells, 1));
        if (!pid || row.cells.size() < std::max(cellCount_, 3 + cellsAfterName)) {
            status_.incomplete = true;
            return;
        }
        // A process name may contain a "|".
        const auto memory = row.cells.end() - static_cast<std::ptrdiff_t>(cellsAfterName);
        status_.processes->push_back(
            {.npuId = *npuId,
             .chipId = parseInteger<std::int64_t>(smiWordAt(left, 1)),
             .pid = *pid,
             .name = smiText(join({row.cells.begin() + 2, memory}, "|")),
             .memoryMb = smiNumber(*memory),
             .containerPid = listsContainerPid_ ? parseInteger<std::int64_t>(row.cells.back()) : std::nullopt});
    }

    DeviceStatus status_;
    DeviceStatus earlier_;
    Part part_ = Part::Outside;
    std::size_t cellCount_ = 0;
    std::vector<std::string> upperTitles_;
    std::vector<std::string> lowerTitles_;
    std::string secondIdTitle_;
    bool listsContainerPid_ = false;
    /// The chip whose upper row has been read, and whose lower row is still to come.
    std::optional<Chip> open_;
};

}  // namespace

DeviceStatus parseNpuSmi(std::string_view text) {
    SmiParser parser;
    for (const std::string& line : plainLines(text)) {
        parser.take(line);
    }
    return parser.finish();
}

bool looksLikeNpuSmi(std::string_view head) {
    // A long log that quotes the tool somewhere is still a log.
    constexpr std::size_t mostLinesBeforeTable = 20;
    constexpr std::size_t mostLinesOfFailure = 6;
    const std::vector<std::string> lines = plainLines(head.substr(0, std::size_t{16} * 1024));
    for (std::size_t i = 0; i < std::min(lines.size(), mostLinesBeforeTable); ++i) {
        const SmiRow row(lines[i]);
        const std::optional<SmiFailure> failure = smiFailureIn(lines[i]);
        const bool isOwnFailure = failure && (!failure->library || contains(lines[i], "npu-smi"));
        if (isSmiBanner(row) || isChipHeader(row) || (isOwnFailure && lines.size() <= mostLinesOfFailure)) {
            return true;
        }
    }
    return false;
}

}  // namespace npuwb
