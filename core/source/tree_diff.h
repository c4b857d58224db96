#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/base/json.h"
#include "core/request/command_line.h"
#include "core/source/line_diff.h"

namespace npuwb {

enum class FileChange { Added, Removed, Changed };

std::string_view fileChangeId(FileChange change);
Message fileChangeWord(FileChange change);

struct FileDiff {
    /// Relative to the folders; of two files, the first one's name.
    std::string path;
    FileChange change = FileChange::Changed;
    /// Never null. It has no rows for a file that is not compared as text.
    std::shared_ptr<const LineDiff> lines;
    bool isText = true;
    /// What the rows do not show: a binary file, a link, other line ends, another encoding.
    Message note;
    /// In git's format, on the files' own bytes. Empty unless `isText`.
    std::string patch;
};

struct TreeDiff {
    std::string before;
    std::string after;
    /// Those that differ, in the order of their paths.
    std::vector<FileDiff> files;
    std::size_t identical = 0;
};

/// Compares two files, or two folders without their `.git`. Links inside a folder are compared, not followed.
/// Throws `Error` and `Cancelled`.
TreeDiff diffTrees(const std::string& before, const std::string& after, const Job& job = {});

/// "2 files differ: 10 lines added, 3 removed", or that none does.
Message describe(const TreeDiff& diff);
Json toJson(const TreeDiff& diff);

struct DiffCommand {
    static constexpr std::string_view command = "diff";

    std::string before;
    std::string after;
};

Options optionsOf(DiffCommand& command);

}  // namespace npuwb
