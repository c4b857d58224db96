#pragma once

#include <optional>

#include "core/logs/decoder.h"
#include "core/logs/scanner.h"

namespace npuwb {

/// Whether a file's name says that it is a log: "train.log", "train.log.2.gz", "nohup.out".
bool hasLogName(std::string_view path);

/// Takes logs one after the other, from wherever they come, and makes one diagnosis of them.
class LogCollector {
public:
    explicit LogCollector(const Job& job) : job_(job) {}

    /// Ends the file before it. A file that the user did not name is left out if it is not text.
    void begin(const std::string& file, bool isNamed);
    /// False once the rest of this file is of no use.
    bool feed(std::string_view bytes);
    /// The current file cannot be read any further.
    void fail(const Message& reason);
    void skip(UnreadLog file);

    /// Throws `Error` if there were files and none could be read, or there was none.
    LogDiagnosis finish(const Message& source);

private:
    /// Orders hits: by time where files have time stamps, then by file and line.
    struct Moment {
        bool lacksTime = false;
        std::string time;
        std::size_t file = 0;
        std::uint64_t line = 0;

        bool operator<(const Moment& other) const;
    };
    struct Total {
        std::uint64_t count = 0;
        std::size_t fileCount = 0;
        Moment moment;
        LogPlace first;
    };

    void end();
    void add(LogScan scan);

    const Job& job_;
    std::string file_;
    Message failure_;
    std::optional<LogScanner> scanner_;
    std::optional<LogDecoder> decoder_;
    std::map<std::size_t, Total> signatures_;
    std::map<std::string, Total> codes_;
    LogDiagnosis diagnosis_;
};

}  // namespace npuwb
