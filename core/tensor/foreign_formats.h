#pragma once

#include <optional>

#include "core/base/message.h"
#include "core/io/bytes.h"

namespace npuwb {

/// What a file is, if it is a well-known format that is not read, with the Python that converts it.
std::optional<Message> describeForeignFile(const Bytes& file);

}  // namespace npuwb
