#include "core/fusion/profile/exports.h"

#include <re2/re2.h>

#include <set>

#include "core/base/error.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// `tables` are one series, the latest first. When a slice number appears a second time, an earlier export has begun.
std::map<std::size_t, std::string> latestSlices(const std::vector<ExportedTable>& tables) {
    std::map<std::size_t, std::string> slices;
    std::set<std::pair<std::string, std::size_t>> seen;
    for (const ExportedTable& table : tables) {
        const std::size_t number = table.slice.value_or(0);
        // A table and its gzipped copy are one slice.
        if (!seen.emplace(table.time, number).second) {
            continue;
        }
        // Once this export's first slice is found, a table with another first slice at or before its time belongs to an
        // earlier export.
        const auto isEarlierFirst = [&](const ExportedTable& other) {
            return other.slice.value_or(0) == 0 && other.time <= table.time;
        };
        if (slices.contains(number) || (slices.contains(0) && std::ranges::any_of(tables, isEarlierFirst))) {
            break;
        }
        slices[number] = table.path;
    }
    return slices;
}

}  // namespace

std::optional<ExportedTable> parseTableName(const std::string& path) {
    static const RE2 pattern(R"((op_summary|kernel_details|op_statistic|fusion_op|step_trace))"
                             R"((_.*?)??(?:_slice_(\d{1,6}))?(?:_(\d{14}))?\.csv(?:\.gz)?)");
    const std::string name = fileName(path);
    ExportedTable table{path};
    std::string slice;
    // PyTorch's step_trace_time is another table, and op_summary_no_op_name repeats op_summary.
    if (!RE2::FullMatch(name, pattern, &table.kind, &table.series, &slice, &table.time) ||
        name.starts_with("step_trace_time") || contains(name, "no_op_name")) {
        return std::nullopt;
    }
    table.slice = parseInteger(slice);
    return table;
}

ExportedTables findExportedTables(const std::string& folder, WalkBounds bounds, const Job& job) {
    ExportedTables found;
    const auto collect = [&](const FolderFiles& files) {
        for (const std::string& name : files.names) {
            if (const std::optional<ExportedTable> table = parseTableName(files.pathOf(name))) {
                found.tables[table->kind][files.folder].push_back(*table);
            }
        }
        return true;
    };
    found.unlisted = walkFolders(folder, job, collect, bounds);
    return found;
}

std::vector<std::string> latestExports(std::vector<ExportedTable> tables, std::vector<Message>& notes) {
    std::ranges::sort(tables, [](const ExportedTable& a, const ExportedTable& b) {
        return std::tie(b.time, b.slice, a.path) < std::tie(a.time, a.slice, b.path);
    });
    std::map<std::string, std::vector<ExportedTable>> bySeries;
    for (const ExportedTable& table : tables) {
        // Beside an export, a file without a time stamp is somebody's copy.
        if (!table.time.empty() || tables.front().time.empty()) {
            bySeries[table.series].push_back(table);
        }
    }
    std::vector<std::string> paths;
    for (const auto& entry : bySeries) {
        std::size_t next = 0;
        for (const auto& [number, path] : latestSlices(entry.second)) {
            if (number != next++) {
                throw Error::in(path, msg("slice {} of this table is missing, so its times would be too low. Copy "
                                          "the whole folder, or export it again.",
                                          next - 1));
            }
            paths.push_back(path);
        }
    }
    std::vector<std::string> unread;
    for (const ExportedTable& table : tables) {
        if (!isAmong(table.path, paths)) {
            unread.push_back(table.path);
        }
    }
    if (!unread.empty()) {
        notes.push_back(msg("These tables are earlier exports or copies, and were not read: {}.", listOf(unread, 3)));
    }
    return paths;
}

}  // namespace npuwb
