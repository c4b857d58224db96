#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"
#include "core/base/message.h"
#include "core/host/host_spec.h"
#include "core/report/assessment.h"
#include "core/request/command_line.h"

namespace npuwb {

class Host;

enum class LogLevel { Error, Consequence, Warning, Harmless };

/// Only a current failure can be the root cause.
enum class LogAge { Current, Outlived, EarlierJob };

struct LogLine {
    /// From 1, as `grep -n` counts.
    std::uint64_t number = 0;
    /// UTF-8 that is safe to show, cut if long.
    std::string text;
};

/// Where something was first seen, and what the log says around it.
struct LogPlace {
    std::string file;
    LogLine line;
    /// The part of the line that matched.
    std::string matched;
    /// "2025-03-14 09:13:42.655120", from this line or the nearest above it. It may have no year, or be empty.
    std::string time;
    /// Includes the line itself.
    std::vector<LogLine> context;
    /// The log's own "Possible Cause" and "Solution" lines.
    std::string possibleCause;
    std::string solution;
    /// The reason that the log gives, or the first line of detail under a catch-all code.
    std::string detail;
};

struct LogFinding {
    std::string id;
    LogLevel level = LogLevel::Error;
    Message title;
    Message cause;
    Message remedy;
    /// To copy; may be empty.
    std::string command;
    /// The related checks, and the step of the set-up plan; either may be empty.
    std::vector<std::string> checks;
    std::string setupStep;
    /// The lines that match, and the files that they are in.
    std::uint64_t count = 0;
    std::size_t fileCount = 0;
    LogPlace first;
    /// An earlier line of the same kind, after which training continued.
    std::optional<LogPlace> earlier;
    /// False for a traceback, a crash or another mark of failure that no signature explains.
    bool isKnown = true;
    LogAge age = LogAge::Current;
};

/// A CANN error code, such as EL0004.
struct LogCode {
    std::string code;
    /// Empty if its prefix is unknown.
    Message component;
    /// The signature that explains it; may be empty.
    std::string signature;
    std::uint64_t count = 0;
    LogPlace first;

    bool isError() const { return code.starts_with('E'); }
};

/// A file that was not read, or not to its end.
struct UnreadLog {
    std::string file;
    Message reason;
    /// False for a file that is clearly not a log, such as a checkpoint.
    bool mayBeLog = true;
};

struct LogDiagnosis {
    /// The root cause first; then current failures, older ones and the rest, each by level and time.
    std::vector<LogFinding> findings;
    /// The earliest first, and at most `mostLogCodes`.
    std::vector<LogCode> codes;
    bool hasMoreCodes = false;
    std::vector<UnreadLog> unread;
    /// A description of what was read, for the user.
    Message source;
    std::size_t fileCount = 0;
    std::uint64_t lineCount = 0;
    std::uint64_t byteCount = 0;
    bool isSample = false;

    const LogFinding* primary() const { return findings.empty() ? nullptr : &findings.front(); }
    /// Any failure or error code gives a fail. A log that is empty, or could not be read in full, is a gap.
    Assessment assessment() const;
};

constexpr std::size_t mostLogCodes = 1000;
constexpr std::string_view sampleLogPath = "sample:environment/train.log";

LogDiagnosis diagnoseText(std::string_view text);
LogDiagnosis diagnoseText(std::string_view text, const Message& source, const Job& job = {});

std::string localCannLogFolder();

/// Files, folders with all below them, and "-" for standard input; with no path, CANN's log folder.
/// Throws `Error` if a path does not exist, or nothing could be read.
LogDiagnosis diagnoseLogs(const std::vector<std::string>& paths, const Job& job = {});
/// The same for paths on a host, which are streamed and not stored. Also throws `HostError`.
LogDiagnosis diagnoseHostLogs(Host& host, const std::vector<std::string>& paths, const Job& job = {});

/// For a file or a folder, by names and first bytes. Tables of numbers and source code are not logs.
bool looksLikeLog(const std::string& path);

struct DoctorCommand {
    static constexpr std::string_view command = "doctor";

    std::vector<std::string> logs;
    HostSpec host;
    bool isSample = false;
};

Options optionsOf(DoctorCommand& command);

}  // namespace npuwb
