#include "core/logs/collector.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// A few zero bytes can be part of a message. More mean a hole that a crash left, or text in another encoding.
constexpr std::uint64_t mostZeroBytesInLog = 15;

bool hasLogFailure(const LogScan& scan) {
    return !scan.codes.empty() || std::ranges::any_of(scan.signatures, [](const auto& entry) {
        const LogFinding& finding = logSignatures()[entry.first].finding;
        return finding.isKnown && finding.level <= LogLevel::Consequence;
    });
}

}  // namespace

bool hasLogName(std::string_view path) {
    const std::string name = lowerCase(fileName(path));
    return name.ends_with(".log") || contains(name, ".log.") || name == "nohup.out" || name.ends_with(".err") ||
           (name.starts_with("slurm-") && name.ends_with(".out"));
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
        isNamed || hasLogName(file) || isAnyOf(fileExtension(file), {".txt", ".out"}), job_.encoding);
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
    if (problem.empty() && decoder_->isBinary() && !hasLogFailure(scan)) {
        problem = joinMessages(
            {msg("The start of the file is not text, and nothing was found in the file. Check that it is a log."),
             encodingAdvice()});
    }
    if (problem.empty() && scan.zeroByteCount > mostZeroBytesInLog) {
        problem = msg(
            "The file contains {} zero bytes, so a part of it is lost or is in another encoding. Copy the file again.",
            scan.zeroByteCount);
    }
    if (!problem.empty()) {
        diagnosis_.unread.push_back({file_, problem, !isForeign});
    }
    if (problem.empty() || scan.byteCount > 0) {
        diagnosis_.lineCount += scan.lineCount;
        diagnosis_.byteCount += scan.byteCount;
        ++diagnosis_.fileCount;
        ranking_.add(file_, std::move(scan));
    }
    decoder_.reset();
    scanner_.reset();
}

LogDiagnosis LogCollector::finish(const Message& source) {
    end();
    if (diagnosis_.fileCount == 0 && diagnosis_.unread.empty()) {
        throw Error(msg("{}: the folder contains no file. Give a log file, or a folder with logs.", source));
    }
    if (diagnosis_.fileCount == 0) {
        const UnreadLog& first = diagnosis_.unread.front();
        throw Error(diagnosis_.unread.size() == 1 ? msg("{}: {}", first.file, first.reason)
                                                  : msg("None of the {} files could be read. The first is {}: {}",
                                                        diagnosis_.unread.size(), first.file, first.reason));
    }
    ranking_.finish(diagnosis_);
    diagnosis_.source = source;
    return std::move(diagnosis_);
}

}  // namespace npuwb
