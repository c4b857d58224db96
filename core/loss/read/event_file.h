#pragma once

#include <functional>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

/// Whether the bytes start as a TensorBoard event file does.
bool isEventFile(std::string_view start);

/// CRC-32C, masked as in TensorFlow's record files.
std::uint32_t recordChecksum(std::string_view bytes);

using ScalarUse = std::function<void(std::string_view tag, std::int64_t step, double value)>;

/// Calls `use` for each scalar summary, and returns what was damaged. An unfinished last record does not count as
/// damage.
std::vector<Message> readEventScalars(const ByteSource& file, const ScalarUse& use, const Job& job);

}  // namespace npuwb
