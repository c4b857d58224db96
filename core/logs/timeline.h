#pragma once

#include <map>
#include <span>

#include "core/logs/signatures.h"

namespace npuwb {

/// What the lines just above a failure say.
struct LogPast {
    /// The nearest stamp; may be empty.
    std::string time;
    /// The line of the nearest training step, or 0.
    std::uint64_t stepLine = 0;
    /// The stamp of that step, or the nearest above it; may be empty.
    std::string stepTime;
};

/// The first stamp of a program's output, if neither a step nor a failure comes before it. CANN's own files have
/// none, since they may begin at any point of a job.
std::string startOfRun(std::string_view head);

/// A signature or a code in one file.
struct LogHit {
    std::uint64_t count = 0;
    std::uint64_t lastLine = 0;
    /// For a failure, the first line after which training did not continue, if there is one.
    LogPlace first;
    /// The very first matching line, if it differs from `first`.
    std::optional<LogPlace> earlier;
    /// Training continued for many steps after it.
    bool isOutlived = false;
    /// There is a training step after its last line.
    bool hasStepAfter = false;
    LogPast past;
    /// Counts from 0 where the logs of several ranks were joined into one file.
    std::size_t part = 0;
};

/// Follows one log line by line. It pairs tracebacks with their exceptions, and notes the failures after which training
/// continued.
class LogTimeline {
public:
    /// `text` contains the next lines and their context. It must stay valid until `settle` is called.
    void begin(std::string_view text) { text_ = text; }
    /// Skips lines that match nothing. `number` is the number of the first line.
    void pass(std::string_view lines, std::uint64_t number);
    void take(std::string_view line, std::uint64_t number, std::span<const LogMark> marks);
    void settle();
    std::map<std::size_t, LogHit> finish();

private:
    struct Sighting {
        std::size_t signature = 0;
        std::uint64_t number = 0;
        /// The count of training steps before it.
        std::uint64_t steps = 0;
        /// Valid until `settle` turns it into a `LogPlace`.
        std::string_view line;
        LogPlace place;
        LogPast past;
        std::size_t part = 0;
    };
    struct Track {
        std::uint64_t count = 0;
        std::uint64_t lastLine = 0;
        std::uint64_t lastSteps = 0;
        /// Its part of the file ended soon after it, so later steps belong to another rank.
        bool isFinal = false;
        Sighting first;
        std::optional<Sighting> again;
    };

    void watch(std::string_view line);
    void watchForNextPart(std::string_view line);
    void countStep(std::string_view drawn);
    void expire(std::uint64_t number);
    void openTraceback(const Sighting& sighting);
    void takeFailure(Sighting sighting, bool isException);
    void recordWrapper();
    bool endsTraceback(std::string_view line) const;
    void record(Sighting sighting);

    std::string_view text_;
    std::map<std::size_t, Track> tracks_;
    /// The first line of a traceback whose exception is still to come, and the column where it starts.
    std::optional<Sighting> traceback_;
    std::size_t tracebackColumn_ = 0;
    /// The open traceback belongs to a main program, and not to a child process that is still running.
    bool isMainTraceback_ = false;
    /// An exception whose message may yet name a known error.
    std::optional<Sighting> wrapper_;
    /// The line that makes the next exception harmless.
    std::optional<Sighting> excuse_;
    std::uint64_t steps_ = 0;
    std::string lastStep_;
    /// Steps matter only for a while after a failure, and looking for them takes time.
    std::uint64_t linesToWatch_ = 0;
    std::uint64_t stepsAtFailure_ = 0;
    /// The last stamp around a failure.
    std::string clock_;
    std::size_t part_ = 0;
};

}  // namespace npuwb
