#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

/// Identifies a version of a file without reading it. All zero for a missing file.
struct FileStamp {
    std::uint64_t size = 0;
    std::uint64_t inode = 0;
    std::int64_t modifiedNanoseconds = 0;

    bool operator==(const FileStamp&) const = default;
};

FileStamp stampOf(const std::string& path);
bool pathExists(const std::string& path);
bool isFolder(const std::string& path);
bool isSameFile(const std::string& first, const std::string& second);
bool isLink(const std::string& path);
std::string absolutePath(const std::string& path);
/// Where a write to `path` would land: absolute, and with every link followed, even one to what does not exist.
std::string realPath(const std::string& path);
/// Whether `path` is `folder` or lies in it, by their spelling.
bool liesWithin(std::string_view path, std::string_view folder);
/// The bytes that this user can still write in a folder; very many if that is not known.
std::uint64_t freeSpaceAt(const std::string& folder);

/// The last part of a path, whether or not a slash follows it.
std::string fileName(std::string_view path);
std::string parentFolder(std::string_view path);
/// In lower case, with its dot.
std::string fileExtension(std::string_view path);
std::string fileStem(std::string_view path);

/// The shortest endings that tell the paths apart: "a/out.npy" and "b/out.npy", but "cpu.npy".
std::vector<std::string> distinctNames(const std::vector<std::string>& paths);

/// The paths in a folder, in natural order, without hidden ones.
std::vector<std::string> listFolder(const std::string& folder);

std::string readFile(const std::string& path);

constexpr unsigned usualPermissions = 0666;
constexpr unsigned ownerOnly = 0600;

/// Writes a temporary file beside `path` and renames it, so that a failure leaves the old file as it was. A file that
/// exists keeps its owner, and its permissions as far as `permissions` allow; a read-only one is refused.
/// For a path that the user names as an output, use `OutputFile`.
void writeFile(const std::string& path, std::string_view content, unsigned permissions = usualPermissions);

/// A private folder that is removed, with all in it, when this object goes.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::string& path() const { return path_; }
    std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }

private:
    std::string path_;
};

}  // namespace npuwb
