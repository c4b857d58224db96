#pragma once

#include "core/runs/plan.h"

namespace npuwb {

/// What goes into a run's `$NPUWB_FILES`.
struct UploadList {
    /// Their paths are relative to `$NPUWB_FILES`. Parents come first.
    std::vector<CopyEntry> entries;
    std::vector<LeftOut> leftOut;
    std::uint64_t bytes = 0;
    /// Of the source trees, which are copied once more for the steps to work in.
    std::uint64_t sourceBytes = 0;
    /// Lets an error say what takes the most space.
    TreeCopy largest;
};

/// Reads names and sizes, and sends nothing. Throws `Error` for a home folder, and for a tree that is too large.
UploadList listUploads(const std::vector<Upload>& uploads, const FileChoices& choices, bool isHere, const Job& job);

}  // namespace npuwb
