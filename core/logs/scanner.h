#pragma once

#include <map>

#include "core/logs/timeline.h"

namespace npuwb {

struct LogScan {
    std::map<std::size_t, LogHit> signatures;
    std::map<std::string, LogHit> codes;
    bool hasMoreCodes = false;
    /// The first time stamp near the start of the file; may be empty.
    std::string startTime;
    /// As `startOfRun` gives it.
    std::string runStart;
    std::uint64_t lineCount = 0;
    std::uint64_t byteCount = 0;
    std::uint64_t zeroByteCount = 0;
};

/// Searches one log as it arrives, on all cores and in a few MiB. The result depends neither on the size of the
/// pieces nor on the thread count.
class LogScanner {
public:
    void feed(std::string_view text);
    LogScan finish();

private:
    struct Chunk;

    void scanBuffer(bool isEnd);
    Chunk cutChunk();
    void merge(const Chunk& chunk);

    /// What is still to be searched, after some context.
    std::string buffer_;
    std::uint64_t bufferOffset_ = 0;
    std::size_t next_ = 0;
    /// The bytes before `next_` that are searched again, since a long line was cut there.
    std::size_t overlap_ = 0;
    LogTimeline timeline_;
    LogScan scan_;
};

}  // namespace npuwb
