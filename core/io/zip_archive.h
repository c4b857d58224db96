#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

bool isZip(const ByteSource& bytes);

/// Reads a zip file, with sizes from its central directory. It may be used from several threads.
class ZipArchive {
public:
    struct Member {
        std::string name;
        std::uint64_t size = 0;
        std::uint64_t index = 0;
    };

    explicit ZipArchive(const Bytes& file);
    ~ZipArchive();

    const std::vector<Member>& members() const { return members_; }

    /// The first bytes of a member.
    std::string peek(const Member& member, std::size_t count) const;
    /// Named "archive:member".
    Bytes unpack(const Member& member, const Job& job) const;

private:
    struct Handle;
    std::unique_ptr<Handle> handle_;
    std::vector<Member> members_;
};

}  // namespace npuwb
