#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "core/base/message.h"

namespace npuwb {

/// Keeps keys in the order written.
using Json = nlohmann::ordered_json;

/// Numbers that are not finite become `null`, and bytes that are not UTF-8 are replaced.
std::string toText(const Json& json, int indent = 2);

/// A file of `resources/facts`.
Json loadFacts(std::string_view name);

/// What is wrong with saved JSON, given what reading it threw.
Message damageOf(const std::exception& problem);

}  // namespace npuwb
