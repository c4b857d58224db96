#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace npuwb {

/// Tells one version of a file from another without reading it. All zero for a missing file.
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
std::string absolutePath(const std::string& path);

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

/// Throws `Error` if writing `output` would destroy one of `inputs`.
void requireNotAnInput(const std::string& output, const std::vector<std::string>& inputs);

std::string readFile(const std::string& path);

/// Writes a temporary file beside `path` and renames it, so that a failure leaves the old file as it was.
void writeFile(const std::string& path, std::string_view content);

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
