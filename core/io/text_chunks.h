#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/io/bytes.h"

namespace npuwb {

struct TextChunk {
    std::string text;
    std::uint64_t offset = 0;
    bool isLast = false;
};

struct ChunkRules {
    /// A chunk ends just after one of these characters, or with the file.
    std::string_view separators;
    std::size_t size = mebibyte / 4;
    std::uint64_t start = 0;
};

/// Cuts a text into chunks that end at separators.
class ChunkReader {
public:
    ChunkReader(const ByteSource& text, const ChunkRules& rules, const Job& job);

    /// False once the last chunk has been given.
    bool next(TextChunk& chunk);

private:
    const ByteSource& text_;
    ChunkRules rules_;
    std::uint64_t offset_;
    Progress progress_;
};

/// Calls `parse(chunk, parsed)` on all cores, then `consume(chunk, parsed)` in file order.
/// `Parsed` objects are reused, so that their buffers are too.
template <typename Parsed, typename Parse, typename Consume>
void parseInChunks(const ByteSource& text, const ChunkRules& rules, const Job& job, const Parse& parse,
                   const Consume& consume) {
    ChunkReader reader(text, rules, job);
    const std::size_t slots = text.size() <= rules.size ? 1 : 2 * threadCount();
    std::vector<TextChunk> chunks(slots);
    std::vector<Parsed> parsed(slots);
    runPipeline({.slots = slots,
                 .produce = [&](std::size_t slot) { return reader.next(chunks[slot]); },
                 .transform = [&](std::size_t slot) { parse(chunks[slot], parsed[slot]); },
                 .consume = [&](std::size_t slot) { consume(chunks[slot], parsed[slot]); }});
}

/// "file, line 3, column 14: problem". Lines are counted only now, so that readers need not.
Error errorAt(const ByteSource& text, std::uint64_t offset, const Message& problem);

/// For many errors in one text. It remembers the lines that it has counted. Any thread may use it.
class TextPlaces {
public:
    Error errorAt(const ByteSource& text, std::uint64_t offset, const Message& problem);

private:
    struct Place {
        std::uint64_t offset = 0;
        std::uint64_t line = 1;
        std::uint64_t column = 1;
        bool isDecoded = true;
        char previous = 0;
    };

    std::mutex mutex_;
    std::vector<Place> known_ = std::vector<Place>(1);
};

}  // namespace npuwb
