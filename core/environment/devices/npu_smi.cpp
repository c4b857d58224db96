#include "core/environment/devices/npu_smi.h"

#include <cmath>

#include "core/base/strings.h"

namespace npuwb {
namespace {

template <typename Value>
Json smiValueJson(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

/// A whole number is written without decimals, as npu-smi printed it.
Json smiAmountJson(std::optional<double> value) {
    const bool isWhole = value && std::abs(*value) < 1e15 && *value == std::floor(*value);
    return isWhole ? Json(static_cast<std::int64_t>(*value)) : smiValueJson(value);
}

Json chipJson(const Chip& chip) {
    return {{"npu_id", chip.npuId},
            {"chip_id", smiValueJson(chip.chipId)},
            {"device_id", smiValueJson(chip.deviceId)},
            {"phy_id", smiValueJson(chip.physicalId)},
            {"name", chip.name},
            {"health", chip.health},
            {"bus_id", smiValueJson(chip.busId)},
            {"power_w", smiValueJson(chip.powerWatts)},
            {"temperature_c", smiAmountJson(chip.temperatureCelsius)},
            {"aicore_percent", smiAmountJson(chip.aiCorePercent)},
            {"memory_used_mb", smiAmountJson(chip.memoryUsedMb)},
            {"memory_total_mb", smiAmountJson(chip.memoryTotalMb)},
            {"hbm_used_mb", smiAmountJson(chip.hbmUsedMb)},
            {"hbm_total_mb", smiAmountJson(chip.hbmTotalMb)}};
}

Json chipProcessJson(const ChipProcess& process) {
    return {{"npu_id", process.npuId},
            {"chip_id", smiValueJson(process.chipId)},
            {"pid", process.pid},
            {"name", smiValueJson(process.name)},
            {"memory_mb", smiAmountJson(process.memoryMb)},
            {"container_pid", smiValueJson(process.containerPid)}};
}

Json smiFailureJson(const SmiFailure& failure) {
    Json json = {{"kind", failure.kind}};
    if (failure.library) {
        json["library"] = *failure.library;
    } else {
        json["code"] = smiValueJson(failure.code);
    }
    return json;
}

}  // namespace

Tone Chip::healthTone() const {
    const std::string word = lowerCase(health);
    if (word == "ok") {
        return Tone::Good;
    }
    return isAnyOf(word, {"alarm", "critical"}) ? Tone::Bad : Tone::Warning;
}

std::optional<double> Chip::usedShare() const {
    const std::optional<double> used = usedMb();
    const double total = totalMb().value_or(0);
    if (!used || total <= 0) {
        return std::nullopt;
    }
    return std::clamp(*used / total, 0.0, 1.0);
}

std::string Chip::label() const {
    const std::int64_t chip = chipId.value_or(0);
    return "NPU " + std::to_string(npuId) + (chip == 0 ? "" : "." + std::to_string(chip));
}

bool ChipProcess::runsOn(const Chip& chip) const {
    return npuId == chip.npuId && (!chipId || !chip.chipId || chipId == chip.chipId);
}

Json toJson(const DeviceStatus& status) {
    Json chips = Json::array();
    for (const Chip& chip : status.chips) {
        chips.push_back(chipJson(chip));
    }
    Json processes;
    if (status.processes) {
        processes = Json::array();
        for (const ChipProcess& process : *status.processes) {
            processes.push_back(chipProcessJson(process));
        }
    }
    return {{"version", smiValueJson(status.version)},
            {"driver_version", smiValueJson(status.driverVersion)},
            {"chips", std::move(chips)},
            {"processes", std::move(processes)},
            {"error", status.error ? smiFailureJson(*status.error) : Json()},
            {"incomplete", status.incomplete}};
}

}  // namespace npuwb
