#pragma once

#include <string>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

/// As `sha256sum` prints it.
std::string sha256(const ByteSource& bytes, const Job& job = {});

}  // namespace npuwb
