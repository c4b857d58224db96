#include "core/environment/devices/history.h"

#include <algorithm>
#include <cmath>

namespace npuwb {
namespace {

/// The sample chip at `secondsBefore` seconds ago. It imitates a job that starts, and pauses at times to save a
/// checkpoint.
Chip sampleChipBefore(Chip chip, int secondsBefore) {
    const double load = chip.aiCorePercent.value_or(0);
    if (load == 0 || secondsBefore == 0) {
        return chip;
    }
    const double time = secondsBefore;
    const double start = chip.npuId < 4 ? 262 : 150;
    const double running = std::clamp((start - time) / 12, 0.0, 1.0);
    const double ripple = std::sin(time * 0.9 + load) * std::sin(time * 0.23);
    const double activity = running * (secondsBefore % 90 >= 56 && secondsBefore % 90 < 64 ? 0.15 : 1 + 0.05 * ripple);
    chip.aiCorePercent = std::round(std::min(100.0, load * activity));
    chip.hbmUsedMb = 3300 + (chip.hbmUsedMb.value_or(0) - 3300) * std::clamp((start + 14 - time) / 14, 0.0, 1.0);
    chip.powerWatts = 92 + (chip.powerWatts.value_or(0) - 92) * activity;
    const double warmth = 1 - std::exp(-std::max(0.0, start - time) / 35);
    chip.temperatureCelsius = std::round(38 + (chip.temperatureCelsius.value_or(0) - 38) * warmth);
    return chip;
}

}  // namespace

std::optional<double> ChipMoment::value(ChipMeasure measure) const {
    switch (measure) {
    case ChipMeasure::Load: return loadPercent;
    case ChipMeasure::Memory: return memoryPercent;
    case ChipMeasure::Temperature: return temperatureCelsius;
    case ChipMeasure::Power: return powerWatts;
    }
    return std::nullopt;
}

void DeviceHistory::add(const DeviceReading& reading) {
    if (reading.status.chips.empty() && hasChips()) {
        addFault(explainNoChips(reading));
        return;
    }
    const ReadingTime time = reading.takenAt.value_or(ReadingTime());
    const ReadingTime previous = latest_ ? latest_->takenAt.value_or(ReadingTime()) : time;
    for (const Chip& chip : reading.status.chips) {
        ChipTrace& trace = traces_[chip.label()];
        // The clock was set back, or a snapshot was read again.
        while (!trace.empty() && trace.back().time >= time) {
            trace.pop_back();
        }
        const std::optional<double> share = chip.usedShare();
        trace.push_back({.time = time,
                         .followsGap = isInterrupted_ || trace.empty() || trace.back().time != previous,
                         .loadPercent = chip.aiCorePercent,
                         .memoryPercent = share ? std::optional(100 * *share) : std::nullopt,
                         .temperatureCelsius = chip.temperatureCelsius,
                         .powerWatts = chip.powerWatts});
        while (trace.front().time < time - span) {
            trace.pop_front();
        }
    }
    latest_ = reading;
    fault_ = {};
    failures_ = 0;
    isInterrupted_ = false;
}

void DeviceHistory::addFault(const Message& fault) {
    fault_ = fault;
    failures_ = std::min(failures_ + 1, 8);
    interrupt();
}

const ChipTrace& DeviceHistory::traceOf(const Chip& chip) const {
    static const ChipTrace none;
    const auto found = traces_.find(chip.label());
    return found == traces_.end() ? none : found->second;
}

std::chrono::milliseconds DeviceHistory::nextDelay(std::chrono::milliseconds interval) const {
    const int factor = failures_ > 0 ? 1 << (failures_ - 1) : hasChips() ? 1 : 5;
    return std::max(interval, std::min<std::chrono::milliseconds>(interval * factor, std::chrono::seconds(30)));
}

DeviceHistory sampleDeviceHistory() {
    const DeviceReading last = readingFromFile(std::string(sampleDevicesPath));
    DeviceHistory history;
    for (int secondsBefore = 300; secondsBefore >= 0; secondsBefore -= 2) {
        DeviceReading reading = last;
        reading.takenAt = ReadingTime() + std::chrono::seconds(300 - secondsBefore);
        for (Chip& chip : reading.status.chips) {
            chip = sampleChipBefore(chip, secondsBefore);
        }
        history.add(reading);
    }
    return history;
}

Assessment assessDevices(const DeviceHistory& history) {
    Assessment assessment;
    const std::optional<DeviceReading>& reading = history.latest();
    if (!reading || history.isStale()) {
        assessment.gaps.push_back({"", msg("The host did not answer.")});
    }
    if (reading) {
        assessment.checks.push_back({"health", "", failsIf(hasProblem(*reading))});
        const bool isLive = reading->origin == ReadingOrigin::Live && !reading->status.chips.empty();
        assessment.evidence = isLive ? Evidence::Device : Evidence::GivenFiles;
        assessment.stampAs(Evidence::Synthetic, reading->origin == ReadingOrigin::Sample ? msg("Sample") : Message());
    }
    return assessment;
}

}  // namespace npuwb
