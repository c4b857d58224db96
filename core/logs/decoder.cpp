#include "core/logs/decoder.h"

#include <array>
#include <utility>

#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/io/gzip.h"

namespace npuwb {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t logHeadBytes = 16384;

/// The size of a stream is not known in advance, so a gzip bomb is recognised by its compression ratio. A log that
/// repeats one line reaches a ratio of about 300.
bool isLogBomb(const GzipStream& gzip) {
    const std::uint64_t unpacked = gzip.unpackedBytes();
    return unpacked > limits::textBytes || (unpacked > 256 * mebibyte && unpacked / 500 > gzip.packedBytes());
}

bool isLogArchiveHead(std::string_view head) {
    return std::ranges::any_of(std::array{"PK\x03\x04"sv, "\xFD\x37zXZ"sv, "BZh9"sv, "\x28\xB5\x2F\xFD"sv,
                                          "7z\xBC\xAF"sv, "Rar!\x1A"sv, gzipMagic},
                               [&](std::string_view magic) { return head.starts_with(magic); });
}

}  // namespace

bool isBinaryLogHead(std::string_view head) {
    const auto controls = std::ranges::count_if(head, [](char c) {
        const auto byte = static_cast<unsigned char>(c);
        return byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\x1b');
    });
    return static_cast<std::size_t>(controls) > std::max<std::size_t>(1, head.size() / 25);
}

LogDecoder::LogDecoder(std::function<void(std::string_view)> onText, bool takesBinary, std::string encoding)
    : onText_(std::move(onText)), takesBinary_(takesBinary), encoding_(std::move(encoding)) {}

LogDecoder::~LogDecoder() = default;

void LogDecoder::feed(std::string_view bytes) {
    if (magic_.size() < gzipMagic.size()) {
        const std::string_view more = bytes.substr(0, gzipMagic.size() - magic_.size());
        magic_ += more;
        bytes.remove_prefix(more.size());
        if (magic_.size() < gzipMagic.size()) {
            return;
        }
        gzip_ = magic_ == gzipMagic ? std::make_unique<GzipStream>() : nullptr;
        unpack(magic_);
    }
    for (; !bytes.empty() && problem_.empty(); bytes.remove_prefix(std::min(bytes.size(), mebibyte))) {
        unpack(bytes.substr(0, mebibyte));
    }
}

void LogDecoder::finish() {
    if (magic_.size() < gzipMagic.size()) {
        pending_ = magic_;
    }
    if (!hasHead_) {
        readHead();
    }
    if (problem_.empty() && gzip_ && !gzip_->isComplete()) {
        problem_ = msg("The gzip data ends early, so only its start was read. Copy the file again.");
    }
}

void LogDecoder::unpack(std::string_view bytes) {
    if (!gzip_) {
        takeUnpacked(bytes);
        return;
    }
    for (std::string_view block = gzip_->next(bytes); !block.empty() && problem_.empty(); block = gzip_->next(bytes)) {
        takeUnpacked(block);
        if (isLogBomb(*gzip_)) {
            problem_ =
                msg("The unpacked data is far larger than a normal log, so only its first {} were read. If this is the "
                    "right file, unpack it with gunzip and use the result.",
                    formatBytes(gzip_->unpackedBytes()));
        }
    }
    if (problem_.empty() && gzip_->isDamaged()) {
        problem_ = msg("The gzip data is damaged, so only its start was read. Copy the file again.");
    }
}

void LogDecoder::takeUnpacked(std::string_view bytes) {
    if (hasHead_) {
        convert(bytes);
        return;
    }
    pending_ += bytes;
    if (pending_.size() >= logHeadBytes) {
        readHead();
    }
}

void LogDecoder::readHead() {
    hasHead_ = true;
    const std::string start = std::exchange(pending_, {});
    const std::string_view head = std::string_view(start).substr(0, logHeadBytes);
    const TextEncoding encoding = encodingOf(start, encoding_);
    if (!encoding.isUtf8()) {
        decoder_.emplace(encoding.name);
    }
    // A progress bar starts with a carriage return, and is all one line.
    endsLinesInReturn_ = !contains(head, "\n") && contains(head, "\r") && !head.starts_with('\r');
    isArchive_ = isLogArchiveHead(head);
    isBinary_ = isBinaryLogHead(decoder_ ? TextDecoder(encoding.name).decode(head) : head);
    if (isArchive_) {
        problem_ = msg("It is an archive. Unpack it first, because only gzip files can be read directly.");
    } else if (isBinary_ && !takesBinary_) {
        problem_ = msg("It is not text.");
    } else {
        convert(std::string_view(start).substr(encoding.mark.size()));
    }
}

void LogDecoder::convert(std::string_view bytes) {
    if (!decoder_ && !endsLinesInReturn_) {
        onText_(bytes);
        return;
    }
    std::string text = decoder_ ? decoder_->decode(bytes) : std::string(bytes);
    if (endsLinesInReturn_) {
        std::ranges::replace(text, '\r', '\n');
    }
    onText_(text);
}

}  // namespace npuwb
