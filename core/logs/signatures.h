#pragma once

#include "core/logs/doctor.h"

namespace npuwb {

struct LogSignature {
    /// Without a count or a place.
    LogFinding finding;
    /// If not empty, it counts only where one of these follows it in the same file.
    std::vector<std::size_t> onlyBefore;
    /// Its line says nothing, and the next one does.
    bool detailFollows = false;
};

/// A known fault that leaves no message to match.
struct SilentCase {
    Message title;
    Message cause;
    Message remedy;
    std::string command;
};

const std::vector<LogSignature>& logSignatures();
const std::vector<SilentCase>& silentCases();

/// Whether any line of `text` has a signature or an error code. Cheaper than asking line by line.
bool hasLogMatch(std::string_view text);

/// Matches one line after another against all signatures at once. One for each thread.
class LineMatcher {
public:
    /// False if the line has neither a signature nor an error code.
    bool match(std::string_view line);
    const std::vector<int>& signatures() const { return signatures_; }
    bool mayHaveCode() const { return mayHaveCode_; }

private:
    std::vector<int> signatures_;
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

/// The first date and time in `text`, in a form that sorts; empty if there is none.
std::string findTimeStamp(std::string_view text);

}  // namespace npuwb
