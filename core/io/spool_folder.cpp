#include "core/io/spool_folder.h"

#include <unistd.h>

#include <cstdlib>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/io/files.h"

namespace npuwb {

std::string spoolFolder() {
    // /tmp is often in memory, and the purpose of a spool is to save memory.
    const char* chosen = std::getenv("TMPDIR");
    return chosen != nullptr ? chosen : ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

void requireSpoolRoom(std::string_view file, std::uint64_t bytes) {
    if (bytes <= spoolMemoryBytes) {
        return;
    }
    if (const std::uint64_t room = freeSpaceAt(spoolFolder()); bytes > room) {
        throw Error::in(file, msg("it needs {} when unpacked, but {} has only {} free. If it is the right file, free "
                                  "some space or set TMPDIR to another folder.",
                                  formatBytes(bytes), spoolFolder(), formatBytes(room)));
    }
}

}  // namespace npuwb
