#pragma once

#include "core/environment/devices/history.h"
#include "core/report/document.h"

namespace npuwb {

/// "OK", "Warning" and so on; a word that is not known stays as it is.
Message healthWord(const Chip& chip);
/// What the health means and what to do; empty for OK.
Message explainHealth(const Chip& chip);
/// "HBM" or "Memory".
Message memoryName(const Chip& chip);
/// "51.1 / 64 GB", or a dash.
std::string describeMemory(const Chip& chip);
/// With its unit, or a dash.
std::string describeMeasure(ChipMeasure measure, std::optional<double> value);
/// The names of the chip's processes, or a note that none is listed. The chip may be busy even then.
Message describeProcesses(const DeviceStatus& status, const Chip& chip);
Message explainNoProcesses(const DeviceStatus& status);
FactList chipFacts(const Chip& chip);

/// "8 × 910B3, all healthy", in the tone of the worst chip.
Paragraph summariseChips(const DeviceStatus& status);
/// The title that goes with `explainNoChips`.
Message noChipsTitle(const DeviceReading& reading);
/// "npu-01, read 4 s ago".
Message describeAge(const DeviceReading& reading, ReadingTime now);
/// "45 s", "3 min", "2 h" or "5 days".
Message describeSpan(std::chrono::seconds span);
/// Empty unless the text was cut short, or a failure follows its table.
Message explainGaps(const DeviceStatus& status);
/// Empty unless it is the sample.
Message sampleStamp(const DeviceReading& reading);

Table chipTable(const DeviceStatus& status);
/// Of one chip, or of all if it is null.
Table processTable(const DeviceStatus& status, const Chip* chip = nullptr);
/// A row for each reading of each chip.
Table historyTable(const DeviceHistory& history);

Blocks deviceBlocks(const DeviceHistory& history);
Document deviceDocument(const DeviceHistory& history);
/// The latest reading, which must exist, with its source and time.
Json toJson(const DeviceHistory& history);

}  // namespace npuwb
