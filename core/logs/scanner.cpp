#include "core/logs/scanner.h"

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/logs/place.h"
#include "core/logs/time_stamps.h"

namespace npuwb {
namespace {

constexpr std::size_t logChunkBytes = mebibyte / 4;
/// A longer line is searched in parts that overlap.
constexpr std::size_t wholeLogLineBytes = mebibyte;
constexpr std::size_t logOverlapBytes = std::size_t{16} * 1024;
constexpr std::size_t logBatchBytes = 16 * mebibyte;
/// Lines are matched one by one only within a block of this size that has a match.
constexpr std::size_t logBlockBytes = 1024;

/// A position at or just before `at` where the text can be cut without splitting a word, which could create a false
/// match.
std::size_t cutBetweenWords(std::string_view text, std::size_t at) {
    constexpr std::size_t reach = 256;
    for (std::size_t back = 0; back < reach; ++back) {
        if (!isLogWordByte(text[at - back])) {
            return at - back;
        }
    }
    return at - reach / 2;
}

std::uint64_t countLogBytes(std::string_view text, char byte) {
    std::uint64_t count = 0;
    for (std::size_t at = text.find(byte); at != std::string_view::npos; at = text.find(byte, at + 1)) {
        ++count;
    }
    return count;
}

}  // namespace

/// An error code. Lines count from 0, in the chunk.
struct ChunkHit {
    std::uint64_t count = 0;
    std::uint64_t firstLine = 0;
    std::uint64_t lastLine = 0;
    std::string_view first;

    void add(std::uint64_t line, std::string_view text) {
        if (count++ == 0) {
            firstLine = line;
            first = text;
        }
        lastLine = line;
    }
};

/// A line that matches. The struct is small, because every line may match.
struct MarkedLogLine {
    std::uint32_t line = 0;
    std::uint32_t offset = 0;
    /// The end of this line's marks in the chunk's list of marks.
    std::uint32_t marksEnd = 0;
};

struct LogScanner::Chunk {
    std::string_view text;
    std::uint64_t lineFeeds = 0;
    std::uint64_t zeroBytes = 0;
    std::vector<MarkedLogLine> lines;
    std::vector<LogMark> marks;
    std::map<std::string_view, ChunkHit> codes;
    bool hasMoreCodes = false;

    void scan() {
        zeroBytes = countLogBytes(text, '\0');
        LineMatcher matcher;
        // When consecutive blocks have matches, testing the whole block first would only double the work.
        int blocksMatched = 0;
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view block = rest.substr(0, std::min(rest.find('\n', logBlockBytes), rest.size()) + 1);
            rest.remove_prefix(block.size());
            if (blocksMatched >= 2 || hasLogMatch(block)) {
                blocksMatched = scanLines(block, matcher) ? blocksMatched + 1 : 0;
            } else {
                blocksMatched = 0;
                lineFeeds += countLogBytes(block, '\n');
            }
        }
    }

    bool scanLines(std::string_view block, LineMatcher& matcher) {
        bool matched = false;
        while (!block.empty()) {
            const std::string_view line = block.substr(0, block.find('\n'));
            if (matcher.match(line)) {
                matched = true;
                marks.insert(marks.end(), matcher.marks().begin(), matcher.marks().end());
                lines.push_back({static_cast<std::uint32_t>(lineFeeds),
                                 static_cast<std::uint32_t>(line.data() - text.data()),
                                 static_cast<std::uint32_t>(marks.size())});
                if (matcher.mayHaveCode()) {
                    collectCodes(line);
                }
            }
            lineFeeds += line.size() < block.size() ? 1 : 0;
            block.remove_prefix(std::min(block.size(), line.size() + 1));
        }
        return matched;
    }

    void collectCodes(std::string_view line) {
        for (std::size_t at = findErrorCode(line); at != std::string_view::npos; at = findErrorCode(line, at + 1)) {
            const std::string_view code = line.substr(at, errorCodeSize);
            if (codes.size() >= mostLogCodes && !codes.contains(code)) {
                hasMoreCodes = true;
            } else if (ChunkHit& hit = codes[code]; hit.count == 0 || hit.lastLine != lineFeeds) {
                hit.add(lineFeeds, code);
            }
        }
    }
};

