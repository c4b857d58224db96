#include "core/logs/timeline.h"

#include <re2/re2.h>

#include <limits>
#include <utility>

#include "core/base/strings.h"
#include "core/logs/place.h"
#include "core/logs/time_stamps.h"

namespace npuwb {
namespace {

/// A failure did not end the run if this many training steps follow it.
constexpr std::uint64_t stepsThatOutlive = 10;
constexpr std::uint64_t mostLinesBetweenSteps = 5000;
constexpr std::uint64_t mostTracebackLines = 400;
constexpr std::uint64_t mostExceptionMessageLines = 8;
constexpr std::uint64_t mostExcusedLines = 30;
constexpr std::uint64_t mostLinesLookedBack = 200;
/// A larger step back in time starts another rank's part. Ranks that write to one log at the same time are out of order
/// by less than this.
constexpr double secondsBackToNextPart = 30;

bool hasLogPattern(std::string_view line, const RE2& pattern) {
    return RE2::PartialMatch({line.data(), line.size()}, pattern);
}

bool isCannLogLine(std::string_view line) {
    static const RE2 header(R"(\[[A-Z]+\] [A-Z_]+\(\d+)", RE2::Latin1);
    return hasLogPattern(line, header);
}

bool isTrainingStep(std::string_view line) {
    static const RE2 progress(R"((?i)(?:\b|_)(?:loss|step|epoch|iter|iteration)['"]?[ :=\[(]+\d)", RE2::Latin1);
    static const RE2 error("ERROR|Error", RE2::Latin1);
    static const RE2 metric(R"((?i)error(?:[ _]rate)?['"]?[ :=]+\d*\.\d)", RE2::Latin1);
    return hasLogPattern(line, progress) && !isCannLogLine(line) &&
           (!hasLogPattern(line, error) || hasLogPattern(line, metric));
}

/// `line` lies in `text`.
LogPast pastOfLine(std::string_view text, std::string_view line, std::uint64_t number) {
    const auto offset = static_cast<std::size_t>(line.data() - text.data());
    std::string_view above = text.substr(0, offset).substr(offset - std::min(offset, logContextBytes));
    LogPast past{.time = findTimeStamp(line)};
    for (std::uint64_t back = 1; back <= mostLinesLookedBack && !above.empty() && past.stepTime.empty(); ++back) {
        above.remove_suffix(1);
        const std::string_view earlier = above.substr(above.rfind('\n') + 1);
        above.remove_suffix(earlier.size());
        const std::string time = findTimeStamp(earlier);
        past.time = past.time.empty() ? time : past.time;
        if (past.stepLine == 0 && back < number && isTrainingStep(earlier)) {
            past.stepLine = number - back;
        }
        past.stepTime = past.stepLine == 0 ? "" : time;
    }
    return past;
}

}  // namespace

std::string startOfRun(std::string_view head) {
    for (const std::string_view line : split(head, '\n')) {
        if (isTrainingStep(line) || isCannLogLine(line) || findErrorCode(line) != std::string_view::npos) {
            break;
        }
        if (std::string time = findTimeStamp(line); !time.empty()) {
            return time;
        }
    }
    return {};
}

void LogTimeline::pass(std::string_view lines, std::uint64_t number) {
    for (; !lines.empty() && (linesToWatch_ > 0 || traceback_ || wrapper_); ++number) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
        expire(number);
        if (traceback_ && endsTraceback(line)) {
            takeFailure({traceback_->signature, number, steps_, line}, true);
        } else {
            isMainTraceback_ = isMainTraceback_ || (traceback_ && contains(line, ", in <module>"));
            watch(line);
        }
    }
}

