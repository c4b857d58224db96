#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/report/verdict.h"

namespace npuwb {

/// Whatever `npu-smi info` leaves out, or prints as NA, is missing here.
struct Chip {
    std::int64_t npuId = 0;
    std::optional<std::int64_t> chipId;
    std::optional<std::int64_t> deviceId;
    std::optional<std::int64_t> physicalId;
    std::string name;
    std::string health;
    std::optional<std::string> busId;
    std::optional<double> powerWatts;
    std::optional<double> temperatureCelsius;
    std::optional<double> aiCorePercent;
    std::optional<double> memoryUsedMb;
    std::optional<double> memoryTotalMb;
    std::optional<double> hbmUsedMb;
    std::optional<double> hbmTotalMb;

    bool hasHbm() const { return hbmTotalMb.value_or(0) > 0; }
    /// Of the HBM, or of the memory on a chip that has none.
    std::optional<double> usedMb() const { return hasHbm() ? hbmUsedMb : memoryUsedMb; }
    std::optional<double> totalMb() const { return hasHbm() ? hbmTotalMb : memoryTotalMb; }
    /// Good for OK, bad for Alarm and Critical, and a warning for any other word.
    Tone healthTone() const;
    /// Of the HBM, or of the memory on a chip that has none; from 0 to 1.
    std::optional<double> usedShare() const;
    /// "NPU 4", or "NPU 4.1" for a chip other than the card's first.
    std::string label() const;
};

struct ChipProcess {
    std::int64_t npuId = 0;
    std::optional<std::int64_t> chipId;
    std::int64_t pid = 0;
    std::optional<std::string> name;
    std::optional<double> memoryMb;
    std::optional<std::int64_t> containerPid;

    bool runsOn(const Chip& chip) const;
};

struct SmiFailure {
    /// "dcmi-init", "device-in-use" or "missing-library".
    std::string kind;
    std::optional<std::int64_t> code;
    std::optional<std::string> library;
};

struct DeviceStatus {
    std::optional<std::string> version;
    std::optional<std::string> driverVersion;
    std::vector<Chip> chips;
    /// Missing where the text has no process table.
    std::optional<std::vector<ChipProcess>> processes;
    std::optional<SmiFailure> error;
    bool incomplete = false;
};

/// Never throws: text that is not from `npu-smi info` gives no version, no chip and no error.
/// Of several tables in one text, the last with a chip counts.
DeviceStatus parseNpuSmi(std::string_view text);
/// Whether the text starts with npu-smi's banner or header, or is little more than one of its error messages.
bool looksLikeNpuSmi(std::string_view head);
Json toJson(const DeviceStatus& status);

}  // namespace npuwb
