#pragma once

#include <optional>

#include "core/logs/decoder.h"
#include "core/logs/ranking.h"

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
    void end();

    const Job& job_;
    std::string file_;
    Message failure_;
    std::optional<LogScanner> scanner_;
    std::optional<LogDecoder> decoder_;
    LogRanking ranking_;
    LogDiagnosis diagnosis_;
};

}  // namespace npuwb
