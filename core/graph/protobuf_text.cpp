#include <array>
#include <cstring>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/graph/message_walk.h"
#include "core/io/text_chunks.h"

namespace npuwb {
namespace {

constexpr std::array<bool, 256> wordCharacters = [] {
    std::array<bool, 256> table{};
    for (std::size_t c = 0; c < table.size(); ++c) {
        table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-' ||
                   c == '+' || c == '.';
    }
    return table;
}();

/// The only characters that matter inside a skipped message.
constexpr std::array<bool, 256> structureCharacters = [] {
    std::array<bool, 256> table{};
    for (const char c : {'{', '}', '<', '>', '"', '\'', '#', '\0'}) {
        table[static_cast<unsigned char>(c)] = true;
    }
    return table;
}();

int digitValue(char c) {
    return isDigit(c) ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : 16;
}

class ProtobufTextWalker {
public:
    ProtobufTextWalker(const ByteSource& text, MessageVisitor& visitor, const Job& job)
        : text_(text), visitor_(visitor), progress_(job, msg("Reading the graph"), text.size()) {}

    void walk() {
        for (char c = peekToken(); !isAtEnd(); c = peekToken()) {
            if (c == '}' || c == '>') {
                closeMessage();
            } else if (isSkipping()) {
                skipPart();
            } else if (c == ',' || c == ';') {
                ++next_;
            } else {
                readField();
            }
        }
        if (depth_ > 0) {
            fail(msg("the file ends inside a block, so it was cut short. Copy it again."));
        }
    }

private:
    static constexpr std::size_t blockSize = 1 << 18;
    /// No word or escape is longer, so one is never split between blocks.
    static constexpr std::ptrdiff_t margin = 1024;

    bool isAtEnd() const { return next_ == end_; }
    bool isSkipping() const { return skipFrom_ != 0; }

    [[noreturn]] void fail(const Message& problem) const {
        throw errorAt(text_, offset_ - static_cast<std::uint64_t>(end_ - next_), problem);
    }

    [[noreturn]] void failOnSyntax() const {
        fail(isAtEnd() ? msg("the file ends inside a block, so it was cut short. Copy it again.")
                       : msg("{} is not protobuf text. Give a ge_proto file as CANN wrote it.",
                             inQuotes({next_, static_cast<std::size_t>(std::min<std::ptrdiff_t>(end_ - next_, 20))})));
    }

    /// A zero byte follows the text, so that loops need no other end check.
    void topUp() {
        if (end_ - next_ >= margin || offset_ == text_.size()) {
            return;
        }
        const auto kept = static_cast<std::size_t>(end_ - next_);
        const std::size_t count = std::min<std::uint64_t>(blockSize, text_.size() - offset_);
        std::memmove(buffer_.data(), next_, kept);
        text_.read(offset_, {buffer_.data() + kept, count});
        offset_ += count;
        buffer_[kept + count] = '\0';
        next_ = buffer_.data();
        end_ = next_ + kept + count;
        progress_.advance(count);
    }

    char peekToken() {
        const char* at = next_;
        while (*at == ' ' || *at == '\n') {
            ++at;
        }
        next_ = at;
        return end_ - at >= margin && *at > ' ' && *at != '#' ? *at : peekPastCommentsAndBlocks();
    }

    char peekPastCommentsAndBlocks() {
        for (bool isInComment = false;;) {
            const char* at = next_;
            while (isInComment ? at != end_ && *at != '\n' : isBlank(*at)) {
                ++at;
            }
            isInComment = isInComment && at == end_;
            next_ = at;
            topUp();
            if (isAtEnd() || !(isInComment || isBlank(*next_) || *next_ == '#')) {
                return *next_;
            }
            isInComment = isInComment || *next_ == '#';
        }
    }

    std::string_view readWord() {
        const char* start = next_;
        const char* at = start;
        while (wordCharacters[static_cast<unsigned char>(*at)]) {
            ++at;
        }
        if (at == start || at - start >= margin) {
            failOnSyntax();
        }
        next_ = at;
        return {start, at};
    }

