#include "core/logs/doctor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <utility>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/unicode.h"
#include "core/io/bytes.h"
#include "core/io/descriptor.h"
#include "core/io/files.h"
#include "core/logs/collector.h"

namespace npuwb {
namespace {

/// Lists the logs of this machine first, so that progress has a total.
class LocalLogs {
public:
    LocalLogs(LogCollector& collector, const Job& job) : collector_(collector), job_(job) {}

    void add(const std::string& path, bool isNamed) {
        namespace fs = std::filesystem;
        job_.throwIfCancelled();
        if (isNamed && (path == "-" || path.starts_with(samplePrefix))) {
            files_.push_back({path, true});
            return;
        }
        std::error_code failure;
        const fs::file_status status = fs::status(path, failure);
        if (isNamed && status.type() == fs::file_type::not_found) {
            throw Error::in(path, msg("there is no such file or folder. Check the path."));
        }
        if (failure) {
            collector_.skip({path, cannotRead(systemReason(failure.value()))});
        } else if (fs::is_directory(status) && !isNamed && fs::is_symlink(path, failure)) {
            collector_.skip({path, msg("It is a link to a folder. To read that folder, give its path."), false});
        } else if (fs::is_directory(status)) {
            addFolder(path);
        } else if (!fs::is_regular_file(status) && !(isNamed && fs::is_fifo(status))) {
            collector_.skip({path, msg("It is a pipe or a device."), false});
        } else if (const fs::path real = fs::canonical(path, failure); failure || seen_.insert(real).second) {
            files_.push_back({path, isNamed, stampOf(path).size});
            totalBytes_ += files_.back().size;
        }
    }

    void read() {
        Progress progress(job_, msg("Reading logs"), std::max<std::uint64_t>(totalBytes_, 1));
        std::string block(mebibyte / 4, '\0');
        for (const auto& [path, isNamed, size] : files_) {
            collector_.begin(path == "-" ? msg("standard input").text() : path, isNamed);
            if (path.starts_with(samplePrefix)) {
                collector_.feed(readFile(path));
                continue;
            }
            const Descriptor file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
            if (const int error = file.isOpen() ? pour(file, block, progress) : errno; error != 0) {
                collector_.fail(cannotRead(systemReason(error)));
            } else if (struct stat status{};
                       ::fstat(file.number(), &status) == 0 && std::cmp_less(status.st_size, size)) {
                collector_.fail(msg("The file was truncated while it was being read. Copy it, and use the copy."));
            }
        }
    }

private:
    struct Listed {
        std::string path;
        bool isNamedByUser = false;
        std::uint64_t size = 0;
    };

    static Message cannotRead(const std::string& reason) {
        return msg("It cannot be read: {}. Check its permissions.", reason);
    }

    void addFolder(const std::string& folder) {
        if (::access(folder.c_str(), R_OK | X_OK) != 0) {
            collector_.skip({folder, cannotRead(systemReason(errno))});
            return;
        }
        for (const std::string& path : listFolder(folder)) {
            add(path, false);
        }
    }

    /// Reads to the end, as the file may be a pipe or still growing. Returns `errno`, or 0.
    int pour(const Descriptor& file, std::string& block, Progress& progress) {
        constexpr int cancelCheckMilliseconds = 100;
        while (true) {
            job_.throwIfCancelled();
            pollfd wanted{.fd = file.number(), .events = POLLIN};
            if (::poll(&wanted, 1, cancelCheckMilliseconds) <= 0) {
                continue;
            }
            const ssize_t count = ::read(file.number(), block.data(), block.size());
            if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
                continue;
            }
            if (count <= 0) {
                return count < 0 ? errno : 0;
            }
            const std::uint64_t expected = std::min(static_cast<std::uint64_t>(count), totalBytes_);
            totalBytes_ -= expected;
            progress.advance(expected);
            if (!collector_.feed({block.data(), static_cast<std::size_t>(count)})) {
                return 0;
            }
        }
    }

    LogCollector& collector_;
    const Job& job_;
    std::vector<Listed> files_;
    std::set<std::string> seen_;
    std::uint64_t totalBytes_ = 0;
};

}  // namespace

std::string localCannLogFolder() {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return std::string(value == nullptr ? "" : value);
    };
    if (std::string folder = variable("ASCEND_PROCESS_LOG_PATH"); !folder.empty()) {
        return folder;
    }
    if (const std::string work = variable("ASCEND_WORK_PATH"); !work.empty()) {
        return isFolder(work + "/log") ? work + "/log" : work;
    }
    return variable("HOME") + "/ascend/log";
}

Assessment LogDiagnosis::assessment() const {
    const auto failures = [&](bool areKnown) {
        return std::ranges::count_if(findings, [&](const LogFinding& one) {
            return one.level <= LogLevel::Consequence && one.isKnown == areKnown;
        });
    };
    const auto errorCodes = std::ranges::count_if(codes, &LogCode::isError);
    Assessment assessment{{{"known-errors", "", failsIf(failures(true) > 0), failures(true), 0},
                           {"other-failures", "", failsIf(failures(false) > 0), failures(false), 0},
                           {"error-codes", "", failsIf(errorCodes > 0), errorCodes, 0}}};
    if (byteCount == 0) {
        assessment.gaps.push_back({"", msg("The log is empty")});
    }
    for (const UnreadLog& log : unread) {
        if (log.mayBeLog) {
            assessment.gaps.push_back({log.file, log.reason});
        } else {
            assessment.leftOut.push_back(log.file);
        }
    }
    assessment.stampAs(Evidence::Synthetic, isSample ? msg("Sample") : Message());
    return assessment;
}

LogDiagnosis diagnoseText(std::string_view text) {
    return diagnoseText(text, msg("Pasted text"));
}

LogDiagnosis diagnoseText(std::string_view text, const Message& source, const Job& job) {
    LogCollector collector(job);
    collector.begin(source.text(), true);
    collector.feed(text);
    return collector.finish(source);
}

LogDiagnosis diagnoseLogs(const std::vector<std::string>& paths, const Job& job) {
    if (paths.empty()) {
        const std::string folder = localCannLogFolder();
        if (!isFolder(folder)) {
            throw Error::in(folder, msg("CANN's log folder does not exist on this machine. Give a log file, a folder, "
                                        "or the host that ran the job."));
        }
        return diagnoseLogs({folder}, job);
    }
    LogCollector collector(job);
    LocalLogs logs(collector, job);
    std::vector<std::string> names;
    for (const std::string& path : paths) {
        logs.add(path, true);
        names.push_back(path == "-" ? msg("standard input").text() : displayable(path));
    }
    logs.read();
    return collector.finish(listOf(names, 3));
}

Options optionsOf(DoctorCommand& command) {
    return Options{{"LOG", pathValue(&command.logs), "PATH",
                    msg("Log files, folders, or - for standard input; CANN's log folder if not given")},
                   {"--sample", &command.isSample, "", msg("Read the built-in sample log, which no NPU produced")}} +
           connectionOptions(command.host);
}

}  // namespace npuwb
