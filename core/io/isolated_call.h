#pragma once

#include <functional>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

/// Sends a part of the answer to the caller. Each call, also with no bytes, counts as progress.
using SendBytes = std::function<void(std::string_view)>;

/// Runs `work` in a child process, for a library that may crash or hang on a damaged file. Returns the bytes that it
/// sent, under `name`. Returns null if it crashed, threw, made no progress, or took far more memory than
/// `workingBytes`. The child has no other thread and no open file, so `work` must take no lock and must open its own
/// files.
Bytes callIsolated(const std::string& name, std::uint64_t workingBytes,
                   const std::function<void(const SendBytes&)>& work, const Job& job = {});

}  // namespace npuwb
