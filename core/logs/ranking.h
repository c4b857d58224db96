#pragma once

#include "core/logs/scanner.h"

namespace npuwb {

/// Orders the hits of all files, and chooses the root cause among them.
class LogRanking {
public:
    void add(const std::string& file, LogScan&& scan);
    /// Sets the findings and the codes.
    void finish(LogDiagnosis& diagnosis);

    struct Moment {
        bool lacksTime = false;
        /// As `findTimeStamp` gives it.
        std::string time;
        std::size_t file = 0;
        std::uint64_t line = 0;

        auto operator<=>(const Moment&) const = default;
    };

    /// A signature in one file.
    struct Candidate {
        std::size_t signature = 0;
        LogLevel level = LogLevel::Error;
        LogRole role = LogRole::Cause;
        LogHit hit;
        Moment moment;
        /// True if its line has a time stamp. Otherwise it happened at some time after `moment`.
        bool isStamped = false;
        /// A cause comes before it in its file.
        bool followsCause = false;
        LogAge age = LogAge::Current;
        /// When the program that wrote its file started; may be empty.
        std::string runStart;
    };

private:
    struct CodeTotal {
        LogHit hit;
        Moment moment;
    };

    std::vector<Candidate> candidates_;
    std::map<std::string, CodeTotal> codes_;
    bool hasMoreCodes_ = false;
    std::size_t files_ = 0;
    /// The year to use for time stamps without one.
    std::string year_;
};

}  // namespace npuwb
