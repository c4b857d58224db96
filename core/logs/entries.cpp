#include "core/base/strings.h"
#include "core/logs/report.h"
#include "core/logs/signatures.h"

namespace npuwb {
namespace {

constexpr std::size_t mostUnreadLogsListed = 40;

Tone logLevelTone(LogLevel level) {
    return level == LogLevel::Error ? Tone::Bad : level == LogLevel::Harmless ? Tone::Info : Tone::Warning;
}

Message logLevelWord(LogLevel level) {
    switch (level) {
    case LogLevel::Error: return msg("error");
    case LogLevel::Consequence: return msg("consequence");
    case LogLevel::Warning: return msg("warning");
    default: return msg("harmless");
    }
}

FactList logsOwnWords(const LogPlace& place) {
    FactList list;
    for (const auto& [name, text] : {std::pair(msg("Detail in the log"), &place.detail),
                                     std::pair(msg("Possible cause in the log"), &place.possibleCause),
                                     std::pair(msg("Solution in the log"), &place.solution)}) {
        if (!text->empty()) {
            list.facts.push_back({name, Message::verbatim(*text)});
        }
    }
    return list;
}

bool isSameLogLine(const LogPlace& left, const LogPlace& right) {
    return left.line.number == right.line.number && left.file == right.file;
}

LogEntry entryOfFinding(const LogFinding& finding, const LogDiagnosis& diagnosis) {
    const bool isRoot =
        &finding == diagnosis.primary() && finding.level == LogLevel::Error && finding.age == LogAge::Current;
    const bool isOld = finding.age != LogAge::Current && finding.level <= LogLevel::Consequence;
    LogEntry entry{.tone = logLevelTone(finding.level),
                   .kind = isRoot  ? msg("root cause")
                           : isOld ? msg("earlier error")
                                   : logLevelWord(finding.level),
                   .title = finding.title,
                   .count = finding.count,
                   .finding = &finding,
                   .place = &finding.first};
    Callout callout{entry.tone,
                    isRoot ? msg("Likely root cause: {}", finding.title) : finding.title,
                    {finding.cause, finding.remedy}};
    if (!finding.isKnown) {
        callout.lines.insert(callout.lines.begin(), Message::verbatim(std::string(trimmed(finding.first.line.text))));
    }
    if (finding.age != LogAge::Current) {
        callout.lines.push_back(
            finding.age == LogAge::Outlived
                ? msg("The logs show that the job continued after this error.")
                : msg("This error is much older than the last failure, so it may be from an earlier job."));
    }
    entry.details.emplace_back(std::move(callout));
    if (!finding.command.empty()) {
        entry.details.emplace_back(Code{msg("To try"), finding.command});
    }
    FactList list = logsOwnWords(finding.first);
    for (const LogCode& code : diagnosis.codes) {
        if (!code.component.empty() && isSameLogLine(code.first, finding.first)) {
            list.facts.push_back({msg("Error code"), msg("{} ({})", code.code, code.component)});
        }
    }
    if (finding.fileCount > 1) {
        list.facts.push_back(
            {msg("Seen"), msg("{} lines in {} files", formatCount(finding.count), formatCount(finding.fileCount))});
    }
    if (finding.earlier) {
        list.facts.push_back({msg("Earlier, and training continued"),
                              msg("{}: {}", logPlaceLabel(*finding.earlier), finding.earlier->line.text)});
    }
    if (!finding.checks.empty()) {
        list.facts.push_back({msg("Related check"), Message::verbatim(join(finding.checks, ", "))});
    }
    if (!finding.setupStep.empty()) {
        list.facts.push_back({msg("Set-up step"), Message::verbatim(finding.setupStep)});
    }
    list.facts.push_back({msg("Matched rule"), Message::verbatim(finding.id)});
    entry.details.emplace_back(std::move(list));
    return entry;
}

LogEntry entryOfCode(const LogCode& code) {
    LogEntry entry{
        .tone = code.isError() ? Tone::Bad : Tone::Warning,
        .kind = code.isError() ? msg("error code") : msg("warning code"),
        .title = code.component.empty() ? Message::verbatim(code.code) : msg("{} ({})", code.code, code.component),
        .count = code.count,
        .place = &code.first};
    entry.details.emplace_back(Callout{
        entry.tone,
        entry.title,
        {code.component.empty()
             ? msg("NPU Workbench does not know this code or its component.")
             : msg("This code comes from the {} component. NPU Workbench knows no solution for it.", code.component),
         msg("Read what the log says about it, and look it up in CANN's error code reference.")}});
    if (FactList list = logsOwnWords(code.first); !list.facts.empty()) {
        entry.details.emplace_back(std::move(list));
    }
    return entry;
}

LogEntry entryOfUnread(const std::vector<UnreadLog>& unread) {
    const bool matters = std::ranges::any_of(unread, &UnreadLog::mayBeLog);
    LogEntry entry{.tone = matters ? Tone::Warning : Tone::Info,
                   .kind = msg("not read"),
                   .title = plural(unread.size(), "{} file was not read in full", "{} files were not read in full",
                                   unread.size())};
    Callout callout{entry.tone, entry.title};
    for (const bool mayBeLog : {true, false}) {
        for (const UnreadLog& file : unread) {
            if (file.mayBeLog == mayBeLog && callout.lines.size() < mostUnreadLogsListed) {
                callout.lines.push_back(msg("{}: {}", file.file, file.reason));
            }
        }
    }
    if (unread.size() > mostUnreadLogsListed) {
        callout.lines.push_back(msg("npuwb doctor --json lists the other {}.", unread.size() - mostUnreadLogsListed));
    }
    entry.details.emplace_back(std::move(callout));
    return entry;
}

LogEntry entryOfEmptyLog() {
    LogEntry entry{.tone = Tone::Warning, .kind = msg("warning"), .title = msg("The log is empty")};
    entry.details.emplace_back(Callout{
        entry.tone, entry.title, {msg("Errors go to standard error. Add 2>&1 to keep them, and run the job again.")}});
    return entry;
}

LogEntry entryOfSilentCases(bool isWhole) {
    LogEntry entry{
        .kind = msg("advice"),
        .title = isWhole ? msg("No sign of failure in this log") : msg("No sign of failure in the part that was read")};
    entry.details.emplace_back(Callout{
        Tone::Info,
        entry.title,
        {msg("The log has no known error, traceback, crash or error line. This does not prove that the run finished, "
             "or that its results are right."),
         msg("If the run failed, also read CANN's log folder on the host, or run it again with more logging.")}});
    entry.details.emplace_back(Code{msg("More logging"), "export ASCEND_GLOBAL_LOG_LEVEL=1 NPU_DEBUG=1"});
    entry.details.emplace_back(Paragraph{
        msg("With NPU_DEBUG=1, the adapter also writes dp_init_*.pbtxt files into the working folder."), Tone::Muted});
    entry.details.emplace_back(Heading{msg("Faults that leave no message"), 2});
    for (const SilentCase& silent : silentCases()) {
        entry.details.emplace_back(Callout{Tone::Info, silent.title, {silent.cause, silent.remedy}});
        if (!silent.command.empty()) {
            entry.details.emplace_back(Code{msg("To try"), silent.command});
        }
    }
    return entry;
}

}  // namespace

std::vector<LogEntry> logEntries(const LogDiagnosis& diagnosis) {
    std::vector<LogEntry> entries;
    const auto addFindings = [&](LogLevel first, LogLevel last) {
        for (const LogFinding& finding : diagnosis.findings) {
            if (finding.level >= first && finding.level <= last) {
                entries.push_back(entryOfFinding(finding, diagnosis));
            }
        }
    };
    const auto addCodes = [&](bool errors) {
        for (const LogCode& code : diagnosis.codes) {
            const auto showsIt = [&](const LogFinding& finding) {
                return !finding.isKnown && isSameLogLine(finding.first, code.first);
            };
            if (code.signature.empty() && code.isError() == errors &&
                std::ranges::none_of(diagnosis.findings, showsIt)) {
                entries.push_back(entryOfCode(code));
            }
        }
    };
    addFindings(LogLevel::Error, LogLevel::Consequence);
    addCodes(true);
    const bool hasError = !entries.empty();
    if (!diagnosis.unread.empty()) {
        entries.push_back(entryOfUnread(diagnosis.unread));
    }
    addFindings(LogLevel::Warning, LogLevel::Warning);
    addCodes(false);
    if (!hasError) {
        entries.push_back(diagnosis.byteCount == 0
                              ? entryOfEmptyLog()
                              : entryOfSilentCases(std::ranges::none_of(diagnosis.unread, &UnreadLog::mayBeLog)));
    }
    addFindings(LogLevel::Harmless, LogLevel::Harmless);
    return entries;
}

Table logEntryTable(const std::vector<LogEntry>& entries) {
    Table table{{{msg("Kind"), Align::Left},
                 {msg("Finding"), Align::Left},
                 {msg("Lines"), Align::Right, msg("Number of lines with this finding")}}};
    for (const LogEntry& entry : entries) {
        Cell kind = Cell::of(entry.kind, entry.tone);
        kind.isStatus = true;
        kind.value = static_cast<double>(table.rows.size());
        table.rows.push_back({kind, Cell::of(entry.title), entry.count ? Cell::count(*entry.count) : Cell()});
    }
    return table;
}

}  // namespace npuwb
