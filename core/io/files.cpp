#include "core/io/files.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <functional>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/bytes.h"
#include "core/io/descriptor.h"
#include "core/io/folder_walk.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

std::string_view withoutTrailingSlashes(std::string_view path) {
    while (path.size() > 1 && path.ends_with('/')) {
        path.remove_suffix(1);
    }
    return path;
}

std::string lastParts(std::string_view path, std::size_t count) {
    const std::vector<std::string_view> parts = split(withoutTrailingSlashes(path), '/');
    if (count == 1) {
        return fileName(path);
    }
    return join({parts.end() - static_cast<std::ptrdiff_t>(std::min(count, parts.size())), parts.end()}, "/");
}

Error cannotWrite(const std::string& path, int code) {
    return Error::in(path,
                     msg("cannot write it: {}. Choose a folder that exists, is writable and has enough free space.",
                         systemReason(code)));
}

/// Calls `make` with hidden names in `folder` until one is free, since a killed process with the same id may have left
/// files. Returns empty, with `errno` set, on any other failure.
std::string claimHiddenName(const fs::path& folder, const std::function<bool(const char* path)>& make) {
    static std::atomic<unsigned> serial = 0;
    while (true) {
        std::string path = folder / (".npuwb-" + std::to_string(::getpid()) + "-" + std::to_string(serial++));
        if (make(path.c_str())) {
            return path;
        }
        if (errno != EEXIST) {
            return {};
        }
    }
}

/// Gives a new file the owner and the access rights of the one that it replaces, as far as this user may.
void inheritAccess(const Descriptor& file, const std::string& original, const struct stat& status, mode_t mode) {
    if (::fchown(file.number(), status.st_uid, status.st_gid) != 0) {
        std::ignore = ::fchown(file.number(), static_cast<uid_t>(-1), status.st_gid);
    }
    constexpr const char* accessList = "system.posix_acl_access";
    std::string rights(XATTR_SIZE_MAX, '\0');
    if (const ssize_t size = ::getxattr(original.c_str(), accessList, rights.data(), rights.size()); size > 0) {
        ::fsetxattr(file.number(), accessList, rights.data(), static_cast<std::size_t>(size), 0);
    } else {
        ::fremovexattr(file.number(), accessList);
    }
    // Some file systems have no modes, so a failure is ignored.
    ::fchmod(file.number(), mode);
}

/// Writes a hidden file in `folder`. Empty, with `errno` set, if that fails.
std::string writeDraft(const fs::path& folder, std::string_view content, mode_t mode,
                       const std::function<void(const Descriptor&)>& prepare) {
    const auto fill = [&](const Descriptor& file) {
        prepare(file);
        return file.writeAll(content) && ::fsync(file.number()) == 0;
    };
    // The file gets a name only when it is complete, so a killed process leaves nothing behind. Some file systems, such
    // as NFS, do not support this.
    Descriptor file(::open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (file.isOpen()) {
        if (!fill(file)) {
            return {};
        }
        const std::string link = "/proc/self/fd/" + std::to_string(file.number());
        std::string draft = claimHiddenName(folder, [&](const char* path) {
            return ::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
        });
        if (!draft.empty()) {
            return draft;
        }
    }
    std::string draft = claimHiddenName(folder, [&](const char* path) {
        file = Descriptor(::open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        return file.isOpen();
    });
    if (!draft.empty() && !fill(file)) {
        const int code = errno;
        ::unlink(std::exchange(draft, {}).c_str());
        errno = code;
    }
    return draft;
}

/// For another user's file, whose owner would change with a rename. `draft` proves that there is enough space, and
/// keeps the content if we crash.
void overwriteInPlace(const std::string& path, std::string_view content, const std::string& draft) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file.isOpen() || !file.writeAll(content) || ::ftruncate(file.number(), std::ssize(content)) != 0 ||
        ::fsync(file.number()) != 0) {
        throw Error::in(path, msg("cannot write it: {}. The new content is in {}.", systemReason(errno), draft));
    }
    ::unlink(draft.c_str());
}

}  // namespace

