#pragma once

#include <string>
#include <vector>

#include "core/accuracy/compare_result.h"
#include "core/accuracy/folder_pairs.h"

namespace npuwb {

struct PlannedOutput {
    std::string name;
    /// Which array to take from each file.
    KeyRule keyRule;
    /// Empty unless the inputs are folders.
    std::vector<FilePair> files;
};

/// Which outputs of one candidate are compared, and why the others are not.
struct OutputPlan {
    std::vector<PlannedOutput> compared;
    std::vector<std::pair<std::string, NotCompared::Why>> skipped;
    std::vector<std::string> availableKeys;
};

/// Throws `Error` if that leaves nothing to compare.
OutputPlan planOutputs(const Input& reference, const Input& candidate, const CompareRequest& request);

}  // namespace npuwb
