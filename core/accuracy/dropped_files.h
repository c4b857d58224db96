#pragma once

#include <string>
#include <vector>

#include "core/accuracy/compare_request.h"

namespace npuwb {

/// Above zero for a name that suggests a reference, below for one that suggests a candidate.
int referenceScore(const std::string& path);

/// The request after `paths` are dropped on it. Names decide which file is the reference and which holds labels;
/// a second reference, or one with candidates of its own, starts a new comparison. The result may still lack a side.
CompareRequest withDroppedFiles(CompareRequest request, std::vector<std::string> paths);

/// The first file of another model does not fit the comparison that is `held`, so its request has `failed`. If `paths`
/// are the other side of that file, this is the comparison of the two.
std::optional<CompareRequest> withOtherHalf(const CompareRequest& held, const CompareRequest& failed,
                                            const std::vector<std::string>& paths);

/// For patterns that were typed without quotes, and that the shell has expanded.
CompareRequest withPatternsRestored(CompareRequest request);

/// Makes a candidate the reference, and the reference that candidate.
CompareRequest withSwapped(CompareRequest request, std::size_t candidate);

}  // namespace npuwb