void LogTimeline::take(std::string_view line, std::uint64_t number, std::span<const LogMark> marks) {
    expire(number);
    watch(line);
    std::optional<std::size_t> unknown;
    LogLevel known = LogLevel::Harmless;
    bool isException = false;
    bool isLineExcused = false;
    for (const auto [index, kind] : marks) {
        const LogSignature& signature = logSignatures()[index];
        const Sighting sighting{index, number, steps_, line};
        const bool isRaised = signature.role == LogRole::Exception || signature.role == LogRole::Wrapper;
        // "Error: 0.5" is taken for a metric, except at the end of a traceback.
        const bool matches = kind == LogMark::Matches || (kind == LogMark::Vetoed && isRaised && traceback_);
        if (kind == LogMark::Ends) {
            tracks_.erase(index);
        } else if (kind == LogMark::Opens) {
            openTraceback(sighting);
        } else if (matches && signature.finding.isKnown) {
            record(sighting);
            // A signature with `onlyBefore` may be dropped later, so it does not count as a known explanation.
            known = signature.onlyBefore.empty() ? std::min(known, signature.finding.level) : known;
            isLineExcused = isLineExcused || signature.excusesLine;
            if (signature.excusedExceptions) {
                excuse_ = sighting;
            }
        } else if (matches) {
            isException = isException || isRaised;
            unknown = unknown.value_or(index);
        }
    }
    isException = isException || (traceback_ && endsTraceback(line));
    if (known <= LogLevel::Consequence) {
        if (isException) {
            recordWrapper();
        }
        if (known == LogLevel::Error) {
            wrapper_.reset();
        }
        if (isException || known == LogLevel::Error) {
            traceback_.reset();
        }
    } else if (unknown && (isException || !isLineExcused)) {
        takeFailure({*unknown, number, steps_, line}, isException);
    } else if (isException && traceback_) {
        takeFailure({traceback_->signature, number, steps_, line}, true);
    }
}

void LogTimeline::openTraceback(const Sighting& sighting) {
    recordWrapper();
    // The tracebacks of several ranks can be interleaved, so an open traceback stays open. But if the new traceback is
    // excused, the open one is recorded first, so that it is not excused too.
    if (traceback_ && excuse_ && excuse_->number + 1 == sighting.number) {
        record(*traceback_);
        traceback_.reset();
    }
    if (!traceback_) {
        traceback_ = sighting;
        isMainTraceback_ = false;
        tracebackColumn_ = sighting.line.find("Traceback");
    }
}

void LogTimeline::takeFailure(Sighting sighting, bool isException) {
    if (isException) {
        const bool isOfMainProgram = traceback_ && isMainTraceback_;
        traceback_.reset();
        recordWrapper();
        const std::optional<Sighting> excuse = std::exchange(excuse_, {});
        // Python's own note on an ignored exception always excuses it. Another log line does not excuse an exception of
        // the main program.
        if (excuse && !(isOfMainProgram && logSignatures()[excuse->signature].excusesLine) &&
            sighting.number <= excuse->number + mostExcusedLines &&
            hasLogPattern(sighting.line, *logSignatures()[excuse->signature].excusedExceptions)) {
            return;
        }
    }
    if (logSignatures()[sighting.signature].role == LogRole::Wrapper) {
        wrapper_ = std::move(sighting);
    } else {
        record(std::move(sighting));
    }
}

/// Works for exceptions of any name, and after any launcher's line prefix.
bool LogTimeline::endsTraceback(std::string_view line) const {
    static const RE2 exception(R"(^(?:(?:\w+\.)+\w+|[A-Z][a-z]+[A-Z]\w+)(?:: +[^\d\s]|:?\s*$))", RE2::Latin1);
    return hasLogPattern(line, exception) ||
           (tracebackColumn_ > 0 && tracebackColumn_ < line.size() && !isLogWordByte(line[tracebackColumn_ - 1]) &&
            hasLogPattern(line.substr(tracebackColumn_), exception));
}

void LogTimeline::watch(std::string_view line) {
    if (linesToWatch_ == 0) {
        return;
    }
    --linesToWatch_;
    if (steps_ == stepsAtFailure_) {
        watchForNextPart(line);
    }
    // A progress bar draws each step after a carriage return.
    while (!line.empty() && steps_ < stepsAtFailure_ + stepsThatOutlive) {
        const std::string_view drawn = line.substr(0, line.find('\r'));
        line.remove_prefix(std::min(line.size(), drawn.size() + 1));
        if (isTrainingStep(drawn)) {
            countStep(drawn);
        }
    }
}

/// The next rank's log starts with the header that head and tail write, or with a clock that goes back.
void LogTimeline::watchForNextPart(std::string_view line) {
    const std::string time = findTimeStamp(line);
    const bool goesBack = time < clock_ && time.size() == clock_.size() &&
                          secondsOfStamp(time) <= secondsOfStamp(clock_) - secondsBackToNextPart;
    if (goesBack || (line.starts_with("==> ") && contains(line, " <=="))) {
        recordWrapper();
        for (auto& [signature, track] : tracks_) {
            track.isFinal = track.isFinal || steps_ < track.lastSteps + stepsThatOutlive;
        }
        ++part_;
        clock_.clear();
    }
    clock_ = time.empty() ? clock_ : time;
}

