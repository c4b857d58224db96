#pragma once

#include <string>

#include "core/base/job.h"
#include "core/io/descriptor.h"

namespace npuwb {

/// Hold it from reading a project to saving it, so that no other program's change falls in between.
class ProjectLock {
public:
    /// Waits for whoever holds it. A file that does not exist yet needs none. Throws `Cancelled`.
    ProjectLock(const std::string& path, const Job& job);

private:
    Descriptor file_;
};

/// Of the file's content, to notice that another program has saved it. Empty if it cannot be read.
std::string projectFileDigest(const std::string& path);

}  // namespace npuwb
