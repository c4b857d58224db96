#pragma once

#include <string>
#include <string_view>

namespace npuwb {

/// Writes a folder of `resources/samples` into the user's cache folder, and returns its path there.
std::string unpackSample(std::string_view name);

}  // namespace npuwb
