#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"

namespace npuwb {

/// What a dump's file name says.
struct DumpName {
    enum class Kind { Tensors, Statistics, OverflowRecord };

    Kind kind = Kind::Tensors;
    std::string operatorType;
    /// Flattened, so that `a/b` and `a_b` look alike. The header's name is exact.
    std::string flatName;
    std::uint64_t task = 0;
    /// Missing in old names, and where the device did not know it.
    std::optional<std::uint64_t> stream;
    std::uint64_t micros = 0;
    std::optional<std::uint64_t> context;
    std::optional<std::uint64_t> thread;
    /// The file holds only a slice of each tensor, as FFTS+ writes them, and cannot be compared.
    bool isSlice = false;
};

/// The device writes 65535 for a stream, context or thread that it does not know.
constexpr std::optional<std::uint64_t> knownDumpId(std::uint64_t id) {
    return id == 65535 ? std::nullopt : std::optional(id);
}

/// Nothing if the name is not that of a dump.
std::optional<DumpName> parseDumpName(std::string_view name);

/// A name as it stands in file names: dots, slashes and spaces become underscores.
std::string flattenedName(std::string_view name);

struct DumpEntry {
    std::string path;
    /// Through mapping.csv, where the file's own name is a number.
    DumpName name;
};

/// A leaf folder: one step of one graph on one device. What its path does not say is empty.
struct DumpStep {
    std::string folder;
    /// The folder above the time-stamp folder. It distinguishes the hosts of one run.
    std::string host;
    /// When the run started, as YYYYMMDDHHMMSS.
    std::string time;
    std::string device;
    std::string graph;
    std::string modelId;
    std::string step;
    /// Each list is in order of execution. One operator can have several files.
    std::vector<DumpEntry> tensorFiles;
    std::vector<DumpEntry> statisticsFiles;
    std::vector<DumpEntry> overflowRecords;
    /// Paths of the files here that are not dumps.
    std::vector<std::string> strayFiles;
};

struct DumpTree {
    std::string root;
    /// In natural order of their folders; never empty.
    std::vector<DumpStep> steps;
    /// Folders of a device or a step with no dump in or under them.
    std::vector<DumpStep> foldersWithoutDumps;
    /// In the whole tree.
    std::size_t strayFileCount = 0;
    /// Faults of mapping.csv.
    std::vector<Message> notes;
    /// Why folders could not be listed.
    std::vector<Message> unlisted;
};

/// `root` is any level of the tree, or one dump file. Throws `Error` if it holds no dump.
DumpTree findDumpTree(const std::string& root, const Job& job = {});

/// Whether a dump lies in or under the folder. It looks at a bounded number of names and never throws.
bool looksLikeDumpTree(const std::string& folder);

/// Distinguishes a time stamp in a file name from a version or a counter.
constexpr bool isUnixMicros(std::uint64_t number) {
    return number >= 1'000'000'000;
}

}  // namespace npuwb
