#include "core/logs/ranking.h"

#include <re2/re2.h>

#include <cmath>
#include <tuple>

#include "core/base/strings.h"
#include "core/logs/time_stamps.h"

namespace npuwb {
namespace {

using LogCandidate = LogRanking::Candidate;

/// How far apart the lines about one error can be, by their time stamps or else by their numbers.
struct LogReach {
    double seconds;
    std::uint64_t lines;
};
constexpr LogReach oneLogReport{1, 5};
constexpr LogReach oneLogFailure{30, 50};
/// A failure this long before another belongs to an earlier job. A time-out can come much later than its cause.
constexpr double secondsBetweenJobs = 2 * 3600;
constexpr double secondsOfLongestWait = 12 * 3600;
/// The ranks of one job start within the first of these times, and their clocks differ by less than the second.
constexpr double secondsBetweenRankStarts = 600;
constexpr double secondsBetweenClocks = 60;

/// An exception that Python chains to a following exception counts only as a wrapper.
LogRole roleOfHit(std::size_t signature, const LogPlace& place) {
    const LogRole role = logSignatures()[signature].role;
    const bool isChained = std::ranges::any_of(place.context, [&](const LogLine& line) {
        return line.number == place.line.number + 2 && contains(line.text, " above exception");
    });
    return role == LogRole::Exception && isChained ? LogRole::Wrapper : role;
}

bool isKnownError(const LogCandidate& one) {
    return one.level == LogLevel::Error && logSignatures()[one.signature].finding.isKnown;
}

bool isCurrentFailure(const LogCandidate& one) {
    return one.level <= LogLevel::Consequence && one.age == LogAge::Current;
}

/// True for a hit that shows that something failed, but rarely shows why.
bool isVague(const LogCandidate& one) {
    return one.role == LogRole::Message || one.role == LogRole::Wrapper;
}

double secondsFrom(const LogCandidate& first, const LogCandidate& second) {
    return secondsOfStamp(second.moment.time) - secondsOfStamp(first.moment.time);
}

bool areWithin(const LogReach& reach, const LogCandidate& first, const LogCandidate& second) {
    if (first.isStamped && second.isStamped) {
        return std::abs(secondsFrom(first, second)) < reach.seconds;
    }
    const auto [low, high] = std::minmax(first.moment.line, second.moment.line);
    return first.moment.file == second.moment.file && high - low <= reach.lines;
}

/// A time for each line with a hit. Either all times are empty or none is. A line without a time stamp keeps its order
/// in the file.
std::map<std::uint64_t, std::string> timesOfHits(const LogScan& scan) {
    std::map<std::uint64_t, const LogPlace*> places;
    std::string year = yearOfStamp(scan.startTime);
    const auto note = [&](const auto& hits) {
        for (const auto& [key, hit] : hits) {
            places[hit.first.line.number] = &hit.first;
            year = year.empty() ? yearOfStamp(hit.first.time) : year;
        }
    };
    note(scan.signatures);
    note(scan.codes);
    const auto stamped = std::ranges::find_if(places, [](const auto& entry) { return !entry.second->time.empty(); });
    std::string latest = stampInYear(stamped == places.end() ? scan.startTime : stamped->second->time, year);
    std::map<std::uint64_t, std::string> times;
    for (const auto& [line, place] : places) {
        const std::string time = stampInYear(place->time, year);
        // Some stamps have no fraction of a second, so a step back of less than a second is ignored.
        const bool goesBack =
            !findTimeStamp(place->line.text).empty() && secondsOfStamp(time) <= secondsOfStamp(latest) - 1;
        latest = goesBack ? time : std::max(latest, time);
        times[line] = latest;
    }
    return times;
}

/// Some signatures count only right before certain other errors, and only if nothing else explains those errors. True
/// if this hit does not meet that condition.
bool isUnconfirmed(const LogCandidate& one, const std::vector<LogCandidate>& file) {
    const std::vector<std::size_t>& needed = logSignatures()[one.signature].onlyBefore;
    bool isFollowed = false;
    bool hasRival = false;
    for (const LogCandidate& other : file) {
        if (&other != &one && other.hit.lastLine >= one.moment.line) {
            const bool isNeeded = isAmong(other.signature, needed);
            isFollowed = isFollowed || isNeeded;
            hasRival = hasRival || (!isNeeded && isKnownError(other) && other.role == LogRole::Cause);
        }
    }
    return !needed.empty() && (!isFollowed || hasRival || one.hit.hasStepAfter);
}

/// Whether a general sign of failure only repeats a known error of the same file.
bool isExplainedBy(const LogCandidate& mark, const LogCandidate& error) {
    if (logSignatures()[mark.signature].finding.isKnown || mark.role == LogRole::Exception || !isKnownError(error) ||
        mark.age != error.age) {
        return false;
    }
    return error.moment < mark.moment ||
           (mark.role == LogRole::Message && areWithin(oneLogReport, mark, error) &&
            (mark.isStamped || mark.level == LogLevel::Consequence || error.role == LogRole::Cause));
}

/// Whether `one` is an early message, for example from the start script, after which the program ran and then failed
/// for another reason.
bool isStartUpNoise(const LogCandidate& one, const LogCandidate& later) {
    if (one.role != LogRole::Message || one.isStamped || one.hit.past.stepLine != 0 ||
        one.hit.lastLine >= later.moment.line || !isCurrentFailure(later)) {
        return false;
    }
    const bool hasTrained = later.hit.past.stepLine > one.hit.lastLine;
    const bool hasStarted = one.hit.count == 1 && one.hit.first.time.empty() && !later.hit.past.time.empty();
    return later.role == LogRole::Ending ? hasTrained || hasStarted : later.role == LogRole::Exception && hasTrained;
}

/// Sets the age and level of each hit, as far as one file alone shows them.
std::vector<LogCandidate> weighFile(std::vector<LogCandidate> file) {
    static const RE2 warning(R"(WARN|Warning|INFO|\d: [IW] |\b[IW]\d{4} \d)");
    const auto without = [&](const auto& isDropped) {
        std::vector<LogCandidate> kept;
        std::ranges::copy_if(file, std::back_inserter(kept), [&](const LogCandidate& one) { return !isDropped(one); });
        return kept;
    };
    file = without([&](const LogCandidate& one) { return isUnconfirmed(one, file); });
    for (LogCandidate& one : file) {
        if (one.hit.isOutlived && one.level <= LogLevel::Consequence) {
            one.age = LogAge::Outlived;
            // The program logged it as a warning and continued, so it is only a warning.
            const bool isOnlyWarned = one.hit.count == 1 && RE2::PartialMatch(one.hit.first.line.text, warning);
            one.level = isOnlyWarned && isKnownError(one) ? LogLevel::Warning : one.level;
        } else if (std::ranges::any_of(file, [&](const LogCandidate& later) { return isStartUpNoise(one, later); })) {
            one.age = LogAge::Outlived;
        }
    }
    file = without([&](const LogCandidate& one) {
        return std::ranges::any_of(file, [&](const LogCandidate& other) { return isExplainedBy(one, other); });
    });
    std::ranges::stable_sort(file, {}, &LogCandidate::moment);
    bool hasCause = false;
    const LogCandidate* last = nullptr;
    for (LogCandidate& one : file) {
        if (!isCurrentFailure(one)) {
            continue;
        }
        if (one.role == LogRole::Ending && last != nullptr && areWithin(oneLogFailure, *last, one)) {
            one.level = LogLevel::Consequence;
        }
        one.followsCause = hasCause;
        hasCause = hasCause || (one.level == LogLevel::Error && !isVague(one));
        last = one.level == LogLevel::Error || logSignatures()[one.signature].finding.isKnown ? &one : last;
    }
    return file;
}

bool isCurrentError(const LogCandidate& one) {
    return isCurrentFailure(one) && one.level == LogLevel::Error;
}

/// Whether this failure may be a time-out. General error lines alone do not rule that out.
bool mayHaveWaited(const LogCandidate& one) {
    return one.role != LogRole::Cause && one.role != LogRole::Exception;
}

/// The times of the job that failed last, in the seconds of `secondsOfStamp`; 0 where unknown.
struct LastLogJob {
    /// The earliest time that a line of this job can have, estimated only from the times of its failures.
    double earliest = 0;
    double start = 0;
    double lastStep = 0;

