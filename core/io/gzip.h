#pragma once

#include <memory>

#include "core/base/job.h"
#include "core/io/bytes.h"

struct z_stream_s;

namespace npuwb {

inline constexpr std::string_view gzipMagic = "\x1f\x8b\x08";

/// Unpacks gzip data of one or more members as it arrives.
class GzipStream {
public:
    GzipStream();
    ~GzipStream();

    /// The next block, taken from the front of `packed` and valid until the next call.
    /// Empty when more data is needed, and after damage.
    std::string_view next(std::string_view& packed);

    bool isDamaged() const { return isDamaged_; }
    bool isComplete() const { return isComplete_; }
    std::uint64_t packedBytes() const { return packedBytes_; }
    std::uint64_t unpackedBytes() const { return unpackedBytes_; }

private:
    std::unique_ptr<z_stream_s> stream_;
    std::string block_;
    std::uint64_t packedBytes_ = 0;
    std::uint64_t unpackedBytes_ = 0;
    bool isDamaged_ = false;
    bool isComplete_ = false;
};

bool isGzip(const ByteSource& bytes);
/// The file itself, unless it is packed with gzip.
Bytes gunzipIfPacked(const Bytes& file, const Job& job);
/// At most `size` unpacked bytes from the start, to detect the file's format. Damage gives fewer bytes, not an error.
std::string unpackedStart(const ByteSource& file, std::size_t size);

}  // namespace npuwb
