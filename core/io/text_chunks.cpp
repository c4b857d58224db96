#include "core/io/text_chunks.h"

#include <algorithm>

#include "core/base/number_format.h"
#include "core/base/unicode.h"
#include "core/io/files.h"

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

Error TextPlaces::errorAt(const ByteSource& text, std::uint64_t offset, const Message& problem) {
    constexpr std::uint64_t blockBytes = 16384;
    const std::scoped_lock lock(mutex_);
    Place place = *std::prev(std::ranges::upper_bound(known_, offset, {}, &Place::offset));
    while (place.offset < offset) {
        const std::string read = text.slice(place.offset, std::min(blockBytes + 4, offset - place.offset));
        const std::string_view block = wholeCharacters(read, blockBytes);
        for (const char c : block) {
            place.line += c == '\r' || (c == '\n' && place.previous != '\r') ? 1 : 0;
            place.previous = c;
        }
        const std::size_t lineStart = block.find_last_of("\r\n") + 1;
        place.column = (lineStart > 0 ? 1 : place.column) + characterCount(block.substr(lineStart));
        place.isDecoded = place.isDecoded && isUtf8(block);
        place.offset += std::max<std::size_t>(block.size(), 1);
        // A block that `offset` cuts short may end inside a character.
        if (read.size() == blockBytes + 4 && place.offset > known_.back().offset) {
            known_.push_back(place);
        }
    }
    const Message placed = msg("{}, line {}, column {}: {}", text.name(), place.line, place.column, problem);
    return Error(place.isDecoded ? placed : joinMessages({placed, encodingAdvice()}));
}

Error errorAt(const ByteSource& text, std::uint64_t offset, const Message& problem) {
    return TextPlaces().errorAt(text, offset, problem);
}

}  // namespace npuwb