FileStamp stampOf(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
        return {};
    }
    return {static_cast<std::uint64_t>(status.st_size), status.st_ino,
            status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

bool pathExists(const std::string& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

bool isFolder(const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool isSameFile(const std::string& first, const std::string& second) {
    std::error_code ignored;
    return first == second || fs::equivalent(first, second, ignored);
}

bool isLink(const std::string& path) {
    std::error_code ignored;
    return fs::is_symlink(path, ignored);
}

std::string realPath(const std::string& path) {
    constexpr int mostLinks = 40;
    fs::path real = fs::absolute(path.empty() ? "." : path);
    for (int followed = 0; followed < mostLinks; ++followed) {
        std::error_code failure;
        const fs::path resolved = fs::weakly_canonical(real, failure);
        real = failure ? real.lexically_normal() : resolved;
        // Any link that is still unresolved is a dangling one, and it can be anywhere in the path.
        fs::path link = real;
        while (link.has_relative_path() && !isLink(link)) {
            link = link.parent_path();
        }
        if (!link.has_relative_path()) {
            break;
        }
        real = link.parent_path() / fs::read_symlink(link, failure) / real.lexically_relative(link);
    }
    return std::string(withoutTrailingSlashes(real.lexically_normal().native()));
}

bool liesWithin(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::uint64_t freeSpaceAt(const std::string& folder) {
    std::error_code ignored;
    return fs::space(folder, ignored).available;
}

std::string absolutePath(const std::string& path) {
    if (path.empty() || path.starts_with(samplePrefix)) {
        return path;
    }
    fs::path clean;
    // ".." is kept, since it does not undo a symbolic link.
    for (const fs::path& part : fs::absolute(path)) {
        if (part != "." && !part.empty()) {
            clean /= part;
        }
    }
    return clean;
}

std::string fileName(std::string_view path) {
    path = withoutTrailingSlashes(path.starts_with(samplePrefix) ? path.substr(samplePrefix.size()) : path);
    return std::string(path.substr(path.rfind('/') + 1));
}

std::string parentFolder(std::string_view path) {
    return fs::path(withoutTrailingSlashes(path)).parent_path();
}

std::string fileExtension(std::string_view path) {
    return lowerCase(fs::path(fileName(path)).extension().string());
}

std::string fileStem(std::string_view path) {
    return fs::path(fileName(path)).stem();
}

std::vector<std::string> distinctNames(const std::vector<std::string>& paths) {
    std::vector<std::string> names;
    for (const std::string& path : paths) {
        std::size_t parts = 1;
        const auto collides = [&](const std::string& other) {
            return other != path && lastParts(other, parts) == lastParts(path, parts);
        };
        while (parts <= path.size() && std::ranges::any_of(paths, collides)) {
            ++parts;
        }
        names.push_back(lastParts(path, parts));
    }
    return names;
}

std::vector<std::string> listFolder(const std::string& folder) {
    std::vector<std::string> paths;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
        if (!entry->path().filename().string().starts_with('.')) {
            paths.push_back(entry->path());
        }
    }
    if (failure) {
        throw cannotList(folder, failure.value());
    }
    std::ranges::sort(paths, naturalLess);
    return paths;
}

std::string readFile(const std::string& path) {
    const Bytes file = openFile(path);
    return file->slice(0, file->size());
}

void writeFile(const std::string& path, std::string_view content, unsigned permissions) {
    struct stat existing {};
    const bool exists = ::stat(path.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        // Renaming over /dev/stdout or a pipe would replace the device.
        const Descriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (!device.isOpen() || !device.writeAll(content)) {
            throw cannotWrite(path, errno);
        }
        return;
    }
    std::error_code failure;
    const fs::path target = exists ? fs::canonical(path, failure) : fs::path(path);
    if (failure) {
        throw cannotWrite(path, failure.value());
    }
    // Check this here: a rename needs only the folder's permission, and root may write to any file.
    if (exists && (existing.st_mode & 0222U) == 0) {
        throw Error::in(path, msg("it is read-only, and was not changed. Make it writable, or choose another name."));
    }
    if (exists && ::access(path.c_str(), W_OK) != 0) {
        throw cannotWrite(path, errno);
    }
    bool keepsOwner = true;
    const auto prepare = [&](const Descriptor& file) {
        if (struct stat made{}; exists) {
            inheritAccess(file, target, existing, existing.st_mode & (permissions | 0111U));
            keepsOwner = ::fstat(file.number(), &made) != 0 ||
                         (made.st_uid == existing.st_uid && made.st_gid == existing.st_gid);
        }
    };
    const std::string draft = writeDraft(target.parent_path(), content, exists ? ownerOnly : permissions, prepare);
    if (!draft.empty() && !keepsOwner && existing.st_nlink == 1) {
        return overwriteInPlace(target, content, draft);
    }
    if (draft.empty() || ::rename(draft.c_str(), target.c_str()) != 0) {
        const int code = errno;
        ::unlink(draft.c_str());
        throw cannotWrite(path, code);
    }
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "npuwb-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
        throw cannotWrite(path_, errno);
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace npuwb
