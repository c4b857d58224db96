#include "core/io/pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/descriptor.h"

namespace npuwb {

bool isPipe(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_fifo(path, ignored);
}

Bytes readPipe(const std::string& path, const Job& job) {
    const Descriptor pipe(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    Spool content(path);
    std::string block(mebibyte, '\0');
    while (pipe.isOpen()) {
        job.throwIfCancelled();
        if (pollfd waiting{pipe.number(), POLLIN, 0}; ::poll(&waiting, 1, 100) <= 0) {
            continue;
        }
        const ssize_t count = ::read(pipe.number(), block.data(), block.size());
        if (count == 0) {
            return content.finish();
        }
        if (count > 0) {
            content.append({block.data(), static_cast<std::size_t>(count)});
            requireTextSize(path, content.size());
        } else if (errno != EAGAIN && errno != EINTR) {
            break;
        }
    }
    throw Error::in(path, msg("cannot open it: {}. Check the path and its permissions.", systemReason(errno)));
}

}  // namespace npuwb
