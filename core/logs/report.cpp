#include "core/logs/report.h"

#include <fmt/format.h>

#include <array>

#include "core/base/version.h"

namespace npuwb {
namespace {

constexpr std::size_t mostLogCodesDetailed = 10;

/// The matching line, marked, with `above` and `below` lines around it.
Code logExcerpt(const LogPlace& place, std::uint64_t above, std::uint64_t below) {
    const std::size_t width = std::to_string(place.line.number + below).size();
    std::string text;
    for (const LogLine& line : place.context) {
        if (line.number + above >= place.line.number && line.number <= place.line.number + below) {
            text += fmt::format("{}{} {:>{}}  {}", text.empty() ? "" : "\n",
                                line.number == place.line.number ? '>' : ' ', line.number, width, line.text);
        }
    }
    return {logPlaceLabel(place), text};
}

Json textOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json withLogPlace(Json json, const LogPlace& place) {
    Json context = Json::array();
    for (const LogLine& line : place.context) {
        context.push_back({{"line", line.number}, {"text", line.text}});
    }
    json.update({{"file", place.file},
                 {"line", place.line.number},
                 {"text", place.line.text},
                 {"matched", place.matched},
                 {"time", textOrNull(place.time)},
                 {"possible_cause", textOrNull(place.possibleCause)},
                 {"solution", textOrNull(place.solution)},
                 {"detail", textOrNull(place.detail)},
                 {"context", std::move(context)}});
    return json;
}

Json logFindingJson(const LogFinding& finding) {
    constexpr std::array levelIds = {"error", "consequence", "warning", "harmless"};
    constexpr std::array ageIds = {"current", "outlived", "earlier_job"};
    return withLogPlace({{"id", finding.id},
                         {"level", levelIds.at(static_cast<std::size_t>(finding.level))},
                         {"title", finding.title.text()},
                         {"cause", finding.cause.text()},
                         {"remedy", finding.remedy.text()},
                         {"command", textOrNull(finding.command)},
                         {"checks", finding.checks},
                         {"setup_step", textOrNull(finding.setupStep)},
                         {"count", finding.count},
                         {"files", finding.fileCount},
                         {"known", finding.isKnown},
                         {"age", ageIds.at(static_cast<std::size_t>(finding.age))},
                         {"earlier", finding.earlier ? withLogPlace(Json::object(), *finding.earlier) : Json()}},
                        finding.first);
}

}  // namespace

Message logExtent(const LogDiagnosis& diagnosis) {
    return joinMessages(
        {diagnosis.fileCount > 1 ? msg("{} files", formatCount(diagnosis.fileCount)) : Message(),
         plural(diagnosis.lineCount, "{} line", "{} lines", formatCount(diagnosis.lineCount)),
         Message::verbatim(formatBytes(diagnosis.byteCount)),
         diagnosis.unread.empty() ? Message() : msg("{} not read in full", diagnosis.unread.size()),
         diagnosis.hasMoreCodes ? msg("only {} of the error codes are listed", mostLogCodes) : Message()},
        ", ");
}

Message logPlaceLabel(const LogPlace& place) {
    return msg("{}, line {}", place.file, place.line.number);
}

Message logStamp(const LogDiagnosis& diagnosis) {
    return diagnosis.isSample ? msg("Sample log: no NPU produced it") : Message();
}

Blocks logBlocks(const LogDiagnosis& diagnosis) {
    Blocks blocks = {Paragraph{msg("{} ({})", diagnosis.source, logExtent(diagnosis)), Tone::Muted}};
    const std::vector<LogEntry> entries = logEntries(diagnosis);
    std::size_t codes = 0;
    for (const LogEntry& entry : entries) {
        const bool isFirst = &entry == &entries.front();
        if (entry.finding == nullptr && entry.place != nullptr && ++codes > mostLogCodesDetailed) {
            continue;
        }
        append(blocks, entry.details);
        if (entry.place != nullptr) {
            const bool isHarmless = entry.tone == Tone::Info;
            blocks.emplace_back(isFirst ? logExcerpt(*entry.place, 4, 8)
                                        : logExcerpt(*entry.place, isHarmless ? 0 : 1, isHarmless ? 0 : 2));
        }
        if (isFirst && entries.size() > 1) {
            blocks.emplace_back(Heading{msg("All findings")});
            blocks.emplace_back(logEntryTable(entries));
        }
    }
    return blocks;
}

Document logReport(const LogDiagnosis& diagnosis) {
    return {.title = msg("Log diagnosis"),
            .subtitle = msg("NPU Workbench {}", productVersion()),
            .stamp = logStamp(diagnosis),
            .blocks = logBlocks(diagnosis)};
}

Json toJson(const LogDiagnosis& diagnosis) {
    Json json = {{"primary", diagnosis.primary() == nullptr ? Json() : Json(diagnosis.primary()->id)},
                 {"findings", Json::array()},
                 {"error_codes", Json::array()},
                 {"codes", Json::array()},
                 {"more_codes", diagnosis.hasMoreCodes},
                 {"unread", Json::array()},
                 {"files", diagnosis.fileCount},
                 {"lines", diagnosis.lineCount},
                 {"bytes", diagnosis.byteCount},
                 {"sample", diagnosis.isSample}};
    for (const LogFinding& finding : diagnosis.findings) {
        json["findings"].push_back(logFindingJson(finding));
    }
    for (const LogCode& code : diagnosis.codes) {
        json["error_codes"].push_back(code.code);
        json["codes"].push_back(withLogPlace({{"code", code.code},
                                              {"component", textOrNull(code.component.text(Language::English))},
                                              {"signature", textOrNull(code.signature)},
                                              {"count", code.count}},
                                             code.first));
    }
    for (const UnreadLog& file : diagnosis.unread) {
        json["unread"].push_back({{"file", file.file}, {"reason", file.reason.text()}, {"may_be_log", file.mayBeLog}});
    }
    return json;
}

}  // namespace npuwb
