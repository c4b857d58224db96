#pragma once

#include <string>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

bool isPipe(const std::string& path);

/// All that is written to a pipe until it closes. It waits for a writer, and can be cancelled.
Bytes readPipe(const std::string& path, const Job& job);

}  // namespace npuwb
