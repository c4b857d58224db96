#pragma once

#include "core/project/project.h"

namespace npuwb {

/// Digests that identify one version of a project's code, wherever the code is stored. The keys are saved in project
/// files: "sources" and "ported" for the code of each folder, "sources/NAME" and "ported/NAME" for each of its settings
/// files, and "options" for the port's options that affect numerics.
using CodeMarks = std::map<std::string, std::string>;

/// Without the marks of a folder that cannot be read. Empty without a port.
CodeMarks presentCodeMarks(const Project& project, const Job& job);

/// The marks have the files of weights too, named as the settings files are. Training writes those files itself.
CodeMarks withoutWeights(CodeMarks marks);

/// Whether no folder of the project is left out.
bool coverAllCode(const CodeMarks& marks, const Project& project);

/// The marks that can be derived from the digests of the two folders. A version 1 file has nothing more.
CodeMarks codeMarksOfRecords(const Project& project);

/// Of the sources, or of the ported code.
struct CodeChange {
    /// Names the folder or its files.
    Message what;
    /// Differs after each further change.
    std::string mark;
    /// In nanoseconds; 0 if no file gives a date.
    std::int64_t date = 0;
};

/// Settings files that were added do not count, as a script may write its own.
std::vector<CodeChange> findCodeChanges(const Project& project, const CodeMarks& then, const CodeMarks& now,
                                        const Job& job);

}  // namespace npuwb
