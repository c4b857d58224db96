#include "core/project/recovery.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "core/base/error.h"
#include "core/io/descriptor.h"
#include "core/io/files.h"
#include "core/io/user_folders.h"
#include "core/project/lossless_json.h"
#include "core/project/project_json.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view copyExtension = ".json";
/// The lock has a file of its own, since each new copy replaces the last.
constexpr std::string_view lockExtension = ".lock";

std::string lockOf(const std::string& copy) {
    return fs::path(copy).replace_extension(lockExtension);
}

void removeCopy(const std::string& copy) {
    ::unlink(copy.c_str());
    ::unlink(lockOf(copy).c_str());
}

/// The system drops a lock when its process ends, however it ends; a process id might be used again.
bool isAlive(const std::string& copy) {
    const Descriptor lock(::open(lockOf(copy).c_str(), O_RDONLY | O_CLOEXEC));
    return lock.isOpen() && ::flock(lock.number(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

std::optional<AbandonedWork> readCopy(const std::string& copy) {
    try {
        const Json json = parseLosslessText(openFile(copy));
        const std::chrono::microseconds time(json.at("unix_microseconds").get<std::int64_t>());
        return AbandonedWork{.file = copy,
                             .projectPath = json.at("project_path"),
                             .fileDigest = json.value("file_digest", ""),
                             .keptAt = std::chrono::system_clock::time_point(time),
                             .project = projectFromJson(json.at("project"))};
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

Error cannotKeep(const std::string& folder, int code) {
    return Error::in(folder, msg("cannot keep a copy of unsaved work here: {}. Save the project, and check that this "
                                 "folder is writable and has room.",
                                 systemReason(code)));
}

}  // namespace

std::string defaultRecoveryFolder() {
    return userFolder(UserFolder::State) + "/recovery";
}

struct RecoveryCopy::Files {
    std::string folder;
    /// Empty while nothing is kept.
    std::string copy;
    Descriptor lock;

    void claimName() {
        std::error_code failure;
        if (fs::create_directories(folder, failure)) {
            ::chmod(folder.c_str(), S_IRWXU);
        }
        std::string name = folder + "/work-XXXXXX" + std::string(lockExtension);
        Descriptor claimed(::mkostemps(name.data(), static_cast<int>(lockExtension.size()), O_CLOEXEC));
        if (!claimed.isOpen()) {
            throw cannotKeep(folder, failure ? failure.value() : errno);
        }
        // If the file system has no locks, keep the copy anyway. It may then be offered for recovery while its window
        // is still open.
        ::flock(claimed.number(), LOCK_EX | LOCK_NB);
        lock = std::move(claimed);
        copy = fs::path(name).replace_extension(copyExtension);
    }
};

RecoveryCopy::RecoveryCopy(std::string folder) : files_(std::make_unique<Files>()) {
    files_->folder = std::move(folder);
}

RecoveryCopy::~RecoveryCopy() = default;

void RecoveryCopy::keep(const Project& project, const std::string& projectPath, const std::string& fileDigest) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    const std::string text =
        toLosslessText({{"project_path", absolutePath(projectPath)},
                        {"file_digest", fileDigest},
                        {"unix_microseconds", std::chrono::duration_cast<std::chrono::microseconds>(now).count()},
                        {"project", projectToJson(project)}});
    if (files_->copy.empty() || !pathExists(lockOf(files_->copy))) {
        discard();
        files_->claimName();
    }
    writeFile(files_->copy, text, ownerOnly);
}

void RecoveryCopy::discard() {
    if (!files_->copy.empty()) {
        removeCopy(std::exchange(files_->copy, {}));
        files_->lock = Descriptor();
    }
}

std::vector<AbandonedWork> findAbandonedWork(const std::string& folder) {
    std::vector<AbandonedWork> found;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
        const std::string path = entry->path();
        if (!path.ends_with(copyExtension) || isAlive(path)) {
            continue;
        }
        if (std::optional<AbandonedWork> work = readCopy(path)) {
            found.push_back(std::move(*work));
        }
    }
    std::ranges::sort(found, std::greater(), &AbandonedWork::keptAt);
    return found;
}

void discardAbandoned(const AbandonedWork& work) {
    removeCopy(work.file);
}

}  // namespace npuwb
