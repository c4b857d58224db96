#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/job.h"
#include "core/request/value.h"

namespace npuwb {

constexpr std::string_view projectExtension = ".npuwb";

/// What an input was when a project was saved, or a run was started.
struct InputRecord {
    std::uint64_t bytes = 0;
    /// Of the content, so that copying the folder changes nothing.
    std::string digest;

    bool operator==(const InputRecord&) const = default;
};

/// Reads a bounded part of large data; docs/projects.md says which. Nothing if it is missing or cannot be read.
std::optional<InputRecord> recordInput(const std::string& path, PathRole role, const Job& job);

bool isOfFolder(const InputRecord& record);

/// Eight hex digits that stand for a text in the name of a problem.
std::string shortMark(const std::string& text);

}  // namespace npuwb
