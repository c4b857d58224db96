#include "core/io/isolated_call.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <utility>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/descriptor.h"

namespace npuwb {
namespace {

struct IsolatedBudget {
    rlimit addressSpace{};
    /// Processor time, so that a slow disk or a busy machine does not count as a hang.
    itimerval timeWithoutProgress{};
};

IsolatedBudget isolatedBudgetFor(std::uint64_t workingBytes) {
    IsolatedBudget budget;
    budget.timeWithoutProgress.it_value.tv_sec = static_cast<time_t>(5 + workingBytes / (16 * mebibyte));
    ::getrlimit(RLIMIT_AS, &budget.addressSpace);
    if (std::uint64_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
        const std::uint64_t inUse = pages * static_cast<std::uint64_t>(::getpagesize());
        budget.addressSpace.rlim_cur =
            std::min<std::uint64_t>(budget.addressSpace.rlim_cur, inUse + 1024 * mebibyte + 4 * workingBytes);
    }
    return budget;
}

[[noreturn]] void workInChild(int pipe, const IsolatedBudget& budget,
                              const std::function<void(const SendBytes&)>& work) {
    // A crash is expected here, so it runs no handler, prints nothing and leaves no core file.
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF}) {
        std::signal(signal, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    ::prctl(PR_SET_DUMPABLE, 0);
    const Descriptor answer(::dup2(pipe, STDOUT_FILENO));
    ::closefrom(STDERR_FILENO);
    ::setrlimit(RLIMIT_AS, &budget.addressSpace);
    const SendBytes send = [&](std::string_view bytes) {
        ::setitimer(ITIMER_PROF, &budget.timeWithoutProgress, nullptr);
        if (!answer.writeAll(bytes)) {
            ::_exit(1);
        }
    };
    try {
        send({});
        work(send);
    } catch (...) {
        ::_exit(1);
    }
    ::_exit(0);
}

/// Kills the child unless it has ended.
class IsolatedChild {
public:
    explicit IsolatedChild(pid_t id) : id_(id) {}
    IsolatedChild(const IsolatedChild&) = delete;
    IsolatedChild& operator=(const IsolatedChild&) = delete;
    ~IsolatedChild() {
        if (id_ > 0) {
            ::kill(id_, SIGKILL);
            endsWell();
        }
    }

    bool endsWell() {
        const pid_t id = std::exchange(id_, 0);
        int status = -1;
        while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
        }
        return status == 0;
    }

private:
    pid_t id_;
};

}  // namespace

Bytes callIsolated(const std::string& name, std::uint64_t workingBytes,
                   const std::function<void(const SendBytes&)>& work, const Job& job) {
    const IsolatedBudget budget = isolatedBudgetFor(workingBytes);
    std::array<int, 2> ends = {-1, -1};
    const pid_t id = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
    const int failure = errno;
    const Descriptor reading(ends[0]);
    Descriptor writing(ends[1]);
    if (id < 0) {
        throw Error::in(name, msg("the process that reads it cannot start: {}. Close other programs, and try again.",
                                  systemReason(failure)));
    }
    if (id == 0) {
        workInChild(writing.number(), budget, work);
    }
    IsolatedChild child(id);
    writing = Descriptor();
    Spool answer(name);
    std::string block(65536, '\0');
    for (;;) {
        job.throwIfCancelled();
        if (pollfd waiting{reading.number(), POLLIN, 0}; ::poll(&waiting, 1, 50) <= 0) {
            continue;
        }
        const ssize_t count = ::read(reading.number(), block.data(), block.size());
        if (count <= 0) {
            return count == 0 && child.endsWell() ? answer.finish() : nullptr;
        }
        answer.append({block.data(), static_cast<std::size_t>(count)});
    }
}

}  // namespace npuwb
