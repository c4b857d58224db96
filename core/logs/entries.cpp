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
    for (const auto& [name, text] :
         {std::pair(msg("Log's detail"), &place.detail), std::pair(msg("Log's possible cause"), &place.possibleCause),
          std::pair(msg("Log's solution"), &place.solution)}) {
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
    const bool isRoot = &finding == diagnosis.primary() && finding.level == LogLevel::Error;
    LogEntry entry{.tone = logLevelTone(finding.level),
                   .kind = isRoot ? msg("root cause") : logLevelWord(finding.level),
                   .title = finding.title,
                   .count = finding.count,
                   .finding = &finding,
                   .place = &finding.first};
    entry.details.emplace_back(Callout{entry.tone,
                                       isRoot ? msg("Likely root cause: {}", finding.title) : finding.title,
                                       {finding.cause, finding.remedy}});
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
    entry.details.emplace_back(
        Callout{entry.tone,
                entry.title,
                {code.component.empty()
                     ? msg("Neither this code nor its component is known here.")
                     : msg("This code comes from the {} component. No remedy is known for it here.", code.component),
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
        callout.lines.push_back(msg("npuwb doctor --json names the other {}.", unread.size() - mostUnreadLogsListed));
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

LogEntry entryOfSilentCases() {
    LogEntry entry{.kind = msg("advice"), .title = msg("No known error in this log")};
    entry.details.emplace_back(
        Callout{Tone::Info,
                entry.title,
                {msg("None of the known error signatures is here, which does not prove that the run was sound."),
                 msg("If it failed, read CANN's log folder on the host too, or run it again with more logging.")}});
    entry.details.emplace_back(Code{msg("More logging"), "export ASCEND_GLOBAL_LOG_LEVEL=1 NPU_DEBUG=1"});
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
    const auto addFindings = [&](LogLevel level) {
        for (const LogFinding& finding : diagnosis.findings) {
            if (finding.level == level) {
                entries.push_back(entryOfFinding(finding, diagnosis));
            }
        }
    };
    const auto addCodes = [&](bool errors) {
        for (const LogCode& code : diagnosis.codes) {
            if (code.signature.empty() && code.isError() == errors) {
                entries.push_back(entryOfCode(code));
            }
        }
    };
    addFindings(LogLevel::Error);
    addCodes(true);
    addFindings(LogLevel::Consequence);
    const bool hasError = !entries.empty();
    if (!diagnosis.unread.empty()) {
        entries.push_back(entryOfUnread(diagnosis.unread));
    }
    addFindings(LogLevel::Warning);
    addCodes(false);
    if (!hasError) {
        entries.push_back(diagnosis.byteCount == 0 ? entryOfEmptyLog() : entryOfSilentCases());
    }
    addFindings(LogLevel::Harmless);
    return entries;
}

Table logEntryTable(const std::vector<LogEntry>& entries) {
    Table table{{{msg("Kind"), Align::Left},
                 {msg("Finding"), Align::Left},
                 {msg("Lines"), Align::Right, msg("How many lines have it")}}};
    for (const LogEntry& entry : entries) {
        Cell kind = Cell::of(entry.kind, entry.tone);
        kind.isStatus = true;
        kind.value = static_cast<double>(table.rows.size());
        table.rows.push_back({kind, Cell::of(entry.title), entry.count ? Cell::count(*entry.count) : Cell()});
    }
    return table;
}

}  // namespace npuwb
