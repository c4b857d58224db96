#pragma once

#include "core/base/json.h"
#include "core/io/bytes.h"

namespace npuwb {

/// For facts, requests and saved reports; bulk numbers have a reader of their own. Throws `Error` with the place.
Json parseJson(const ByteSource& text);

}  // namespace npuwb
