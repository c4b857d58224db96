#include "core/porting/output/staged_folder.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/bytes.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

void grant(const Descriptor& file, Access access) {
    const unsigned anyone = access.permissions & 07U;
    const bool hasGroup = ::fchown(file.number(), static_cast<uid_t>(-1), access.group) == 0;
    // Some shared folders do not support permissions, so a failure here is ignored.
    ::fchmod(file.number(), hasGroup ? access.permissions : access.permissions & (0707U | anyone << 3U));
}

Descriptor create(const std::string& path, Access access) {
    Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, ownerOnly));
    if (file.isOpen()) {
        grant(file, access);
    }
    return file;
}

bool createFolder(const std::string& path, Access access) {
    if (::mkdir(path.c_str(), S_IRWXU) != 0) {
        return false;
    }
    access.permissions |= S_IRWXU;
    grant(Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)), access);
    return true;
}

constexpr std::string_view stagedPrefix = ".npuwb-";
constexpr std::string_view stagedSuffix = ".partial";

/// The descriptor is closed if another process has the lock, or the file system has no locks.
Descriptor lockFolder(const std::string& path) {
    Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return folder.isOpen() && ::flock(folder.number(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

/// Removes the hidden folders that killed processes left behind.
void removeAbandonedFolders(const std::string& parent) {
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(parent, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        const std::string name = entry->path().filename();
        if (name.starts_with(stagedPrefix) && name.ends_with(stagedSuffix) && lockFolder(entry->path()).isOpen()) {
            std::error_code ignored;
            std::filesystem::remove_all(entry->path(), ignored);
        }
    }
}

}  // namespace

StagedFolder::StagedFolder(std::string path, Access access) : path_(std::move(path)) {
    for (std::string parent = parentFolder(path_); !pathExists(parent) && parent.size() > 1;
         parent = parentFolder(parent)) {
        madeParents_.push_back(parent);
    }
    removeAbandonedFolders(parentFolder(path_));
    const std::string staged = parentFolder(path_) + "/" + std::string(stagedPrefix) + std::to_string(::getpid()) +
                               "-" + fileName(path_) + std::string(stagedSuffix);
    std::error_code failure;
    std::filesystem::create_directories(parentFolder(path_), failure);
    if (failure || !createFolder(staged, access)) {
        const int code = failure ? failure.value() : errno;
        removeAll();
        errno = code;
        fail("");
    }
    current_ = staged;
    lock_ = lockFolder(staged);
}

StagedFolder::~StagedFolder() {
    if (!isKept_) {
        removeAll();
    }
}

void StagedFolder::removeAll() const {
    std::error_code ignored;
    if (!current_.empty()) {
        std::filesystem::remove_all(current_, ignored);
    }
    for (const std::string& parent : madeParents_) {
        ::rmdir(parent.c_str());
    }
}

void StagedFolder::fail(const std::string& name) const {
    const int code = errno;
    throw Error::in(name.empty() ? path_ : path_ + "/" + name,
                    msg("cannot write it: {}. Choose a folder that exists, is writable and has enough free space.",
                        systemReason(code)));
}

void StagedFolder::addFolder(const std::string& name, Access access) const {
    if (!createFolder(current_ + "/" + name, access)) {
        fail(name);
    }
}

void StagedFolder::addFile(const std::string& name, std::string_view content, Access access) const {
    if (const Descriptor file = create(current_ + "/" + name, access); !file.isOpen() || !file.writeAll(content)) {
        fail(name);
    }
}

void StagedFolder::addCopy(const std::string& name, const std::string& original, Access access,
                           Progress& progress) const {
    const Bytes source = openFile(original);
    const Descriptor file = create(current_ + "/" + name, access);
    if (!file.isOpen()) {
        fail(name);
    }
    if (source->size() > mebibyte &&
        ::ioctl(file.number(), FICLONE, Descriptor(::open(original.c_str(), O_RDONLY | O_CLOEXEC)).number()) == 0) {
        return progress.advance(source->size());
    }
    for (std::uint64_t offset = 0; offset < source->size(); offset += mebibyte) {
        const std::string piece = source->slice(offset, mebibyte);
        if (!file.writeAll(piece)) {
            fail(name);
        }
        progress.advance(piece.size());
    }
}

void StagedFolder::addLink(const std::string& name, const std::string& target) const {
    if (::symlink(target.c_str(), (current_ + "/" + name).c_str()) != 0) {
        fail(name);
    }
}

void StagedFolder::publish() {
    if (std::rename(current_.c_str(), path_.c_str()) != 0) {
        fail("");
    }
    current_ = path_;
}

}  // namespace npuwb
