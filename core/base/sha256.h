#pragma once

#include <string>

#include "core/base/bytes.h"
#include "core/base/job.h"

namespace npuwb {

/// As `sha256sum` prints it.
std::string sha256(const ByteSource& bytes, const Job& job = {});

}  // namespace npuwb
