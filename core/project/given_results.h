#pragma once

#include "core/project/project.h"

namespace npuwb {

using StaleResults = std::vector<std::pair<WorkStep, Assessment::Gap>>;

/// Files that the user gave do not say what code made them. They are stale if the port's sources or the ported tree
/// have changed since the project was saved, and after those files were written.
StaleResults findStaleResults(const Project& project, const Job& job);

}  // namespace npuwb
