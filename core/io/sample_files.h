#pragma once

#include <string>
#include <string_view>

namespace npuwb {

/// Writes a folder of `resources/samples` into the user's cache folder, and returns its path there.
std::string unpackSample(std::string_view name);

/// Writes all files of the built-in sample into a new folder, for the user to try commands on. Throws `Error` if
/// `folder` exists.
void exportSample(const std::string& folder);

}  // namespace npuwb
