#include "core/io/gzip.h"

#include <zlib.h>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/io/files.h"

namespace npuwb {

namespace {

/// Unpacking a gzip bomb up to the limit would take minutes and fill the disk, so estimate the size from its start.
void requireLikelyToFit(const ByteSource& packed, std::uint64_t packedSoFar, std::uint64_t unpackedSoFar) {
    constexpr std::uint64_t enoughToJudge = 64 * mebibyte;
    const double rate = static_cast<double>(unpackedSoFar) / static_cast<double>(packedSoFar);
    if (unpackedSoFar >= enoughToJudge && rate * static_cast<double>(packed.size()) > limits::textBytes) {
        throw Error::in(packed.name(), msg("judging by its first {}, it would unpack to more than the limit of {}. If "
                                           "it is the right file, unpack it with gunzip and give the unpacked file.",
                                           formatBytes(unpackedSoFar), formatBytes(limits::textBytes)));
    }
}

}  // namespace

GzipStream::GzipStream() : stream_(std::make_unique<z_stream>()), block_(mebibyte / 4, '\0') {
    constexpr int gzipHeaderOnly = 16;
    if (inflateInit2(stream_.get(), MAX_WBITS + gzipHeaderOnly) != Z_OK) {
        throw std::bad_alloc();
    }
}

GzipStream::~GzipStream() {
    inflateEnd(stream_.get());
}

std::string_view GzipStream::next(std::string_view& packed) {
    while (!isDamaged_ && !(isComplete_ && packed.empty())) {
        if (isComplete_) {
            inflateReset(stream_.get());  // Another member follows.
        }
        const std::size_t offered = std::min<std::size_t>(packed.size(), mebibyte);
        stream_->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
        stream_->avail_in = static_cast<uInt>(offered);
        stream_->next_out = reinterpret_cast<Bytef*>(block_.data());
        stream_->avail_out = static_cast<uInt>(block_.size());
        const int status = inflate(stream_.get(), Z_NO_FLUSH);
        isComplete_ = status == Z_STREAM_END;
        isDamaged_ = !isComplete_ && status != Z_OK && status != Z_BUF_ERROR;

        const std::size_t taken = offered - stream_->avail_in;
        const std::size_t made = block_.size() - stream_->avail_out;
        packed.remove_prefix(taken);
        packedBytes_ += taken;
        unpackedBytes_ += made;
        if (made > 0 || packed.empty()) {
            return {block_.data(), made};
        }
    }
    return {};
}

bool isGzip(const ByteSource& bytes) {
    return bytes.slice(0, gzipMagic.size()) == gzipMagic;
}

std::string unpackedStart(const ByteSource& file, std::size_t size) {
    std::string start = file.slice(0, size);
    if (!isGzip(file)) {
        return start;
    }
    GzipStream gzip;
    std::string unpacked;
    std::string_view rest = start;
    for (std::string_view block = gzip.next(rest); !block.empty() && unpacked.size() < size; block = gzip.next(rest)) {
        unpacked += block.substr(0, size - unpacked.size());
    }
    return unpacked;
}

Bytes gunzipIfPacked(const Bytes& file, const Job& job) {
    if (!isGzip(*file)) {
        return file;
    }
    Progress progress(job, msg("Unpacking {}", fileName(file->name())), file->size());
    GzipStream gzip;
    Spool unpacked(file->name());
    for (std::uint64_t offset = 0; offset < file->size() && !gzip.isDamaged(); offset += mebibyte) {
        const std::string packed = file->slice(offset, mebibyte);
        std::string_view rest = packed;
        for (std::string_view block = gzip.next(rest); !block.empty(); block = gzip.next(rest)) {
            unpacked.append(block);
            requireLikelyToFit(*file, gzip.packedBytes(), gzip.unpackedBytes());
            job.throwIfCancelled();
        }
        progress.advance(packed.size());
    }
    if (!gzip.isComplete()) {
        throw Error::in(file->name(), msg("the gzip data is truncated or damaged near byte {}. Copy the file again.",
                                          gzip.packedBytes()));
    }
    return unpacked.finish();
}

}  // namespace npuwb
