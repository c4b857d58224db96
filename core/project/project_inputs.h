#pragma once

#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/project/project.h"

namespace npuwb {

enum class InputFault { Missing, Changed };

struct InputProblem {
    std::string path;
    InputFault fault = InputFault::Missing;
    bool isFolder = false;
    /// The steps that read this input.
    std::vector<WorkStep> steps;
};

/// The files and folders that the project reads, each once.
std::vector<std::string> inputPaths(const Project& project);

/// Those that have a record.
std::vector<std::string> recordedPaths(const Project& project);

/// Takes the inputs and the code as they are now, so that no given result is stale. A missing input keeps its record.
Project withRecordedInputs(Project project, const Job& job = {});

/// Records only the inputs that have no record, so that a changed one is still named after the save.
Project withRecordedNewInputs(Project project, const Job& job = {});

/// Records all inputs again, apart from those in `kept`. A result that is stale by the `earlier` records stays so.
Project withRenewedInputs(Project project, const std::vector<std::string>& kept,
                          const std::map<std::string, InputRecord>& earlier, const Job& job);

/// The inputs that are missing, or are not what they were when the project was saved.
std::vector<InputProblem> checkInputs(const Project& project, const Job& job = {});

/// Digests that identify a step's inputs, wherever they are stored: from the project's records, or from their current
/// content.
std::vector<std::string> savedInputMarks(const Project& project, WorkStep step);
std::vector<std::string> presentInputMarks(const Project& project, WorkStep step, const Job& job);

/// Binds each acceptance that has no figures to the inputs that the project was saved with.
Project withBoundAcceptances(Project project);

/// Names the input, its steps and the remedy.
Message describe(const InputProblem& problem);

/// Reads `newPath` wherever `oldPath` was read. Other missing inputs follow if they have moved the same way.
/// Throws `Error` if there is nothing at `newPath`, or the project does not read `oldPath`.
Project withRelinkedInput(const Project& project, const std::string& oldPath, const std::string& newPath);

}  // namespace npuwb
