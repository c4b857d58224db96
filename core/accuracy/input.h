#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/io/files.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

/// A prediction file that has been opened, or a folder that has been listed.
struct Input {
    std::string path;
    /// Missing for a folder.
    std::optional<TensorFile> content;
    /// The file itself, or the folder's prediction files, with their state when they were opened.
    std::vector<std::string> files;
    std::vector<FileStamp> stamps;
    std::uint64_t bytes = 0;

    bool isFolder() const { return !content; }
    std::string format() const { return content ? content->format : "folder"; }
    bool isUnchanged() const;
    /// Throws `Error` otherwise.
    void requireUnchanged() const;
};

using InputPointer = std::shared_ptr<const Input>;

InputPointer openInput(const std::string& path, const Job& job);

/// Of the file; for a folder, of what `sha256sum` prints for its files in natural order.
std::string sha256(const Input& input, const Job& job);

}  // namespace npuwb
