#pragma once

#include <deque>
#include <map>

#include "core/environment/devices/reading.h"
#include "core/report/assessment.h"

namespace npuwb {

using ReadingTime = std::chrono::system_clock::time_point;

constexpr std::chrono::seconds usualDeviceInterval(2);

enum class ChipMeasure { Load, Memory, Temperature, Power };

/// One chip at one time.
struct ChipMoment {
    ReadingTime time;
    /// There are no readings since the previous moment, so a chart must not join the two points.
    bool followsGap = false;
    std::optional<double> loadPercent;
    std::optional<double> memoryPercent;
    std::optional<double> temperatureCelsius;
    std::optional<double> powerWatts;

    std::optional<double> value(ChipMeasure measure) const;
};

using ChipTrace = std::deque<ChipMoment>;

/// The readings of one source: the latest, and each chip's last quarter of an hour.
class DeviceHistory {
public:
    static constexpr std::chrono::minutes span{15};

    /// If a reading has no chips but the one before had some, it counts as a fault, and the earlier chips are kept.
    void add(const DeviceReading& reading);
    /// The source failed. The latest reading stays, as a stale one.
    void addFault(const Message& fault);
    /// Marks a pause in the readings.
    void interrupt() { isInterrupted_ = true; }

    const std::optional<DeviceReading>& latest() const { return latest_; }
    bool hasChips() const { return latest_ && !latest_->status.chips.empty(); }
    /// Why the last attempt gave no reading; empty if it gave one.
    const Message& fault() const { return fault_; }
    bool isStale() const { return latest_ && !fault_.empty(); }
    /// Oldest first.
    const ChipTrace& traceOf(const Chip& chip) const;
    /// The delay grows after each failure, and when there is no chip to watch.
    std::chrono::milliseconds nextDelay(std::chrono::milliseconds interval) const;

private:
    std::optional<DeviceReading> latest_;
    std::map<std::string, ChipTrace> traces_;
    Message fault_;
    int failures_ = 0;
    bool isInterrupted_ = false;
};

/// Eight made-up chips, with five minutes of made-up history.
DeviceHistory sampleDeviceHistory();

Assessment assessDevices(const DeviceHistory& history);

}  // namespace npuwb
