#include "core/base/text_chunks.h"

#include <algorithm>

#include "core/base/files.h"
#include "core/base/number_format.h"

namespace npuwb {

ChunkReader::ChunkReader(const ByteSource& text, const ChunkRules& rules, const Job& job)
    : text_(text),
      rules_(rules),
      offset_(rules.start),
      progress_(job, msg("Reading {}", fileName(text.name())), text.size()) {
    requireTextSize(text.name(), text.size());
}

bool ChunkReader::next(TextChunk& chunk) {
    if (offset_ >= text_.size()) {
        return false;
    }
    chunk.offset = offset_;
    for (std::size_t filled = 0;;) {
        if (filled >= limits::lineBytes) {
            throw errorAt(
                text_, offset_,
                msg("this line is longer than the limit of {}. Break it into rows, or save the array as .npy.",
                    formatBytes(limits::lineBytes)));
        }
        const std::size_t wanted = std::min<std::uint64_t>(rules_.size, text_.size() - offset_ - filled);
        chunk.text.resize(filled + wanted);
        text_.read(offset_ + filled, {chunk.text.data() + filled, wanted});
        chunk.isLast = offset_ + chunk.text.size() == text_.size();
        if (chunk.isLast) {
            break;
        }
        const std::size_t cut = std::string_view(chunk.text).substr(filled).find_last_of(rules_.separators);
        if (cut != std::string_view::npos) {
            chunk.text.resize(filled + cut + 1);
            break;
        }
        filled += wanted;
    }
    offset_ += chunk.text.size();
    progress_.advance(chunk.text.size());
    return true;
}

Error errorAt(const ByteSource& text, std::uint64_t offset, const Message& problem) {
    std::uint64_t line = 1;
    std::uint64_t column = 1;
    char previous = 0;
    for (std::uint64_t start = 0; start < offset; start += mebibyte) {
        for (const char c : text.slice(start, std::min(mebibyte, offset - start))) {
            if (c == '\n' || c == '\r') {
                line += c == '\n' && previous == '\r' ? 0 : 1;
                column = 1;
            } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) {
                ++column;
            }
            previous = c;
        }
    }
    return Error(msg("{}, line {}, column {}: {}", text.name(), line, column, problem));
}

}  // namespace npuwb
