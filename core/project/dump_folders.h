#pragma once

#include <string>
#include <vector>

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// A graph file, or a folder with graphs among its first files. Never throws.
bool holdsGraph(const std::string& path);

/// Returns the request after `paths` are dropped on it. Names decide which of two dumps is the reference, and a folder
/// that contains a whole set is split into its parts. A dump that comes with other paths starts a fresh request. A
/// single path fills or replaces only its own field. Throws `Error` if a path fits no field.
DumpRequest withDroppedDumps(DumpRequest request, const std::vector<std::string>& paths);

/// For a reference that is an NPU dump too.
DumpRequest withSwappedDumps(DumpRequest request);

}  // namespace npuwb
