#include "core/io/bytes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/io/descriptor.h"
#include "core/io/spool_folder.h"

namespace npuwb {
namespace {

class MemoryBytes final : public ByteSource {
public:
    MemoryBytes(std::string name, std::string content)
        : ByteSource(std::move(name), content.size()), content_(std::move(content)) {}

    void read(std::uint64_t offset, std::span<char> out) const override {
        content_.copy(out.data(), out.size(), offset);
    }

private:
    std::string content_;
};

class TailBytes final : public ByteSource {
public:
    TailBytes(const Bytes& whole, std::uint64_t start)
        : ByteSource(whole->name(), whole->size() - start), whole_(whole), start_(start) {}

    void read(std::uint64_t offset, std::span<char> out) const override { whole_->read(start_ + offset, out); }

private:
    Bytes whole_;
    std::uint64_t start_;
};

Descriptor openForReading(const std::string& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file.isOpen()) {
        throw Error::in(path, msg("cannot open it: {}. Check the path and its permissions.", systemReason(errno)));
    }
    return file;
}

class FileBytes final : public ByteSource {
public:
    /// With a closed descriptor, the file is opened by name for each read.
    FileBytes(std::string name, std::uint64_t size, Descriptor file)
        : ByteSource(std::move(name), size), file_(std::move(file)) {
        heldOpen += file_.isOpen() ? 1 : 0;
    }
    ~FileBytes() override { heldOpen -= file_.isOpen() ? 1 : 0; }

    /// A folder can hold more files than a process may keep open.
    static bool mayHoldAnother() { return heldOpen < 64; }

    void read(std::uint64_t offset, std::span<char> out) const override {
        const Descriptor reopened = file_.isOpen() ? Descriptor() : openForReading(name());
        const int file = file_.isOpen() ? file_.number() : reopened.number();
        while (!out.empty()) {
            const ssize_t count = ::pread(file, out.data(), out.size(), static_cast<off_t>(offset));
            if (count > 0) {
                offset += static_cast<std::uint64_t>(count);
                out = out.subspan(static_cast<std::size_t>(count));
            } else if (count == 0) {
                throw Error::in(name(), msg("it was truncated at byte {} while it was being read. Wait until it is "
                                            "completely written, then try again.",
                                            offset));
            } else if (errno != EINTR) {
                throw Error::in(name(), msg("cannot read at byte {}: {}. Check the disk, or copy the file again.",
                                            offset, systemReason(errno)));
            }
        }
    }

private:
    static inline std::atomic<int> heldOpen = 0;
    Descriptor file_;
};

}  // namespace

std::string ByteSource::slice(std::uint64_t offset, std::uint64_t count) const {
    std::string bytes(offset < size_ ? std::min(count, size_ - offset) : 0, '\0');
    if (!bytes.empty()) {
        read(offset, bytes);
    }
    return bytes;
}

Bytes bytesInMemory(std::string name, std::string content) {
    return std::make_shared<MemoryBytes>(std::move(name), std::move(content));
}

Bytes withoutPrefix(const Bytes& bytes, std::uint64_t prefixSize) {
    return std::make_shared<TailBytes>(bytes, prefixSize);
}

Bytes openFile(const std::string& path) {
    if (path.starts_with(samplePrefix)) {
        if (const auto sample = findResource("samples/" + path.substr(samplePrefix.size()))) {
            return bytesInMemory(path, std::string(*sample));
        }
    }
    Descriptor file = openForReading(path);
    struct stat status {};
    if (::fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode)) {
        throw Error::in(
            path, S_ISDIR(status.st_mode)
                      ? msg("this is a folder, and a file is needed here.")
                      : msg("this is a pipe or a device. Save its content to a file, and give that file instead."));
    }
    return std::make_shared<FileBytes>(path, status.st_size,
                                       FileBytes::mayHoldAnother() ? std::move(file) : Descriptor());
}

struct Spool::Overflow {
    std::string folder;
    Descriptor file;
};

Spool::Spool(std::string name) : name_(std::move(name)) {}

Spool::~Spool() = default;

void Spool::append(std::string_view bytes) {
    size_ += bytes.size();
    if (size_ <= spoolMemoryBytes) {
        memory_ += bytes;
        return;
    }
    if (!overflow_) {
        const std::string folder = spoolFolder();
        std::string path = folder + "/npuwb-XXXXXX";
        overflow_ = std::make_unique<Overflow>(Overflow{folder, Descriptor(::mkostemp(path.data(), O_CLOEXEC))});
        if (overflow_->file.isOpen()) {
            ::unlink(path.c_str());
        }
    }
    const Descriptor& file = overflow_->file;
    if (!file.isOpen() || !file.writeAll(std::exchange(memory_, {})) || !file.writeAll(bytes)) {
        throw Error::in(name_, msg("cannot unpack it into {}: {}. Free some space, or set TMPDIR to another folder.",
                                   overflow_->folder, systemReason(errno)));
    }
}

Bytes Spool::finish() {
    if (!overflow_) {
        return bytesInMemory(name_, std::move(memory_));
    }
    return std::make_shared<FileBytes>(name_, size_, std::move(overflow_->file));
}

}  // namespace npuwb
