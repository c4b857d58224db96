#pragma once

#include <string>

#include "core/base/json.h"
#include "core/io/bytes.h"

namespace npuwb {

/// JSON holds only Unicode, and a file's name may be any bytes. In a string that is not UTF-8, each byte from 0x80 up
/// is written as U+0000 and two hex digits.
std::string toLosslessText(const Json& json);
/// Also takes the encodings that editors write. Throws `Error`, which names the file.
Json parseLosslessText(const Bytes& file);

}  // namespace npuwb
