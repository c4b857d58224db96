#include "core/base/limits.h"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "core/base/error.h"
#include "core/base/number_format.h"

namespace npuwb {
namespace {

std::uint64_t availableMemory() {
    std::uint64_t available = std::numeric_limits<std::uint64_t>::max();
    std::ifstream memoryInfo("/proc/meminfo");
    for (std::string word; memoryInfo >> word;) {
        if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && memoryInfo >> kibibytes) {
            available = kibibytes * 1024;
        }
    }
    for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::uint64_t bytes = 0; std::ifstream(path) >> bytes) {
            available = std::min(available, bytes);
        }
    }
    for (const auto kind : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(kind, &limit) == 0) {
            available = std::min<std::uint64_t>(available, limit.rlim_cur);
        }
    }
    return available;
}

}  // namespace

void requireTextSize(std::string_view file, std::uint64_t bytes) {
    if (bytes > limits::textBytes) {
        throw Error::in(file,
                        msg("the text is over the limit of {}. Split it, or save arrays as .npy, which has no limit.",
                            formatBytes(limits::textBytes)));
    }
}

void requireMemory(std::string_view file, std::uint64_t bytes) {
    if (bytes < 32 * mebibyte) {
        return;
    }
    if (const std::uint64_t available = availableMemory(); bytes > available) {
        throw Error::in(
            file,
            msg("its values need about {} of memory, and {} is available. Save them as .npy, which is read in blocks.",
                formatBytes(bytes), formatBytes(available)));
    }
}

}  // namespace npuwb