    char readEscape() {
        const char c = *next_;
        const int base = c == 'x' ? 16 : 8;
        if (c != 'x' && digitValue(c) >= base) {
            next_ += isAtEnd() ? 0 : 1;
            const std::size_t named = std::string_view("abfnrtv").find(c);
            return named == std::string_view::npos ? c : "\a\b\f\n\r\t\v"[named];
        }
        next_ += c == 'x' ? 1 : 0;
        int value = 0;
        for (int digits = base == 16 ? 2 : 3; digits > 0 && digitValue(*next_) < base; --digits) {
            value = value * base + digitValue(*next_++);
        }
        return static_cast<char>(value);
    }

    void appendString() {
        const char quote = *next_++;
        while (true) {
            const char* at = next_;
            while (*at != quote && *at != '\\' && *at != '\n' && at != end_) {
                ++at;
            }
            if (!isSkipping()) {
                value_.append(next_, at);
            }
            next_ = at;
            topUp();
            if (value_.size() > limits::stringBytes) {
                fail(msg("a string here is over the limit of 32 MiB. Dump the graph with DUMP_GE_GRAPH=2."));
            }
            if (isAtEnd() || *next_ == '\n') {
                fail(msg("a string here has no closing quote, so the file is damaged or cut short. Copy it again."));
            }
            if (*next_ == quote) {
                ++next_;
                return;
            }
            if (*next_ == '\\') {
                ++next_;
                value_.append(isSkipping() ? 0 : 1, readEscape());
            }
        }
    }

    void readScalar() {
        std::string_view value;
        if (*next_ == '"' || *next_ == '\'') {
            value_.clear();
            do {
                appendString();
            } while (peekToken() == '"' || *next_ == '\'');
            value = value_;
        } else {
            value = readWord();
        }
        try {
            visitor_.scalar(field_, value);
        } catch (const Error& error) {
            fail(error.message());
        }
    }

    /// Most of a graph is skipped, so skipping does not parse the fields.
    void skipPart() {
        if (*next_ == '{' || *next_ == '<') {
            openMessage();
        } else if (*next_ == '"' || *next_ == '\'') {
            appendString();
        } else if (*next_ == '\0') {
            failOnSyntax();
        }
        const char* at = next_;
        while (!structureCharacters[static_cast<unsigned char>(*at)]) {
            ++at;
        }
        next_ = at;
    }

    void readField() {
        field_ = readWord();
        const bool hasColon = peekToken() == ':';
        next_ += hasColon ? 1 : 0;
        const char c = peekToken();
        if (c == '{' || c == '<') {
            openMessage();
        } else if (!hasColon) {
            failOnSyntax();
        } else if (c == '[') {
            ++next_;
            while (peekToken() != ']') {
                readScalar();
                if (peekToken() == ',') {
                    ++next_;
                }
            }
            ++next_;
        } else {
            readScalar();
        }
    }

    void openMessage() {
        if (++depth_ > limits::nesting) {
            fail(msg("blocks are nested more than {} deep, which is the limit.", limits::nesting));
        }
        ++next_;
        if (!isSkipping() && !visitor_.enter(field_)) {
            skipFrom_ = depth_;
        }
    }

    void closeMessage() {
        if (depth_ == 0) {
            failOnSyntax();
        }
        ++next_;
        if (!isSkipping()) {
            visitor_.leave();
        } else if (skipFrom_ == depth_) {
            skipFrom_ = 0;
        }
        --depth_;
    }

    const ByteSource& text_;
    MessageVisitor& visitor_;
    Progress progress_;
    std::string buffer_ = std::string(blockSize + margin + 1, '\0');
    const char* next_ = buffer_.data();
    const char* end_ = next_;
    /// The offset of `end_` in the text.
    std::uint64_t offset_ = 0;
    std::size_t depth_ = 0;
    /// The depth of the message that is being skipped, or 0.
    std::size_t skipFrom_ = 0;
    std::string field_;
    std::string value_;
};

}  // namespace

void walkProtobufText(const ByteSource& text, MessageVisitor& visitor, const Job& job) {
    ProtobufTextWalker(text, visitor, job).walk();
}

}  // namespace npuwb
