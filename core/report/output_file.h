#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/io/files.h"

namespace npuwb {

/// A file that the user has named for a result. Every export is written through one, so none can destroy an input.
class OutputFile {
public:
    /// `inputs` are files and folders. Throws `Error` if `path` is one of the files, or a file that one of the folders
    /// holds or links to. Only an earlier report of ours may be replaced in an input folder.
    OutputFile(std::string path, std::vector<std::string> inputs);

    const std::string& path() const { return path_; }
    /// Another name, under the same guard.
    OutputFile withSuffix(std::string_view suffix) const;

    /// Also protects inputs that the work itself has found, such as a graph beside a dump.
    OutputFile alsoSparing(const std::vector<std::string>& inputs) const;

    /// Checks again, since a result may take long to make.
    void write(std::string_view content, unsigned permissions = usualPermissions) const;
    /// That check alone, for a file that another program writes.
    void requireNoInput() const;

private:
    std::string path_;
    std::vector<std::string> inputs_;
};

}  // namespace npuwb
