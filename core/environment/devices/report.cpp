#include "core/environment/devices/report.h"

#include <array>
#include <ctime>

#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Local time for people, or UTC in the form of ISO 8601.
std::string readingTimeText(ReadingTime time, bool isForPeople) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
    std::tm parts{};
    std::array<char, 48> text{};
    if ((isForPeople ? ::localtime_r(&seconds, &parts) : ::gmtime_r(&seconds, &parts)) == nullptr) {
        return {};
    }
    return {text.data(), isForPeople ? std::strftime(text.data(), text.size(), "%F %T %z", &parts)
                                     : std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

bool hasRealTime(const DeviceReading& reading) {
    return reading.takenAt && reading.origin != ReadingOrigin::Sample;
}

Cell smiCell(std::optional<double> value, NumberStyle style = NumberStyle::Value) {
    return Cell::number(value, style, msg("npu-smi does not report it for this chip."));
}

/// Always with its decimal, so that a column lines up.
Cell wattsCell(std::optional<double> watts) {
    Cell cell = smiCell(watts);
    if (watts && isAllDigits(cell.display())) {
        cell.text = Message::verbatim(cell.display() + ".0");
    }
    return cell;
}

/// Without thousands separators.
Cell pidCell(std::optional<std::int64_t> pid) {
    Cell cell = smiCell(std::nullopt);
    if (pid) {
        cell = Cell::verbatim(std::to_string(*pid));
        cell.value = static_cast<double>(*pid);
    }
    return cell;
}

Message describeReadingSource(const DeviceReading& reading) {
    std::vector<Message> parts = {reading.origin == ReadingOrigin::Snapshot ? msg("Snapshot of {}", reading.source)
                                                                            : reading.source};
    if (reading.takenAt && hasRealTime(reading)) {
        parts.push_back(Message::verbatim(readingTimeText(*reading.takenAt, true)));
    }
    if (reading.status.driverVersion) {
        parts.push_back(msg("driver {}", *reading.status.driverVersion));
    }
    return joinMessages(parts, " · ");
}

void appendChipBlocks(Blocks& blocks, const DeviceStatus& status) {
    blocks.emplace_back(summariseChips(status));
    blocks.emplace_back(chipTable(status));
    if (const Message gaps = explainGaps(status); !gaps.empty()) {
        blocks.emplace_back(Paragraph{gaps, Tone::Warning});
    }
    for (const Chip& chip : status.chips) {
        if (chip.healthTone() != Tone::Good) {
            blocks.emplace_back(Paragraph{explainHealth(chip), chip.healthTone()});
        }
    }
    const Table processes = processTable(status);
    if (!processes.rows.empty()) {
        blocks.emplace_back(processes);
    }
    if (std::ranges::any_of(status.chips, [&](const Chip& chip) { return processTable(status, &chip).rows.empty(); })) {
        blocks.emplace_back(Paragraph{explainNoProcesses(status), Tone::Muted});
    }
}

}  // namespace

FactList chipFacts(const Chip& chip) {
    FactList list;
    const auto addAmount = [&](const Message& name, std::optional<double> used, std::optional<double> total) {
        if (used && total.value_or(0) > 0) {
            list.facts.push_back({name, msg("{} of {} MB", formatNumber(*used, NumberStyle::Count),
                                            formatNumber(total.value_or(0), NumberStyle::Count))});
        }
    };
    if (chip.busId) {
        list.facts.push_back({msg("Bus"), Message::verbatim(*chip.busId)});
    }
    if (chip.deviceId) {
        list.facts.push_back({msg("Device id"), toArgument(*chip.deviceId)});
    }
    if (chip.physicalId) {
        list.facts.push_back({msg("Physical id"), toArgument(*chip.physicalId)});
    }
    addAmount(msg("HBM"), chip.hbmUsedMb, chip.hbmTotalMb);
    addAmount(msg("Memory"), chip.memoryUsedMb, chip.memoryTotalMb);
    return list;
}

Table chipTable(const DeviceStatus& status) {
    const bool hasHbm = std::ranges::any_of(status.chips, &Chip::hasHbm);
    Table table{{{msg("Chip"), Align::Left},
                 {msg("Name"), Align::Left},
                 {msg("Health"), Align::Left},
                 {msg("AI Core (%)")},
                 {hasHbm ? msg("HBM (MB)") : msg("Memory (MB)")},
                 {msg("Total (MB)")},
                 {msg("Temp. (°C)")},
                 {msg("Power (W)")},
                 {msg("Processes"), Align::Left}}};
    for (const Chip& chip : status.chips) {
        Cell health = Cell::of(healthWord(chip), chip.healthTone());
        health.isStatus = true;
        const std::size_t processes = processTable(status, &chip).rows.size();
        table.rows.push_back({Cell::verbatim(chip.label()), Cell::verbatim(chip.name), health,
                              smiCell(chip.aiCorePercent), smiCell(chip.usedMb(), NumberStyle::Count),
                              smiCell(chip.totalMb(), NumberStyle::Count), smiCell(chip.temperatureCelsius),
                              wattsCell(chip.powerWatts),
                              processes > 0      ? Cell::of(toArgument(processes))
                              : status.processes ? Cell::of(msg("none listed"), Tone::Muted)
                                                 : smiCell(std::nullopt)});
    }
    return table;
}

