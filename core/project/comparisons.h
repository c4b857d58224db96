#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/accuracy/compare_result.h"

namespace npuwb {

struct Project;

/// Replaces the comparison of that name, or adds it. An empty name is that of the project's first comparison.
void putComparison(Project& project, const std::string& name, const CompareRequest& request);

struct AssessedComparison {
    /// Empty where the project has only one.
    std::string name;
    std::shared_ptr<const CompareResult> result;
    /// The candidates that the migration's verdict rests on. The others are modes that were only tried.
    std::vector<std::size_t> counted;
    /// The run that made the files; empty for files that the user gave.
    Message run;
};

}  // namespace npuwb
