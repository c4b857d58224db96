#include "core/logs/collector.h"

#include <tuple>
#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// Drops the signatures that count only before another, where none of those follows.
void dropUnconfirmed(LogScan& scan) {
    std::vector<std::size_t> unconfirmed;
    for (const auto& entry : scan.signatures) {
        const std::vector<std::size_t>& needed = logSignatures()[entry.first].onlyBefore;
        const auto follows = [&](std::size_t signature) {
            const auto other = scan.signatures.find(signature);
            return other != scan.signatures.end() && (other->second.lastLine > entry.second.first.line.number ||
                                                      other->second.offset > entry.second.offset);
        };
        if (!needed.empty() && std::ranges::none_of(needed, follows)) {
            unconfirmed.push_back(entry.first);
        }
    }
    for (const std::size_t signature : unconfirmed) {
        scan.signatures.erase(signature);
    }
}

/// A time for each line with a hit. They never go back, so that a file keeps its own order; all are empty or none is.
std::map<std::uint64_t, std::string> timesOfHits(const LogScan& scan) {
    std::map<std::uint64_t, std::string> times;
    for (const auto& [signature, hit] : scan.signatures) {
        times[hit.first.line.number] = hit.first.time;
    }
    for (const auto& [code, hit] : scan.codes) {
        times[hit.first.line.number] = hit.first.time;
    }
    const auto stamped = std::ranges::find_if(times, [](const auto& entry) { return !entry.second.empty(); });
    std::string latest = stamped == times.end() ? scan.startTime : stamped->second;
    for (auto& [line, time] : times) {
        latest = std::max(latest, time);
        time = latest;
    }
    return times;
}

}  // namespace

bool hasLogName(std::string_view path) {
    const std::string name = lowerCase(fileName(path));
    return name.ends_with(".log") || contains(name, ".log.") || name == "nohup.out" || name.ends_with(".err") ||
           (name.starts_with("slurm-") && name.ends_with(".out"));
}

bool LogCollector::Moment::operator<(const Moment& other) const {
    return std::tie(lacksTime, time, file, line) < std::tie(other.lacksTime, other.time, other.file, other.line);
}

void LogCollector::begin(const std::string& file, bool isNamed) {
    end();
    file_ = displayable(file);
    LogScanner& scanner = scanner_.emplace();
    decoder_.emplace(
        [this, &scanner](std::string_view text) {
            job_.throwIfCancelled();
            diagnosis_.isSample |= text.starts_with("SAMPLE LOG, written for NPU Workbench.");
            scanner.feed(text);
        },
        isNamed || hasLogName(file), job_.encoding);
}

bool LogCollector::feed(std::string_view bytes) {
    if (!decoder_) {
        return false;
    }
    decoder_->feed(bytes);
    return decoder_->problem().empty();
}

void LogCollector::fail(const Message& reason) {
    failure_ = reason;
    end();
}

void LogCollector::skip(UnreadLog file) {
    end();
    file.file = displayable(file.file);
    diagnosis_.unread.push_back(std::move(file));
}

void LogCollector::end() {
    if (!decoder_ || !scanner_) {
        return;
    }
    decoder_->finish();
    LogScan scan = scanner_->finish();
    Message problem = failure_.empty() ? decoder_->problem() : std::exchange(failure_, {});
    const bool isForeign = decoder_->isBinary() && !decoder_->isArchive() && scan.byteCount == 0;
    if (problem.empty() && decoder_->isBinary() && scan.signatures.empty() && scan.codes.empty()) {
        problem = joinMessages(
            {msg("It does not start as text, and nothing was found in it. Check that it is a log."), encodingAdvice()});
    }
    if (!problem.empty()) {
        diagnosis_.unread.push_back({file_, problem, !isForeign});
    }
    if (problem.empty() || scan.byteCount > 0) {
        add(std::move(scan));
    }
    decoder_.reset();
    scanner_.reset();
}

void LogCollector::add(LogScan scan) {
    dropUnconfirmed(scan);
    const std::map<std::uint64_t, std::string> times = timesOfHits(scan);
    const auto addHit = [&](Total& total, LogHit& hit) {
        const std::string& time = times.at(hit.first.line.number);
        const Moment moment{time.empty(), time, diagnosis_.fileCount, hit.first.line.number};
        if (total.count == 0 || moment < total.moment) {
            total.moment = moment;
            total.first = std::move(hit.first);
            total.first.file = file_;
        }
        total.count += hit.count;
        ++total.fileCount;
    };
    for (auto& [signature, hit] : scan.signatures) {
        addHit(signatures_[signature], hit);
    }
    for (auto& [code, hit] : scan.codes) {
        if (codes_.size() < mostLogCodes || codes_.contains(code)) {
            addHit(codes_[code], hit);
        } else {
            scan.hasMoreCodes = true;
        }
    }
    diagnosis_.hasMoreCodes = diagnosis_.hasMoreCodes || scan.hasMoreCodes;
    diagnosis_.lineCount += scan.lineCount;
    diagnosis_.byteCount += scan.byteCount;
    ++diagnosis_.fileCount;
}

LogDiagnosis LogCollector::finish(const Message& source) {
    end();
    if (diagnosis_.fileCount == 0 && diagnosis_.unread.empty()) {
        throw Error(msg("{}: there is no file in it. Name a log, or a folder that has some.", source));
    }
    if (diagnosis_.fileCount == 0) {
        const UnreadLog& first = diagnosis_.unread.front();
        throw Error(diagnosis_.unread.size() == 1 ? msg("{}: {}", first.file, first.reason)
                                                  : msg("None of the {} files could be read. The first is {}: {}",
                                                        diagnosis_.unread.size(), first.file, first.reason));
    }
    // On one line, the order of the facts decides: it has the narrower cause before the wider one.
    std::multimap<std::pair<LogLevel, Moment>, std::size_t> findings;
    for (const auto& [signature, total] : signatures_) {
        findings.emplace(std::pair(logSignatures()[signature].finding.level, total.moment), signature);
    }
    for (const auto& [rank, signature] : findings) {
        Total& total = signatures_.at(signature);
        LogFinding& finding = diagnosis_.findings.emplace_back(findingFor(signature, total.first.line.text));
        finding.count = total.count;
        finding.fileCount = total.fileCount;
        finding.first = std::move(total.first);
    }
    std::multimap<Moment, std::string> codes;
    for (const auto& [code, total] : codes_) {
        codes.emplace(total.moment, code);
    }
    for (const auto& [moment, name] : codes) {
        LogCode& code = diagnosis_.codes.emplace_back(describeCode(name));
        code.count = codes_.at(name).count;
        code.first = std::move(codes_.at(name).first);
    }
    diagnosis_.source = source;
    return std::move(diagnosis_);
}

}  // namespace npuwb
