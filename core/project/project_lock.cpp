#include "core/project/project_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <thread>

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/sha256.h"

namespace npuwb {

ProjectLock::ProjectLock(const std::string& path, const Job& job) {
    while (true) {
        // NFS can lock only a file that is open for writing. If writing is not allowed, the save reports that.
        file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK));
        if (!file_.isOpen()) {
            return;
        }
        if (::flock(file_.number(), LOCK_EX | LOCK_NB) == 0) {
            // A save replaces the file, so this lock may be on the old file.
            if (struct stat held{}; ::fstat(file_.number(), &held) != 0 || held.st_ino == stampOf(path).inode) {
                return;
            }
        } else if (errno == EWOULDBLOCK) {
            Progress(job, msg("Waiting for another program that is changing the project"), 1).advance(0);
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        } else {
            return;  // The file system has no locks.
        }
    }
}

std::string projectFileDigest(const std::string& path) {
    try {
        return sha256(*openFile(path));
    } catch (const Error&) {
        return {};
    }
}

}  // namespace npuwb
