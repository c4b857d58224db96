#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/limits.h"

namespace npuwb {

constexpr std::uint64_t spoolMemoryBytes = 16 * mebibyte;

/// Where a `Spool` keeps what outgrows memory.
std::string spoolFolder();

/// Refuses, before anything is unpacked, what would fill that folder's disk.
void requireSpoolRoom(std::string_view file, std::uint64_t bytes);

}  // namespace npuwb
