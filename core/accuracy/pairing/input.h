#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/io/files.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

/// A prediction file that has been opened, or a folder or a pattern whose files have been listed.
struct Input {
    std::string path;
    /// Missing for a folder or a pattern.
    std::optional<TensorFile> content;
    /// The file itself, or those listed, with their state when they were opened. A pipe has no state.
    std::vector<std::string> files;
    std::vector<FileStamp> stamps;
    /// For each listed file: its path within the folder, or the text that the star matched.
    std::vector<std::string> names;
    bool isPattern = false;
    /// All that a pipe gave.
    Bytes piped;
    std::uint64_t bytes = 0;

    bool hasSeveralFiles() const { return !content; }
    std::string format() const { return content ? content->format : isPattern ? "pattern" : "folder"; }
    bool isUnchanged() const;
    /// Throws `Error` otherwise.
    void requireUnchanged() const;
};

using InputPointer = std::shared_ptr<const Input>;

InputPointer openInput(const std::string& path, const Job& job);

/// The hash of the file. For a folder or a pattern, the hash of what `sha256sum` prints for its files in natural order.
std::string sha256(const Input& input, const Job& job);

}  // namespace npuwb