void LogScanner::feed(std::string_view text) {
    scan_.byteCount += text.size();
    while (!text.empty()) {
        const std::string_view part = text.substr(0, logBatchBytes - buffer_.size());
        if (buffer_.size() + part.size() > mebibyte) {
            buffer_.reserve(logBatchBytes);
        }
        buffer_ += part;
        text.remove_prefix(part.size());
        if (buffer_.size() == logBatchBytes) {
            scanBuffer(false);
        }
    }
}

LogScan LogScanner::finish() {
    const bool endsInLine = !buffer_.empty() && buffer_.back() != '\n';
    scanBuffer(true);
    scan_.lineCount += endsInLine ? 1 : 0;
    scan_.signatures = timeline_.finish();
    return std::move(scan_);
}

void LogScanner::scanBuffer(bool isEnd) {
    if (bufferOffset_ == 0) {
        scan_.startTime = findTimeStamp(std::string_view(buffer_).substr(0, logContextBytes));
        scan_.runStart = startOfRun(std::string_view(buffer_).substr(0, logContextBytes));
    }
    const std::size_t heldBack = isEnd ? 0 : logChunkBytes + wholeLogLineBytes + logContextBytes;
    std::vector<Chunk> chunks;
    while (next_ + heldBack < buffer_.size()) {
        chunks.push_back(cutChunk());
    }
    parallelFor(chunks.size(), [&](std::size_t i) { chunks[i].scan(); });
    timeline_.begin(buffer_);
    for (const Chunk& chunk : chunks) {
        merge(chunk);
    }
    timeline_.settle();
    const std::size_t done = next_ - std::min(next_, overlap_ + logContextBytes);
    buffer_.erase(0, done);
    bufferOffset_ += done;
    next_ -= done;
}

LogScanner::Chunk LogScanner::cutChunk() {
    const std::string_view text = std::string_view(buffer_).substr(0, next_ + logChunkBytes + wholeLogLineBytes);
    const std::size_t begin = next_ - overlap_;
    const std::size_t lineFeed = text.find('\n', next_ + logChunkBytes);
    overlap_ = 0;
    if (lineFeed != std::string_view::npos) {
        next_ = lineFeed + 1;
    } else if (text.size() == buffer_.size()) {
        next_ = text.size();
    } else {
        next_ = cutBetweenWords(text, text.size() - 1);
        overlap_ = next_ - cutBetweenWords(text, next_ - logOverlapBytes);
    }
    return {.text = text.substr(begin, next_ - begin)};
}

void LogScanner::merge(const Chunk& chunk) {
    const std::uint64_t firstLine = scan_.lineCount + 1;
    MarkedLogLine next;
    for (const MarkedLogLine& marked : chunk.lines) {
        timeline_.pass(chunk.text.substr(next.offset, marked.offset - next.offset), firstLine + next.line);
        const std::string_view rest = chunk.text.substr(marked.offset);
        const std::string_view line = rest.substr(0, rest.find('\n'));
        timeline_.take(line, firstLine + marked.line,
                       std::span(chunk.marks).subspan(next.marksEnd, marked.marksEnd - next.marksEnd));
        next = {marked.line + 1, marked.offset + static_cast<std::uint32_t>(std::min(rest.size(), line.size() + 1)),
                marked.marksEnd};
    }
    timeline_.pass(chunk.text.substr(next.offset), firstLine + next.line);
    for (const auto& [code, more] : chunk.codes) {
        if (scan_.codes.size() >= mostLogCodes && !scan_.codes.contains(std::string(code))) {
            scan_.hasMoreCodes = true;
            continue;
        }
        LogHit& hit = scan_.codes[std::string(code)];
        if (hit.count == 0) {
            hit.first = placeInLog(buffer_, more.first, firstLine + more.firstLine, false);
        }
        // A long line that was split between chunks counts once.
        hit.count += more.count - (hit.lastLine == firstLine + more.firstLine ? 1 : 0);
        hit.lastLine = firstLine + more.lastLine;
    }
    scan_.zeroByteCount += chunk.zeroBytes;
    scan_.hasMoreCodes = scan_.hasMoreCodes || chunk.hasMoreCodes;
    scan_.lineCount += chunk.lineFeeds;
}

}  // namespace npuwb
