#pragma once

#include "core/base/json.h"

namespace npuwb {

enum class UnknownKeys { Ignored, Refused };

/// A shape is JSON like the data, with a type for each value: "text", "flag", "number", "count", "object", or "a|b" for
/// one of these words. "*" stands for any key, and "!" after a type marks a key that is needed. Any other may be null.
/// Throws `Error`, naming the key.
void requireShape(const Json& json, const Json& shape, UnknownKeys unknown, const std::string& key = {});

}  // namespace npuwb
