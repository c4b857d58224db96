#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/folder_walk.h"

namespace npuwb {

/// What the name of one of msprof's tables says: `KIND[_SERIES][_slice_N][_TIME].csv`.
struct ExportedTable {
    std::string path;
    std::string kind;
    /// Distinguishes the tables of one export, for example by device, model and iteration. Usually empty.
    std::string series;
    /// The first slice may lack its number.
    std::optional<std::size_t> slice;
    /// Each slice has the time at which it was written. Empty in a renamed file.
    std::string time;
};

std::optional<ExportedTable> parseTableName(const std::string& path);

struct ExportedTables {
    /// By kind, then folder.
    std::map<std::string, std::map<std::string, std::vector<ExportedTable>>> tables;
    /// Why folders could not be listed.
    std::vector<Message> unlisted;
};

ExportedTables findExportedTables(const std::string& folder, WalkBounds bounds, const Job& job);

/// Given the tables of one kind in one folder, returns the slices of each series' latest export, in order. The other
/// tables are named in `notes`. Throws `Error` if a slice is missing.
std::vector<std::string> latestExports(std::vector<ExportedTable> tables, std::vector<Message>& notes);

}  // namespace npuwb
