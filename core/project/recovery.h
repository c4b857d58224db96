#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "core/project/project.h"

namespace npuwb {

/// `$XDG_STATE_HOME/npu-workbench/recovery`.
std::string defaultRecoveryFolder();

/// Keeps one window's unsaved work on disk, and marks it as alive for as long as this object and its process are.
class RecoveryCopy {
public:
    /// Touches nothing until `keep`.
    explicit RecoveryCopy(std::string folder);
    RecoveryCopy(const RecoveryCopy&) = delete;
    RecoveryCopy& operator=(const RecoveryCopy&) = delete;
    /// Leaves the copy, unless it was discarded.
    ~RecoveryCopy();

    /// `projectPath` is empty for work that was never saved. `fileDigest` is the digest of the file when the work
    /// began. Throws `Error`.
    void keep(const Project& project, const std::string& projectPath, const std::string& fileDigest = {});
    void discard();

private:
    struct Files;
    std::unique_ptr<Files> files_;
};

struct AbandonedWork {
    /// The copy, for `discardAbandoned`.
    std::string file;
    std::string projectPath;
    std::string fileDigest;
    std::chrono::system_clock::time_point keptAt;
    Project project;
};

/// The copies whose windows are gone, the newest first. One that cannot be read is left out, and left as it is.
std::vector<AbandonedWork> findAbandonedWork(const std::string& folder);
void discardAbandoned(const AbandonedWork& work);

}  // namespace npuwb
