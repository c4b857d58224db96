#pragma once

#include <memory>

#include "core/logs/doctor.h"

namespace re2 {
class RE2;
}

namespace npuwb {

/// How much a finding says about the root cause.
enum class LogRole {
    /// A known error that names a cause.
    Cause,
    /// A known error that often follows from another, such as a time-out.
    Wide,
    Exception,
    /// An exception of a kind that passes on a library's error.
    Wrapper,
    /// The process died.
    Ending,
    /// Some line that reports a failure.
    Message,
};

struct LogSignature {
    /// Without a count or a place.
    LogFinding finding;
    /// If not empty, it counts only where one of these follows it in the same file.
    std::vector<std::size_t> onlyBefore;
    /// Its line says nothing, and the next one does.
    bool detailFollows = false;
    LogRole role = LogRole::Cause;
    /// The process was ended by another, which a launcher does when one rank fails.
    bool isFromOutside = false;
    /// Its line is no failure, even if it is marked as an error.
    bool excusesLine = false;
    /// If set, the next exception is no failure if it matches.
    std::shared_ptr<const re2::RE2> excusedExceptions;
};

/// What a line is to a signature: its `patterns` match, `unless` does too, or `ended_by` or `opened_by` do.
struct LogMark {
    enum Kind : std::uint8_t { Matches, Vetoed, Ends, Opens };

    std::uint16_t signature = 0;
    Kind kind = Matches;
};

/// A known fault that leaves no message to match.
struct SilentCase {
    Message title;
    Message cause;
    Message remedy;
    std::string command;
};

/// The known ones, and then the marks of any failure.
const std::vector<LogSignature>& logSignatures();
const std::vector<SilentCase>& silentCases();

/// False if no line of `text` has a mark or an error code. Cheaper than asking line by line.
bool hasLogMatch(std::string_view text);

/// Matches one line after another against all signatures at once. One for each thread.
class LineMatcher {
public:
    /// False if the line has neither a signature nor an error code.
    bool match(std::string_view line);
    const std::vector<LogMark>& marks() const { return marks_; }
    bool mayHaveCode() const { return mayHaveCode_; }

private:
    std::vector<int> found_;
    std::vector<LogMark> marks_;
    bool mayHaveCode_ = false;
};

/// The part of `text` that a signature first matches; empty if none.
std::string_view findSignature(std::size_t signature, std::string_view text);
/// The signature's finding, with the remedy and command that suit this line.
LogFinding findingFor(std::size_t signature, std::string_view line);

constexpr std::size_t errorCodeSize = 6;
/// Where the next code starts, as in "EL0004:", "EZ9999[" or "(EL0004)"; else `npos`.
std::size_t findErrorCode(std::string_view line, std::size_t from = 0);
/// With its component and signature, where they are known.
LogCode describeCode(const std::string& code);

constexpr bool isLogWordByte(char c) {
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_';
}

}  // namespace npuwb
