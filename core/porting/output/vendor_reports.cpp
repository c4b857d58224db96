#include "core/porting/output/vendor_reports.h"

#include <fmt/core.h>

#include <numeric>

#include "core/base/strings.h"
#include "core/porting/output/entries.h"
#include "core/report/table_export.h"

namespace npuwb {
namespace {

std::string briefLine(std::string_view start, const std::array<std::size_t, apiStatusCount>& counts) {
    std::vector<std::string> parts;
    for (std::size_t status = 0; status + 1 < apiStatusCount; ++status) {
        parts.push_back(fmt::format("{}: {}", apiStatusInBrief(static_cast<ApiStatus>(status)), counts.at(status)));
    }
    return fmt::format("{}: Total API: {}, in which {}\n", start,
                       std::accumulate(counts.begin(), counts.end(), std::size_t{0}), join(parts, ", "));
}

std::string lineLabelOf(const PortedFile& file, const ApiUse& use) {
    const auto [cell, cellLine] = file.source.cellOf(use.line);
    return lineLabelOf(Finding{.line = use.line, .cell = cell, .cellLine = cellLine});
}

Table vendorApiTable(const PortResult& result) {
    Table table;
    for (const char* heading : {"序号", "脚本文件名", "代码行", "模块名", "API名", "工具迁移API支持度", "说明"}) {
        table.columns.push_back({Message::verbatim(heading), Align::Left});
    }
    for (const PortedFile& file : result.files) {
        for (const ApiUse& use : file.apiUses) {
            const std::size_t secondDot = use.name.find('.', use.name.find('.') + 1);
            table.rows.push_back(
                {Cell::count(table.rows.size() + 1), Cell::verbatim(file.path),
                 file.source.notebook() == nullptr ? Cell::count(use.line) : Cell::verbatim(lineLabelOf(file, use)),
                 Cell::verbatim(use.name.substr(0, secondDot == std::string::npos ? use.name.find('.') : secondDot)),
                 Cell::verbatim(use.name), Cell::verbatim(apiStatusInWorkbook(use.status)),
                 Cell::verbatim(use.advice)});
        }
    }
    return table;
}

std::string unsupportedCalls(const PortResult& result, const PortEntries& entries) {
    std::set<std::pair<const PortedFile*, std::size_t>> reported;
    for (const PortEntry& entry : entries) {
        if (entry.isOpen() && entry.isReached && isAnyOf(entry.rule->id, {"api-unsupported", "api-unanalysed"})) {
            reported.emplace(entry.file, entry.finding->line);
        }
    }
    std::string lines;
    for (const PortedFile& file : result.files) {
        for (const ApiUse& use : file.apiUses) {
            if ((use.status == ApiStatus::Unsupported || use.status == ApiStatus::Analysing) &&
                reported.contains({&file, use.line})) {
                lines += fmt::format("{}:{}, NPU Unsupport API: {}{}\n", file.path, lineLabelOf(file, use), use.name,
                                     use.advice.empty() ? "" : ", " + use.advice);
            }
        }
    }
    return lines;
}

}  // namespace

std::map<std::string, std::string> vendorReports(const PortResult& result, const Decisions& decisions) {
    std::string edits;
    const PortEntries entries = listEntries(result, decisions);
    std::string failures = unsupportedCalls(result, entries);
    std::string unreached;
    std::string setAside;
    std::string manualSteps = msg("API support comes from {}.", result.apiSource).text() + "\n";
    for (const PortEntry& entry : entries) {
        const Finding& finding = *entry.finding;
        const std::string place = finding.file.empty() ? "." : placeOf(finding);
        const std::string what = finding.message.text() + " [" + finding.rule + "]";
        if (entry.isApplied) {
            edits += fmt::format("{} {}\n", place,
                                 joinMessages({Message::verbatim(what), effectWords(entry.rule->effect)}, ": ").text());
        } else if (entry.settled != Settled::No) {
            std::string note = entry.note.empty() ? "" : " " + entry.note;
            std::ranges::replace_if(note, isBlank, ' ');
            setAside += fmt::format("{} {}: {}{}\n", place, settledWords(entry.settled).text(), what, note);
        } else {
            const Message state = entry.isOffered        ? msg("fix offered")
                                  : entry.fix != nullptr ? msg("not applied")
                                                         : levelWord(entry.level);
            (entry.isReached ? manualSteps : unreached) +=
                fmt::format("{} {}: {} {}\n", place, state.text(), what, entry.rule->reason.text());
            if (entry.edit) {
                manualSteps += "    " + join(entry.edit->added, "\n    ") + "\n";
            }
        }
        if (entry.isError() && finding.rule != "api-unsupported") {
            failures += fmt::format("{}, {}\n", place, what);
        }
    }
    manualSteps += setAside.empty() ? "" : "\n" + msg("Set aside in the review").text() + "\n" + setAside;
    manualSteps +=
        unreached.empty() ? "" : "\n" + msg("In code that no entry script reaches").text() + "\n" + unreached;
    const ApiTally tally = tallyApis(result);
    std::map<std::string, std::string> files = {
        {"success_report.txt", edits},
        {"failed_report.txt", failures},
        {"need_migration_doc.txt", manualSteps},
        {"api_brief_report.txt",
         briefLine("1.In brief", tally.calls) + briefLine("2.After eliminate duplicate", tally.distinct)}};
    if (const Table table = vendorApiTable(result); !table.rows.empty()) {
        files["api_analysis_report.xlsx"] = toWorkbook(table, "api_analysis_report.xlsx");
    }
    return files;
}

}  // namespace npuwb
