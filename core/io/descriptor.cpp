#include "core/io/descriptor.h"

#include <unistd.h>

#include <cerrno>

namespace npuwb {

Descriptor::~Descriptor() {
    if (isOpen()) {
        ::close(number_);
    }
}

bool Descriptor::writeAll(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = ::write(number_, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

}  // namespace npuwb
