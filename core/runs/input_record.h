#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"
#include "core/request/value.h"

namespace npuwb {

constexpr std::string_view projectExtension = ".npuwb";

/// What an input was when a project was saved, or a run was started.
struct InputRecord {
    std::uint64_t bytes = 0;
    /// Of the content, so that copying the folder changes nothing.
    std::string digest;
    /// Only where a run's digest is sampled: a mark of the files' dates, and the digest of all their content.
    std::string dates;
    std::string wholeDigest;
    /// Only in a project: the marks of the code at the time when this result was recorded. `code_marks.h` has the keys.
    std::map<std::string, std::string> code;

    bool operator==(const InputRecord&) const = default;
};

InputRecord recordOfBytes(const ByteSource& file, const Job& job);

/// Reads a bounded part of large data; docs/reference/projects.md says which. Nothing if it is missing or cannot be
/// read.
std::optional<InputRecord> recordInput(const std::string& path, PathRole role, const Job& job);

/// For data in which no change may be missed. Reads all of it, up to a limit. Beyond the limit, only file dates show a
/// change.
std::optional<InputRecord> recordWholeInput(const std::string& path, const Job& job);

/// `then` itself if the data is unchanged, and nothing if it is missing. Large data is read whole only if its dates
/// have changed.
std::optional<InputRecord> recordInputAgain(const std::string& path, const InputRecord& then, const Job& job);

/// The files that the record of a file, a folder or a pattern covers. Throws `Error`.
std::vector<std::string> filesOfInput(const std::string& path, PathRole role, const Job& job);

bool isOfFolder(const InputRecord& record);

/// Eight hex digits that identify a text, for use in the name of a problem.
std::string shortMark(const std::string& text);

}  // namespace npuwb
