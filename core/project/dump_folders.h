#pragma once

#include <string>
#include <vector>

#include "core/dumps/compare/comparison.h"

namespace npuwb {

/// A graph file, or a folder with graphs among its first files. Never throws.
bool holdsGraph(const std::string& path);

/// The request after `paths` are dropped on it. Names decide which of two dumps is the reference, and a folder that
/// holds a whole set is taken apart. A dump in company starts anew; one path fills or replaces its own place. Throws
/// `Error` if there is no place for one of them.
DumpRequest withDroppedDumps(DumpRequest request, const std::vector<std::string>& paths);

/// For a reference that is an NPU dump too.
DumpRequest withSwappedDumps(DumpRequest request);

}  // namespace npuwb
