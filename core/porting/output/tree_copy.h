#pragma once

#include <functional>
#include <optional>
#include <set>

#include "core/base/job.h"
#include "core/porting/port_result.h"
#include "core/request/options.h"

// Decides what a copy of a source folder contains, for the ported folder and for runs. Nothing in a copy links back to
// the original, unless the user asks for that.
namespace npuwb {

/// Paths that the user has named, relative to the source folder or to the current folder.
struct FileChoices {
    /// These are copied whatever their size or kind. For a link, its target is copied.
    std::vector<std::string> copied;
    /// The copy gets a link to the original. `PATH=host:PLACE` links to a place on the host instead.
    std::vector<std::string> shared;
    std::vector<std::string> omitted;

    bool operator==(const FileChoices&) const = default;
};

Options optionsOf(FileChoices& files);

enum class LeftOutReason { Named, Secret, Ignored, IgnoredData, Link, TooLarge };

/// Whether a file that is left out for this reason may be data, without which a script could continue silently.
constexpr bool mayBeData(LeftOutReason reason) {
    return reason == LeftOutReason::IgnoredData || reason == LeftOutReason::Link || reason == LeftOutReason::TooLarge;
}

struct LeftOut {
    std::string path;
    LeftOutReason reason = LeftOutReason::Named;
};

struct CopyEntry : TreeEntry {
    /// The file to read, or the target of a link in the copy.
    std::string source;
    bool isShared = false;
    /// The original is a link, and `source` is its target.
    bool isTarget = false;
};

struct TreeCopy {
    /// Parents come first.
    std::vector<CopyEntry> entries;
    /// The contents of a listed folder are not listed.
    std::vector<LeftOut> leftOut;
    std::uint64_t bytes = 0;
};

struct CopyRules {
    /// If true, the target of a link that points outside the source folder is copied. Otherwise the link is left out.
    bool copiesOutsideLinks = false;
    /// Why an entry stays out unless it is named. It gets the entry's path and the file itself.
    std::function<std::optional<LeftOutReason>(const TreeEntry& entry, const std::string& file)> withhold;
};

/// A copy is refused if the files that the user has not named are larger than this in total.
constexpr std::uint64_t largestUnnamedCopy = std::uint64_t{10} << 30U;

/// Makes each path relative to its source folder, as the functions below need. Throws `Error` for a path that is in
/// none of the folders.
FileChoices settledChoices(FileChoices choices, const std::vector<std::string>& projects);

/// For `walkProject`: what is shared or omitted.
std::set<std::string> pathsNotEntered(const FileChoices& choices);

/// `entries` come from `walkProject`. If the copy is too large, throws an `Error` whose choice lists the largest parts.
TreeCopy planCopy(const std::string& project, const std::vector<TreeEntry>& entries, const FileChoices& choices,
                  const CopyRules& rules, const Job& job);

/// Throws the same `Error` unless `needed` bytes fit into `available`, with some to spare.
void requireRoom(const TreeCopy& copy, std::uint64_t needed, std::uint64_t available, const Message& place);

}  // namespace npuwb
