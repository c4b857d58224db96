#pragma once

#include "core/base/json.h"
#include "core/logs/doctor.h"
#include "core/report/document.h"

namespace npuwb {

/// A row of the doctor's list: a finding, a code without a signature, the unread files, or the faults that leave no
/// message.
struct LogEntry {
    Tone tone = Tone::Info;
    Message kind;
    Message title;
    std::optional<std::uint64_t> count;
    /// These point into the diagnosis; either may be null.
    const LogFinding* finding = nullptr;
    const LogPlace* place = nullptr;
    /// Cause and remedy, without the lines of the log.
    Blocks details;
};

/// What matters most comes first. The first entry's details are the answer.
std::vector<LogEntry> logEntries(const LogDiagnosis& diagnosis);
Table logEntryTable(const std::vector<LogEntry>& entries);

/// "3 files, 12,000 lines, 1.2 MiB".
Message logExtent(const LogDiagnosis& diagnosis);
/// "train.log, line 14".
Message logPlaceLabel(const LogPlace& place);
/// Empty unless it is the sample.
Message logStamp(const LogDiagnosis& diagnosis);

Blocks logBlocks(const LogDiagnosis& diagnosis);
Document logReport(const LogDiagnosis& diagnosis);
Json toJson(const LogDiagnosis& diagnosis);

}  // namespace npuwb
