#pragma once

#include <optional>

#include "core/logs/decoder.h"
#include "core/logs/ranking.h"

namespace npuwb {

/// Whether a file's name says that it is a log: "train.log", "train.log.2.gz", "nohup.out".
bool hasLogName(std::string_view path);

/// Receives logs one after another, from any source, and makes one diagnosis of them all.
class LogCollector {
public:
    explicit LogCollector(const Job& job) : job_(job) {}

    /// Also ends the previous file. A file that the user did not name is left out if it is not text.
    void begin(const std::string& file, bool isNamed);
    /// Returns false when the rest of this file is not needed.
    bool feed(std::string_view bytes);
    /// The current file cannot be read any further.
    void fail(const Message& reason);
    void skip(UnreadLog file);

    /// Throws `Error` if there was no file, or if no file could be read.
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