Table processTable(const DeviceStatus& status, const Chip* chip) {
    Table table{{{msg("Process"), Align::Left}, {msg("PID")}, {msg("Memory (MB)")}}};
    if (chip == nullptr) {
        table.columns.insert(table.columns.begin(), {msg("Chip"), Align::Left});
    }
    if (!status.processes) {
        return table;
    }
    const bool hasContainerPids = std::ranges::any_of(
        *status.processes, [](const ChipProcess& process) { return process.containerPid.has_value(); });
    if (hasContainerPids) {
        table.columns.push_back({msg("PID in container")});
    }
    for (const ChipProcess& process : *status.processes) {
        if (chip != nullptr && !process.runsOn(*chip)) {
            continue;
        }
        std::vector<Cell>& row = table.rows.emplace_back();
        if (chip == nullptr) {
            row.push_back(Cell::verbatim(Chip{.npuId = process.npuId, .chipId = process.chipId}.label()));
        }
        row.push_back(process.name
                          ? Cell::verbatim(*process.name)
                          : Cell::number(std::nullopt, NumberStyle::General,
                                         msg("The name is hidden; the process may run in another container.")));
        row.push_back(pidCell(process.pid));
        row.push_back(smiCell(process.memoryMb, NumberStyle::Count));
        if (hasContainerPids) {
            row.push_back(pidCell(process.containerPid));
        }
    }
    return table;
}

Table historyTable(const DeviceHistory& history) {
    Table table{{{msg("Source"), Align::Left},
                 {msg("Chip"), Align::Left},
                 {msg("Time"), Align::Left},
                 {msg("AI Core (%)")},
                 {msg("Memory (%)")},
                 {msg("Temp. (°C)")},
                 {msg("Power (W)")}}};
    const std::optional<DeviceReading>& reading = history.latest();
    if (!reading) {
        return table;
    }
    for (const Chip& chip : reading->status.chips) {
        for (const ChipMoment& moment : history.traceOf(chip)) {
            table.rows.push_back({Cell::of(reading->source), Cell::verbatim(chip.label()),
                                  Cell::verbatim(readingTimeText(moment.time, false)), smiCell(moment.loadPercent),
                                  smiCell(moment.memoryPercent), smiCell(moment.temperatureCelsius),
                                  smiCell(moment.powerWatts)});
        }
    }
    return table;
}

Blocks deviceBlocks(const DeviceHistory& history) {
    Blocks blocks;
    const std::optional<DeviceReading>& reading = history.latest();
    if (!reading) {
        return blocks;
    }
    blocks.emplace_back(Heading{describeReadingSource(*reading)});
    if (const Message stamp = sampleStamp(*reading); !stamp.empty()) {
        blocks.emplace_back(Paragraph{stamp, Tone::Warning});
    }
    if (history.isStale()) {
        blocks.emplace_back(Callout{Tone::Warning, msg("This reading is out of date"), {history.fault()}});
    }
    if (history.hasChips()) {
        appendChipBlocks(blocks, reading->status);
    } else {
        blocks.emplace_back(
            Callout{hasProblem(*reading) ? Tone::Bad : Tone::Info, noChipsTitle(*reading), {explainNoChips(*reading)}});
    }
    return blocks;
}

Document deviceDocument(const DeviceHistory& history) {
    const std::optional<DeviceReading>& reading = history.latest();
    return {.title = msg("Device status"),
            .stamp = reading ? sampleStamp(*reading) : Message(),
            .blocks = deviceBlocks(history)};
}

Json toJson(const DeviceHistory& history) {
    constexpr std::array origins = {"live", "snapshot", "text", "sample"};
    constexpr std::array outcomes = {"answered", "not-installed", "timed-out"};
    const DeviceReading reading = history.latest().value_or(DeviceReading());
    const Message explanation = history.isStale() ? history.fault() : explainNoChips(reading);
    Json json = toJson(reading.status);
    json["source"] = reading.source.text(Language::English);
    json["source_kind"] = origins.at(static_cast<std::size_t>(reading.origin));
    json["taken_at"] =
        reading.takenAt && hasRealTime(reading) ? Json(readingTimeText(*reading.takenAt, false)) : Json();
    json["outcome"] = outcomes.at(static_cast<std::size_t>(reading.outcome));
    json["stale"] = history.isStale();
    json["message"] = explanation.empty() ? Json() : Json(explanation.text());
    return json;
}

}  // namespace npuwb
