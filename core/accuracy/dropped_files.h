#pragma once

#include <string>
#include <vector>

#include "core/accuracy/compare_request.h"

namespace npuwb {

/// Above zero for a name that suggests a reference, below for one that suggests a candidate.
int referenceScore(const std::string& path);

/// The request after `paths` are dropped on it. File names decide which file is the reference and which contains
/// labels. A second reference, or a reference that comes with its own candidates, starts a new comparison. One side of
/// the result may still be empty.
CompareRequest withDroppedFiles(CompareRequest request, std::vector<std::string> paths);

/// Handles files of a second model that are dropped one at a time. The first file does not fit the current comparison
/// (`held`), which gives the request `failed`. If `paths` are the other side of that file, returns the comparison of
/// the two.
std::optional<CompareRequest> withOtherHalf(const CompareRequest& held, const CompareRequest& failed,
                                            const std::vector<std::string>& paths);

/// Restores patterns that were typed without quotes and that the shell expanded.
CompareRequest withPatternsRestored(CompareRequest request);

/// Swaps the reference with one candidate.
CompareRequest withSwapped(CompareRequest request, std::size_t candidate);

}  // namespace npuwb
