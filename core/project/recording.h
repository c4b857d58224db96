#pragma once

#include <functional>
#include <string>

#include "core/project/project.h"

namespace npuwb {

/// What one analysis adds to a project. `project_entries.h` makes them.
struct ProjectEntry {
    WorkStep step = WorkStep::Environment;
    /// "the loss curves of gpu.log, npu.log".
    Message what;
    /// The inputs that the analysis has just read. Only their records are updated.
    Words inputs;
    /// Gets the project as it is at the time of saving, and may give it relative paths. Returns what the user should
    /// know, such as what it has replaced. Throws `Error`.
    std::function<Message(Project&, const Job&)> putInto;
    /// May be unset. Says why the project is to stay as it is; empty if the entry can go in.
    std::function<Message(const Project&)> whyLeftOut;
};

/// Throws `Error`, which says how to make one.
void requireExistingProject(const std::string& path);

/// For the start of the work. Throws `Error` if its result could not be recorded there.
Project openForRecording(const std::string& path, const Job& job);

/// Throws `Error` for standard input and for pipes, which a report could not read again.
void requireLastingInputs(const Words& paths);

/// Reads the project again under its lock, so that no other program's change is lost. Returns one line that says what
/// was done. Throws `Error`, and then the file is as it was.
Message recordInProject(const std::string& path, const ProjectEntry& entry, const std::optional<std::string>& encoding,
                        const Job& job);

/// Without that step's inputs, options and acceptance. The host and the chosen mode stay.
Project withoutStep(const Project& project, WorkStep step);

/// Makes the paths of this machine's programs valid from any working folder.
HostSpec withLastingPaths(HostSpec host);
/// Makes it the project's host, and notes that this user has typed it.
void setOwnHost(Project& project, const HostSpec& host);
/// A host's prefix and interpreter are executed, and a project may come from anyone. Throws `Error` unless this user
/// has entered the host, or the host's settings name nothing to execute.
void requireOwnHost(const HostSpec& host, const std::string& projectPath);

}  // namespace npuwb
