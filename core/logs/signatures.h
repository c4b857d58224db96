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
    /// If not empty, the signature counts only if one of these signatures follows it in the same file.
    std::vector<std::size_t> onlyBefore;
    /// The matching line has no details. They are on the next line.
    bool detailFollows = false;
    LogRole role = LogRole::Cause;
    /// Another process ended this process, as a launcher does when one rank fails.
    bool isFromOutside = false;
    /// The matching line is not a failure, even if it is marked as an error.
    bool excusesLine = false;
    /// If set, the next exception is not a failure if it matches this pattern.
    std::shared_ptr<const re2::RE2> excusedExceptions;
};

/// How a line matches a signature: by `patterns`, by `patterns` and `unless`, by `ended_by`, or by `opened_by`.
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

/// The known errors first, then the general signs of failure.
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
