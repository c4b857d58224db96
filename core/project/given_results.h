#pragma once

#include "core/project/project.h"

// Result files that the user gave do not say which code made them. So each result's record stores the marks of the code
// at the time of recording. The source folder's record stores the marks from the time of porting, for results that are
// added later.
namespace npuwb {

using InputRecords = std::map<std::string, InputRecord>;
using StaleResults = std::vector<std::pair<WorkStep, Assessment::Gap>>;

/// A result is stale if the code has changed since the result was recorded. File dates decide only for content without
/// a record, because copying changes dates.
StaleResults findStaleResults(const Project& project, const Job& job);

/// For a project whose inputs have just been recorded. `held` are its records from just before, and `earlier` are those
/// that it was loaded with. A result that is stale by these records stays stale. All others are bound to the current
/// code.
Project withBoundResults(Project project, const InputRecords& held, const InputRecords& earlier, const Job& job);

/// For a project file whose records have no code marks. Its results are bound to the code that the file was saved with.
Project withResultsBoundToSavedCode(Project project);

}  // namespace npuwb
