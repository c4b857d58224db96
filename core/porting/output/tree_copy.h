#pragma once

#include <functional>
#include <optional>
#include <set>

#include "core/base/job.h"
#include "core/porting/port_result.h"
#include "core/request/options.h"

// Decides what a copy of a project holds, for the ported tree and for runs. Nothing in a copy leads back to the
// original, unless the user asks for that.
namespace npuwb {

/// Paths that the user has named, from the top of the project or from the current folder.
struct FileChoices {
    /// Whatever their size or kind. For a link, what it leads to.
    std::vector<std::string> copied;
    /// The copy gets a link to the original. `PATH=host:PLACE` links to a place on the host instead.
    std::vector<std::string> shared;
    std::vector<std::string> omitted;

    bool operator==(const FileChoices&) const = default;
};

Options optionsOf(FileChoices& files);

enum class LeftOutReason { Named, Secret, Ignored, IgnoredData, Link, TooLarge };

/// Whether a script may miss such a file and go on without it.
constexpr bool mayBeData(LeftOutReason reason) {
    return reason == LeftOutReason::IgnoredData || reason == LeftOutReason::Link || reason == LeftOutReason::TooLarge;
}

struct LeftOut {
    std::string path;
    LeftOutReason reason = LeftOutReason::Named;
};

struct CopyEntry : TreeEntry {
    /// The file to read, or what a link of the copy says.
    std::string source;
    bool isShared = false;
    /// It stands for a link, and `source` is what that leads to.
    bool isTarget = false;
};

struct TreeCopy {
    /// Parents come first.
    std::vector<CopyEntry> entries;
    /// Without what lies in a folder that is listed.
    std::vector<LeftOut> leftOut;
    std::uint64_t bytes = 0;
};

struct CopyRules {
    /// What a link outside the project leads to is copied. Otherwise such a link is left out.
    bool copiesOutsideLinks = false;
    /// Why an entry stays out unless it is named. It gets the entry's path and the file itself.
    std::function<std::optional<LeftOutReason>(const TreeEntry& entry, const std::string& file)> withhold;
};

/// A copy that would hold more than this of what the user has not named is refused.
constexpr std::uint64_t largestUnnamedCopy = std::uint64_t{10} << 30U;

/// With each path from the top of its project, as the functions below need it. Throws `Error` for one that names
/// nothing in any of the projects.
FileChoices settledChoices(FileChoices choices, const std::vector<std::string>& projects);

/// For `walkProject`: what is shared or omitted.
std::set<std::string> pathsNotEntered(const FileChoices& choices);

/// `entries` are those of `walkProject`. Throws `Error`, whose choice has the largest parts, if it is too large.
TreeCopy planCopy(const std::string& project, const std::vector<TreeEntry>& entries, const FileChoices& choices,
                  const CopyRules& rules, const Job& job);

/// Throws the same `Error` unless `needed` bytes fit into `available`, with some to spare.
void requireRoom(const TreeCopy& copy, std::uint64_t needed, std::uint64_t available, const Message& place);

}  // namespace npuwb