    void add(const LogCandidate& one) {
        const double time = secondsOfStamp(one.moment.time);
        earliest = std::max(earliest, time - (mayHaveWaited(one) ? secondsOfLongestWait : secondsBetweenJobs));
        lastStep = std::max(lastStep, secondsOfStamp(one.hit.past.stepTime));
        // A first stamp just before the failure may belong to the failure's own report, and not to the start of the
        // run.
        const double runStart = secondsOfStamp(one.runStart);
        if (one.hit.past.stepLine != 0 || time - runStart >= oneLogFailure.seconds) {
            start = std::max(start, runStart);
        }
    }
};

/// Whether a failure without a stamp belongs to an earlier run, in a file that a later run was appended to.
bool isBeforeRerun(const LogCandidate& one, const LogCandidate& later) {
    return one.moment.file == later.moment.file && isCurrentError(later) && !mayHaveWaited(later) &&
           secondsFrom(one, later) > secondsBetweenJobs &&
           (later.hit.past.stepLine > one.hit.lastLine ||
            (one.hit.past.stepLine == 0 && secondsOfStamp(later.hit.past.time) > secondsOfStamp(one.moment.time) &&
             one.role == LogRole::Exception));
}

void markEarlierFailures(std::vector<LogCandidate>& all) {
    LastLogJob job;
    for (const LogCandidate& one : all) {
        if (isCurrentError(one) && !one.moment.lacksTime) {
            job.add(one);
        }
    }
    const LogCandidate* old = nullptr;
    for (auto one = all.begin(); one != all.end(); ++one) {
        if (!isCurrentFailure(*one) || one->moment.lacksTime) {
            continue;
        }
        const double time = secondsOfStamp(one->moment.time);
        const auto isInFile = [&](const LogCandidate& other) { return other.moment.file == one->moment.file; };
        const auto isRerun = [&](const LogCandidate& later) { return isBeforeRerun(*one, later); };
        if (time < job.start - secondsBetweenRankStarts ||
            (one->isStamped ? time < job.earliest
                            : std::any_of(one, std::find_if_not(one, all.end(), isInFile), isRerun))) {
            one->age = LogAge::EarlierJob;
        } else if (one->isStamped && time < job.lastStep - secondsBetweenClocks) {
            one->age = LogAge::Outlived;
        } else if (!one->isStamped && old != nullptr && isInFile(*old) && areWithin(oneLogFailure, *old, *one) &&
                   one->hit.past.stepLine < old->moment.line && secondsFrom(*old, *one) < oneLogFailure.seconds) {
            // A failure without a stamp gets the age of the failure just before it.
            one->age = old->age;
        }
        old = one->age == LogAge::Current ? old : &*one;
    }
}

/// A launcher stops the other ranks after a time-out. So a stopped rank caused the time-out only if it stopped first,
/// or was stopped from the keyboard.
void blameStoppedRanks(std::vector<LogCandidate>& all) {
    for (LogCandidate& one : all) {
        if (!logSignatures()[one.signature].isFromOutside || !isCurrentFailure(one) || one.followsCause ||
            logSignatures()[one.signature].finding.level == LogLevel::Error) {
            continue;
        }
        const bool isByKeyboard = contains(one.hit.first.line.text, "KeyboardInterrupt");
        const auto waitedForIt = [&](const LogCandidate& other) {
            return other.role == LogRole::Wide && isCurrentError(other) && other.moment.file != one.moment.file &&
                   (one.isStamped && other.isStamped ? secondsFrom(one, other) >= oneLogFailure.seconds : isByKeyboard);
        };
        one.level = std::ranges::any_of(all, waitedForIt) ? LogLevel::Error : one.level;
    }
}

/// Whether `other` is the better root cause, even if `one` seems to come first.
bool yieldsTo(const LogCandidate& one, const LogCandidate& other) {
    const bool isElsewhere = one.moment.file != other.moment.file;
    const bool isNamedCause = other.role == LogRole::Cause;
    // The other rank failed by itself, and no stamp shows that it failed later.
    const bool isOwnFailure = isElsewhere && !other.followsCause && !logSignatures()[other.signature].isFromOutside &&
                              (other.role == LogRole::Exception || other.role == LogRole::Ending);
    if (isOwnFailure && (isVague(one) ? other.moment.lacksTime && other.role == LogRole::Exception
                                      : logSignatures()[one.signature].isFromOutside && !one.isStamped)) {
        return true;
    }
    switch (one.role) {
    case LogRole::Message:
        return isNamedCause || (other.role == LogRole::Wide && areWithin(oneLogFailure, one, other)) ||
               (one.hit.earlier && other.role != LogRole::Wide);
    case LogRole::Wrapper: return isNamedCause;
    case LogRole::Ending: return isNamedCause && isElsewhere && !one.isStamped;
    case LogRole::Wide:
        if (!isElsewhere) {
            // CANN lists the details of an error under its code.
            return isNamedCause && findErrorCode(one.hit.first.line.text) != std::string_view::npos &&
                   findErrorCode(other.hit.first.line.text) == std::string_view::npos &&
                   areWithin(oneLogFailure, one, other);
        }
        return !other.followsCause && other.role != LogRole::Wide &&
               (isNamedCause || !one.isStamped || other.moment.lacksTime ||
                secondsFrom(other, one) >= (other.role == LogRole::Message ? oneLogFailure.seconds : 0));
    default: return false;
    }
}

/// `best` has one candidate for each signature. Puts the root cause first, and marks its consequences.
void orderByCause(std::vector<LogCandidate>& best) {
    const auto rankOf = [](const LogCandidate& one) {
        return std::tuple<bool, LogAge, LogLevel, const LogRanking::Moment&>(one.level > LogLevel::Consequence, one.age,
                                                                             one.level, one.moment);
    };
    // For hits on the same line, the order in the facts file decides. It lists the specific cause before the general
    // one.
    std::ranges::stable_sort(best, {}, rankOf);
    const auto end = std::ranges::find_if_not(best, isCurrentError);
    const auto root = std::find_if(best.begin(), end, [&](const LogCandidate& one) {
        return std::none_of(best.begin(), end,
                            [&](const LogCandidate& other) { return &other != &one && yieldsTo(one, other); });
    });
    if (root == end) {
        return;
    }
    std::rotate(best.begin(), root, root + 1);
    for (auto one = best.begin() + 1; one != end; ++one) {
        one->level = one->role == LogRole::Wide ? LogLevel::Consequence : one->level;
    }
    std::ranges::stable_sort(best.begin() + 1, best.end(), {}, rankOf);
}

}  // namespace

void LogRanking::add(const std::string& file, LogScan&& scan) {
    const std::map<std::uint64_t, std::string> times = timesOfHits(scan);
    const auto locate = [&](LogHit& hit) {
        hit.first.file = file;
        if (hit.earlier) {
            hit.earlier->file = file;
        }
        const std::string& time = times.at(hit.first.line.number);
        year_ = std::max(year_, yearOfStamp(time));
        return Moment{time.empty(), time, files_ + hit.part, hit.first.line.number};
    };
    // Each rank's part of a file is weighed as a file of its own.
    std::map<std::size_t, std::vector<Candidate>> parts;
    for (auto& [signature, hit] : scan.signatures) {
        const Moment moment = locate(hit);
        const bool isStamped = !moment.lacksTime && !findTimeStamp(hit.first.line.text).empty();
        const LogRole role = roleOfHit(signature, hit.first);
        std::vector<Candidate>& part = parts[hit.part];
        part.push_back({signature, logSignatures()[signature].finding.level, role, std::move(hit), moment, isStamped});
        part.back().runStart = scan.runStart;
    }
    const std::size_t partCount = parts.empty() ? 1 : parts.rbegin()->first + 1;
    for (auto& [number, part] : parts) {
        std::ranges::move(weighFile(std::move(part)), std::back_inserter(candidates_));
    }
    hasMoreCodes_ = hasMoreCodes_ || scan.hasMoreCodes;
    for (auto& [code, hit] : scan.codes) {
        if (codes_.size() >= mostLogCodes && !codes_.contains(code)) {
            hasMoreCodes_ = true;
            continue;
        }
        const Moment moment = locate(hit);
        CodeTotal& total = codes_[code];
        const std::uint64_t count = total.hit.count + hit.count;
        if (total.hit.count == 0 || moment < total.moment) {
            total = {std::move(hit), moment};
        }
        total.hit.count = count;
    }
    files_ += partCount;
}

void LogRanking::finish(LogDiagnosis& diagnosis) {
    for (Candidate& one : candidates_) {
        for (std::string* time : {&one.moment.time, &one.runStart, &one.hit.past.time, &one.hit.past.stepTime}) {
            *time = stampInYear(*time, year_);
        }
    }
    markEarlierFailures(candidates_);
    blameStoppedRanks(candidates_);
    std::ranges::stable_sort(candidates_, {}, [](const Candidate& one) {
        return std::tie(one.signature, one.age, one.level, one.followsCause, one.moment);
    });
    std::vector<Candidate> best;
    std::map<std::size_t, std::size_t> fileCounts;
    for (Candidate& one : candidates_) {
        if (fileCounts[one.signature]++ == 0) {
            best.push_back(std::move(one));
        } else {
            best.back().hit.count += one.hit.count;
        }
    }
    orderByCause(best);
    for (Candidate& one : best) {
        LogFinding& finding = diagnosis.findings.emplace_back(findingFor(one.signature, one.hit.first.line.text));
        finding.level = one.level;
        finding.age = one.age;
        finding.count = one.hit.count;
        finding.fileCount = fileCounts[one.signature];
        finding.first = std::move(one.hit.first);
        finding.earlier = std::move(one.hit.earlier);
    }
    std::multimap<Moment, std::string> codes;
    for (const auto& [code, total] : codes_) {
        codes.emplace(total.moment, code);
    }
    for (const auto& [moment, name] : codes) {
        LogCode& code = diagnosis.codes.emplace_back(describeCode(name));
        code.count = codes_.at(name).hit.count;
        code.first = std::move(codes_.at(name).hit.first);
    }
    diagnosis.hasMoreCodes = hasMoreCodes_;
}

}  // namespace npuwb