void LogTimeline::countStep(std::string_view drawn) {
    static const RE2 stepNumber(R"((?i)(?:step|iter|iteration)['"]?[ :=\[(]+(\d+)[^.\d])", RE2::Latin1);
    static const RE2 kerasEpoch(R"((Epoch \d+)/\d+\s*$)", RE2::Latin1);
    static const RE2 kerasBar(R"((\d+)/(\d+) (?:\[[=>.]|- \d+s))", RE2::Latin1);
    const std::string text = std::string(drawn) + " ";
    std::string step;
    std::string total;
    const bool isNumbered = RE2::PartialMatch(text, kerasBar, &step, &total) ||
                            RE2::PartialMatch(text, stepNumber, &step) || RE2::PartialMatch(text, kerasEpoch, &step);
    // Ranks that share a log all print the step that they were in when one of them died, so a repeated step counts
    // once.
    if (!isNumbered || step != lastStep_) {
        // The end of an epoch counts as half of the needed steps. The first may be the step of the failure itself, but
        // a second shows that training continued.
        steps_ += !total.empty() && step == total ? stepsThatOutlive / 2 : 1;
    }
    lastStep_ = step;
    linesToWatch_ = steps_ < stepsAtFailure_ + stepsThatOutlive ? mostLinesBetweenSteps : 0;
}

void LogTimeline::recordWrapper() {
    if (wrapper_) {
        record(*wrapper_);
        wrapper_.reset();
    }
}

void LogTimeline::expire(std::uint64_t number) {
    if (wrapper_ && number > wrapper_->number + mostExceptionMessageLines) {
        recordWrapper();
    }
    if (traceback_ && number > traceback_->number + mostTracebackLines) {
        record(*traceback_);
        traceback_.reset();
    }
}

void LogTimeline::record(Sighting sighting) {
    const bool isFailure = logSignatures()[sighting.signature].finding.level <= LogLevel::Consequence;
    Track& track = tracks_[sighting.signature];
    // A long line that was split between chunks counts once.
    if (track.lastLine == sighting.number) {
        return;
    }
    track.lastLine = sighting.number;
    track.lastSteps = sighting.steps;
    const bool isNew = track.count++ == 0;
    const bool isBack = !isNew && !track.isFinal &&
                        sighting.steps >= (track.again ? *track.again : track.first).steps + stepsThatOutlive;
    if (isFailure && (isNew || sighting.steps > stepsAtFailure_)) {
        stepsAtFailure_ = steps_;
        linesToWatch_ = mostLinesBetweenSteps;
    }
    sighting.part = part_;
    if (isFailure && (isNew || isBack)) {
        // Searching backwards for a stamp is slow and a failure may repeat very often, so only a new failure does that
        // search.
        clock_ = sighting.line.empty() ? sighting.past.time
                 : isNew               ? pastOfLine(text_, sighting.line, sighting.number).time
                                       : findTimeStamp(sighting.line);
    }
    if (isNew) {
        track.first = std::move(sighting);
    } else if (isFailure && isBack) {
        track.again = std::move(sighting);
    }
}

void LogTimeline::settle() {
    const auto place = [&](Sighting& sighting) {
        if (const std::string_view line = std::exchange(sighting.line, {}); !line.empty()) {
            sighting.past = pastOfLine(text_, line, sighting.number);
            const std::string_view match = findSignature(sighting.signature, line);
            sighting.place = placeInLog(text_, match.empty() ? line : match, sighting.number,
                                        logSignatures()[sighting.signature].detailFollows);
        }
    };
    for (auto& [signature, track] : tracks_) {
        place(track.first);
        if (track.again) {
            place(*track.again);
        }
    }
    for (std::optional<Sighting>* open : {&traceback_, &wrapper_}) {
        if (*open) {
            place(**open);
        }
    }
}

std::map<std::size_t, LogHit> LogTimeline::finish() {
    expire(std::numeric_limits<std::uint64_t>::max());
    std::map<std::size_t, LogHit> hits;
    for (auto& [signature, track] : tracks_) {
        LogHit& hit = hits[signature];
        hit = {.count = track.count,
               .lastLine = track.lastLine,
               .first = std::move(track.first.place),
               .isOutlived = !track.isFinal && steps_ >= track.lastSteps + stepsThatOutlive,
               .hasStepAfter = steps_ > track.lastSteps,
               .past = std::move(track.first.past),
               .part = track.first.part};
        if (track.again && !hit.isOutlived) {
            hit.earlier = std::exchange(hit.first, std::move(track.again->place));
            hit.past = std::move(track.again->past);
            hit.part = track.again->part;
        }
    }
    return hits;
}

}  // namespace npuwb
