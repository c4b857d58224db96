#include <cmath>

#include "core/base/strings.h"
#include "core/environment/devices/report.h"

namespace npuwb {
namespace {

constexpr const char* noFigure = "–";

std::string gigabytesOf(double megabytes) {
    return formatNumber(std::round(megabytes / 102.4) / 10, NumberStyle::Value);
}

/// Each name with its count, in the order of first appearance.
std::vector<std::pair<std::string, std::size_t>> tallyOfNames(const std::vector<std::string>& names) {
    std::vector<std::pair<std::string, std::size_t>> tally;
    for (const std::string& name : names) {
        const auto found = std::ranges::find(tally, name, &std::pair<std::string, std::size_t>::first);
        ++(found == tally.end() ? tally.emplace_back(name, 0) : *found).second;
    }
    return tally;
}

}  // namespace

Message healthWord(const Chip& chip) {
    const std::string word = lowerCase(chip.health);
    return word == "ok"         ? msg("OK")
           : word == "warning"  ? msg("Warning")
           : word == "alarm"    ? msg("Alarm")
           : word == "critical" ? msg("Critical")
           : word == "unknown"  ? msg("Unknown")
                                : Message::verbatim(chip.health);
}

Message explainHealth(const Chip& chip) {
    const std::string word = lowerCase(chip.health);
    if (word == "ok") {
        return {};
    }
    const std::string command = "npu-smi info -t health -i " + std::to_string(chip.npuId) +
                                (chip.chipId ? " -c " + std::to_string(*chip.chipId) : "");
    if (word == "warning") {
        return msg("{} reports a minor alarm. To see the details, run: {}", chip.label(), command);
    }
    if (word == "alarm") {
        return msg("{} reports a major alarm. Use another chip, and show the administrator the output of: {}",
                   chip.label(), command);
    }
    if (word == "critical") {
        return msg("{} reports a critical alarm. Use another chip, and show the administrator the output of: {}",
                   chip.label(), command);
    }
    if (word == "unknown") {
        return msg("{} is absent or has not started. If this does not change, show the administrator the output of: {}",
                   chip.label(), command);
    }
    return msg("{} reports the health {}. To see more, run: {}", chip.label(), inQuotes(chip.health), command);
}

Message memoryName(const Chip& chip) {
    return chip.hasHbm() ? msg("HBM") : msg("Memory");
}

std::string describeMemory(const Chip& chip) {
    const std::optional<double> used = chip.usedMb();
    const double total = chip.totalMb().value_or(0);
    return used && total > 0 ? gigabytesOf(*used) + " / " + gigabytesOf(total) + " GB" : noFigure;
}

std::string describeMeasure(ChipMeasure measure, std::optional<double> value) {
    if (!value) {
        return noFigure;
    }
    const char* unit = measure == ChipMeasure::Temperature ? " °C" : measure == ChipMeasure::Power ? " W" : " %";
    return formatNumber(std::round(*value), NumberStyle::Value) + unit;
}

Message describeProcesses(const DeviceStatus& status, const Chip& chip) {
    if (!status.processes) {
        return msg("No process table");
    }
    std::vector<std::string> names;
    for (const ChipProcess& process : *status.processes) {
        if (process.runsOn(chip)) {
            names.push_back(process.name.value_or("PID " + std::to_string(process.pid)));
        }
    }
    std::vector<std::string> parts;
    for (const auto& [name, count] : tallyOfNames(names)) {
        parts.push_back(count == 1 ? name : name + " × " + std::to_string(count));
    }
    return parts.empty() ? msg("No process listed") : Message::verbatim(join(parts, ", "));
}

Message explainNoProcesses(const DeviceStatus& status) {
    return status.processes ? msg("A chip without a listed process may still be busy, because a container sees only "
                                  "its own processes. Look at the load and the memory.")
                            : msg("This output has no process table. Some versions of npu-smi do not print one.");
}

Paragraph summariseChips(const DeviceStatus& status) {
    std::vector<std::string> names;
    std::size_t unwell = 0;
    Tone tone = Tone::Good;
    for (const Chip& chip : status.chips) {
        names.push_back(chip.name);
        unwell += chip.healthTone() == Tone::Good ? 0 : 1;
        tone = std::max(tone, chip.healthTone());
    }
    std::vector<std::string> parts;
    for (const auto& [name, count] : tallyOfNames(names)) {
        parts.push_back(std::to_string(count) + " × " + name);
    }
    const std::string chips = join(parts, ", ");
    return {unwell == 0 ? plural(names.size(), "{}, healthy", "{}, all healthy", chips)
                        : plural(unwell, "{}, {} needs attention", "{}, {} need attention", chips, unwell),
            tone};
}

Message noChipsTitle(const DeviceReading& reading) {
    if (reading.outcome == SmiOutcome::NotInstalled) {
        return msg("No NPU here");
    }
    if (reading.outcome == SmiOutcome::TimedOut) {
        return msg("npu-smi does not answer");
    }
    const DeviceStatus& status = reading.status;
    return !status.error && (status.version || status.incomplete) ? msg("No chip is listed") : msg("npu-smi failed");
}

Message describeSpan(std::chrono::seconds span) {
    using namespace std::chrono_literals;
    return span < 2min  ? msg("{} s", span.count())
           : span < 2h  ? msg("{} min", span / 1min)
           : span < 48h ? msg("{} h", span / 1h)
                        : msg("{} days", span / 24h);
}

Message describeAge(const DeviceReading& reading, ReadingTime now) {
    if (reading.origin == ReadingOrigin::Sample) {
        return msg("Sample, not a device");
    }
    if (!reading.takenAt) {
        return msg("{}, time unknown", reading.source);
    }
    const auto age = std::chrono::duration_cast<std::chrono::seconds>(now - *reading.takenAt);
    if (reading.origin == ReadingOrigin::Live && age <= 2 * usualDeviceInterval) {
        return msg("{}, read just now", reading.source);
    }
    const Message span = describeSpan(std::max(age, std::chrono::seconds(0)));
    return reading.origin == ReadingOrigin::Snapshot ? msg("Snapshot of {}, taken {} ago", reading.source, span)
                                                     : msg("{}, read {} ago", reading.source, span);
}

Message explainGaps(const DeviceStatus& status) {
    if (status.error) {
        return explainNoChips({.status = {.error = status.error}});
    }
    return status.incomplete
               ? msg("The text is cut short, so chips or processes are missing. Copy the whole output of npu-smi info.")
               : Message();
}

Message sampleStamp(const DeviceReading& reading) {
    return reading.origin == ReadingOrigin::Sample ? msg("Sample: made-up figures, not from an NPU") : Message();
}

}  // namespace npuwb
