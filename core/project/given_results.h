#pragma once

#include "core/project/project.h"

// Files that the user gave do not say what code made them. So the record of each keeps the code that it was recorded
// beside. That of the sources keeps the code as it was ported, for results that come later.
namespace npuwb {

using InputRecords = std::map<std::string, InputRecord>;
using StaleResults = std::vector<std::pair<WorkStep, Assessment::Gap>>;

/// A result is stale if the code differs from what it was recorded beside. Only for content that has no record do the
/// dates decide, since a copy changes them.
StaleResults findStaleResults(const Project& project, const Job& job);

/// For a project whose inputs have just been recorded. `held` are the records that it had until then, and `earlier`
/// those that it was loaded with. What is stale by them stays so, and the rest is bound to the present code.
Project withBoundResults(Project project, const InputRecords& held, const InputRecords& earlier, const Job& job);

/// For a file whose records do not name their code: it is the code that the file was saved with.
Project withResultsBoundToSavedCode(Project project);

}  // namespace npuwb
