#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

#include "core/base/bytes.h"

namespace npuwb {

/// Keeps keys in the order written.
using Json = nlohmann::ordered_json;

/// Numbers that are not finite become `null`, and bytes that are not UTF-8 are replaced.
std::string toText(const Json& json, int indent = 2);

/// For facts, requests and saved reports; bulk numbers have a reader of their own. Throws `Error` with the place.
Json parseJson(const ByteSource& text);

/// A file of `resources/facts`.
Json loadFacts(std::string_view name);

}  // namespace npuwb
