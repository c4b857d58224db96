#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/job.h"
#include "core/io/descriptor.h"

namespace npuwb {

/// Who may use a file or folder. If the copy cannot get this group, the copy's own group gets no more rights than other
/// users.
struct Access {
    unsigned permissions = 0;
    unsigned group = 0;
};

/// A new folder that is filled under a hidden name and renamed when whole. Unless it is kept, it is removed again,
/// with the parents that were made for it.
class StagedFolder {
public:
    StagedFolder(std::string path, Access access);
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;
    ~StagedFolder();

    void addFolder(const std::string& name, Access access) const;
    void addFile(const std::string& name, std::string_view content, Access access) const;
    /// A reflink where the file system has them. `progress` counts bytes.
    void addCopy(const std::string& name, const std::string& original, Access access, Progress& progress) const;
    void addLink(const std::string& name, const std::string& target) const;

    void publish();
    /// Several folders are published first and then kept, so that all of them appear or none.
    void keep() { isKept_ = true; }

private:
    [[noreturn]] void fail(const std::string& name) const;
    void removeAll() const;

    std::string path_;
    std::string current_;
    /// This lock shows other processes that the hidden folder is in use.
    Descriptor lock_;
    std::vector<std::string> madeParents_;
    bool isKept_ = false;
};

}  // namespace npuwb
